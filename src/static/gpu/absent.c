/* The GPU method in a build without CUDA. */
#include "static/solve/matrix.h"

const char *sd3i_gpu_obstacle(void)
{
    return "this build has no CUDA support (configure it with -Dcuda=enabled)";
}

static sd3_status refuse(struct solution *solution)
{
    (void)solution;
    return SD3_E_IO;
}

const struct solver sd3i_gpu_solver = {sizeof(struct matrix), refuse, refuse, sd3i_matrix_release};
