// Judges again the runs in recorded/, which scripts/gate_rates.py made on a real GPU.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "tuner/files.hpp"
#include "tuner/gate/judge.hpp"
#include "tuner/gate/run_fields.hpp"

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

// The share of resamplings that find a regression.
double alarm_rate(const nlohmann::json& workload, const Rules& rules) {
  constexpr int trials = 40;
  std::mt19937 random(1);
  Evidence recorded;
  json::Reader::read(workload.at("before"), recorded.before);
  json::Reader::read(workload.at("after"), recorded.after);
  int alarms = 0;
  for (int trial = 0; trial < trials; ++trial) {
    Evidence evidence = recorded;
    resample(evidence.before, random);
    resample(evidence.after, random);
    alarms += judge(evidence, rules).decision == Decision::slower ? 1 : 0;
  }
  return static_cast<double>(alarms) / trials;
}

TEST(RecordedRuns, OnlyThePlantedSlowdownRaisesAnAlarm) {
  const fs::path folder = REDTUNE_SOURCE_DIR "/tests/gate/recorded";
  if (!fs::exists(folder) || fs::is_empty(folder)) GTEST_SKIP() << "no runs in " << folder;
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

}  // namespace
}  // namespace redtune::tuner::gate
