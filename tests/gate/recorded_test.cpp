// Judges again the runs in recorded/, which scripts/measure/gate_rates.py made on a real GPU.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "tuner/gate/floor_shift.hpp"
#include "tuner/gate/judge.hpp"
#include "tuner/gate/run_fields.hpp"
#include "tuner/report/disturbance.hpp"
#include "tuner/storage/files.hpp"

namespace redtune::tuner::gate {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view planted_name = "whole/sum/f32/16777216";

// Other samples that each process might as well have given.
void resample(std::vector<Run>& runs, std::mt19937& random) {
  for (Run& run : runs) {
    for (std::vector<double>* samples : {&run.samples_us, &run.control_us}) {
      const std::vector<double> recorded = *samples;
      for (double& sample : *samples) sample = recorded[random() % recorded.size()];
    }
  }
}

// The earliest recordings have no floors.
Evidence evidence_of(const nlohmann::json& workload) {
  Evidence evidence;
  const json::Reader reader = json::Reader::of(workload);
  reader("before", evidence.before);
  reader("after", evidence.after);
  reader.optional("floor_before", evidence.floors.before);
  reader.optional("floor_after", evidence.floors.after);
  return evidence;
}

// The share of resamplings that find a regression.
double alarm_rate(const nlohmann::json& workload, const Rules& rules) {
  constexpr int trials = 40;
  std::mt19937 random(1);
  const Evidence recorded = evidence_of(workload);
  int alarms = 0;
  for (int trial = 0; trial < trials; ++trial) {
    Evidence evidence = recorded;
    for (auto* runs : {&evidence.before, &evidence.after, &evidence.floors.before, &evidence.floors.after})
      resample(*runs, random);
    alarms += judge(evidence, rules).decision == Decision::slower ? 1 : 0;
  }
  return static_cast<double>(alarms) / trials;
}

TEST(RecordedRuns, OnlyThePlantedSlowdownRaisesAnAlarm) {
  const fs::path folder = REDTUNE_SOURCE_DIR "/tests/gate/recorded";
  ASSERT_TRUE(fs::exists(folder) && !fs::is_empty(folder)) << "no runs in " << folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path& file = entry.path();
    const nlohmann::json workloads = read_json(file).at("workloads");
    for (const nlohmann::json& workload : workloads) {
      const std::string name = workload.at("name");
      const bool planted = file.filename().string().starts_with("slow") && name == planted_name;
      const double rate = alarm_rate(workload, gpu_rules({}, workloads.size()));
      EXPECT_TRUE(planted ? rate >= 0.95 : rate == 0) << file << ' ' << name << ": " << rate;
    }
  }
}

// The rules that need no more than a recording holds must find what they found then.
TEST(RecordedRuns, AreDisturbedWhereTheyWereFoundToBe) {
  size_t floors = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(REDTUNE_SOURCE_DIR "/tests/gate/recorded")) {
    const nlohmann::json workloads = read_json(entry.path()).at("workloads");
    for (const nlohmann::json& workload : workloads) {
      const Floors kept = evidence_of(workload).floors;
      const auto is_disturbed = [&](const gate::Run& floor) {
        ++floors;
        return !disturbance_in(floor.samples_us, floor.control_us, {}).empty() ||
               floor_shift({kept.before, {floor}}, false, gpu_rules({}, workloads.size())).is_disturbed_now();
      };
      for (const gate::Run& floor : kept.after) EXPECT_FALSE(is_disturbed(floor)) << entry.path();
      std::vector<Discarded> discarded;
      json::Reader::of(workload).optional("discarded", discarded);
      for (const Discarded& run : discarded) {
        if (run.cause.empty() || run.cause.starts_with("another process") || run.cause.ends_with("bandwidth"))
          continue;
        EXPECT_TRUE(is_disturbed(run.floor)) << entry.path() << ": " << run.cause;
      }
    }
  }
  EXPECT_GT(floors, 0U) << "no recorded run has a floor";
}

}  // namespace
}  // namespace redtune::tuner::gate
