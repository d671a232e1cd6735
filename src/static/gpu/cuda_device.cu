/* The device of device.h, through CUDA's runtime, which loads the driver only when it is asked. */
#include <cuda_runtime.h>

#include <atomic>

extern "C" {
#include "static/gpu/device.h"
}

namespace
{

/* After most failures CUDA cannot be used again in this process. */
std::atomic<const char *> failure;

sd3_status checked(cudaError_t error)
{
    if (error == cudaSuccess)
        return SD3_OK;
    if (error == cudaErrorMemoryAllocation)
        return SD3_E_MEMORY;
    const char *none = nullptr;
    failure.compare_exchange_strong(none, cudaGetErrorString(error));
    return SD3_E_IO;
}

cudaStream_t native(stream *own)
{
    return reinterpret_cast<cudaStream_t>(own);
}

template <kernel chosen> __global__ void run_kernel(const launch arguments)
{
    static __shared__ shared_memory shared;
    const grid_place at = {blockIdx.x, blockIdx.y, threadIdx.x};
    for (uint32_t phase = 0; phase < kernel_phases(chosen, arguments.tiles); phase++) {
        kernel_phase(chosen, &arguments, at, phase, &shared);
        __syncthreads();
    }
}

sd3_status launch_kernel(stream *own, const launch *arguments)
{
    /* In the order of enum kernel. */
    void (*const kernels[])(launch) = {run_kernel<KERNEL_DIRECT>, run_kernel<KERNEL_PACK>,
                                       run_kernel<KERNEL_PIVOT>,  run_kernel<KERNEL_CROSS>,
                                       run_kernel<KERNEL_REST>,   run_kernel<KERNEL_CHAINS>,
                                       run_kernel<KERNEL_MARK>};
    launch copy = *arguments;
    void *parameters[] = {&copy};
    return checked(cudaLaunchKernel(reinterpret_cast<const void *>(kernels[copy.kernel]),
                                    dim3(copy.grid_x, copy.grid_y), dim3(TILE), parameters, 0,
                                    native(own)));
}

sd3_status open_stream(stream **own)
{
    cudaStream_t made = nullptr;
    sd3_status status = checked(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking));
    *own = status ? nullptr : reinterpret_cast<stream *>(made);
    return status;
}

sd3_status close_stream(stream *own)
{
    return checked(cudaStreamDestroy(native(own)));
}

sd3_status allocate(memory_kind kind, size_t size, void **memory)
{
    return checked(kind == PINNED_MEMORY ? cudaMallocHost(memory, size) : cudaMalloc(memory, size));
}

sd3_status release(memory_kind kind, void *memory)
{
    return checked(kind == PINNED_MEMORY ? cudaFreeHost(memory) : cudaFree(memory));
}

sd3_status upload(stream *own, void *to, const void *from, size_t size)
{
    return checked(cudaMemcpyAsync(to, from, size, cudaMemcpyHostToDevice, native(own)));
}

sd3_status download(stream *own, void *to, const void *from, size_t size)
{
    return checked(cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToHost, native(own)));
}

sd3_status wait_for(stream *own)
{
    return checked(cudaStreamSynchronize(native(own)));
}

const device cuda_device = {open_stream, close_stream, allocate,      release,
                            upload,      download,     launch_kernel, wait_for};

} // namespace

const char *sd3i_gpu_obstacle()
{
    if (failure)
        return failure;
    int count = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaErrorInsufficientDriver || error == cudaErrorStubLibrary)
        return "there is no NVIDIA driver, or it is older than this build's CUDA";
    if (error == cudaErrorNoDevice || (error == cudaSuccess && count == 0))
        return "there is no CUDA device";
    /* This loads the kernels, which a device that is too old cannot run. */
    cudaFuncAttributes attributes;
    if (error == cudaSuccess)
        error = cudaFuncGetAttributes(&attributes,
                                      reinterpret_cast<const void *>(run_kernel<KERNEL_DIRECT>));
    if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction)
        return "the device is older than compute capability 7.5";
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

const device *sd3i_gpu_device()
{
    return sd3i_gpu_obstacle() ? nullptr : &cuda_device;
}
