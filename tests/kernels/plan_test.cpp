#include <gmock/gmock.h>

#include <set>

#include "redtune/defaults.hpp"
#include "tests/kernels/devices.hpp"
#include "tests/kernels/emulate.hpp"

namespace redtune::test {
namespace {

constexpr OperatorTraits f32_sum{4, 4, 4, false};
constexpr Problem array{Layout::whole, 1, 1 << 24, 1 << 24, 0, 0, f32_sum};
constexpr Problem matrix{Layout::rows, 1000, 1001, 1001, 0, 0, f32_sum};

std::string refusal(const Config& config, const Problem& problem = array, const DeviceLimits& device = sm_90,
                    const KernelLimits& kernel = {}) {
  const Plan plan = make_plan(config, problem, device, kernel);
  EXPECT_EQ(plan.launches.empty(), !plan.refusal.empty());
  return plan.refusal;
}

TEST(PlanRefusal, NamesTheLimitOfTheDevice) {
  using enum Variant;
  EXPECT_EQ(refusal({tagged, {64, 32}}), "block 64x32 has 2048 threads; this GPU allows 1024");
  EXPECT_EQ(refusal({tagged, {8, 0}}), "block 8x0 has no threads");
  EXPECT_EQ(refusal({tagged, {1, 1, 65}}),
            "block 1x1x65 is larger in one dimension than this GPU's 1024x1024x64");
  EXPECT_NE(refusal({tagged, {1U << 31, 1U << 31, 4}}), "");
  EXPECT_EQ(refusal({cluster, {256}}, array, sm_75), "cluster needs sm_90; this GPU is sm_75");
  EXPECT_EQ(refusal({tagged, {1024}}, array, sm_90, {72, 0, 896}),
            "tagged uses 72 registers a thread, which allows 896 threads a block, not 1024");
  EXPECT_EQ(refusal({tagged, {256}, {}, 65536}, array, sm_75, {32, 128}),
            "tagged has 128 static and 65536 dynamic shared bytes; this GPU allows 65536 a block");
  EXPECT_EQ(refusal({cooperative, {1024}, Grid::blocks(265)}),
            "cooperative needs all 265 blocks resident; this GPU holds 264");
  EXPECT_EQ(refusal({cooperative, {1024}, Grid::blocks(133), 0, 2}),
            "cooperative needs all 266 blocks resident; this GPU holds 264");
}

TEST(PlanRefusal, NamesWhatTheVariantNeeds) {
  using enum Variant;
  EXPECT_EQ(refusal({sequential, {256}, {}, 1023}), "sequential needs 1024 bytes of Ns, not 1023");
  EXPECT_EQ(refusal({sequential, {256}, Grid::blocks(4), 1024}),
            "sequential takes one element a thread, so needs grid `cover`");
  EXPECT_EQ(refusal({tagged, {256}, Grid::blocks(0)}), "tagged needs at least one block");
  EXPECT_EQ(refusal({tagged, {256}, {}, 0, 33}), "tagged takes 1 to 32 streams, not 33");
  EXPECT_EQ(refusal({rows_lanes, {256}}), "rows_lanes does not serve this layout");
  EXPECT_EQ(refusal({rows_lanes, {8, 3}}, matrix), "rows_lanes needs whole warps; block 8x3 has 24 threads");
  EXPECT_EQ(refusal({rows_lanes, {48, 2}}, matrix),
            "rows_lanes needs block.x to divide a warp or be a multiple of one; it is 48");
  EXPECT_EQ(
      refusal({columns_vector, {32}, {}, 512}, {Layout::columns, 1000, 1001, 1001, 0, 0, f32_sum}),
      "columns_vector needs block.y x block.z to be a multiple of 4 for rows 1001 elements apart; it is 1");
  EXPECT_EQ(refusal({tagged, {256}}, {Layout::whole, 10, 10, 16, 0, 0, f32_sum}),
            "tagged takes only a contiguous array; `pitched` takes one with padding");
  EXPECT_EQ(refusal({atomic_element, {256}}, {Layout::whole, 1, 10, 10, 0, 0, {4, 24, 4, false}}),
            "atomic_element has no atomic for a state of 24 bytes; the widest has 8");
}

TEST(Plan, MarksOnlyFloatAtomicsAsNondeterministic) {
  Problem integers = array;
  integers.traits = subject_of("sum", Type::i32).traits;
  EXPECT_FALSE(make_plan({Variant::atomic_block, {256}}, array, sm_90).deterministic);
  EXPECT_TRUE(make_plan({Variant::atomic_block, {256}}, integers, sm_90).deterministic);
  EXPECT_TRUE(make_plan({Variant::ticket, {256}}, array, sm_90).deterministic);
}

TEST(Plan, CountsALongSegmentOnlyAgainstAFixedThreadGroup) {
  Problem segments{Layout::segments, 100000, 1 << 22, 1 << 22, 4, 0, f32_sum};
  segments.longest_segment = 1 << 21;
  EXPECT_EQ(make_plan({Variant::segments_lanes, {32, 4}}, segments, sm_90).serial_loads, 4096U);
  EXPECT_LT(make_plan(default_config(segments, sm_90), segments, sm_90).serial_loads, 4U);
}

TEST(Plan, CountsTheRoundTripsOfScalarLoadsByElements) {
  const Problem row{Layout::rows, 1, 4096, 4096, 0, 0, f32_sum};
  EXPECT_EQ(make_plan({Variant::rows_lanes, {32}}, row, sm_90).serial_loads, 8U);
  EXPECT_EQ(make_plan({Variant::rows_scalars, {32}}, row, sm_90).serial_loads, 32U);
}

void expect_launchable(const Launch& launch, const DeviceLimits& device) {
  EXPECT_GE(volume(launch.grid), 1U);
  EXPECT_LE(launch.grid.x, device.max_grid.x);
  EXPECT_LE(launch.grid.y, device.max_grid.y);
  EXPECT_EQ(launch.grid.x % greater(launch.cluster_blocks, 1U), 0U);
}

// The main launches must share out all the work, on a stream each.
void expect_complete(const Plan& plan, const Config& config, const Problem& problem,
                     const DeviceLimits& device) {
  const bool segments = problem.layout == Layout::segments;
  u64 work = 0;
  std::set<u32> streams;
  for (const Launch& launch : plan.launches) {
    expect_launchable(launch, device);
    if (launch.stage == Stage::partials) {
      EXPECT_TRUE(has_partials_stage(config, problem.layout));
      continue;
    }
    work += launch.args.rows * (segments ? 1 : launch.args.columns);
    EXPECT_TRUE(streams.insert(launch.stream).second);
    EXPECT_LT(launch.stream, plan.streams);
    if (info(config.variant).load == Load::element) {
      EXPECT_GE(launch.grid.x * volume(launch.block), launch.args.columns);
    }
  }
  EXPECT_EQ(work, segments ? problem.rows : element_count(problem));
  EXPECT_LE(plan.streams, config.streams);
}

// A built-in operator, or a user's own with a wide state.
Problem any_problem(Random& random) {
  OperatorTraits traits = all_subjects()[random.below(all_subjects().size())].traits;
  if (random.one_in(4)) traits.state_bytes = traits.result_bytes = 1 + random.extent(511);
  const u64 limit = u64{1} << random.among({10, 20, 30, 36, 44});
  return random_problem(random, static_cast<Layout>(random.below(4)), traits, limit);
}

TEST(Plan, CoversAnyShapeWithLegalLaunches) {
  Random random(2);
  for (u64 taken = 0; taken < rounds(3000) && !HasFailure();) {
    const Problem problem = any_problem(random);
    const Config config = random_config(random, static_cast<Variant>(random.below(variant_count)), problem);
    const Plan plan = make_plan(config, problem, sm_90);
    if (!plan.refusal.empty()) continue;
    SCOPED_TRACE(describe(problem) + "; " + describe(config));
    expect_complete(plan, config, problem, sm_90);
    ++taken;
  }
}

TEST(DefaultConfig, IsNeverRefused) {
  Random random(3);
  for (u64 i = 0; i < rounds(20000) && !HasFailure(); ++i) {
    const Problem problem = any_problem(random);
    const DeviceLimits& device = all_devices[i % std::size(all_devices)];
    const Config usual = default_config(problem, device);
    const bool shuffles = problem.layout != Layout::columns;
    const KernelLimits greediest{255, shuffles ? (warp_threads + 8) * problem.traits.state_bytes : 0, 256};
    const Config config = fitted_to(greediest, usual);
    SCOPED_TRACE(describe(problem) + "; " + describe(config) + "; sm_" + std::to_string(device.architecture));
    EXPECT_EQ(make_plan(usual, problem, device, {64, greediest.static_shared_bytes}).refusal, "");
    const Plan plan = make_plan(config, problem, device, greediest);
    ASSERT_EQ(plan.refusal, "") << "with a state of " << problem.traits.state_bytes << " bytes";
    EXPECT_TRUE(is_default(config.variant, problem.layout));
    EXPECT_FALSE(has_partials_stage(config, problem.layout));
    EXPECT_TRUE(plan.deterministic);
    expect_complete(plan, config, problem, device);
  }
}

TEST(ResidentBlocks, IsBoundByTheScarcestResource) {
  EXPECT_EQ(resident_blocks(256, 0, sm_90, {32}), 8U);
  EXPECT_EQ(resident_blocks(256, 0, sm_90, {33}), 6U);
  EXPECT_EQ(resident_blocks(32, 0, sm_90, {32}), 32U);
  EXPECT_EQ(resident_blocks(256, 57344, sm_90, {32}), 4U);
  EXPECT_EQ(resident_blocks(256, 57345, sm_90, {32}), 3U);
}

}  // namespace
}  // namespace redtune::test
