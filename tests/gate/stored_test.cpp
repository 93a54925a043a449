#include "tuner/gate/stored.hpp"

#include <nlohmann/json.hpp>

#include "tests/report/sample_report.hpp"
#include "tests/report/scratch.hpp"
#include "tuner/gate/render.hpp"
#include "tuner/output/exports.hpp"
#include "tuner/storage/report_json.hpp"

namespace redtune::tuner::gate {
namespace {

using nlohmann::json;
using testing::contains;
using testing::steady;

TEST(Estimate, MatchesYuensTestWhenProcessesAreAlike) {
  // scipy.stats.ttest_ind(after, before, trim=0.2, equal_var=False): t = 6.11645, p = 0.00012845.
  const Evidence evidence = {.before = {{{10, 11, 9, 10.5, 9.5, 10, 30, 10.2, 9.9, 10.1}}},
                             .after = {{{11, 12, 11.5, 11.2, 10.9, 11.4, 11.3, 2, 11.6, 11.1}}}};
  const Change change = estimate_change(evidence, {});
  EXPECT_NEAR(change.by_us / change.standard_error_us, 6.11645, 1e-5);
  EXPECT_NEAR(margin_us(change, 0.00012845 / 2), change.by_us, 1e-3);
}

TEST(Judge, MoreWorkloadsNeedMoreCertainty) {
  const Evidence evidence = {.before = {{{10, 10.1, 9.9, 10.05, 9.95}}},
                             .after = {{{10.4, 10.5, 10.3, 10.45, 10.35}}}};
  EXPECT_EQ(judge(evidence, {.threshold = 0.02, .workloads = 1}).decision, Decision::slower);
  EXPECT_EQ(judge(evidence, {.threshold = 0.02, .workloads = 100}).decision, Decision::unjudged);
}

class StoredGate : public testing::InScratchFolder {
 protected:
  Findings compare(const std::string& old_text, const std::string& new_text) {
    return compare_files(file_with("old.json", old_text), file_with("new.json", new_text), tolerance);
  }

  Tolerance tolerance;
};

class StoredReports : public StoredGate {
 protected:
  Findings gate() { return compare(render_report(before), render_report(after)); }

  void expect(int status, const std::string& text) {
    const Findings findings = gate();
    EXPECT_EQ(exit_status(findings), status);
    EXPECT_TRUE(contains(render_table(findings), text));
  }

  Timing& new_time(size_t workload) { return after.workloads[workload].best.value().timing; }

