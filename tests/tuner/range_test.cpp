#include <cmath>

#include "tests/tuner/support.hpp"
#include "tuner/search/estimate.hpp"
#include "tuner/search/stretches.hpp"

namespace redtune::tuner {
namespace {

void expect_no_gap(const std::vector<WorkloadResult>& results, Range Coverage::* dimension, Range whole) {
  Range last = results.front().coverage.*dimension;
  EXPECT_EQ(last.min, whole.min);
  for (const WorkloadResult& result : results) {
    const Range range = result.coverage.*dimension;
    EXPECT_TRUE(range.min == last.min || range.min == last.max + 1) << result.name;
    last = range;
  }
  EXPECT_EQ(last.max, whole.max);
}

TEST(Stretches, MergeWhereThatCostsLittle) {
  const auto table =
      make_table({{100, {{0, 50}, {1, 50.4}}}, {200, {{0, 110}, {1, 100}}}, {400, {{1, 201}, {2, 200}}}});
  ASSERT_EQ(table.size(), 1);
  EXPECT_EQ(table[0].config, 1);
}

TEST(Stretches, GiveAGapToTheConfigThatIsGoodOnBothSides) {
  const auto safe = make_table({{100, {{0, 50}, {1, 50.6}}}, {200, {{0, 200}, {1, 100}}}});
  ASSERT_EQ(safe.size(), 2);
  EXPECT_LT(safe[0].sizes.max, 105);
  EXPECT_FALSE(safe[0].ends_in_doubt);
  const auto cliff = make_table({{100, {{0, 50}, {1, 60}}}, {400, {{0, 120}, {1, 100}}}});
  EXPECT_NEAR(cliff.at(0).sizes.max, 200, 1);
  EXPECT_TRUE(cliff.at(0).ends_in_doubt);
}

TEST(Ranges, ServeSizesThatWereNeverMeasured) {
  Gpu gpu;
  const std::vector<WorkloadResult> results = run_on(gpu, job_of({"1Ki..1Gi"})).report.workloads;
  EXPECT_LE(gpu.busy_s, 22);
  expect_no_gap(results, &Coverage::columns, {1 << 10, 1 << 30});
  std::set<u64> rows;
  for (const WorkloadResult& result : results) rows.insert(result.coverage.columns.min);
  EXPECT_LE(rows.size(), 12);
  for (double power = 10.3; power < 30; power += 0.83) {
    const auto size = static_cast<u64>(std::exp2(power));
    const WorkloadResult alone = tune(gpu, std::to_string(size));
    const auto row = std::ranges::find_if(
        results, [&](const WorkloadResult& result) { return size <= result.coverage.columns.max; });
    const double best_us = true_time_us(config_from(winner_of(alone).config), alone.problem);
    EXPECT_LE(true_time_us(config_from(winner_of(*row).config), alone.problem),
              best_us + Margin(0.03, 0.3).at(best_us))
        << size;
  }
}

TEST(Ranges, RunAlongEitherDimension) {
  Gpu gpu;
  Job job;
  job.requests = {parse_request({{"layout", "rows"}, {"shape", "3..5000x300"}})};
  const auto by_rows = run_on(gpu, job).report.workloads;
  expect_no_gap(by_rows, &Coverage::rows, {3, 5000});
  EXPECT_EQ(by_rows.front().coverage.columns.min, 300);
  job.requests = {parse_request({{"layout", "columns"}, {"shape", "4096x1..600"}})};
  expect_no_gap(run_on(gpu, job).report.workloads, &Coverage::columns, {1, 600});
}

TEST(Ranges, ScaleTheNumberOfSegmentsWithTheSize) {
  Gpu gpu;
  const Job job = {.requests = {parse_request({{"lengths", "equal:8"}, {"shape", "1Ki..1Mi"}})}};
  const auto results = run_on(gpu, job).report.workloads;
  expect_no_gap(results, &Coverage::columns, {1 << 10, 1 << 20});
  for (const WorkloadResult& result : results) {
    EXPECT_LE(result.coverage.rows.min, result.coverage.columns.min / 8);
    EXPECT_GE(result.coverage.rows.max, result.coverage.columns.max / 8);
  }
}

TEST(Ranges, DropAConfigThatIsWrongBetweenTheLaddersSizes) {
  Gpu gpu;
  const std::string favourite = describe(winner_of(tune(gpu, "16Mi", small_space())).config);
  gpu.tamper = [&](const harness::Batch&, const harness::Subject& subject, harness::Outcome& outcome) {
    if (gpu.problem.columns % 2 == 1 && describe(subject.candidate) == favourite)
      outcome = {harness::Status::wrong, "drops the tail"};
  };
  const Report report = run_on(gpu, job_of({"8Mi..32Mi"}, small_space())).report;
  EXPECT_THAT(winners_of(report), ::testing::Each(::testing::Not(HasSubstr(favourite))));
  EXPECT_THAT(report.workloads.front().warnings, ::testing::Contains(HasSubstr("drops the tail")));
}

TEST(Ranges, HonourTheBudget) {
  Gpu gpu;
  const RunResult run = run_on(gpu, job_of({"1Ki..64Mi"}), Budget(8, [&] { return gpu.busy_s; }));
  EXPECT_EQ(run.trouble, Trouble::none);
  EXPECT_LE(gpu.busy_s, 8.4);
}

}  // namespace
}  // namespace redtune::tuner
