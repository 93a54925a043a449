// One build of a case, loaded into this process, and the three things that its body is run for.
#pragma once

#include <span>

#include "harness/cases/declaration.hpp"
#include "harness/user/kernel_plan.hpp"

namespace redtune::harness {

// Sides that no sum or product in a buffer's size is likely to confuse, and that meet the usual requirements.
inline constexpr Extent outline_extent = {96, 4096, 4096};

// Host memory for one run of a case's expectations, by buffer.
struct Evaluation {
  std::vector<std::vector<char>> inputs;    // The case fills those that are `given`.
  bool magnitudes = false;                  // Whether floats lose their signs before they are used.
  std::vector<std::vector<double>> values;  // What it expects, or the terms of a reduction.
};

// Its members throw InputError for a mistake in the case.
class LoadedCase {
 public:
  // `name` may be empty if the library has one case. A library is never unloaded.
  LoadedCase(const std::string& library, const std::string& name);
  LoadedCase(const detail::CaseEntry* first, const std::string& name);

  [[nodiscard]] std::string name() const { return entry_->name; }

  // At outline_extent, with the current values, whether or not the requirements hold there.
  [[nodiscard]] const Declaration& outline() const { return outline_; }
  [[nodiscard]] Declaration outline_at(Extent extent) const;

  [[nodiscard]] Declaration declare(Extent extent, const Definitions& axes) const;
  // Whether the body reaches a c.require(condition). It goes no further.
  [[nodiscard]] bool has_conditions(Extent extent, const Definitions& axes) const;
  void evaluate(Extent extent, const Definitions& axes, Evaluation& evaluation) const;
  // Throws LaunchFailed.
  void launch(Extent extent, const Definitions& axes, std::span<char* const> buffers, void* stream) const;

 private:
  const detail::CaseEntry* entry_;
  Declaration outline_;
};

}  // namespace redtune::harness
