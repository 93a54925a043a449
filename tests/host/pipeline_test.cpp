// What only the stand-in runtime can see, and the plain functions that cut up the work.
#include "redtune/batch/groups.hpp"
#include "redtune/host/chunks.hpp"
#include "tests/host/fixture.hpp"
#include "tests/host/lazy_runtime.hpp"

namespace redtune::test {
namespace {

TEST_F(HostData, TakesMemoryByTheChunkAndOnlyOnce) {
  constexpr u32 chunk_bytes = 8192;
  constexpr u64 scratch_bytes = 2 * u64{65536};
  const Case test = make_case(sum(), Layout::whole, 1, 100000);
  ASSERT_EQ(from_host(sum(), test, Memory::pageable, 1, chunk_bytes), cudaSuccess);
  EXPECT_LE(LazyRuntime::device_bytes, 3 * u64{chunk_bytes} + scratch_bytes);
  EXPECT_LE(LazyRuntime::pinned_bytes, 3 * u64{chunk_bytes});
  const u64 allocations = LazyRuntime::allocations;
  ASSERT_EQ(from_host(sum(), test, Memory::pageable, 1, chunk_bytes), cudaSuccess);
  EXPECT_EQ(LazyRuntime::allocations, allocations);
}

TEST_F(HostData, ReportsAnyFailureLeavesNothingQueuedAndRecovers) {
  const Case test = make_case(sum(), Layout::segments, 200, 1500);
  for (u64 calls = 0; calls < 12; ++calls) {
    const Bytes offsets = offset_bytes(test);
    output = poisoned(test.problem);
    const Buffers buffers{test.input.data(), offsets.data(), output.data()};
    Workspace fresh;
    LazyRuntime::calls_until_failure = calls;
    EXPECT_EQ(sum().from_host(test.problem, buffers, fresh, 3, 1024), cudaErrorMemoryAllocation);
    EXPECT_TRUE(LazyRuntime::is_idle());
    ASSERT_EQ(sum().from_host(test.problem, buffers, fresh, 3, 1024), cudaSuccess);
    EXPECT_EQ(mismatch(test, output), "");
  }
}

TEST_F(HostData, UsesARowOnlyForItsOwnMemoryAndCall) {
  const auto launched = [&](auto call) {
    LazyRuntime::launches.clear();
    call();
    return std::pair(LazyRuntime::launches.size(), LazyRuntime::launches.at(0).block.x);
  };
  using Seen = std::pair<size_t, u32>;
  const Case test = make_case(sum(), Layout::whole, 1, 5000);
  EXPECT_EQ(launched([&] { from_host(sum(), test, Memory::pageable, 0, 0); }), Seen(5, 96));
  EXPECT_EQ(launched([&] { from_host(sum(), test, Memory::pinned, 0, 0); }), Seen(1, 384));
  EXPECT_EQ(launched([&] { batch_fault(sum(), std::vector(6, test)); }), Seen(3, 96));
  EXPECT_EQ(launched([&] { batch_fault(sum(), std::vector(16, test)); }), Seen(1, 256));
}

TEST(Chunker, CoversHugeProblemsWithinItsBounds) {
  constexpr u64 huge = (u64{5} << 32) + 3;
  const OperatorTraits traits = subject_of("var", Type::f32).traits;
  const std::vector<u64> offsets = {7, 7, 100, huge - 9, huge - 9, huge};
  for (const Problem& problem : {Problem{Layout::whole, 1, huge, huge, 0, 0, traits},
                                 Problem{Layout::whole, huge / 1000, 1000, 1024, 0, 0, traits},
                                 Problem{Layout::rows, huge / 3, 3, 3, 0, 0, traits},
                                 Problem{Layout::rows, 2, huge, huge, 0, 0, traits},
                                 Problem{Layout::columns, 200000, 100003, 100003, 0, 0, traits},
                                 Problem{Layout::columns, 2, huge, huge, 0, 0, traits},
                                 Problem{Layout::segments, 5, huge, huge, 8, 0, traits}}) {
    constexpr u32 chunk_bytes = 64 << 20;
    Chunker chunker(problem, offsets.data(), chunk_bytes);
    u64 elements = problem.layout == Layout::segments ? offsets.front() : 0;
    u64 finished = 0;
    while (const std::optional<Chunk> chunk = chunker.next()) {
      const Problem part = chunker.problem_of(*chunk);
      ASSERT_LE(element_count(part) * traits.element_bytes, chunk_bytes);
      ASSERT_LE(written_bytes(part), chunk_bytes / 2);
      ASSERT_EQ(chunk->first_output, finished);
      elements += element_count(part);
      if (chunk->closes) finished += chunk->outputs;
    }
    EXPECT_EQ(elements, element_count(problem)) << describe(problem);
    EXPECT_EQ(finished, output_count(problem)) << describe(problem);
  }
}

TEST(BatchGroups, KeepEqualArraysTogetherAndAHugeOneFromManySmall) {
  std::vector<ArrayEntry> batch(300, {nullptr, 1000});
  EXPECT_EQ(group_arrays(batch).size(), 3);
  batch[50].count = u64{1} << 33;
  u64 next = 0;
  for (const BatchGroup& group : group_arrays(batch)) {
    EXPECT_EQ(group.first, next);
    EXPECT_LE(group.arrays, group.longest == 1000 ? max_launch_arrays : 4);
    next += group.arrays;
  }
  EXPECT_EQ(next, batch.size());
}

}  // namespace
}  // namespace redtune::test
