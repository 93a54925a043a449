// A made-up GPU with known times and seeded noise, for testing the search. It predicts no real one.
#pragma once

#include <functional>
#include <random>
#include <string>
#include <vector>

#include "harness/measurer.hpp"

namespace redtune::tuner::simulation {

Device device(int index = 0);

// Without noise. Infinite for a config that cannot take the problem.
double true_time_us(const Config& config, const Problem& problem);

class Gpu final : public harness::Measurer {
 public:
  explicit Gpu(u64 seed = 1, int index = 0) : identity(device(index)), random_(seed) {}

  harness::Machine machine() override { return {identity, "simulated", "simulated", {"0123abcd"}}; }
  harness::Prepared prepare(const harness::Workload& workload,
                            const std::vector<std::string>& variants) override;
  void expect(const harness::Workload& /*workload*/, const std::vector<std::string>& /*variants*/) override {
    ++expected;
  }
  std::vector<harness::Outcome> measure(const harness::Batch& batch) override;

  Device identity;
  bool noisy = true;
  std::string broken_variant;  // Does not compile.
  // May change each outcome before it is returned.
  std::function<void(const harness::Batch&, const harness::Subject&, harness::Outcome&)> tamper;

  Problem problem;  // The current one.
  double busy_s = 0;
  size_t expected = 0;
  std::vector<harness::Workload> prepared_workloads;
  std::vector<harness::Batch> batches;

 private:
  double time_of(const harness::Subject& subject) const;
  double with_noise(double time_us);

  std::vector<std::string> compiled_;
  std::mt19937_64 random_;
};

}  // namespace redtune::tuner::simulation
