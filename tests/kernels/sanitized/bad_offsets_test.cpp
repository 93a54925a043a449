// Whatever the offsets hold, a segments kernel ends, stays inside its buffers and leaves its scratch zero.
#include "tests/kernels/instances.hpp"
// The emulator's CUDA comes first.
#include "tests/kernels/bad_offsets.hpp"
#include "tests/kernels/devices.hpp"

namespace redtune::test {
namespace {

// Makes a read outside the input show: only the guard zones hold large elements.
struct CountsPoison {
  static constexpr const char* name = "sum";
  static inline u64 poisoned_reads = 0;

  i64 identity() const { return 0; }
  i64 lift(int x) const {
    poisoned_reads += std::abs(x) > 3 ? 1 : 0;
    return x;
  }
  i64 combine(i64 a, i64 b) const { return a + b; }
};

void expect_contained(const Emulated& kernel, u64 count) {
  Random random(static_cast<u64>(kernel.variant));
  const Subject subject{kernel.op, kernel.type, kernel.traits};
  for (u64 done = 0; done < rounds(count);) {
    const Problem problem = random_problem(random, Layout::segments, subject.traits, 4000);
    Config config = random_config(random, kernel.variant, problem);
    if (random.one_in(2)) config.grid = Grid::blocks(1 + random.below(40));
    const Plan plan = make_plan(config, problem, sm_90);
    u64 threads = 0;
    for (const Launch& launch : plan.launches) threads += volume(launch.grid) * volume(launch.block);
    if (threads == 0 || threads > 3000) continue;
    Case test = random_case(random, subject, problem, Values::small_integers);
    const u64 kind = done++ % kinds_of_bad_offsets;
    spoil_offsets(random, kind, test);
    const auto order = random.among({simt::Order::rising, simt::Order::falling});
    ASSERT_EQ(emulate(kernel, config, test, sm_90, order), "")
        << "offsets of kind " << kind << "\n  " << describe(test) << "\n  " << describe(config);
  }
}

TEST(BadOffsets, SharesOfANarrowType) {
  expect_contained(emulated<Variant::segments_words, Sum, std::uint8_t>(), 180);
}

TEST(BadOffsets, SharesWithAStateOfSeveralWords) {
  expect_contained(emulated<Variant::segments_vectors, ArgMax, double>(), 360);
}

TEST(BadOffsets, FixedThreadGroupsReadNothingOutsideTheInput) {
  expect_contained(emulated<Variant::segments_lanes, CountsPoison, int>(), 45);
  expect_contained(emulated<Variant::segments_scalars, CountsPoison, int>(), 45);
  EXPECT_EQ(CountsPoison::poisoned_reads, 0);
}

}  // namespace
}  // namespace redtune::test
