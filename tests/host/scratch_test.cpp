// How a workspace's scratch grows, on the stand-in runtime.
#include <gtest/gtest.h>

#include "redtune/workspace.hpp"
#include "tests/host/lazy_runtime.hpp"

namespace redtune::test {
namespace {

TEST(Scratch, OneAreaGrowsWithoutTheOther) {
  constexpr u64 mib = 1 << 20;
  Workspace workspace;
  Buffers buffers;
  const auto newly_allocated = [&](u64 partials_bytes, u64 zeroed_bytes) {
    Plan plan;
    plan.partials_bytes = partials_bytes;
    plan.zeroed_bytes = zeroed_bytes;
    const u64 before = LazyRuntime::device_bytes;
    EXPECT_EQ(workspace.with_scratch(plan, 0, nullptr, buffers, [](SideStreams&) { return cudaSuccess; }),
              cudaSuccess);
    return LazyRuntime::device_bytes - before;
  };
  EXPECT_EQ(newly_allocated(8 * mib, mib), 9 * mib);
  const void* partials = buffers.partials;
  EXPECT_EQ(newly_allocated(0, mib + 1), 2 * mib);
  EXPECT_EQ(newly_allocated(mib, 5 * mib), 5 * mib);
  EXPECT_EQ(buffers.partials, partials);
  EXPECT_EQ(newly_allocated(8 * mib + 1, 0), 16 * mib);
  EXPECT_EQ(newly_allocated(16 * mib, 5 * mib), 0U);
}

}  // namespace
}  // namespace redtune::test
