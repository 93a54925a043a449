// Workloads in host memory, batches and input files, from the flags to the header.
#include "runtime/files/npy.hpp"
#include "tests/report/scratch.hpp"
#include "tests/tuner/support.hpp"
#include "tuner/output/header.hpp"
#include "tuner/search/replay.hpp"
#include "tuner/storage/report_json.hpp"

namespace redtune::tuner {
namespace {

Report tuned(const std::vector<WorkloadFields>& workloads, const Axes& axes = {}) {
  Job job = {.axes = axes};
  for (const WorkloadFields& fields : workloads) job.requests.push_back(parse_request(fields));
  Gpu gpu;
  return run_on(gpu, job).report;
}

std::set<u32> timed_values(const WorkloadResult& result, u32 harness::Candidate::* axis) {
  std::set<u32> values;
  for (const CandidateResult& candidate : result.candidates) {
    if (candidate.verdict == Verdict::ok) values.insert(candidate.config.*axis);
  }
  return values;
}

TEST(HostWorkload, TunesStreamsAndChunksInEveryLayout) {
  const Report report = tuned({{{"shape", "64Mi"}, {"memory", "pageable"}},
                               {{"shape", "64Kix1000"}, {"layout", "rows"}, {"memory", "pageable"}},
                               {{"shape", "64Kix1000"}, {"layout", "columns"}, {"memory", "pageable"}},
                               {{"shape", "64Mi"}, {"lengths", "uniform:0:15"}, {"memory", "pageable"}}});
  for (const WorkloadResult& result : report.workloads) {
    EXPECT_THAT(result.name, ::testing::EndsWith("/pageable"));
    EXPECT_GE(timed_values(result, &harness::Candidate::streams).size(), 6) << result.name;
    EXPECT_EQ(timed_values(result, &harness::Candidate::chunk_bytes).size(), 5) << result.name;
    EXPECT_TRUE(result.library_default.has_value());
  }
}

TEST(BatchWorkload, TunesStreamsAgainstOneLaunch) {
  const WorkloadResult result = tuned({{{"shape", "1Mi"}, {"batch", "4"}}}).workloads.at(0);
  EXPECT_EQ(result.name, "whole/sum/f32/1048576/batch=4");
  EXPECT_EQ(timed_values(result, &harness::Candidate::streams), (std::set<u32>{1, 2, 4}));
  EXPECT_EQ(read_bytes(result.problem), 16 << 20);
}

using HostFiles = testing::InScratchFolder;

TEST_F(HostFiles, KeepTheirOwnRowsThroughAReportAndAReplay) {
  write_report(
      tuned(
          {{{"shape", "1Mi"}, {"memory", "pinned"}}, {{"shape", "1Mi"}, {"batch", "3"}}, {{"shape", "1Mi"}}},
          {.variants = {Variant::tagged}, .blocks = {{256}}, .grids = {Grid::cover()}}),
      folder / "report.json");
  const Report report = read_report(folder / "report.json");
  const std::string header = render_header({&report, 1}, "tuned");
  EXPECT_THAT(header, HasSubstr("1048576/pinned\", ::redtune::Memory::pinned, false},"));
  EXPECT_THAT(header, HasSubstr("::redtune::Grid::cover(), 0, 1, 1048576},"));
  EXPECT_THAT(header, HasSubstr("batch=3\", ::redtune::Memory::device, true},"));
  EXPECT_THAT(header, HasSubstr("1048576\"},"));

  Job job = {.requests = recorded_requests(report)};
  for (Request& request : job.requests) request.configs = recorded_configs(report, request.workload);
  EXPECT_EQ(winners_of(run_on(*open_replay(report), job).report), winners_of(report));
}

TEST_F(HostFiles, GiveTheTypeAndTheShape) {
  const std::string path =
      file_with("data.npy", format_npy(Type::i16, {2, 3, 4}, std::array<short, 24>{}.data()));
  const auto name = [&](WorkloadFields fields) {
    fields["input"] = path;
    return workload_name(parse_request(fields).workload);
  };
  EXPECT_EQ(name({}), "whole/sum/i16/24/input=data.npy");
  EXPECT_EQ(name({{"layout", "rows"}, {"memory", "pinned"}}), "rows/sum/i16/6x4/pinned/input=data.npy");
  EXPECT_EQ(name({{"layout", "columns"}, {"shape", "3x8"}}), "columns/sum/i16/3x8/input=data.npy");
  EXPECT_THAT([&] { name({{"shape", "5x5"}}); }, is_rejected_with("24 elements, not 5x5"));
  EXPECT_THAT([&] { name({{"type", "f32"}}); }, is_rejected_with("holds i16"));
}

TEST(HostWorkload, RefusesWhatDoesNotGoTogether) {
  const auto rejects = [](const WorkloadFields& fields, const Axes& axes, const char* words) {
    EXPECT_THAT([&] { tuned({fields}, axes); }, is_rejected_with(words));
  };
  rejects({{"shape", "1Ki..1Mi"}, {"memory", "pinned"}}, {}, "not a range");
  rejects({{"shape", "1Mi"}, {"memory", "pinned"}, {"batch", "2"}}, {}, "memory device");
  rejects({{"shape", "2^48"}, {"batch", "2"}}, {}, "limit");
  rejects({{"shape", "1Mi"}}, {.chunk_bytes = {4096}}, "--memory");
  rejects({{"shape", "1Mi"}, {"batch", "2"}}, {.variants = {Variant::ticket}}, "does not take a batch");
  EXPECT_EQ(describe(harness::candidate_of(parse_config("tagged block 64 grid 1 chunk 4MiB"))),
            "tagged block 64 grid 1 chunk 4Mi");
  EXPECT_THAT([] { parse_chunks("100"); }, is_rejected_with("256"));
}

}  // namespace
}  // namespace redtune::tuner
