// A user's kernel through the search, the report, the header and the gate, on a GPU that is a formula.
#include <nlohmann/json.hpp>

#include "harness/catalog.hpp"
#include "runtime/errors.hpp"
#include "tests/user/support.hpp"
#include "tuner/gate/edge_sizes.hpp"
#include "tuner/gate/live.hpp"
#include "tuner/gate/render.hpp"
#include "tuner/gate/update.hpp"
#include "tuner/output/header.hpp"
#include "tuner/output/page/page.hpp"
#include "tuner/output/table.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/report/metrics.hpp"
#include "tuner/run/run.hpp"
#include "tuner/search/replay.hpp"
#include "tuner/storage/report_json.hpp"

namespace redtune::test {
namespace {

using namespace harness;

// ITEMS=8 is the fastest but wrong, which only the audit sees; then comes ITEMS=4 with 256 threads.
struct FormulaGpu : Measurer {
  Machine machine() override {
    return {{.name = "Formula", .limits = sm_90, .clock_khz = 1'000'000, .peak_gb_per_s = 3000},
            "",
            "",
            {"hash"}};
  }
  Prepared prepare(const Workload& workload, const std::vector<std::string>&) override {
    return {problem_of(workload)};
  }

  std::vector<Outcome> measure(const Batch& batch) override {
    std::vector<Outcome> outcomes;
    for (const Subject& subject : batch.subjects) {
      const Candidate& config = subject.candidate;
      double time_us = subject.kind == Subject::Kind::empty ? 3 : 100;
      if (subject.kind == Subject::Kind::floor) time_us = 5;  // Far more would be a disturbed GPU.
      if (config.parameters == "ITEMS=4" && config.block.x == 256) time_us = winner_us;
      if (config.parameters == "ITEMS=8") time_us = 48;
      outcomes.push_back({.samples_us = std::vector<double>(batch.samples, time_us)});
      if (config.parameters == "ITEMS=8" && batch.audit)
        outcomes.back() = {Status::wrong, "got 1, expected 2"};
      if (!config.parameters.empty() && !compiles)
        outcomes.back() = {Status::compile_failed, "k.cu(3): error"};
    }
    return outcomes;
  }

