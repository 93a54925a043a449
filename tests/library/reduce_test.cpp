// The defaults on random cases, a user's operator, and bad arguments.
#include "redtune/plan/common.hpp"
#include "tests/library/gpu.hpp"

namespace redtune::test {
namespace {

class Reduction : public GpuTest {
 protected:
  void expect_defaults_right(u64 count, u64 max_elements) {
    for (const Call& call : compiled_calls()) {
      if (call.tuning != Tuning::defaults) continue;
      const Subject& subject = subject_of(call.op, call.type);
      for (u64 i = 0; i < rounds(count); ++i) {
        const Problem problem = random_problem(random, all_layouts[i % 4], subject.traits, max_elements);
        SCOPED_TRACE(describe(problem));
        const DeviceCase test(random_case(random, subject, problem));
        test.enqueue(workspace);
        EXPECT_EQ(test.fault(), "");
      }
    }
  }
};

TEST_F(Reduction, DefaultsAgreeWithTheReference) { expect_defaults_right(40, 40000); }

TEST_F(Reduction, DefaultsAgreeWithTheReferenceOnHugeShapes) { expect_defaults_right(4, 2000000); }

// As when a GPU holds only a slice of the array that the offsets count in.
TEST_F(Reduction, NeedsNoMemoryBeforeTheFirstSegment) {
  constexpr u64 skipped = 1 << 24;
  const Subject& subject = subject_of("sum", Type::f32);
  const Case test = random_case(random, subject, {Layout::segments, 900, 90000, 90000, 8, 0, subject.traits});
  const DeviceCase placed(test);
  const DeviceBytes offsets(test.offsets.size() * sizeof(u64));
  offsets.write(offset_bytes(test, skipped));
  Problem problem = test.problem;
  problem.pitch = problem.columns += skipped;
  const void* input = detail::advance(placed.buffers().input, 0 - skipped * sizeof(float));
  check(find_call(subject)(problem, {input, offsets.data(), placed.buffers().output}, workspace, nullptr));
  EXPECT_EQ(placed.fault(), "");
}

TEST_F(Reduction, TakesAnOperatorOfTheUsersOwn) {
  std::vector<float> values(100000, 1);
  values[17] = 3;
  values[70001] = 2;
  const DeviceBytes input(values.size() * sizeof(float));
  input.write(std::as_bytes(std::span(values)));
  const DeviceBytes output(sizeof(i64));
  const auto last_above = [&](float threshold) {
    check(find_last_above(threshold, reinterpret_cast<float*>(input.data()), values.size(),
                          reinterpret_cast<i64*>(output.data()), workspace));
    return load_number(Type::i64, output.read().data());
  };
  EXPECT_EQ(last_above(1.5F), 70001);
  EXPECT_EQ(last_above(2.5F), 17);
  EXPECT_EQ(last_above(3.5F), -1);
}

TEST_F(Reduction, AKernelTooLargeForTheDefaultBlockGetsASmallerOne) {
  constexpr u64 count = 16384;  // One trip for a block of 1024 threads.
  cudaFuncAttributes kernel{};
  check(cudaFuncGetAttributes(&kernel, greedy_kernel()));
  ASSERT_LT(kernel.maxThreadsPerBlock, 1024);
  const DeviceBytes input(count * sizeof(float));
  input.write(Bytes(input.size()));
  const DeviceBytes output(sizeof(i64));
  check(count_greedily(reinterpret_cast<float*>(input.data()), count, reinterpret_cast<i64*>(output.data()),
                       workspace));
  EXPECT_EQ(load_number(Type::i64, output.read().data()), count);
}

// These calls end before they reach the GPU, so they need none.
class Arguments : public testing::Test {
 protected:
  cudaError_t status_of(const Problem& problem, const Buffers& buffers) {
    return find_call(subject_of("sum", Type::f32))(problem, buffers, workspace, nullptr);
  }

  Workspace workspace;
  alignas(16) std::byte memory[16]{};
};

TEST_F(Arguments, NullAndMisalignedPointersAreRefused) {
  for (std::byte* bad : {static_cast<std::byte*>(nullptr), memory + 2}) {
    for (const Layout layout : all_layouts) {
      EXPECT_EQ(status_of({layout, 2, 2, 2, 4}, {bad, memory, memory}), cudaErrorInvalidValue);
      EXPECT_EQ(status_of({layout, 2, 2, 2, 4}, {memory, memory, bad}), cudaErrorInvalidValue);
    }
    EXPECT_EQ(status_of({Layout::segments, 2, 2, 2, 4}, {memory, bad, memory}), cudaErrorInvalidValue);
  }
  EXPECT_EQ(status_of({Layout::segments, 2, 2, 2, 8}, {memory, memory + 4, memory}), cudaErrorInvalidValue);
}

TEST_F(Arguments, ImpossibleShapesAreRefused) {
  const Buffers buffers{memory, memory, memory};
  constexpr auto negative = static_cast<u64>(-3);
  constexpr u64 large = u64{1} << 32;
  for (const Layout layout : all_layouts) {
    SCOPED_TRACE(static_cast<int>(layout));
    EXPECT_EQ(status_of({layout, negative, 2, 2, 4}, buffers), cudaErrorInvalidValue);
    EXPECT_EQ(status_of({layout, 2, negative, negative, 4}, buffers), cudaErrorInvalidValue);
    EXPECT_EQ(status_of({layout, negative, negative, negative, 4}, buffers), cudaErrorInvalidValue);
    if (layout == Layout::segments) continue;
    EXPECT_EQ(status_of({layout, large, large, large}, buffers), cudaErrorInvalidValue);
    EXPECT_EQ(status_of({layout, 2, 5, 4}, buffers), cudaErrorInvalidValue);
  }
}

TEST_F(Arguments, NoOutputsNeedNoPointers) {
  EXPECT_EQ(status_of({Layout::rows, 0, 5, 5}, {}), cudaSuccess);
  EXPECT_EQ(status_of({Layout::columns, 5, 0, 0}, {}), cudaSuccess);
  EXPECT_EQ(status_of({Layout::segments, 0, 0, 0, 4}, {}), cudaSuccess);
}

}  // namespace
}  // namespace redtune::test
