// A worker that comes back in the same state whenever it has been lost.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "tuner/worker/process.hpp"
#include "tuner/worker/supervisor.hpp"
#include "tuner/worker/wire.hpp"

namespace redtune::tuner::worker {

// Starting or preparing is tried twice, and then is CannotMeasure: no config has run yet to take the blame.
class Session final : public harness::Prober {
 public:
  Session(harness::Settings settings, WorkerOptions options);

  harness::Machine machine();
  void expect(const Preparation& preparation);
  harness::Prepared prepare(const Preparation& preparation);

  // Throws DeviceLost. The next call then gets a new worker.
  std::vector<harness::Outcome> measure(const harness::Batch& batch);
  harness::Observation probe(const harness::Probe& probe) override;

  // Makes sure that the next batch is its worker's first.
  void refresh();

 private:
  struct Worker {
    std::unique_ptr<Process> process;
    bool opened = false;
    std::optional<harness::Prepared> prepared;
    size_t expectations_told = 0;
    bool has_measured = false;
  };

  void start();
  void open();
  const harness::Prepared& prepared();
  void tell_expectations();
  std::string call(Topic topic, const auto& argument);
  template <class Step>
  auto with_second_try(std::string_view activity, Step step);

  harness::Settings settings_;
  WorkerOptions options_;
  Worker worker_;
  std::optional<harness::Machine> machine_;
  std::optional<Preparation> current_;
  std::vector<Preparation> expected_;  // Not prepared yet.
};

}  // namespace redtune::tuner::worker
