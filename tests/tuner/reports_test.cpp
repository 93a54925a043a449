// Replay, shards, merging and the header's rows.
#include "redtune/defaults.hpp"
#include "tests/tuner/support.hpp"
#include "tuner/output/header.hpp"
#include "tuner/report/merge.hpp"
#include "tuner/search/replay.hpp"

namespace redtune::tuner {
namespace {

Job five_sizes() { return job_of({"64Ki", "1Mi", "4Mi", "16Mi", "64Mi"}, small_space()); }

const Report& recording() {
  static const Report report = [] {
    Gpu gpu;
    gpu.noisy = false;
    return run_on(gpu, five_sizes()).report;
  }();
  return report;
}

Part shard(u32 index, u32 count, Job job = five_sizes()) {
  job.shard = {index, count};
  return {"part" + std::to_string(index), run_on(*open_replay(recording()), job).report};
}

TEST(Replay, FindsTheRecordedWinnersAtTheRecordedTimes) {
  const Report replayed = run_on(*open_replay(recording()), five_sizes()).report;
  EXPECT_EQ(winners_of(replayed), winners_of(recording()));
  EXPECT_EQ(winner_of(replayed.workloads[3]).timing.time_us,
            winner_of(recording().workloads[3]).timing.time_us);
  EXPECT_EQ(replayed.workloads[3].peers.at("cub").time_us, recording().workloads[3].peers.at("cub").time_us);
}

TEST(Replay, InventsNothing) {
  const auto replay = open_replay(recording());
  const Job wider = job_of({"16Mi"}, {{Variant::tagged}, parse_blocks("256,1024"), parse_grids("4sm")});
  EXPECT_EQ(run_on(*replay, wider).report.workloads.at(0).candidates.at(1).verdict, Verdict::skipped);
  EXPECT_THAT([&] { run_on(*replay, job_of({"3Mi"})); },
              is_rejected_with("the recording lacks whole/sum/f32/3145728"));
}

TEST(Replay, LendsTheRecordedDefaultsTimeToNoCandidate) {
  const Axes narrow{{Variant::tagged}, parse_blocks("64"), parse_grids("1sm")};
  Gpu gpu;
  const Report recorded = run_on(gpu, job_of({"16Mi"}, narrow)).report;
  const WorkloadResult& before = recorded.workloads.at(0);
  Axes wider = narrow;
  wider.configs = {default_config(before.problem, recorded.device.limits)};
  const Report replayed = run_on(*open_replay(recorded), job_of({"16Mi"}, wider)).report;
  EXPECT_EQ(winners_of(replayed), winners_of(recorded));
  EXPECT_EQ(replayed.workloads.at(0).library_default.value_or(Timing{}).time_us,
            before.library_default.value_or(Timing{}).time_us);
}

TEST(Merge, RestoresTheUnshardedRunFromAnyOrder) {
  EXPECT_EQ(winners_of(merge_reports({shard(3, 3), shard(1, 3), shard(2, 3)})), winners_of(recording()));
  std::vector<Part> more_than_workloads;
  for (u32 index = 1; index <= 7; ++index) more_than_workloads.push_back(shard(index, 7));
  EXPECT_EQ(winners_of(merge_reports(more_than_workloads)), winners_of(recording()));
}

TEST(Merge, NamesMissingDoubledAndForeignParts) {
  EXPECT_THAT([] { merge_reports({shard(2, 4), shard(4, 4)}); }, is_rejected_with("missing shards 1/4, 3/4"));
  EXPECT_THAT([] { merge_reports({shard(1, 2), shard(2, 2), shard(1, 2)}); },
              is_rejected_with("shard 1/2 is doubled"));
  const Part other_suite = shard(1, 3, job_of({"1Mi"}, small_space()));
  EXPECT_THAT([&] { merge_reports({other_suite, shard(2, 3), shard(3, 3)}); },
              is_rejected_with("part1 is from another run"));
  Part other_kernels = shard(2, 2);
  other_kernels.report.environment.source_hash = "ffff";
  EXPECT_THAT([&] { merge_reports({shard(1, 2), other_kernels}); },
              is_rejected_with("kernel source hash is 'ffff'"));
  EXPECT_THAT([] { merge_reports({{"a", recording()}, {"b", recording()}}); },
              is_rejected_with("'whole/sum/f32/65536' is doubled: a, b"));
}

TEST(SeveralGpus, ShareASuiteIfTheyAreOfOneKind) {
  std::array<Gpu, 2> gpus;
  for (Gpu& gpu : gpus) gpu.noisy = false;
  const std::array<harness::Measurer*, 2> both = {gpus.data(), &gpus[1]};
  Progress silent;
  EXPECT_EQ(winners_of(run_job(five_sizes(), both, Budget(), silent).report), winners_of(recording()));
  EXPECT_EQ(gpus[1].expected, 2);
  gpus[1].identity.name = "Another";
  EXPECT_THAT([&] { run_job(five_sizes(), both, Budget(), silent); },
              is_rejected_with("'Simulated GPU' and 'Another'"));
}

TEST(Header, HasTheSameBytesForAnyOrderOfReports) {
  std::vector<Report> reports(4, recording());
  reports[1].device.name = "Another";
  reports[2].replayed = true;
  for (WorkloadResult& result : reports[3].workloads)
    result.best = Winner{harness::candidate_of({}), {}, {9, {9}}};
  const std::string first = render_header(reports, "tuned");
  for (size_t turn = 0; turn < reports.size(); ++turn) {
    std::ranges::rotate(reports, reports.begin() + 1);
    EXPECT_EQ(render_header(reports, "tuned"), first);
  }
  EXPECT_THAT(first, HasSubstr("\"Another\""));
}

TEST(Header, KeepsATunedShapeItsOwnWinner) {
  Report report = recording();
  report.workloads = {report.workloads[1], report.workloads[1]};
  report.workloads[1].problem.columns = 1'100'000;
  report.workloads[1].coverage.columns = {1, 9'000'000};
  report.workloads[1].best = Winner{harness::candidate_of({Variant::bulk}), {}, {9, {9}}};
  const std::string text = render_header({&report, 1}, "tuned");
  EXPECT_LT(text.find("{1100000u, 1100000u}"), text.find("{699051u, 1572864u}"));
  EXPECT_LT(text.find("{699051u, 1572864u}"), text.find("{1u, 9000000u}"));
}

TEST(Header, RefusesWhatWouldNotCompile) {
  Report report = recording();
  report.workloads[0].best = Winner{{.variant = "x}; //"}};
  EXPECT_THAT([&] { render_header({&report, 1}, "tuned"); },
              is_rejected_with("a variant that this redtune lacks"));
  report.workloads.clear();
  EXPECT_THAT([&] { render_header({&report, 1}, "tuned"); }, is_rejected_with("no workload has a winner"));
  EXPECT_EQ(parse_namespace("App::tuned_2"), "App::tuned_2");
  for (const char* name : {"", "2fast", "a::", "a b", "a{"})
    EXPECT_THAT([&] { parse_namespace(name); }, is_rejected_with("namespace")) << name;
}

}  // namespace
}  // namespace redtune::tuner
