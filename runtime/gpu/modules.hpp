// Compiles variants for the GPU at hand, and loads them.
#pragma once

#include <map>
#include <string>

#include "redtune/device.hpp"
#include "runtime/compile/pool.hpp"
#include "runtime/gpu/cuda.hpp"

namespace redtune {

struct Module {
  std::string error;  // Why it did not compile or load; empty if it did.
  Kernels kernels;
  std::unique_ptr<CUlib_st, Releaser<cudaLibraryUnload>> library;
};

// Its kernels are the binary's first `count` symbols. The binary must outlive it.
Module load_module(const Binary& binary, size_t count, const DeviceLimits& device);

class Modules {
 public:
  explicit Modules(const DeviceLimits& device);

  [[nodiscard]] const DeviceLimits& device() const { return device_; }

  // Starts a compile. Needs no context.
  void request(const Sources& sources, Variant variant, const Reduction& reduction,
               CompilePool::Urgency urgency);

  // Stays loaded as long as this object lives.
  const Module& load(const Sources& sources, Variant variant, const Reduction& reduction);

  std::shared_future<Binary> compile(Unit unit) {
    return pool_.submit(std::move(unit), CompilePool::Urgency::now);
  }

 private:
  DeviceLimits device_;
  // By all that variant_unit reads.
  std::map<std::tuple<Sources, Variant, std::string, Type, bool, bool, bool>, Module> loaded_;
  CompilePool pool_;
};

}  // namespace redtune
