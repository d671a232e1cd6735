/* The GPU, in a build without CUDA. */
#include "static/gpu/device.h"

const char *sd3i_gpu_obstacle(void)
{
    return "this build has no CUDA support (configure it with -Dcuda=enabled)";
}

const struct device *sd3i_gpu_device(void)
{
    return NULL;
}
