// A user's operator on the GPU: what it is, whether it keeps the laws, and its serial results.
#pragma once

#include "harness/data/reference.hpp"
#include "harness/user/operator_checks.hpp"
#include "harness/workload.hpp"
#include "redtune/plan/types.hpp"
#include "runtime/gpu/modules.hpp"

namespace redtune::harness {

class OwnOperator {
 public:
  // Throws InputError if it does not compile, or breaks a law.
  OwnOperator(const Workload& workload, Modules& modules, const Sources& sources, cudaStream_t stream);

  // With the operator's true sizes.
  [[nodiscard]] const Workload& workload() const { return workload_; }
  [[nodiscard]] const void* bytes() const { return facts_.op; }
  // Of one field, which the testbed takes for an output.
  [[nodiscard]] ResultFormat format() const { return {fields_.type, bytes_of(fields_.type)}; }

  // Of the data that is on the GPU now.
  Expected reference(const Problem& problem, const std::optional<StridedView>& view, const Buffers& buffers);

 private:
  void launch(size_t kernel, u64 threads, void* first_argument);
  void download(void* to, u64 bytes);
  void check_laws();

  Workload workload_;
  cudaStream_t stream_;
  std::shared_future<Binary> binary_;
  Module module_;
  own::Facts facts_{};
  Fields fields_;
  DeviceBuffer states_;
  DeviceBuffer results_;
};

}  // namespace redtune::harness
