// The gate against a simulated GPU, whose noise has the features of a real one: an offset for each process,
// a part of it that the control does not share, two humps, spikes and a coarse timer.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "tests/report/sample_report.hpp"
#include "tests/report/scratch.hpp"
#include "tuner/gate/live.hpp"
#include "tuner/gate/render.hpp"
#include "tuner/gate/update.hpp"

namespace redtune::tuner::gate {

using harness::Outcome;
using harness::Status;
using harness::Subject;
using testing::contains;

inline constexpr size_t planted_index = 2;  // The 26 µs workload.

struct World {
  Report truth = testing::sample_report();
  double planted = 0;  // The share by which today's kernels are slower on one workload.
  double unshared_offset_us = 0.05;
  double jitter_us = 0.1;
  std::function<void(const Subject&, Outcome&)> spoil = [](const Subject&, Outcome&) {};
  std::mt19937_64 random{1};
  int processes = 0;
  int audits = 0;
  size_t workload = 0;  // The one that is being measured.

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
    if (index_ == workloads.size()) throw InputError("too large for this GPU");
    return {workloads[index_].problem};
  }

  std::vector<Outcome> measure(const harness::Batch& batch) override {
    world_.workload = index_;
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
    const WorkloadResult& truth = world_.truth.workloads[index_];
    const bool is_floor = subject.kind == Subject::Kind::floor;
    const double time_us = (is_floor ? truth.floor : truth.best.value().timing).time_us;
    const double slowdown = index_ == planted_index && subject.tree == 0 && !is_floor ? world_.planted : 0;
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

  Update update() { return update_baseline(baseline, setup, {}, "redtune gate --update"); }

  Findings gate() {
    world.processes = world.audits = 0;
    return measure_and_compare(baseline, setup, {});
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
      for (Timing* timing : {&result.best.value().timing, &result.empty_kernel, &result.floor}) {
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
  GpuSetup setup{[this](const harness::Settings&) { return std::make_unique<SimulatedProcess>(world); }};
};

}  // namespace redtune::tuner::gate
