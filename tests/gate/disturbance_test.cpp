// What the samples of real, quiet GPUs show, and what they would show beside a neighbour.
#include "tuner/report/disturbance.hpp"

#include "tests/report/scratch.hpp"
#include "tuner/gate/baseline.hpp"
#include "tuner/gate/floor_shift.hpp"
#include "tuner/storage/report_json.hpp"

namespace redtune::tuner::gate {
namespace {

using testing::contains;

Report measured(const std::string& name) { return read_report(REDTUNE_SOURCE_DIR "/results/" + name); }

TEST(Disturbance, QuietCardsShowNone) {
  for (const char* name : {"h100/suite.json", "h200/suite.json"}) {
    const Report report = measured(name);
    ASSERT_FALSE(report.workloads.empty());
    for (const WorkloadResult& result : report.workloads) {
      EXPECT_EQ(disturbance_in(result, report.device), "") << name << ' ' << result.name;
      // Other workloads that move as many bytes have raced for their own floors.
      for (const WorkloadResult& other : report.workloads) {
        if (read_bytes(other.problem) != read_bytes(result.problem) ||
            written_bytes(other.problem) != written_bytes(result.problem))
          continue;
        EXPECT_EQ(floor_shift({floor_runs_of(result), floor_runs_of(other)}, false, gpu_rules({}, 1)).cause,
                  "")
            << name << ' ' << result.name << ' ' << other.name;
      }
    }
  }
}

TEST(Disturbance, BurstsScatterTheFloorAndCopiesSlowIt) {
  const Report report = measured("h100/sum-f32.json");
  const auto with_slowed = [&](size_t every, double factor) {
    WorkloadResult result = report.workloads.at(0);
    for (size_t i = 0; i < result.floor.samples_us.size(); i += every) result.floor.samples_us[i] *= factor;
    return disturbance_in(result, report.device);
  };
  EXPECT_EQ(with_slowed(20, 100), "");  // Trimming removes rare spikes.
  EXPECT_TRUE(contains(with_slowed(3, 1.4), "scatter"));
  EXPECT_TRUE(contains(with_slowed(1, 1.7), "of the peak"));
}

}  // namespace
}  // namespace redtune::tuner::gate
