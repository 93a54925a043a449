// The search keeps a config out of a header for the calls on which it is behind the default.
#include <nlohmann/json.hpp>

#include "redtune/defaults.hpp"
#include "tests/tuner/support.hpp"
#include "tuner/output/header.hpp"
#include "tuner/search/replay.hpp"
#include "tuner/storage/report_json.hpp"

namespace redtune::tuner {
namespace {

using harness::Outcome;
using harness::StressLengths;
using harness::Subject;
using harness::Workload;
using ::testing::Contains;
using ::testing::Not;

class OtherCalls : public ::testing::Test {
 protected:
  // Every config takes `time_us(config, workload)`.
  Report tuned(const WorkloadFields& fields,
               const std::function<double(const Config&, const Workload&)>& time_us, const Axes& axes = {}) {
    gpu.tamper = [&](const harness::Batch&, const Subject& subject, Outcome& outcome) {
      if (subject.kind == Subject::Kind::candidate)
        std::ranges::fill(outcome.samples_us,
                          time_us(config_from(subject.candidate), gpu.prepared_workloads.back()));
    };
    Job job = {.axes = axes};
    job.requests = {parse_request(fields)};
    return run_on(gpu, job).report;
  }

  static std::string header_of(const Report& report) { return render_header({&report, 1}, "tuned"); }

