// Compiles variants for the GPU at hand, and loads them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/compile/pool.hpp"
#include "harness/gpu/runtime/cuda.hpp"
#include "harness/measurer.hpp"
#include "redtune/device.hpp"

namespace redtune::harness {

struct Module {
  std::string error;  // Why it did not compile or load; empty if it did.
  Kernels kernels;
  std::unique_ptr<CUlib_st, Releaser<cudaLibraryUnload>> library;
};

// Its kernels are the binary's first `count` symbols. The binary must outlive it.
Module load_module(const Binary& binary, size_t count, const DeviceLimits& device);

class Modules {
 public:
  Modules(const std::vector<std::string>& kernel_dirs, const DeviceLimits& device);

  std::vector<std::string> source_hashes() const;

  // Starts compiling from every tree. Needs no context.
  void request(const Workload& workload, const std::vector<std::string>& variants,
               CompilePool::Urgency urgency);

  const Module& load(const Workload& workload, Variant variant, u32 tree);

  std::shared_future<Binary> compile(Unit unit) {
    return pool_.submit(std::move(unit), CompilePool::Urgency::now);
  }

  // With the workload's own operator in it, if it has one: past tree 0, its old copy.
  std::shared_ptr<const SourceTree> tree_for(const Workload& workload, u32 tree);

 private:
  Unit unit_of(const Workload& workload, Variant variant, u32 tree);

  DeviceLimits device_;
  std::vector<std::shared_ptr<const SourceTree>> trees_;
  std::map<std::tuple<std::string, std::string, u32>, std::shared_ptr<const SourceTree>> own_trees_;
  std::map<std::tuple<std::string, Type, bool, bool, bool, Variant, u32>, Module> loaded_;
  CompilePool pool_;
};

}  // namespace redtune::harness
