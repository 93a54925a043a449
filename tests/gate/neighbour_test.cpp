// The gate beside another process that the harness has not noticed.
#include "tests/gate/live_gate.hpp"
#include "tuner/report/disturbance.hpp"

namespace redtune::tuner::gate {
namespace {

class Neighbour : public LiveGate {
 protected:
  // Takes `share` of the bandwidth, from `duty` of the samples.
  void contend(double share, double duty = 1) {
    world.spoil = [this, share, duty](const Subject& subject, Outcome& outcome) {
      if (subject.kind == Subject::Kind::empty) return;
      for (double& sample_us : outcome.samples_us) sample_us *= world.uniform() < duty ? 1 + share : 1;
    };
  }
};

TEST_F(Neighbour, IsNeverTakenForARegression) {
  for (int run = 0; run < 60; ++run) {
    const double share = std::pow(10, -2.3 + 2.5 * world.uniform());
    const double duty = std::min(1.5 * world.uniform(), 1.0);
    contend(share, duty);
    EXPECT_NE(exit_status(gate()), 1) << share << " of the bandwidth in " << duty << " of the samples";
  }
}

TEST_F(Neighbour, IsGivenUpOnAfterTwoProcesses) {
  contend(0.04);
  expect_unjudged("the floor took");
  EXPECT_EQ(world.processes, 2);
  EXPECT_EQ(world.audits, 4);
}

TEST_F(Neighbour, ThatShowsOnOneWorkloadSpoilsTheOthers) {
  world.spoil = [&](const Subject& subject, Outcome& outcome) {
    const auto slowed = world.workload == 3 ? Subject::Kind::floor : Subject::Kind::candidate;
    for (double& sample_us : outcome.samples_us) sample_us *= subject.kind == slowed ? 1.3 : 1;
  };
  expect_unjudged("disturbed on whole/sum/f32/268435456");
}

TEST_F(Neighbour, ThatDelaysEachLaunchIsNoRegressionOfAWinnerWithSeveral) {
  world.spoil = [](const Subject& subject, Outcome& outcome) {
    for (double& sample_us : outcome.samples_us)
      sample_us += subject.kind == Subject::Kind::candidate ? 3 : 1;
  };
  expect_unjudged("an empty kernel took +");
}

TEST_F(Neighbour, HidesNoRegression) {
  world.planted = 0.03;
  contend(0.3);
  EXPECT_EQ(exit_status(gate()), 3);
  setup.settings.kernel_dirs = {"", "old"};
  EXPECT_EQ(exit_status(gate()), 3);
}

TEST_F(Neighbour, ThatLeavesLetsARegressionBeFound) {
  world.planted = 0.1;
  world.spoil = [&](const Subject&, Outcome& outcome) {
    for (double& sample_us : outcome.samples_us) sample_us *= world.processes == 1 ? 2 : 1;
  };
  EXPECT_EQ(exit_status(gate()), 1);
}

TEST_F(Neighbour, DoesNotMakeAWinnerHang) {
  bool stays = true;
  world.spoil = [&](const Subject& subject, Outcome& outcome) {
    if (!stays && world.processes > 1) return;
    if (subject.kind == Subject::Kind::candidate) outcome = {Status::hung, "still running after 2 s"};
    for (double& sample_us : outcome.samples_us) sample_us *= stays ? 2 : 1;
  };
  expect_unjudged("disturbed");
  stays = false;
  EXPECT_EQ(exit_status(gate()), 0);
}

TEST_F(Neighbour, DoesNotExcuseAWrongResult) {
  world.spoil = [&](const Subject& subject, Outcome& outcome) {
    outcome.disturbance = "another process";
    if (subject.kind == Subject::Kind::candidate && world.workload == 3) outcome = {Status::wrong, "gave 7"};
  };
  EXPECT_EQ(exit_status(gate()), 1);
}

TEST_F(Neighbour, KeepsItsTimesOutOfTheBaseline) {
  for (const auto& [share, duty] : {std::pair{0.03, 1.0}, {1.0, 1.0}, {0.3, 0.4}}) {
    contend(share, duty);
    const Update refused = update();
    EXPECT_FALSE(refused.report) << share;
    EXPECT_EQ(exit_status(refused.findings), 3);
  }
}

TEST_F(Neighbour, LeavesABaselineThatAnUpdateRepairs) {
  const std::string mark = std::string(disturbed_warning) + "another process";
  for (const bool marked : {true, false}) {
    WorkloadResult& result = baseline.report.workloads[3];
    for (Timing* timing : {&result.best.value().timing, &result.floor}) {
      for (double& sample_us : timing->samples_us) sample_us *= 1.3;
    }
    if (marked) result.warnings = {mark};
    expect_unjudged("the baseline was disturbed");
    baseline.report = update().report.value();
    EXPECT_EQ(exit_status(gate()), 0);
  }
}

}  // namespace
}  // namespace redtune::tuner::gate
