#include "bench/cases.hpp"

#include <benchmark/benchmark.h>

#include <memory>
#include <numeric>
#include <stdexcept>

#include "tuner/base/text.hpp"
#include "tuner/output/benchmark_cases.hpp"
#include "tuner/report/metrics.hpp"

namespace redtune::bench {

using harness::Status;
using harness::Subject;

Cases::Cases(const tuner::Report& report, harness::Measurer* measurer)
    : measurer_(measurer), device_(measurer != nullptr ? measurer->machine().device : report.device) {
  for (const tuner::WorkloadResult& result : report.workloads) add(result);
}

int Cases::exit_status() const {
  if (any_wrong_) return 1;
  return any_untimed_ ? 3 : 0;
}

void Cases::add(const tuner::WorkloadResult& result) {
  std::vector<tuner::gate::NamedSubject> named = tuner::gate::comparisons_of(result, device_.limits);
  if (result.best) named.insert(named.begin(), {"best", {.candidate = result.best->config}});
  named.push_back({std::string(tuner::control_subject), {.kind = Subject::Kind::empty}});
  std::vector<Subject> subjects;
  subjects.reserve(named.size());
  for (const auto& [name, subject] : named) subjects.push_back(subject);
  for (const auto& [name, subject] : named) {
    const auto timed = std::make_shared<Case>(Case{&result, subject, tuner::gate::variants_of(subjects)});
    benchmark::RegisterBenchmark(tuner::printable(tuner::join_case_name(name, result.name)).c_str(),
                                 [this, timed](benchmark::State& state) { run(state, *timed); })
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }
}

harness::Outcome Cases::measure(Case& timed, u32 samples) {
  try {
    if (prepared_ != timed.result) {
      prepared_ = nullptr;
      measurer_->prepare(timed.result->workload, timed.variants);
      prepared_ = timed.result;
    }
    harness::Outcome outcome = measurer_->measure({{timed.subject}, samples, !timed.audited}).at(0);
    timed.audited = outcome.status == Status::ok;
    return outcome;
  } catch (const std::runtime_error& error) {
    return {.status = Status::refused, .reason = error.what()};
  }
}

// An iteration is one sample. They are all asked for at once, so that the worker can queue them.
void Cases::run(benchmark::State& state, Case& timed) {
  const harness::Outcome outcome = measure(timed, static_cast<u32>(state.max_iterations));
  if (outcome.status != Status::ok) {
    const bool wrong = tuner::gate::is_wrong(outcome.status);
    (wrong ? any_wrong_ : any_untimed_) = true;
    state.SkipWithError(
        tuner::printable(std::string(wrong ? tuner::wrong_prefix : "") + outcome.reason).c_str());
    return;
  }
  const double total_us = std::reduce(outcome.samples_us.begin(), outcome.samples_us.end());
  while (state.KeepRunningBatch(state.max_iterations)) state.SetIterationTime(total_us / 1e6);
  if (!outcome.disturbance.empty())
    state.SetLabel(std::string(tuner::disturbed_prefix) + outcome.disturbance);
  if (timed.subject.kind == Subject::Kind::empty) return;
  state.SetBytesProcessed(state.iterations() * static_cast<i64>(tuner::moved_bytes(*timed.result)));
  const double rate = tuner::gb_per_s(*timed.result, total_us / static_cast<double>(state.iterations()));
  state.counters["percent_of_peak"] = tuner::percent_of_peak(device_, rate);
}

}  // namespace redtune::bench
