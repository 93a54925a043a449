// Carries out a probe of a case, on a GPU or on the tests' emulator.
#pragma once

#include <expected>

#include "harness/cases/host_reference.hpp"
#include "harness/user/expectation.hpp"

namespace redtune::harness {

class CaseProber {
 public:
  // Gives the build of the case with these macros, or why it does not compile.
  using Load =
      std::function<std::expected<LoadedCase, std::string>(const KernelSpec&, const std::string& macros)>;

  CaseProber(Hardware& hardware, const DeviceLimits& device, Load load)
      : hardware_(hardware), device_(device), load_(std::move(load)) {}

  // The spec must outlive the result. `gap_bytes` lie between its inputs.
  std::expected<BoundCase, Outcome> bind(const KernelSpec& spec, const Candidate& config, Extent extent,
                                         u64 gap_bytes);

  // With no launches, it says only whether the config takes the shape. `timeout_s` is as for Experiment.
  Observation probe(const Probe& probe, double timeout_s = 0);

  HostReferences& references() { return references_; }

 private:
  Hardware& hardware_;
  const DeviceLimits& device_;
  Load load_;
  std::map<std::string, std::expected<LoadedCase, std::string>> builds_;
  AnswerCache answers_;
  HostReferences references_;
};

}  // namespace redtune::harness
