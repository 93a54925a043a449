#include "tests/tuner/support.hpp"
#include "tuner/search/race.hpp"

namespace redtune::tuner {
namespace {

using harness::Batch;
using harness::Outcome;
using harness::Status;
using harness::Subject;
using ::testing::Contains;

Axes listed(std::initializer_list<const char*> configs) {
  Axes axes;
  for (const char* config : configs) axes.configs.push_back(parse_config(config));
  return axes;
}

size_t audits(const Gpu& gpu) { return std::ranges::count(gpu.batches, true, &Batch::audit); }

TEST(Space, GivesEveryConfigATimeOrAReason) {
  Gpu gpu;
  const WorkloadResult result =
      tune(gpu, "16Mi", {{}, parse_blocks("128,32x16,8x8x8"), parse_grids("1,2sm,cover"), {0, 8192}, {1, 2}});
  for (const CandidateResult& candidate : result.candidates) {
    EXPECT_TRUE(candidate.verdict == Verdict::ok ? candidate.time_us > 0 : !candidate.reason.empty())
        << describe(candidate.config);
  }
  EXPECT_EQ(result.candidates.size(), result.variants.size() * 3 * 3 * 2 * 2);
  EXPECT_GT(count(result, Verdict::refused), 0);
  EXPECT_EQ(count(result, Verdict::skipped), 0);
}

TEST(Space, MeasuresIdenticalLaunchesOnce) {
  Gpu gpu;
  const WorkloadResult result =
      tune(gpu, "1Ki", {{Variant::tagged}, {{256}}, parse_grids("cover,2sm,7"), {}, {1}});
  EXPECT_EQ(count(result, Verdict::ok), 1);
  EXPECT_EQ(result.candidates.back().reason, "same launches as tagged block 256 grid cover");
}

TEST(Space, RefusesWhatCannotRunBeforeMeasuring) {
  Gpu gpu;
  EXPECT_THAT([&] { tune(gpu, "1Mi", {.blocks = {{64, 32}}}); },
              is_rejected_with("block 64x32 has 2048 threads; this GPU allows 1024"));
  EXPECT_THAT([&] { tune(gpu, "1Mi", {{Variant::sequential}, {{256}}, {}, {0}}); },
              is_rejected_with("needs 1024 bytes of Ns, not 0"));
  const Axes huge = {
      {Variant::tagged}, std::vector<Dim3>(100), std::vector<Grid>(1000), std::vector<u32>(1000), {1, 2}};
  EXPECT_THAT([&] { tune(gpu, "1Mi", huge); },
              is_rejected_with("has 200000000 configs; the limit is 1000000"));
  EXPECT_TRUE(gpu.batches.empty());
}

TEST(Space, NamesAVariantThatDoesNotCompile) {
  Gpu gpu;
  gpu.broken_variant = "ticket";
  const WorkloadResult result = tune(gpu, "16Mi", small_space());
  EXPECT_EQ(count(result, Verdict::compile_failed), 9);
  EXPECT_THAT(result.warnings, Contains(HasSubstr("error: no such name")));
}

class Sizes : public ::testing::TestWithParam<std::pair<const char*, double>> {};

TEST_P(Sizes, TuneFindsTheBestWithinItsGpuTime) {
  const auto [shape, allowed_s] = GetParam();
  int hits = 0;
  for (u64 seed = 1; seed <= 20; ++seed) {
    Gpu gpu(seed);
    const WorkloadResult result = tune(gpu, shape);
    const double time_us = true_time_us(config_from(winner_of(result).config), result.problem);
    hits += Margin{0.01, 0.1}.admits(time_us, best_true_time_us(result)) ? 1 : 0;
    EXPECT_LE(gpu.busy_s, allowed_s);
    EXPECT_EQ(audits(gpu), 1);
  }
  EXPECT_GE(hits, 19);
}

INSTANTIATE_TEST_SUITE_P(Search, Sizes,
                         ::testing::Values(std::pair("64Ki", 1.0), std::pair("16Mi", 1.0),
                                           std::pair("256Mi", 2.0)),
                         [](const auto& test) { return std::string(test.param.first); });

TEST(Search, StartsWithTheDefaultAndStatesItsBounds) {
  Gpu gpu;
  const WorkloadResult result = tune(gpu, "256Mi");
  EXPECT_EQ(describe(gpu.batches.front().subjects.front().candidate),
            describe(result.candidates.front().config));
  const auto hopeless = std::ranges::find(result.candidates, Verdict::hopeless, &CandidateResult::verdict);
  ASSERT_NE(hopeless, result.candidates.end());
  EXPECT_THAT(hopeless->reason, HasSubstr("needs at least"));
}

TEST(Search, SweepTimesEveryLegalConfigInFull) {
  Gpu gpu;
  Job job = job_of({"16Mi"}, {{Variant::tagged, Variant::grid_stride}});
  job.axes.grids = parse_grids("1,2sm");
  job.method = {.exhaustive = true, .samples = 7};
  const WorkloadResult result = run_on(gpu, job).report.workloads.at(0);
  for (const CandidateResult& candidate : result.candidates) {
    EXPECT_GE(candidate.sample_count, 7) << describe(candidate.config);
  }
}

TEST(Search, ReportsOnlySamplesTakenBesideTheFloor) {
  Gpu gpu;
  gpu.tamper = [](const Batch& batch, const Subject&, Outcome& outcome) {
    if (std::ranges::count(batch.subjects, Subject::Kind::floor, &Subject::kind) > 0)
      std::ranges::fill(outcome.samples_us, 77);
  };
  const WorkloadResult result = tune(gpu, "16Mi", small_space());
  EXPECT_THAT(winner_of(result).timing.samples_us, ::testing::Each(77));
  EXPECT_EQ(winner_of(result).timing.samples_us.size(), result.floor.samples_us.size());
  EXPECT_EQ(result.peers.at("cub").time_us, 77);
  EXPECT_TRUE(result.library_default.has_value());
}

TEST(Search, SettlesATieBySimplicityButNotASmallSureGain) {
  for (const double gain_us : {0.01, 0.5}) {
    Gpu gpu;
    gpu.tamper = [&](const Batch&, const Subject& subject, Outcome& outcome) {
      std::ranges::fill(outcome.samples_us, subject.candidate.streams == 2 ? 25 - gain_us : 25);
    };
    const Winner winner = winner_of(
        tune(gpu, "16Mi", listed({"tagged block 256 grid 2sm streams 2", "tagged block 256 grid 2sm"})));
    EXPECT_EQ(winner.config.streams, gain_us < 0.1 ? 1 : 2);
    EXPECT_EQ(winner.ties.size(), gain_us < 0.1 ? 1 : 0);
  }
}

TEST(Search, TimesButBarsAtomicAndHostFinishes) {
  Gpu gpu;
  Job job = job_of({"1Mi"}, listed({"atomic_block block 256 grid 2sm", "host_sum block 256 grid 8sm smem 1Ki",
                                    "shuffle block 256 grid 2sm"}));
  job.method.exhaustive = true;
  const WorkloadResult result = run_on(gpu, job).report.workloads.at(0);
  EXPECT_EQ(winner_of(result).config.variant, "shuffle");
  EXPECT_EQ(count(result, Verdict::ok), 3);
  EXPECT_THAT(result.candidates[0].reason, HasSubstr("--allow-nondeterministic"));
  EXPECT_THAT(result.candidates[1].reason, HasSubstr("host"));
  job.allow_nondeterministic = true;
  EXPECT_EQ(winner_of(run_on(gpu, job).report.workloads.at(0)).config.variant, "atomic_block");
}

// So fast that it makes every honest config look hopeless.
TEST(Search, RecoversFromAFastVariantThatOnlyTheAuditCatches) {
  Gpu gpu;
  gpu.tamper = [](const Batch& batch, const Subject& subject, Outcome& outcome) {
    if (subject.candidate.variant != "ticket") return;
    std::ranges::fill(outcome.samples_us, 4);
    if (batch.audit) outcome = {Status::wrong, "lost an element"};
  };
  const WorkloadResult result = tune(gpu, "256Mi");
  EXPECT_NE(winner_of(result).config.variant, "ticket");
  EXPECT_LE(true_time_us(config_from(winner_of(result).config), result.problem),
            1.02 * best_true_time_us(result));
  EXPECT_THAT(result.warnings, Contains(HasSubstr("lost an element")));
}

TEST(Search, ReplacesAWinnerThatFailsAtTheLastStep) {
  Gpu gpu;
  std::string culprit;
  gpu.tamper = [&](const Batch& batch, const Subject& subject, Outcome& outcome) {
    if (culprit.empty() && batch.subjects.back().kind == Subject::Kind::peer)
      culprit = describe(subject.candidate);
    if (describe(subject.candidate) == culprit) outcome = {Status::faulted, "illegal address"};
  };
  const WorkloadResult result = tune(gpu, "16Mi", small_space());
  EXPECT_NE(describe(winner_of(result).config), culprit);
  EXPECT_EQ(count(result, Verdict::faulted), 1);
}

TEST(Search, HasNoWinnerIfAllAreWrong) {
  Gpu gpu;
  gpu.tamper = [](const Batch& batch, const Subject&, Outcome& outcome) {
    if (batch.audit) outcome = {Status::wrong, "off by one"};
  };
  const RunResult run = run_on(gpu, job_of({"16Mi"}, small_space()));
  EXPECT_FALSE(run.report.workloads.at(0).best.has_value());
  EXPECT_EQ(run.trouble, Trouble::all_wrong);
}

TEST(Search, RetakesADisturbedBatchAndFlagsALastingDisturbance) {
  for (const size_t disturbed_batches : {1, 1000}) {
    Gpu gpu;
    gpu.tamper = [&](const Batch&, const Subject&, Outcome& outcome) {
      if (gpu.batches.size() > disturbed_batches) return;
      outcome.disturbance = "thermal throttling";
      std::ranges::fill(outcome.samples_us, 999);
    };
    const WorkloadResult result = tune(gpu, "16Mi", small_space());
    const bool lasting = disturbed_batches > 1;
    EXPECT_EQ(result.warnings.size(), lasting ? 1 : 0);
    EXPECT_EQ(std::ranges::count(result.candidates, 999, &CandidateResult::time_us) > 0, lasting);
    EXPECT_LT(gpu.batches.size(), 20);
  }
}

TEST(Search, FlagsADisturbanceThatOnlyTheFloorShows) {
  Gpu gpu;
  gpu.tamper = [](const Batch&, const Subject&, Outcome& outcome) {
    for (double& sample_us : outcome.samples_us) sample_us *= 2;
  };
  const WorkloadResult result = tune(gpu, "16Mi", small_space());
  ASSERT_FALSE(result.warnings.empty());
  EXPECT_TRUE(result.warnings[0].starts_with("some samples were disturbed: the floor")) << result.warnings[0];
}

TEST(Search, HonoursTheBudgetAcrossASuite) {
  Gpu gpu;
  const RunResult run =
      run_on(gpu, job_of({"256Mi", "128Mi", "16Mi"}), Budget(1.5, [&] { return gpu.busy_s; }));
  EXPECT_LE(gpu.busy_s, 1.5 * 1.05);
  EXPECT_EQ(winners_of(run.report).size(), 3);
  EXPECT_GT(count(run.report.workloads[0], Verdict::skipped), 0);
  EXPECT_THAT(run.report.workloads[0].warnings, Contains(HasSubstr("budget")));
}

TEST(Search, ScreensTenThousandConfigsInLittleMoreThanOnePass) {
  Axes axes = {parse_variants("tagged,ticket,collector,shuffle,tagged_x8"),
               parse_blocks("128,192,256,384,512")};
  for (u32 blocks = 264; blocks < 664; ++blocks) axes.grids.push_back(Grid::blocks(blocks));
  Gpu gpu;
  EXPECT_EQ(count(tune(gpu, "16Mi", axes), Verdict::ok), 10000);
  EXPECT_LE(gpu.busy_s, 1.7);
}

TEST(Suite, KeepsTheOthersWhenOneWorkloadFails) {
  Gpu gpu;
  const RunResult run = run_on(gpu, job_of({"1Mi", "1Ti", "2Mi"}, small_space()));
  EXPECT_TRUE(run.report.workloads.at(0).best && run.report.workloads.at(2).best);
  EXPECT_THAT(run.report.workloads.at(1).warnings, Contains(HasSubstr("too large")));
  EXPECT_EQ(run.trouble, Trouble::bad_input);
  EXPECT_EQ(gpu.expected, 3);
}

TEST(Estimate, IgnoresOutliersAndResolvesLessThanATick) {
  EXPECT_DOUBLE_EQ(estimate({5, 5, 5, 5, 90}).time_us, 5);
  EXPECT_DOUBLE_EQ(estimate({9, 5}).time_us, 5);
  EXPECT_DOUBLE_EQ(estimate({5, 5, 5, 5.032, 5.032, 5.032}).time_us, 5.016);
  EXPECT_TRUE(is_tie({340.5, 0.3}, {340, 0.3}));
  EXPECT_FALSE(is_tie({340.5, 0.05}, {340, 0.05}));
  EXPECT_FALSE(is_tie({342, 3}, {340, 3}));
}

}  // namespace
}  // namespace redtune::tuner