  Gpu gpu;
  const WorkloadFields short_segments = {{"shape", "1Mi"}, {"lengths", "uniform:0:15"}};
};

double fixed_teams_are_fastest(const Config& config, const Workload& /*workload*/) {
  return needs_even_lengths(config.variant) ? 50 : 100;
}

TEST_F(OtherCalls, ATensorIsVariedOnlyIfItHasASimplerLayout) {
  const Axes axes = {.variants = parse_variants("rows_lanes,tensor_scalars")};
  const auto alike = [](const Config&, const Workload&) { return 100; };
  const Coverage own = tuned({{"shape", "8x64x1024"}, {"axes", "0,2"}}, alike, axes).workloads[0].coverage;
  EXPECT_EQ(own.rows.min, own.rows.max);
  EXPECT_EQ(own.columns.min, own.columns.max);
  EXPECT_EQ(gpu.prepared_workloads.size(), 1U);

  const Coverage rows = tuned({{"shape", "8x64x1024"}, {"axes", "2"}}, alike, axes).workloads[0].coverage;
  EXPECT_EQ(rows.rows.max, 768U);
  EXPECT_EQ(gpu.prepared_workloads.back().layout, Layout::rows);
  EXPECT_THAT(gpu.prepared_workloads.back().shape, ::testing::ElementsAre(342, 683));
}

TEST_F(OtherCalls, FixedTeamsWinOnlyUnderAPromise) {
  const Report open = tuned(short_segments, fixed_teams_are_fastest);
  EXPECT_FALSE(needs_even_lengths(config_from(winner_of(open.workloads[0]).config).variant));
  EXPECT_THAT(header_of(open), HasSubstr("::redtune::any_length}"));

  WorkloadFields fields = short_segments;
  fields["longest"] = "20";
  const Report promised = tuned(fields, fixed_teams_are_fastest);
  EXPECT_EQ(promised.workloads[0].name, "segments/sum/f32/1048576/uniform:0:15/longest=20");
  EXPECT_TRUE(needs_even_lengths(config_from(winner_of(promised.workloads[0]).config).variant));
  EXPECT_THAT(header_of(promised), HasSubstr("Alignment::any, 20u}"));

  const auto stored = [](const Report& report) {
    return parse_report(nlohmann::json::parse(render_report(report)), "r.json");
  };
  const std::string both = render_header(std::array{stored(open), stored(promised)}, "tuned");
  EXPECT_EQ(stored(promised).workloads[0].problem.promised_longest, 20);
  EXPECT_THAT(both, HasSubstr("any_length}"));
  EXPECT_LT(both.find(" 20u}"), both.find("any_length}"));
}

TEST_F(OtherCalls, ReadingByWordsWinsOnlyUnderAPromise) {
  const auto words_are_fastest = [](const Config& config, const Workload&) {
    return config.variant == Variant::segments_words ? 50 : 100;
  };
  EXPECT_EQ(winner_of(tuned(short_segments, words_are_fastest).workloads[0]).config.variant,
            "segments_vectors");
  WorkloadFields promised = short_segments;
  promised["longest"] = "15";
  EXPECT_EQ(winner_of(tuned(promised, words_are_fastest).workloads[0]).config.variant, "segments_words");
}

TEST_F(OtherCalls, AFinalistThatIsBehindOnAnyLengthsGivesWay) {
  using enum StressLengths::Kind;
  for (const auto hard : {even, one_huge, one_only, heavy_tailed, mostly_empty, part_used}) {
    const Report report = tuned(short_segments,
                                [&](const Config& config, const Workload& workload) {
                                  if (config.block.x == 64) return workload.stress.kind == hard ? 110 : 90;
                                  return config.block.x == 32 ? 95 : 100;
                                },
                                {.variants = {Variant::segments_vectors},
                                 .blocks = parse_blocks("32,64"),
                                 .grids = {Grid::resident()},
                                 .shared_bytes = {4096}});
    const Winner best = winner_of(report.workloads[0]);
    EXPECT_EQ(best.config.block.x, 32);
    EXPECT_TRUE(best.any_lengths);
    EXPECT_EQ(best.timing.time_us, 95);
  }
}

TEST_F(OtherCalls, TheDefaultWinsIfNoFinalistKeepsUp) {
  const Report report = tuned(short_segments, [](const Config& config, const Workload& workload) {
    return config.block.x == 128 ? 100 : workload.stress.segments == 0 ? 50 : 200;
  });
  const WorkloadResult& result = report.workloads[0];
  EXPECT_EQ(describe(winner_of(result).config),
            describe(harness::candidate_of(default_config(result.problem, gpu.identity.limits))));
  EXPECT_EQ(result.coverage.columns.min, result.coverage.columns.max);
  EXPECT_TRUE(winner_of(result).any_lengths);
}

TEST_F(OtherCalls, AWinnerWithNoRivalIsKeptForCallsThatPromiseItsLengths) {
  const Report report =
      tuned(short_segments, fixed_teams_are_fastest, {.variants = {Variant::segments_scalars}});
  EXPECT_THAT(report.workloads[0].warnings, Contains(HasSubstr("at most 15 elements")));
  EXPECT_THAT(header_of(report), HasSubstr("Alignment::any, 15u}"));
}

TEST_F(OtherCalls, AReplayCannotTryOtherLengths) {
  const Axes axes = {.variants = {Variant::segments_vectors}, .blocks = {{64}}};
  const Report recording = tuned(short_segments, fixed_teams_are_fastest, axes);
  EXPECT_THAT(header_of(recording), HasSubstr("any_length}"));
  const Job job = {.requests = recorded_requests(recording), .axes = axes};
  EXPECT_THAT(header_of(run_on(*open_replay(recording), job).report), HasSubstr("Alignment::any, 15u}"));
}

TEST_F(OtherCalls, ARangesRowMustKeepUpAtAllItsSizes) {
  const Axes axes = {.variants = {Variant::segments_vectors},
                     .blocks = {{64}},
                     .grids = {Grid::resident()},
                     .shared_bytes = {4096}};
  const WorkloadFields fields = {{"shape", "1Mi..8Mi"}, {"lengths", "uniform:0:15"}};
  const auto behind_above = [](u64 elements) {
    return [=](const Config& config, const Workload& workload) {
      return config.block.x == 64 && workload.stress.segments != 0 && workload.shape[0] > elements ? 200
                                                                                                   : 100;
    };
  };
  EXPECT_THAT(header_of(tuned(fields, behind_above(100 << 20), axes)), HasSubstr("any_length}"));
  EXPECT_THAT(header_of(tuned(fields, behind_above(5 << 20), axes)), Not(HasSubstr("any_length}")));
}

TEST_F(OtherCalls, AMatrixWinnerThatIsBehindOnNearbyShapesCoversOnlyItsOwn) {
  const Axes axes = {.variants = {Variant::rows_lanes}, .blocks = {{8, 4}}, .grids = {Grid::cover()}};
  for (const double at_128_us : {100, 115}) {
    const Report report = tuned(
        {{"layout", "rows"}, {"shape", "3000x100"}},
        [&](const Config& config, const Workload& workload) {
          return config.block.y == 4 && config.block.x == 8 && workload.shape[1] == 128 ? at_128_us : 100;
        },
        axes);
    EXPECT_THAT(header_of(report),
                HasSubstr(at_128_us == 100 ? "{2000u, 4500u}, {67u, 150u}" : "{3000u, 3000u}, {100u, 100u}"));
  }
}

TEST_F(OtherCalls, ARowRecordsItsPaddingAndAlignment) {
  const Report report =
      tuned({{"layout", "columns"}, {"shape", "3000x100"}, {"pitch", "101"}}, fixed_teams_are_fastest);
  EXPECT_THAT(header_of(report), HasSubstr("101u, ::redtune::Alignment::unaligned, 0u}"));
}

TEST(StoredReport, WithAWinnerThatNeedsEvenLengthsGivesARowThatNeedsAPromise) {
  Report report = {.device = simulation::device(), .workloads = {{}}};
  WorkloadResult& result = report.workloads[0];
  result.workload = parse_request({{"shape", "64Mi"}, {"lengths", "uniform:0:15"}}).workload;
  result.problem.longest_segment = 15;
  result.best = Winner{harness::candidate_of({Variant::segments_scalars, {1, 128}}), {}, {116, {116}}};
  EXPECT_THAT(render_header({&report, 1}, "tuned"), HasSubstr("Alignment::any, 15u}"));
}

TEST(Longest, IsRefusedWhereItIsBrokenOrMeansNothing) {
  const auto parsing = [](const WorkloadFields& fields) { return [=] { parse_request(fields); }; };
  EXPECT_THAT(parsing({{"shape", "1Mi"}, {"lengths", "uniform:0:15"}, {"longest", "14"}}),
              is_rejected_with("at most 14 elements, but these reach 15"));
  EXPECT_THAT(parsing({{"shape", "1Mi"}, {"longest", "14"}}), is_rejected_with("are for layout segments"));
  EXPECT_THAT(parsing({{"shape", "1Mi"}, {"lengths", "equal:1"}, {"longest", "0"}}),
              is_rejected_with("longest"));
}

}  // namespace
}  // namespace redtune::tuner
