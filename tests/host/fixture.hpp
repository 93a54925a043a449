// What the tests of host data share.
#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <deque>

#include "runtime/gpu/cuda.hpp"
#include "tests/host/calls.hpp"
#include "tests/kernels/reference.hpp"

namespace redtune::test {

// A copy of some bytes in any kind of memory.
class Placed {
 public:
  Placed(const Bytes& bytes, Memory memory, u64 shift_bytes = 0) : pageable_(bytes.size() + shift_bytes + 1) {
    data_ = reinterpret_cast<char*>(pageable_.data());
    if (memory == Memory::pinned) data_ = (pinned_ = PinnedBuffer(pageable_.size())).data();
    if (memory == Memory::device) data_ = (device_ = DeviceBuffer(pageable_.size())).data();
    data_ += shift_bytes;
    if (memory == Memory::device) {
      copy(data_, bytes.data(), bytes.size(), cudaMemcpyHostToDevice);
    } else {
      std::copy(bytes.begin(), bytes.end(), reinterpret_cast<std::byte*>(data_));
    }
  }

  char* data() const { return data_; }

  static void copy(void* to, const void* from, u64 bytes, cudaMemcpyKind kind) {
    check(cudaMemcpyAsync(to, from, bytes, kind, nullptr));
    check(cudaStreamSynchronize(nullptr));
  }

 private:
  Bytes pageable_;
  PinnedBuffer pinned_;
  DeviceBuffer device_;
  char* data_;
};

class HostData : public testing::Test {
 protected:
  void SetUp() override {
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess) GTEST_SKIP() << "no GPU";
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0));
    std::memcpy(gpu_name, properties.name, sizeof gpu_name);
  }

  static const Calls& sum() { return backend().calls.front(); }
  static Bytes poisoned(const Problem& problem) { return {written_bytes(problem), std::byte{0x7b}}; }

  Case make_case(const Calls& calls, Layout layout, u64 rows, u64 columns,
                 Values values = Values::small_integers) {
    const Subject& subject = subject_of(calls.op, calls.type);
    const u32 offset_bytes = layout == Layout::segments ? 8 : 0;
    return random_case(random, subject, {layout, rows, columns, columns, offset_bytes, 0, subject.traits},
                       values);
  }

  cudaError_t from_host(const Calls& calls, const Case& test, Memory memory, u32 streams, u32 chunk_bytes) {
    const Placed input(test.input, memory, test.problem.misalignment_bytes);
    const Bytes offsets = offset_bytes(test);
    output = poisoned(test.problem);
    return calls.from_host(test.problem, {input.data(), offsets.data(), output.data()}, workspace, streams,
                           chunk_bytes);
  }

  // Reduces each case as one array of a batch. Empty if all are right.
  std::string batch_fault(const Calls& calls, const std::vector<Case>& tests) {
    std::deque<Placed> inputs;
    std::vector<ArrayEntry> arrays;
    for (const Case& test : tests) {
      const u64 shift_bytes = arrays.size() % 4 * test.subject.traits.element_bytes;
      arrays.push_back(
          {inputs.emplace_back(test.input, Memory::device, shift_bytes).data(), test.problem.columns});
    }
    const u64 result_bytes = subject_of(calls.op, calls.type).traits.result_bytes;
    output.assign(tests.size() * result_bytes, std::byte{0x7b});
    const Placed results(output, Memory::device);
    check(calls.batch(arrays, results.data(), workspace));
    Placed::copy(output.data(), results.data(), output.size(), cudaMemcpyDeviceToHost);
    for (size_t i = 0; i < tests.size(); ++i) {
      const std::string fault = mismatch(tests[i], std::span(output).subspan(i * result_bytes, result_bytes));
      if (!fault.empty()) return "array " + std::to_string(i) + ": " + fault;
    }
    return {};
  }

  Workspace workspace;
  Random random{7};
  Bytes output;
};

}  // namespace redtune::test
