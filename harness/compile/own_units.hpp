// Users' kernels and operators as units to compile.
#pragma once

#include "harness/user/binding.hpp"
#include "runtime/compile/nvrtc.hpp"

namespace redtune::harness {

// Reads the source once, for any number of compiles.
class KernelSource {
 public:
  explicit KernelSource(KernelSpec spec);

  // Its kernels are the user's, and a variable whose mangled name gives its signature. Where NVRTC fails
  // on it, compile_cached has nvcc compile the whole file.
  [[nodiscard]] Unit unit(const std::string& definitions, u32 architecture) const;
  // The compiler's complaint, with what may explain it.
  [[nodiscard]] std::string explain(const std::string& error) const;
  // False only if the code that the kernel reaches names no atomic function, inline assembly or library that
  // could have one.
  [[nodiscard]] bool may_use_atomics() const { return may_use_atomics_; }

 private:
  KernelSpec spec_;
  std::set<std::string> macros_;  // The parameters that are not template arguments.
  std::shared_ptr<SourceTree> tree_;
  std::string text_;
  std::vector<std::string> options_;
  std::vector<std::string> not_found_;
  std::shared_ptr<Fallback> fallback_;
  std::set<std::string> set_in_place_;  // See WholeCode.
  bool may_use_atomics_ = true;
};

Signature signature_of(const Binary& kernel);

// Compiles the kernel with no GPU. Throws InputError if it does not compile, or does not fit the spec.
void check_compiles(const KernelSpec& spec, const std::string& definitions);

// A tree with the operator's header in it, as "redtune/own/operator.hpp". That names it
// redtune::own::Operator.
Sources tree_with_operator(const SourceTree& library, const OperatorSpec& spec);

// Its kernels are, in order: one that writes own::Facts, try_laws, fold_parts and fold_states.
Unit serial_unit(Sources tree, const OperatorSpec& spec, Type type, u32 architecture);

}  // namespace redtune::harness
