#include "tests/gate/live_gate.hpp"

namespace redtune::tuner::gate {
namespace {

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
    EXPECT_TRUE(contains(render_junit(findings),
                         R"(<failure type="wrong" message="gave 7">WRONG: gave 7</failure>)"));
  }
}

TEST_F(LiveGate, AWinnerThatNoLongerCompilesCannotBeJudged) {
  spoil_winner(Status::compile_failed);
  expect_unjudged("the winner no longer runs");
}

TEST_F(LiveGate, NoGpuCannotBeJudged) {
  setup.open = [](const harness::Settings&) -> std::unique_ptr<harness::Measurer> {
    throw CannotMeasure("no GPU");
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
  setup.settings.kernel_dirs = {"", "old"};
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
  world.spoil = [&](const Subject& subject, Outcome& outcome) {
    if (subject.kind != Subject::Kind::candidate) return;
    for (double& sample_us : outcome.samples_us) sample_us += world.processes % 2 == 1 ? 3 : -3;
  };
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
  setup.settings.kernel_dirs = {"", "old"};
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

TEST_F(LiveGate, AnUpdateRefusesAWrongResultOrAFailedPeer) {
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
