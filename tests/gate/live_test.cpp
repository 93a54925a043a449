// The gate against a simulated GPU, whose noise has the features of a real one: an offset for each process,
// a part of it that the control does not share, two humps, spikes and a coarse timer.
#include "tuner/gate/live.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "tests/report/sample_report.hpp"
#include "tests/report/scratch.hpp"
#include "tuner/gate/render.hpp"
#include "tuner/gate/update.hpp"

namespace redtune::tuner::gate {
namespace {

using harness::Outcome;
using harness::Status;
using harness::Subject;
using testing::contains;

constexpr size_t planted_index = 2;  // The 26 µs workload.

struct World {
  Report truth = testing::sample_report();
  double planted = 0;  // The share by which today's kernels are slower on one workload.
  double unshared_offset_us = 0.05;
  double jitter_us = 0.1;
  std::function<void(const Subject&, Outcome&)> spoil = [](const Subject&, Outcome&) {};
  std::mt19937_64 random{1};
  int processes = 0;
  int audits = 0;

  double normal(double deviation) { return deviation * std::normal_distribution<>()(random); }
  double uniform() { return std::uniform_real_distribution<>()(random); }
};

class SimulatedProcess final : public harness::Measurer {
 public:
  explicit SimulatedProcess(World& world) : world_(world), offset_us_(0.4 * world.uniform()) {
    ++world.processes;
  }

  harness::Machine machine() override { return {world_.truth.device, "2.0", "13.0", {"aaaa", "bbbb"}}; }

  harness::Prepared prepare(const harness::Workload& workload,
                            const std::vector<std::string>& /*variants*/) override {
    const auto& workloads = world_.truth.workloads;
    index_ = std::ranges::find(workloads, workload, &WorkloadResult::workload) - workloads.begin();
    if (index_ == workloads.size()) throw harness::InputError("too large for this GPU");
    return {};
  }

  std::vector<Outcome> measure(const harness::Batch& batch) override {
    world_.audits += batch.audit ? 1 : 0;
    std::vector<Outcome> outcomes;
    for (const Subject& subject : batch.subjects) {
      const double centre_us = true_time_us(subject) + offset_us_;
      Outcome& outcome = outcomes.emplace_back();
      for (u32 i = 0; i < batch.samples; ++i) outcome.samples_us.push_back(sample_near(centre_us));
      world_.spoil(subject, outcome);
    }
    return outcomes;
  }

 private:
  double true_time_us(const Subject& subject) {
    if (subject.kind == Subject::Kind::empty) return 3;
    const double time_us = world_.truth.workloads[index_].best.value().timing.time_us;
    const double slowdown = index_ == planted_index && subject.tree == 0 ? world_.planted : 0;
    return time_us * (1 + slowdown + world_.normal(0.001)) + world_.normal(world_.unshared_offset_us);
  }

  double sample_near(double centre_us) {
    const double luck = world_.uniform();
    const double late_us = (luck < 0.15 ? 1 : 0) + (luck < 0.01 ? 30 : 0);
    return 0.032 * std::round((centre_us + late_us + std::abs(world_.normal(world_.jitter_us))) / 0.032);
  }

  World& world_;
  double offset_us_;
  size_t index_ = 0;
};

class LiveGate : public ::testing::Test {
 protected:
  void SetUp() override { baseline.report = update().report.value(); }

  Update update() { return update_baseline(baseline, rig, {}, "redtune gate --update"); }

  Findings gate() {
    world.processes = world.audits = 0;
    return measure_and_compare(baseline, rig, {});
  }

  // Each run has a baseline of its own, so that the baseline's error counts.
  std::map<int, int> statuses_of(int runs, double planted, bool one_process_baseline = false) {
    std::map<int, int> statuses;
    for (int run = 0; run < runs; ++run) {
      world.planted = 0;
      baseline.report = update().report.value();
      if (one_process_baseline) keep_first_process();
      world.planted = planted;
      ++statuses[exit_status(gate())];
    }
    return statuses;
  }

  void keep_first_process() {
    for (WorkloadResult& result : baseline.report.workloads) {
      for (Timing* timing : {&result.best.value().timing, &result.empty_kernel}) {
        timing->samples_us.resize(timing->samples_us.size() / result.processes);
      }
      result.processes = 1;
    }
  }

