#include "harness/gpu/runtime/modules.hpp"

#include <algorithm>

#include "harness/catalog.hpp"
#include "harness/compile/cache.hpp"
#include "harness/compile/own_units.hpp"
#include "redtune/plan.hpp"

namespace redtune::harness {

Modules::Modules(const std::vector<std::string>& kernel_dirs, const DeviceLimits& device)
    : device_(device), pool_(default_cache_folder()) {
  for (const std::string& folder : kernel_dirs)
    trees_.push_back(std::make_shared<SourceTree>(load_sources(folder)));
}

std::vector<std::string> Modules::source_hashes() const {
  std::vector<std::string> hashes(trees_.size());
  std::ranges::transform(trees_, hashes.begin(), [](const auto& tree) { return tree->hash; });
  return hashes;
}

std::shared_ptr<const SourceTree> Modules::tree_for(const Workload& workload, u32 tree) {
  std::optional<OperatorSpec> own = workload.own_operator;
  if (!own) return trees_.at(tree);
  if (tree != 0 && !own->old_file.empty()) own->file = own->old_file;
  std::shared_ptr<const SourceTree>& made = own_trees_[{own->file, own->expression, tree}];
  if (!made) made = tree_with_operator(*trees_.at(tree), *own);
  return made;
}

Unit Modules::unit_of(const Workload& workload, Variant variant, u32 tree) {
  return variant_unit(tree_for(workload, tree), variant, served_layout_of(workload), workload.op,
                      workload.type, device_.architecture, workload.memory, workload.batch != 0);
}

void Modules::request(const Workload& workload, const std::vector<std::string>& variants,
                      CompilePool::Urgency urgency) {
  for (const std::string& name : variants) {
    const std::optional<Config> config = config_of({name});
    if (!config || !serves(info(config->variant), served_layout_of(workload))) continue;
    for (u32 tree = 0; tree < trees_.size(); ++tree)
      pool_.submit(unit_of(workload, config->variant, tree), urgency);
  }
}

const Module& Modules::load(const Workload& workload, Variant variant, u32 tree) {
  const std::string op = workload.own_operator ? tree_for(workload, tree)->hash : workload.op;
  const auto [entry, is_new] =
      loaded_.try_emplace({op, workload.type, served_layout_of(workload) == Layout::whole,
                           workload.memory == Memory::device, workload.batch == 0, variant, tree});
  Module& module = entry->second;
  if (!is_new) return module;
  // The pool keeps the binary, which the library may go on reading.
  const std::shared_future<Binary> compiled = compile(unit_of(workload, variant, tree));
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
  } catch (const CudaError& error) {
    module.error = std::string("does not load: ") + error.what();
  }
  return module;
}

}  // namespace redtune::harness
