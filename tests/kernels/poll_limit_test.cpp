#include "redtune/poll_limit.hpp"

#include <gtest/gtest.h>

namespace redtune::test {
namespace {

// The seconds of polling until the limit, if the kernel is stopped for `stop_ns` after every `run_polls`.
double polled_s(u64 start_ns, u64 poll_ns, u64 run_polls = 1, u64 stop_ns = 0) {
  detail::PollLimit limit;
  u64 polls = 0;
  const auto now_ns = [&] {
    return static_cast<u32>(start_ns + polls * poll_ns + polls / run_polls * stop_ns);
  };
  while (polls < 100'000'000 && !limit.is_reached(now_ns)) ++polls;
  return static_cast<double>(polls * poll_ns) / 1e9;
}

TEST(PollLimit, IsEightSecondsWhateverTheClockShows) {
  for (const u64 start_ns : {u64{0}, u64{1'700'000'000'000'000'000}}) {
    EXPECT_NEAR(polled_s(start_ns, 1500), 8, 0.01);
  }
  EXPECT_NEAR(polled_s(0, 300), 8, 0.01);
}

TEST(PollLimit, LeavesOutTimeInADebugger) {
  EXPECT_NEAR(polled_s(0, 700, 1'000'000, 3'600'000'000'000), 8, 0.05);
}

TEST(PollLimit, AllowsSecondsOfPollingInShortTimeSlices) {
  const double seconds = polled_s(0, 700, 3000, 100'000'000);
  EXPECT_GT(seconds, 4);
  EXPECT_LT(seconds, 8);
}

TEST(PollLimit, IsReachedEvenBySlowPolls) { EXPECT_LT(polled_s(0, 10'000), 40); }

}  // namespace
}  // namespace redtune::test
