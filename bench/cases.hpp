// A report's winners, defaults, peers and floors as Google Benchmark cases, on the harness's timer.
#pragma once

#include "tuner/gate/subjects.hpp"
#include "tuner/report/report.hpp"

namespace benchmark {
class State;
}

namespace redtune::bench {

// Registers the cases. It, and the report, must outlive their run.
class Cases {
 public:
  // `measurer` may be null if the cases are only listed.
  Cases(const tuner::Report& report, harness::Measurer* measurer);
  Cases(const Cases&) = delete;
  Cases& operator=(const Cases&) = delete;

  // 1 if a result was wrong; else 3 if a case could not be timed.
  [[nodiscard]] int exit_status() const;

 private:
  struct Case {
    const tuner::WorkloadResult* result;
    harness::Subject subject;
    std::vector<std::string> variants;  // Of all the workload's cases.
    bool audited = false;
  };

  void add(const tuner::WorkloadResult& result);
  harness::Outcome measure(Case& timed, u32 samples);
  void run(benchmark::State& state, Case& timed);

  harness::Measurer* measurer_;
  Device device_;
  const tuner::WorkloadResult* prepared_ = nullptr;
  bool any_wrong_ = false;
  bool any_untimed_ = false;
};

}  // namespace redtune::bench
