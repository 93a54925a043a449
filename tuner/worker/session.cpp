#include "tuner/worker/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/errors.hpp"

namespace redtune::tuner::worker {
namespace {

using harness::DeviceLost;
using harness::Outcome;
using harness::Status;

// A kernel can write over the worker's pinned memory, so the worker's replies are checked.
void check_outcomes(const std::vector<Outcome>& outcomes, const harness::Batch& batch) {
  const auto plausible = [&](const Outcome& outcome) {
    if (outcome.status != Status::ok) return outcome.status > Status::ok && outcome.status <= Status::hung;
    return outcome.samples_us.size() == batch.samples &&
           std::ranges::all_of(outcome.samples_us, [](double time_us) { return std::isfinite(time_us); });
  };
  if (outcomes.size() != batch.subjects.size() || !std::ranges::all_of(outcomes, plausible)) {
    throw DeviceLost(Status::faulted, {}, "the worker's outcomes do not fit the batch");
  }
}

}  // namespace

Session::Session(harness::Settings settings, WorkerOptions options)
    : settings_(std::move(settings)), options_(std::move(options)) {
  constexpr double day_s = 86400;
  options_.silence_limit +=
      std::chrono::milliseconds(std::llround(1000 * std::min(settings_.launch_timeout_s, day_s)));
  // CUDA starts while the caller goes on. A worker that is already dead is found out by the first call.
  try {
    start();
  } catch (const DeviceLost&) {
    worker_ = {};
  }
}

void Session::start() {
  worker_.process = std::make_unique<Process>(options_.command, options_.silence_limit);
  worker_.process->send({Topic::open, encode(settings_)});
}

void Session::open() {
  if (worker_.opened) return;
  if (!worker_.process) start();
  try {
    const std::string machine = worker_.process->await_reply();
    if (machine_ && machine != encode(*machine_)) {
      throw CannotMeasure("the GPU or the kernel sources changed during the run");
    }
    machine_ = decoded<harness::Machine>(machine);
  } catch (...) {
    worker_ = {};
    throw;
  }
  worker_.opened = true;
}

std::string Session::call(Topic topic, const auto& argument) {
  open();
  worker_.process->send({topic, encode(argument)});
  return worker_.process->await_reply();
}

template <class Step>
auto Session::with_second_try(std::string_view activity, Step step) {
  for (bool second = false;; second = true) {
    try {
      return step();
    } catch (const DeviceLost& lost) {
      worker_ = {};
      if (second) throw CannotMeasure(fmt::format("failed twice while {}: {}", activity, lost.what()));
    }
  }
}

const harness::Prepared& Session::prepared() {
  if (!current_) throw std::logic_error("measure() needs a prepared workload");
  if (!worker_.prepared) worker_.prepared = decoded<harness::Prepared>(call(Topic::prepare, *current_));
  return *worker_.prepared;
}

void Session::tell_expectations() {
  for (; worker_.expectations_told < expected_.size(); ++worker_.expectations_told) {
    call(Topic::expect, expected_[worker_.expectations_told]);
  }
}

harness::Machine Session::machine() {
  if (!machine_) with_second_try("starting the worker", [&] { open(); });
  return machine_.value();
}

void Session::expect(const Preparation& preparation) {
  with_second_try("compiling ahead", [&] {
    tell_expectations();
    call(Topic::expect, preparation);
  });
  expected_.push_back(preparation);
  ++worker_.expectations_told;
}

harness::Prepared Session::prepare(const Preparation& preparation) {
  if (const auto found = std::ranges::find(expected_, preparation); found != expected_.end()) {
    if (std::cmp_less(found - expected_.begin(), worker_.expectations_told)) --worker_.expectations_told;
    expected_.erase(found);
  }
  current_ = preparation;
  worker_.prepared.reset();
  return with_second_try("preparing the workload", [&] {
    harness::Prepared result = prepared();
    // Only here, and not on each restart: the search for a failing config would kill the compiles again and
    // again.
    tell_expectations();
    return result;
  });
}

std::vector<Outcome> Session::measure(const harness::Batch& batch) {
  with_second_try("preparing the workload again", [&] { prepared(); });
  try {
    worker_.has_measured = true;
    auto outcomes = decoded<std::vector<Outcome>>(call(Topic::measure, batch));
    check_outcomes(outcomes, batch);
    return outcomes;
  } catch (const DeviceLost&) {
    worker_ = {};
    throw;
  }
}

harness::Observation Session::probe(const harness::Probe& probe) {
  with_second_try("starting the worker", [&] { open(); });
  try {
    return decoded<harness::Observation>(call(Topic::probe, probe));
  } catch (const DeviceLost&) {
    worker_ = {};
    throw;
  }
}

void Session::refresh() {
  if (worker_.has_measured) worker_ = {};
}

}  // namespace redtune::tuner::worker