  void spoil_winner(Status status) {
    world.spoil = [status](const Subject& subject, Outcome& outcome) {
      if (subject.kind == Subject::Kind::candidate && subject.tree == 0) outcome = {status, "gave 7"};
    };
  }

  void expect_unjudged(const std::string& cause) {
    const Findings findings = gate();
    EXPECT_EQ(exit_status(findings), 3);
    EXPECT_TRUE(contains(render_table(findings), cause));
    EXPECT_TRUE(contains(render_junit(findings), "<error "));
  }

  World world;
  Baseline baseline{"baseline.json", testing::sample_report()};
  Rig rig{[this](const harness::Settings&) { return std::make_unique<SimulatedProcess>(world); }};
};

TEST_F(LiveGate, UnchangedCodeRaisesNoAlarm) {
  for (const bool one_process_baseline : {false, true}) {
    auto statuses = statuses_of(100, 0, one_process_baseline);
    EXPECT_EQ(statuses[1], 0);
    EXPECT_LE(statuses[3], 2);
  }
}

TEST_F(LiveGate, ProcessesTwiceAsUnevenAsAssumedRaiseNoAlarm) {
  world.unshared_offset_us = 2 * gpu_noise.absolute_us;
  auto statuses = statuses_of(100, 0);
  EXPECT_EQ(statuses[1], 0);
  EXPECT_LE(statuses[3], 2);
}

TEST_F(LiveGate, CatchesPlantedSlowdowns) {
  EXPECT_GE(statuses_of(60, 0.03)[1], 57);
  EXPECT_GE(statuses_of(60, 0.03, true)[1], 57);
  EXPECT_EQ(statuses_of(20, 0.1)[1], 20);
}

TEST_F(LiveGate, ASlowdownWithinTheThresholdPasses) { EXPECT_EQ(statuses_of(20, 0.01)[0], 20); }

TEST_F(LiveGate, AClearPassTakesOneProcessAndVerifiesEveryWinner) {
  world.unshared_offset_us = 0;
  const Findings findings = gate();
  EXPECT_EQ(exit_status(findings), 0);
  EXPECT_EQ(world.processes, 1);
  EXPECT_EQ(world.audits, 4);
}

TEST_F(LiveGate, ARegressionIsConfirmedInASecondProcess) {
  world.planted = 0.1;
  const Findings findings = gate();
  const Finding& planted = findings.workloads[planted_index];
  EXPECT_EQ(planted.judgement.decision, Decision::slower);
  EXPECT_EQ(planted.evidence.after.size(), 2);
  EXPECT_NEAR(planted.judgement.change.value().by_us, 2.6, 0.2);
  EXPECT_EQ(findings.workloads.back().evidence.after.size(), 1);
}

TEST_F(LiveGate, ABorderlineCaseGetsMoreProcesses) {
  world.planted = 0.02;
  EXPECT_GT(gate().workloads[planted_index].evidence.after.size(), 2);
}

TEST_F(LiveGate, ASpeedUpPassesAndIsListed) {
  world.planted = -0.1;
  const Findings findings = gate();
  EXPECT_EQ(exit_status(findings), 0);
  EXPECT_EQ(findings.workloads[planted_index].judgement.decision, Decision::faster);
  EXPECT_TRUE(contains(render_table(findings), "3 same, 1 faster"));
}

TEST_F(LiveGate, AWrongFaultingOrHungWinnerFails) {
  for (const Status status : {Status::wrong, Status::faulted, Status::hung}) {
    spoil_winner(status);
    const Findings findings = gate();
    EXPECT_EQ(exit_status(findings), 1);
    EXPECT_TRUE(contains(render_junit(findings), R"(<failure type="wrong" message="gave 7"/>)"));
  }
}

TEST_F(LiveGate, AWinnerThatNoLongerCompilesCannotBeJudged) {
  spoil_winner(Status::compile_failed);
  expect_unjudged("the winner no longer runs");
}

TEST_F(LiveGate, NoGpuCannotBeJudged) {
  rig.open = [](const harness::Settings&) -> std::unique_ptr<harness::Measurer> {
    throw harness::CannotMeasure("no GPU");
  };
  expect_unjudged("no GPU");
}

TEST_F(LiveGate, AnotherGpuCannotBeJudged) {
  world.truth.device.limits.multiprocessors = 16;
  expect_unjudged("another GPU");
}

TEST_F(LiveGate, AnotherCardIsBlamedForNoMoreThanCardsDiffer) {
  world.truth.device.uuid = "GPU-1";
  EXPECT_EQ(exit_status(gate()), 0);
  world.planted = 0.1;
  EXPECT_EQ(exit_status(gate()), 1);
  world.planted = 0.035;
  expect_unjudged("from another card");
  rig.settings.kernel_dirs = {"", "old"};
  EXPECT_EQ(exit_status(gate()), 1);
}

TEST_F(LiveGate, AReplayedBaselineCannotBeJudged) {
  baseline.report.replayed = true;
  expect_unjudged("replayed");
  EXPECT_EQ(world.processes, 0);
}

TEST_F(LiveGate, AnEmptyBaselineCannotBeJudged) {
  baseline.report.workloads.clear();
  expect_unjudged("no workloads");
}

TEST_F(LiveGate, OneWorkloadThatCannotBeMeasuredSpoilsThePass) {
  world.truth.workloads.pop_back();
  expect_unjudged("too large for this GPU");
  baseline.report.workloads[0].best.reset();
  expect_unjudged("no winner");
  baseline.report.workloads[1].best.value().config.variant = "retired";
  expect_unjudged("no longer exists: retired");
}

TEST_F(LiveGate, TooMuchNoiseCannotBeJudged) {
  world.unshared_offset_us = 3;
  expect_unjudged("too much noise");
}

TEST_F(LiveGate, DisturbedSamplesAreRetakenAndNeverJudged) {
  int disturbed_processes = 1;
  world.spoil = [&](const Subject&, Outcome& outcome) {
    if (world.processes > disturbed_processes) return;
    outcome.disturbance = "thermal throttling";
    for (double& sample_us : outcome.samples_us) sample_us *= 2;
  };
  EXPECT_EQ(exit_status(gate()), 0);
  disturbed_processes = 100;
  expect_unjudged("thermal throttling");
}

TEST_F(LiveGate, AnOlderTreeNeedsNoStoredTime) {
  rig.settings.kernel_dirs = {"", "old"};
  for (WorkloadResult& result : baseline.report.workloads) result.best.value().timing = {1, {}};
  EXPECT_EQ(exit_status(gate()), 0);
  world.planted = 0.03;
  EXPECT_EQ(gate().workloads[planted_index].judgement.decision, Decision::slower);
  world.spoil = [](const Subject& subject, Outcome& outcome) {
    if (subject.tree == 1) outcome = {Status::wrong, "gave 7"};
  };
  expect_unjudged("the old kernel cannot be timed");
}

TEST_F(LiveGate, AnUpdateAcceptsASlowdown) {
  world.planted = 0.1;
  const Update accepted = update();
  EXPECT_EQ(accepted.findings.workloads[planted_index].judgement.decision, Decision::slower);
  EXPECT_EQ(exit_status(accepted.findings), 0);
  baseline.report = accepted.report.value();
  EXPECT_NO_THROW(check_consistent(baseline));
  EXPECT_EQ(runs_of(baseline.report.workloads[0]).size(), baseline_processes);
  EXPECT_EQ(baseline.report.environment.driver, "2.0");
  EXPECT_EQ(exit_status(gate()), 0);
}

TEST_F(LiveGate, AnUpdateRefusesAWrongResultOrAFailedYardstick) {
  spoil_winner(Status::wrong);
  EXPECT_FALSE(update().report);
  EXPECT_EQ(exit_status(update().findings), 1);
  world.spoil = [](const Subject& subject, Outcome& outcome) {
    if (subject.kind == Subject::Kind::peer) outcome = {Status::launch_failed, "out of memory"};
  };
  EXPECT_FALSE(update().report);
  EXPECT_EQ(exit_status(update().findings), 3);
}

}  // namespace
}  // namespace redtune::tuner::gate
