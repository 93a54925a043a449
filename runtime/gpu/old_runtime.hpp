// Before CUDA 12.8 the runtime cannot load a cubin. old_runtime.cpp adds these calls of the later runtimes.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#if CUDART_VERSION < 12080
using cudaLibrary_t = struct CUlib_st*;

// It takes none of the options.
cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* cubin, std::nullptr_t, std::nullptr_t,
                                int, std::nullptr_t, std::nullptr_t, int);
cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* symbol);
cudaError_t cudaLibraryUnload(cudaLibrary_t library);
#endif