  Report before = testing::sample_report();
  Report after = before;
};

TEST_F(StoredReports, TheThresholdDecides) {
  expect(0, "4 same");
  new_time(3) = steady(340 * 1.05);
  expect(1, "+5.0%");
  tolerance.threshold = 0.06;
  expect(0, "4 same");
}

TEST_F(StoredReports, ASmallSlowdownOnAnotherCardCannotBeJudged) {
  after.device.uuid = "GPU-1";
  expect(0, "The card was GPU-0 and is now GPU-1");
  new_time(3) = steady(340 * 1.05);
  expect(3, "from another card");
  new_time(3) = steady(340 * 1.07);
  expect(1, "REGRESSION");
}

TEST_F(StoredReports, AShortKernelHasAnAbsoluteFloor) {
  new_time(0) = steady(5.35);
  expect(0, "+7.0%");
  tolerance.min_change_us = 0;
  expect(1, "REGRESSION");
}

TEST_F(StoredReports, AnOffsetThatTheControlSharesIsNoRegression) {
  new_time(0) = steady(6);
  expect(1, "+20.0%");
  after.workloads[0].empty_kernel = steady(4);
  expect(0, "4 same");
}

TEST_F(StoredReports, ARegressionOutranksAMissingWorkload) {
  after.workloads.pop_back();
  expect(3, "missing from the candidate");
  new_time(2) = steady(30);
  expect(1, "missing from the candidate");
}

TEST_F(StoredReports, ANewWorkloadIsOnlyNoted) {
  after.workloads.push_back(testing::sample_workload(77, 4));
  expect(0, "whole/sum/f32/77 is not in the baseline");
}

TEST_F(StoredReports, WhatCannotBeComparedIsNeverAPass) {
  new_time(0) = timing_of({5, 5, 5});
  expect(3, "too few samples: the candidate has 3");
  after.workloads[1].empty_kernel = {};
  expect(3, "too few samples: the candidate has 0");
  after.environment.warm_cache = true;
  expect(3, "cold cache");
  after.device.name = std::string("Ot\0her\n", 7);
  expect(3, R"(not on Ot\x00her\n with 100)");
  after.replayed = true;
  expect(3, "new.json was replayed");
}

TEST_F(StoredReports, AMarkedReportIsJudgedOnNeitherSide) {
  const std::string mark = "some samples were disturbed: another process was using the GPU";
  new_time(3) = steady(700);
  after.workloads[3].warnings = {mark};
  expect(3, "the candidate was disturbed: another process");
  new_time(0) = steady(6);
  expect(3, "disturbed on whole/sum/f32/268435456, which may explain");
  std::swap(before, after);
  expect(3, "the baseline was disturbed: another process");
}

TEST_F(StoredReports, AnUnmarkedReportIsJudgedByItsFloor) {
  new_time(3) = steady(340 * 1.04);
  expect(1, "REGRESSION");
  after.workloads[3].floor = steady(323 * 1.04);
  expect(3, "the floor took 335.9 µs, and 323 µs in the baseline");
  std::swap(before, after);
  expect(3, "the baseline was disturbed");
  before.workloads[3].floor = after.workloads[3].floor = steady(700);
  expect(3, "only 39% of the peak");
}

TEST_F(StoredReports, AFloorThatIsALittleSlowerExcusesAsMuch) {
  after.workloads[3].floor = steady(323 * 1.015);
  expect(0, "4 same");
  new_time(3) = steady(340 * 1.03);
  expect(3, "the floor is 1.5% slower too");
  new_time(3) = steady(340 * 1.05);
  expect(1, "REGRESSION");
}

TEST_F(StoredReports, AnExportKeepsTheEvidenceOfADisturbance) {
  const auto status = [&] { return exit_status(compare(render_gbench(before), render_gbench(after))); };
  new_time(3) = steady(340 * 1.1);
  EXPECT_EQ(status(), 1);
  after.workloads[3].floor = steady(323 * 1.1);
  EXPECT_EQ(status(), 3);
  after.workloads[3].floor = before.workloads[3].floor;
  after.workloads[3].warnings = {"some samples were disturbed: heat"};
  EXPECT_EQ(status(), 3);
  std::swap(before, after);
  EXPECT_EQ(status(), 3);
}

TEST_F(StoredReports, AnExportHasAggregates) {
  new_time(0) = timing_of({4, 5, 9});
  const json rows = json::parse(render_gbench(after)).at("benchmarks");
  std::map<std::string, double> found;
  for (const json& row : rows) {
    if (row["run_name"] == "best/whole/sum/f32/65536/manual_time" && row["run_type"] == "aggregate")
      found[row["aggregate_name"]] = row["real_time"];
  }
  EXPECT_EQ(found["mean"], 6);
  EXPECT_EQ(found["median"], 5);
  EXPECT_NEAR(found["stddev"], std::sqrt(7), 1e-3);
}

TEST_F(StoredReports, JUnitHasTextForGitLab) {
  new_time(3) = steady(374);
  after.workloads[0].best.reset();
  after.workloads[0].candidates.clear();
  const std::string xml = render_junit(gate());
  EXPECT_TRUE(contains(xml, ">REGRESSION: +34 ±"));
  EXPECT_TRUE(contains(xml, "340.00 µs before, 374.00 µs now: +10.0% ±0.7%</failure>"));
  EXPECT_TRUE(contains(xml, "judge: the candidate has no winner</error>"));
}

TEST_F(StoredReports, TheOldWinnerMayNotTurnWrong) {
  after.workloads[1].candidates.front().verdict = Verdict::wrong;
  expect(1, "WRONG: tagged block 256 grid 2sm");
}

TEST_F(StoredReports, AnEditedFileIsNamedWithItsField) {
  new_time(2).time_us = 20;
  EXPECT_TRUE(
      contains(complaint_of([&] { gate(); }), "new.json: workloads[2].best.time_us is 20, but the median"));
  before.workloads[1].processes = 4;
  EXPECT_TRUE(contains(complaint_of([&] { gate(); }), "old.json: workloads[1].processes is 4"));
  before.workloads[1] = before.workloads[0];
  EXPECT_TRUE(contains(complaint_of([&] { gate(); }), "old.json: workloads[1].name"));
}

TEST_F(StoredReports, NamesStayText) {
  before = after = testing::hostile_report();
  new_time(0) = steady(9);
  const Findings findings = gate();
  EXPECT_EQ(render_table(findings).find('\x1b'), std::string::npos);
  EXPECT_TRUE(contains(render_markdown(findings), R"(| =cmd\|' &lt;/script&gt;)"));
  EXPECT_TRUE(contains(render_junit(findings), R"(name="=cmd|&#39; &lt;/script&gt;)"));
  EXPECT_EQ(json::parse(render_json(findings))["workloads"][0]["name"], testing::hostile_name);
}

json benchmark(double time, const char* unit = "ns", int repetitions = 10) {
  json rows = json::array();
  for (int i = 0; i < repetitions; ++i) {
    rows.push_back({{"name", "BM_sort/8"},
                    {"run_name", "BM_sort/8"},
                    {"run_type", "iteration"},
                    {"real_time", time * (1 + 0.005 * (i % 5 - 2))},
                    {"time_unit", unit}});
  }
  rows.push_back(
      {{"name", "BM_sort/8_cv"}, {"run_name", "BM_sort/8"}, {"run_type", "aggregate"}, {"real_time", 0.01}});
  rows.push_back(
      {{"name", "BM_sort_BigO"}, {"run_name", "BM_sort"}, {"run_type", "aggregate"}, {"big_o", "N"}});
  return {{"context", {{"num_cpus", 2}}}, {"benchmarks", rows}};
}

class StoredBenchmarks : public StoredGate {
 protected:
  int status_of(const json& after) { return exit_status(compare(benchmark(20).dump(), after.dump())); }
};

TEST_F(StoredBenchmarks, NanosecondsHaveNoAbsoluteFloor) {
  EXPECT_EQ(status_of(benchmark(20.1)), 0);
  EXPECT_EQ(status_of(benchmark(10)), 0);
  EXPECT_EQ(status_of(benchmark(21)), 1);
}

TEST_F(StoredBenchmarks, UnitsAreConverted) {
  EXPECT_EQ(status_of(benchmark(0.02, "us")), 0);
  EXPECT_EQ(status_of(benchmark(20, "ms")), 1);
}

TEST_F(StoredBenchmarks, RepetitionsAreNeeded) {
  EXPECT_EQ(status_of(benchmark(20, "ns", 1)), 3);
  EXPECT_EQ(status_of(benchmark(20, "ns", 0)), 3);
}

TEST_F(StoredBenchmarks, AnErrorIsNeverAPass) {
  json after = benchmark(20);
  after["benchmarks"][0].update({{"error_occurred", true}, {"error_message", "no memory"}});
  EXPECT_EQ(status_of(after), 3);
  after["benchmarks"][0]["error_message"] = "wrong result: gave 7";
  EXPECT_EQ(status_of(after), 1);
}

TEST_F(StoredBenchmarks, TheBareNanOfACounterIsRead) {
  std::string text = benchmark(20).dump(1);
  text.insert(text.find("\"name\": \"BM_sort/8_cv\""), "\"misses\": NaN,\n");
  EXPECT_EQ(exit_status(compare(text, text)), 0);
}

TEST_F(StoredBenchmarks, BadFilesAreNamedWithTheirField) {
  EXPECT_TRUE(contains(complaint_of([&] { status_of(benchmark(20, "weeks")); }),
                       "new.json: benchmarks[0].time_unit"));
  EXPECT_TRUE(contains(complaint_of([&] { status_of({{"name", "x"}}); }), "new.json: benchmarks is missing"));
  const std::string file = file_with("alone.json", benchmark(20).dump());
  EXPECT_TRUE(contains(complaint_of([&] { read_baseline(file); }), "--candidate"));
}

}  // namespace
}  // namespace redtune::tuner::gate
