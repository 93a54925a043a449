// `redtune check` on a case that is compiled as C++ into the test, and whose kernels the emulator runs.
#pragma once

#include "tests/user/emulated_gpu.hpp"
// The emulator's CUDA comes first.
#include "harness/cases/describe.hpp"
#include "harness/cases/prober.hpp"
#include "redtune/case.cuh"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" inline cudaError_t cudaGetLastError() { return cudaSuccess; }
extern "C" inline const char* cudaGetErrorString(cudaError_t) { return "invalid configuration argument"; }
// NOLINTEND(readability-identifier-naming)

namespace redtune::test {

using CaseBody = std::function<void(Case&)>;

class EmulatedCase final : public Prober {
 public:
  explicit EmulatedCase(CaseBody case_body) { body = std::move(case_body); }

  [[nodiscard]] KernelSpec spec() const { return describe_case(loaded()); }
  [[nodiscard]] LoadedCase loaded() const { return {&entry_, ""}; }
  Observation probe(const Probe& probe) override { return prober_.probe(probe); }

  Checked check(const tuner::CheckOptions& options = {.most_elements = 3100}) {
    return test::check(*this, {spec(), {.blocks = {Dim3{}}, .grids = {Grid::cover()}}}, options);
  }

 private:
  static void run(detail::CaseHost& host, u64 rows, u64 columns) {
    Case declared(host, rows, columns);
    body(declared);
  }

  static inline CaseBody body;
  detail::CaseEntry entry_ = {detail::case_interface_version, "mine", run, nullptr};
  Emulated<Hardware> hardware_;
  CaseProber prober_{hardware_, small_device,
                     [this](const KernelSpec&, const std::string&) { return loaded(); }};
};

inline Checked check_case(CaseBody body) { return EmulatedCase(std::move(body)).check(); }

}  // namespace redtune::test
