// Bad offsets on the GPU, where blocks run at once. Under compute-sanitizer this also shows every stray
// access.
#include "tests/kernels/bad_offsets.hpp"

#include "tests/library/gpu.hpp"
#include "tests/library/table.hpp"

namespace redtune::test {
namespace {

class BadOffsets : public GpuTest {
 protected:
  // The good call shares the bad one's scratch, so a slot that was left set spoils its result.
  void expect_contained(u64 segments, u64 elements, Tuning tuning = Tuning::defaults) {
    const Case good = exact_sum(random, Layout::segments, segments, elements);
    for (u64 kind = 0; kind < kinds_of_bad_offsets; ++kind) {
      SCOPED_TRACE("offsets of kind " + std::to_string(kind) + ", " + describe(good));
      Case bad = good;
      bad.problem.offset_bytes = random.among({4U, 8U});
      spoil_offsets(random, kind, bad);
      const DeviceCase spoilt(bad, tuning);
      spoilt.enqueue(workspace);
      ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
      const DeviceCase after(good, tuning);
      after.enqueue(workspace);
      ASSERT_EQ(after.fault(), "");
    }
  }
};

TEST_F(BadOffsets, FixedTeams) { expect_contained(100, 2000); }

TEST_F(BadOffsets, SharesOnTwoStreams) { expect_contained(301, split_columns, Tuning::table); }

TEST_F(BadOffsets, SharesOfManyBlocks) {
  for (const u64 segments : {3, 200, 20000}) expect_contained(segments, 300000);
}

}  // namespace
}  // namespace redtune::test
