// A workload in device memory: its input, its expected results, its output and scratch, with guard zones.
#pragma once

#include <optional>
#include <vector>

#include "harness/data/reference.hpp"
#include "harness/gpu/testbed/inspect.hpp"
#include "harness/gpu/testbed/job.hpp"
#include "redtune/plan/types.hpp"
#include "runtime/gpu/cuda.hpp"

namespace redtune::harness {

class OwnOperator;

class Testbed {
 public:
  explicit Testbed(cudaStream_t stream);

  // Allocates, and loads the timing data. Throws InputError if the GPU has no room.
  void set_up(const Workload& workload, u64 seed, OwnOperator* own_operator = nullptr);

  // For a case that writes its own inputs and checks its own outputs: room for `input_bytes`, and for what
  // the floor writes. `traffic` counts bytes.
  void set_up_bytes(const Workload& workload, const Problem& traffic, u64 input_bytes);

  void load(const Pattern& pattern);
  void load_timing_data();

  // Invalidates buffers(). Throws CudaError if there is no room.
  void reserve_scratch(u64 partials_bytes, u64 zeroed_bytes);

  const Workload& workload() const { return workload_; }
  const Problem& problem() const { return problem_; }
  const OwnOperator* own_operator() const { return own_operator_; }
  const Pattern& timing_pattern() const { return timing_pattern_; }
  const char* file_elements() const { return file_elements_.empty() ? nullptr : file_elements_.data(); }
  Buffers buffers() const;
  u64 uploads() const { return uploads_; }  // Changes whenever the input does.
  // read_bytes(problem()) can be read from here.
  const void* aligned_input() const { return input_.data() + guard_bytes; }

  void inspect(const Job& job, Inspection::Mode mode, Findings* findings);
  // What is wrong, for findings with a flaw. The same data must still be loaded.
  std::string explain(const Findings& findings) const;

 private:
  void allocate(u64 input_bytes);
  void fill(const Pattern& pattern);
  Expected host_reference(const Pattern& pattern, const void* elements) const;
  Expected expected_of(const Pattern& pattern);
  void upload(const Pattern& pattern, const Expected& expected);
  void copy_in(void* to, const void* from, u64 bytes);

  cudaStream_t stream_;
  Workload workload_;
  OwnOperator* own_operator_ = nullptr;
  Problem problem_;
  ResultFormat format_;
  std::vector<i64> offsets_;
  std::optional<StridedView> view_;  // Of a tensor workload, whatever its problem's layout.
  u64 input_place_ = 0;              // In `input_`.
  u64 offsets_place_ = 0;
  std::vector<char> file_elements_;  // If there are any, they are the timing data.
  Pattern timing_pattern_;
  Expected timing_expected_;
  Pattern loaded_;
  bool timing_loaded_ = false;
  bool has_tolerances_ = false;
  u32 inspections_ = 0;
  u64 uploads_ = 0;
  DeviceBuffer input_;
  DeviceBuffer
      results_;  // The output between its guards, then what is expected, what came before, tolerances.
  DeviceBuffer partials_;
  DeviceBuffer zeroed_;
  DeviceBuffer claim_;
};

}  // namespace redtune::harness