  double winner_us = 50;
  bool compiles = true;
};

tuner::Report run_on(Measurer& gpu, const tuner::Job& job) {
  Measurer* gpus[] = {&gpu};
  tuner::Progress progress(stderr);
  return tuner::run_job(job, gpus, tuner::Budget(), progress).report;
}

tuner::Report tune(FormulaGpu gpu = {}, std::vector<tuner::Request> requests = {}) {
  requests.push_back(
      tuner::parse_request({{"kernel", source_path("examples/kernels/block_sum.json")}, {"shape", "1Mi"}}));
  return run_on(gpu, {requests, {.variants = {Variant::tagged}}});
}

TEST(OwnTune, TheFastestRightConfigWinsBesideTheBuiltInOne) {
  const tuner::Report report = tune();
  ASSERT_EQ(report.workloads.size(), 2U);
  EXPECT_EQ(report.workloads[0].name, "whole/sum/f32/1048576/kernel=block_sum");
  EXPECT_EQ(tuner::describe(report.workloads[0].best.value().config),
            "own:block_sum block 256 grid cover smem 1Ki ITEMS=4");
  EXPECT_EQ(report.workloads[1].best.value().config.variant, "tagged");
  const tuner::Report again = tuner::parse_report(nlohmann::json::parse(tuner::render_report(report)), "");
  EXPECT_TRUE(again.workloads[0].workload == report.workloads[0].workload);
  EXPECT_THAT(tuner::render_html({&again, 1}), HasSubstr("ITEMS=4"));
}

tuner::Report tune_from(const CurrentLaunch& current) {
  tuner::Request request =
      tuner::parse_request({{"kernel", source_path("examples/kernels/block_sum.json")}, {"shape", "1Mi"}});
  request.workload.kernel.value().current = current;
  FormulaGpu gpu;
  return run_on(gpu, {{request}, {.variants = {Variant::tagged}}});
}

TEST(OwnTune, TheTableLeadsWithTheGainOnTheCurrentLaunch) {
  const tuner::Report report = tune_from({{512}, Grid::cover(), "ITEMS=2"});
  const tuner::Report stored = tuner::parse_report(nlohmann::json::parse(tuner::render_report(report)), "");
  const tuner::Report replayed = run_on(*tuner::open_replay(stored),
                                        {tuner::recorded_requests(stored), {.variants = {Variant::tagged}}});
  for (const tuner::Report* one : {&report, &stored, &replayed}) {
    const tuner::Table table = tuner::summarise(*one).table;
    EXPECT_EQ(table.columns.at(2).title, "gain on current");
    EXPECT_THAT(std::span(table.rows.at(0)).subspan(2),
                testing::ElementsAre("2.00x", "10.00", "0.50", "50.00", "-"));
    EXPECT_THAT(std::span(table.rows.at(1)).subspan(2),
                testing::ElementsAre("-", "20.00", "-", "100.00", "-"));
  }
}

TEST(OwnTune, ACurrentLaunchThatWinsGainsNothing) {
  EXPECT_EQ(tuner::gain_on_current(tune().workloads.at(0)), 1);
}

TEST(OwnTune, ASuiteTunesTheBuiltInVariantsOnce) {
  EXPECT_EQ(tune({}, {tuner::parse_request({{"shape", "1Mi"}})}).workloads.size(), 2U);
}

TEST(OwnTune, TheHeaderHasTheLaunch) {
  const tuner::Report report = tune();
  EXPECT_THAT(tuner::render_header({&report, 1}, "tuned"),
              testing::AllOf(HasSubstr("struct block_sum_launch :"), HasSubstr("dim3 grid{1024, 1, 1};"),
                             HasSubstr("shared_bytes = 1024;"), HasSubstr("ITEMS_value = 4;"),
                             HasSubstr("struct Configs")));
}

TEST(OwnTune, AReplayFindsTheRecordedSpaceAndWinner) {
  FormulaGpu gpu;
  const tuner::Report recording = run_on(
      gpu,
      {{tuner::parse_request({{"kernel", source_path("examples/kernels/block_sum.json")}, {"shape", "1Mi"}})},
       {.variants = {Variant::tagged}, .blocks = {{96}, {256}, {512}}, .shared_bytes = {0, 1536}}});
  const auto configs_of = [](const tuner::WorkloadResult& result) {
    std::vector<std::string> configs = {tuner::describe(result.best.value().config)};
    for (const tuner::CandidateResult& candidate : result.candidates)
      configs.push_back(tuner::describe(candidate.config) + " " +
                        std::string(tuner::name_of(candidate.verdict)));
    return configs;
  };
  const tuner::Report replayed = run_on(
      *tuner::open_replay(recording), {tuner::recorded_requests(recording), {.variants = {Variant::tagged}}});
  ASSERT_EQ(replayed.workloads.size(), 2U);
  EXPECT_THAT(configs_of(replayed.workloads[0]),
              testing::UnorderedElementsAreArray(configs_of(recording.workloads[0])));
  EXPECT_EQ(replayed.workloads[0].best.value().timing.time_us, 50);
}

// Small inputs like 64 threads and large ones 512. ITEMS=1 is the fastest on the very smallest, ITEMS=8 is
// the fastest elsewhere but wrong, and next comes ITEMS=16.
struct SizedGpu final : FormulaGpu {
  Prepared prepare(const Workload& workload, const std::vector<std::string>& variants) override {
    size = workload.shape.back();
    return FormulaGpu::prepare(workload, variants);
  }

  std::vector<Outcome> measure(const Batch& batch) override {
    std::vector<Outcome> outcomes = FormulaGpu::measure(batch);
    for (size_t i = 0; i < outcomes.size(); ++i) {
      const Candidate& config = batch.subjects[i].candidate;
      if (config.parameters.empty()) continue;
      const std::map<std::string, double> times_us = {{"ITEMS=1", size < 2000 ? 30 : 90},
                                                      {"ITEMS=2", 80},
                                                      {"ITEMS=4", 60},
                                                      {"ITEMS=8", 40},
                                                      {"ITEMS=16", 50}};
      const bool liked = config.block.x == (size < 20000 ? 64 : 512);
      std::ranges::fill(outcomes[i].samples_us, times_us.at(config.parameters) + (liked ? 0 : 20));
    }
    return outcomes;
  }

