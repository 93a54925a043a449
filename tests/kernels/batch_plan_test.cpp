#include <gtest/gtest.h>

#include "redtune/batch/groups.hpp"
#include "tests/kernels/devices.hpp"

namespace redtune::test {
namespace {

// With 16-byte elements, rows one element apart would all look aligned, and be read to the longest's end.
TEST(BatchPlan, PromisesNoSinglePassAndGivesEachStreamItsFirstArray) {
  const DeviceLimits device = device_like(90, 132, 2048, 32, 228);
  for (const u32 element_bytes : {1U, 4U, 8U, 16U}) {
    const Problem problem = BatchGroup{0, 7, 512}.problem({element_bytes, 8, 8});
    const Plan plan = make_plan({Variant::tagged, {256}, Grid::cover(), 0, 3}, problem, device);
    ASSERT_EQ(plan.launches.size(), 3U) << plan.refusal;
    u64 first = 0;
    for (const Launch& launch : plan.launches) {
      EXPECT_EQ(launch.args.tile, 0U) << element_bytes;
      EXPECT_EQ(reinterpret_cast<u64>(launch.args.input), first * element_bytes);
      first += launch.grid.y;
    }
    EXPECT_EQ(first, 7U);
  }
}

}  // namespace
}  // namespace redtune::test
