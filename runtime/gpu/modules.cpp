#include "runtime/gpu/modules.hpp"

#include "runtime/compile/cache.hpp"

namespace redtune {

Modules::Modules(const DeviceLimits& device) : device_(device), pool_(default_cache_folder()) {}

void Modules::request(const Sources& sources, Variant variant, const Reduction& reduction,
                      CompilePool::Urgency urgency) {
  pool_.submit(variant_unit(sources, variant, reduction, device_.architecture), urgency);
}

const Module& Modules::load(const Sources& sources, Variant variant, const Reduction& reduction) {
  const auto [entry, is_new] = loaded_.try_emplace({sources, variant, reduction.op, reduction.type,
                                                    reduction.problem.layout == Layout::whole,
                                                    reduction.memory == Memory::device, reduction.batch});
  Module& module = entry->second;
  if (!is_new) return module;
  // The pool keeps the binary, which the library may go on reading.
  const std::shared_future<Binary> compiled =
      compile(variant_unit(sources, variant, reduction, device_.architecture));
  return module = load_module(compiled.get(), compiled.get().symbols.size(), device_);
}

Module load_module(const Binary& binary, size_t count, const DeviceLimits& device) {
  Module module{binary.error};
  if (!module.error.empty()) return module;
  try {
    cudaLibrary_t library = nullptr;
    check(cudaLibraryLoadData(&library, binary.cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    module.library.reset(library);
    for (size_t i = 0; i < count; ++i) {
      cudaKernel_t kernel = nullptr;
      check(cudaLibraryGetKernel(&kernel, library, binary.symbols[i].c_str()));
      (i == 0 ? module.kernels.main : module.kernels.partials) = kernel;
    }
    check(open_kernels(module.kernels, device));
    module.kernels.architecture = device.architecture;
  } catch (const CudaError& error) {
    module.error = std::string("does not load: ") + error.what();
  }
  return module;
}

}  // namespace redtune