  u64 size = 0;
};

tuner::Report tune_range(const std::string& constraint) {
  tuner::Request request = tuner::parse_request(
      {{"kernel", source_path("examples/kernels/block_sum.json")}, {"shape", "1Ki..256Ki"}});
  request.workload.kernel.value().constraints.push_back(constraint);
  SizedGpu gpu;
  return run_on(gpu, {{request}, {.variants = {Variant::tagged}}});
}

TEST(OwnTune, ARangeHasOneBuildAndTheBestLaunchForEachSize) {
  const tuner::Report report = tune_range("1");
  u64 covered = 1023;
  for (const tuner::WorkloadResult& result : report.workloads) {
    if (!result.workload.kernel) continue;
    EXPECT_EQ(result.best.value().config.parameters, "ITEMS=16");
    EXPECT_EQ(result.best.value().config.block.x, result.workload.shape[0] < 20000 ? 64U : 512U);
    EXPECT_LE(result.coverage.columns.min, covered + 1);
    covered = result.coverage.columns.max;
  }
  EXPECT_EQ(covered, 1U << 18);
  EXPECT_EQ(report.workloads.back().best.value().config.variant, "tagged");
  EXPECT_THAT(tuner::render_header({&report, 1}, "tuned"),
              HasSubstr("#define tuned_block_sum_launch_ITEMS 16\n"));
}

TEST(OwnTune, ARangePrefersABuildThatTakesEverySize) {
  EXPECT_EQ(tune_range("ITEMS < 16 || n % 2 == 0 || n < 1000").workloads.at(0).best.value().config.parameters,
            "ITEMS=4");
}

TEST(OwnTune, ACompileErrorIsBadInput) {
  FormulaGpu gpu;
  gpu.compiles = false;
  EXPECT_THAT(complaint_of([&] { tune(gpu); }), HasSubstr("does not compile:\nk.cu(3)"));
}

namespace gate = tuner::gate;

gate::GpuSetup gate_on(double winner_us, const std::function<std::string()>& check) {
  const auto open = [winner_us](const Settings&) {
    auto gpu = std::make_unique<FormulaGpu>();
    gpu->winner_us = winner_us;
    return gpu;
  };
  return {.open = open, .check_edge_sizes = [check](const auto&, const auto&) { return check(); }};
}

TEST(OwnTune, TheGateSeesTheKernelSlowDown) {
  const auto decision = [baseline = gate::Baseline{"", tune()}](double winner_us) {
    return gate::exit_status(gate::measure_and_compare(baseline, gate_on(winner_us, [] { return ""; }), {}));
  };
  EXPECT_EQ(decision(50), 0);
  EXPECT_EQ(decision(60), 1);
}

TEST(OwnTune, TheGateFailsAFasterWinnerThatIsWrongAtAnotherSize) {
  const gate::Baseline baseline{"", tune()};
  const gate::GpuSetup setup = gate_on(45, [] { return "block_sum is wrong.\n  smallest input  n = 5\n"; });
  const gate::Findings findings = gate::measure_and_compare(baseline, setup, {});
  EXPECT_EQ(gate::exit_status(findings), 1);
  EXPECT_EQ(findings.workloads[1].judgement.decision, gate::Decision::same);
  EXPECT_THAT(gate::render_table(findings), HasSubstr("\nblock_sum is wrong.\n  smallest input  n = 5\n"));
  for (const auto render : {gate::render_markdown, gate::render_junit, gate::render_json})
    EXPECT_THAT(render(findings), HasSubstr("n = 5"));
  EXPECT_FALSE(gate::update_baseline(baseline, setup, {}, "").report);
  EXPECT_TRUE(gate::update_baseline(baseline, gate_on(45, [] { return ""; }), {}, "").report);
}

TEST(OwnTune, TheGateDoesNotPassAWinnerThatItCannotCheck) {
  const gate::Baseline baseline{"", tune()};
  const auto lost = []() -> std::string { throw CannotMeasure("the GPU is lost"); };
  EXPECT_EQ(gate::exit_status(gate::measure_and_compare(baseline, gate_on(50, lost), {})), 3);
  EXPECT_EQ(gate::exit_status(gate::measure_and_compare(baseline, gate_on(60, lost), {})), 1);
  EXPECT_FALSE(gate::update_baseline(baseline, gate_on(50, lost), {}, "").report);
}

TEST(OwnTune, TheGatesCheckLaunchesTheWinnerOnSmallInputs) {
  struct Faulting final : Prober {
    Observation probe(const Probe&) override { throw DeviceLost(Status::faulted, {}, "an illegal address"); }
  } prober;
  EXPECT_THAT(gate::flaw_at_edge_sizes(prober, tune().workloads[0], sm_90),
              testing::AllOf(HasSubstr("block_sum is wrong"), HasSubstr("<<<1, 256, 1024>>> with ITEMS=4")));
}

}  // namespace
}  // namespace redtune::test
