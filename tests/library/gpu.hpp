// What the library's tests need of a GPU. A failed CUDA call throws, which fails the test.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <source_location>
#include <span>

#include "tests/kernels/cases.hpp"
#include "tests/library/calls.hpp"

namespace redtune::test {

void check(cudaError_t status, std::source_location where = std::source_location::current());

inline constexpr Layout all_layouts[] = {Layout::whole, Layout::rows, Layout::columns, Layout::segments};

Reduce find_call(const Subject& subject, Tuning tuning = Tuning::defaults);

// Skips the test where there is no GPU.
class GpuTest : public testing::Test {
 protected:
  void SetUp() override;

  u32 architecture = 0;
  Workspace workspace;
  Random random{5};
};

// Writes are complete on return, so that any stream may then read them. Reads wait for the whole device.
class DeviceBytes {
 public:
  explicit DeviceBytes(u64 size, u64 misalignment_bytes = 0);

  std::byte* data() const { return static_cast<std::byte*>(memory_.get()) + misalignment_bytes_; }
  u64 size() const { return size_; }
  void write(std::span<const std::byte> bytes, u64 offset = 0) const;
  void fill(std::span<const std::byte> pattern) const;
  Bytes read() const;

 private:
  detail::DeviceMemory memory_;
  u64 size_;
  u64 misalignment_bytes_;
};

// A case in device memory, with a poisoned output.
class DeviceCase {
 public:
  explicit DeviceCase(Case test, Tuning tuning = Tuning::defaults);

  Buffers buffers() const { return {input_.data() + test_.origin_bytes, offsets_.data(), output_.data()}; }
  void enqueue(Workspace& workspace, cudaStream_t stream = nullptr) const;
  // New values at the same addresses.
  void renew(Random& random);
  Bytes output() const { return output_.read(); }
  // Empty if the output is right.
  std::string fault() const;

 private:
  void upload() const;

  Case test_;
  Reduce reduce_;
  DeviceBytes input_;
  DeviceBytes offsets_;
  DeviceBytes output_;
};

// A sum of small integers in f32, which is exact, so that one lost element shows.
Case exact_sum(Random& random, Layout layout, u64 rows, u64 columns);

template <class Handle>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;
using Stream = Owner<cudaStream_t>;
using Graph = Owner<cudaGraph_t>;
using GraphExec = Owner<cudaGraphExec_t>;

// One that does not wait for the default stream.
Stream make_stream();

// In the strictest mode, where an allocation or a wait would spoil the capture.
Graph capture(const std::function<void(cudaStream_t)>& work);
GraphExec instantiate(const Graph& graph);

// Three launches, each on new data.
void expect_right_replays(const GraphExec& exec, DeviceCase& test, Random& random);

}  // namespace redtune::test
