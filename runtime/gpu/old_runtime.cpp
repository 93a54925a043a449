// Loads cubins through the driver, for runtimes before CUDA 12.8. Those runtimes know only the kernels that
// nvcc compiled, so the linker sends three of their calls here, and the kernels that were loaded go to the
// driver.
#include "runtime/gpu/old_runtime.hpp"

#if CUDART_VERSION < 12080
#include <cuda.h>

#include <map>
#include <mutex>

namespace {

// The runtime finds the driver, so that the program starts without one.
void* driver_function(const char* name) {
  void* function = nullptr;
  return cudaGetDriverEntryPoint(name, &function, cudaEnableLegacyStream) == cudaSuccess ? function : nullptr;
}

// Each call site looks its function up once. The driver and the runtime number their errors alike.
#define REDTUNE_DRIVER(name, ...)                                                        \
  [&] {                                                                                  \
    static const auto entry = reinterpret_cast<decltype(&name)>(driver_function(#name)); \
    return entry == nullptr ? cudaErrorCallRequiresNewerDriver                           \
                            : static_cast<cudaError_t>(entry(__VA_ARGS__));              \
  }()

std::mutex mutex;
std::map<const void*, cudaLibrary_t> loaded;

// Null for a kernel that nvcc compiled.
CUfunction loaded_function(const void* kernel) {
  const std::scoped_lock lock(mutex);
  return loaded.contains(kernel) ? static_cast<CUfunction>(const_cast<void*>(kernel)) : nullptr;
}

}  // namespace

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* cubin, std::nullptr_t, std::nullptr_t,
                                int, std::nullptr_t, std::nullptr_t, int) {
  // A module needs a context, which this starts.
  if (const cudaError_t status = cudaFree(nullptr); status != cudaSuccess) return status;
  return REDTUNE_DRIVER(cuModuleLoadData, reinterpret_cast<CUmodule*>(library), cubin);
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* symbol) {
  CUfunction function = nullptr;
  const cudaError_t status =
      REDTUNE_DRIVER(cuModuleGetFunction, &function, reinterpret_cast<CUmodule>(library), symbol);
  if (status != cudaSuccess) return status;
  *kernel = reinterpret_cast<cudaKernel_t>(function);
  const std::scoped_lock lock(mutex);
  loaded[function] = library;
  return cudaSuccess;
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library) {
  const std::scoped_lock lock(mutex);
  std::erase_if(loaded, [&](const auto& entry) { return entry.second == library; });
  return REDTUNE_DRIVER(cuModuleUnload, reinterpret_cast<CUmodule>(library));
}

extern "C" {

decltype(cudaFuncGetAttributes) __real_cudaFuncGetAttributes;
decltype(cudaFuncSetAttribute) __real_cudaFuncSetAttribute;
decltype(cudaLaunchKernelExC) __real_cudaLaunchKernelExC;

// Only the attributes that open_kernels reads.
cudaError_t __wrap_cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  const CUfunction function = loaded_function(kernel);
  if (function == nullptr) return __real_cudaFuncGetAttributes(attributes, kernel);
  int shared_bytes = 0;
  for (const auto& [value, name] :
       {std::pair{&shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES},
        {&attributes->numRegs, CU_FUNC_ATTRIBUTE_NUM_REGS},
        {&attributes->maxThreadsPerBlock, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
        {&attributes->ptxVersion, CU_FUNC_ATTRIBUTE_PTX_VERSION}}) {
    const cudaError_t status = REDTUNE_DRIVER(cuFuncGetAttribute, value, name, function);
    if (status != cudaSuccess) return status;
  }
  attributes->sharedSizeBytes = shared_bytes;
  return cudaSuccess;
}

cudaError_t __wrap_cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute name, int value) {
  const CUfunction function = loaded_function(kernel);
  if (function == nullptr) return __real_cudaFuncSetAttribute(kernel, name, value);
  static_assert(int{cudaFuncAttributeMaxDynamicSharedMemorySize} ==
                int{CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES});
  return REDTUNE_DRIVER(cuFuncSetAttribute, function, static_cast<CUfunction_attribute>(name), value);
}

cudaError_t __wrap_cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                       void** parameters) {
  const CUfunction function = loaded_function(kernel);
  if (function == nullptr) return __real_cudaLaunchKernelExC(config, kernel, parameters);
  static_assert(sizeof(CUlaunchAttribute) == sizeof(cudaLaunchAttribute) &&
                int{cudaLaunchAttributeCooperative} == int{CU_LAUNCH_ATTRIBUTE_COOPERATIVE} &&
                int{cudaLaunchAttributeClusterDimension} == int{CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION});
  const CUlaunchConfig launch{.gridDimX = config->gridDim.x,
                              .gridDimY = config->gridDim.y,
                              .gridDimZ = config->gridDim.z,
                              .blockDimX = config->blockDim.x,
                              .blockDimY = config->blockDim.y,
                              .blockDimZ = config->blockDim.z,
                              .sharedMemBytes = static_cast<unsigned>(config->dynamicSmemBytes),
                              .hStream = config->stream,
                              .attrs = reinterpret_cast<CUlaunchAttribute*>(config->attrs),
                              .numAttrs = config->numAttrs};
  return REDTUNE_DRIVER(cuLaunchKernelEx, &launch, function, parameters, nullptr);
}

}  // extern "C"
#endif
