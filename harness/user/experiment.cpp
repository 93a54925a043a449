#include "harness/user/experiment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <span>
#include <utility>

#include "harness/data/trials.hpp"
#include "harness/host/file_reduction.hpp"
#include "harness/user/probe_data.hpp"
#include "runtime/heartbeat.hpp"

namespace redtune::harness {

Experiment::Experiment(Hardware& hardware, const Probe& probe, Memory memory, Input input)
    : hardware_(hardware),
      probe_(probe),
      input_use_(input),
      file_(read_input_file(
          {.type = probe.spec.type, .shape = {probe.extent.elements()}, .input_file = probe.input_file})),
      memory_(std::move(memory)) {}

Observation Experiment::run(double timeout_s) {
  if (timeout_s == 0) timeout_s = std::min(1 + static_cast<double>(probe_.extent.elements()) * 1e-6, 10.0);
  const u64 scratch_offset = round_up(memory_.input_bytes, 256) + 2 * margin_bytes;
  char* memory = hardware_.memory(scratch_offset + memory_.scratch_bytes);
  if (memory == nullptr) return {Status::refused, "the GPU has no room for it"};
  input_ = memory + margin_bytes;
  scratch_ = memory + scratch_offset;
  hardware_.fill(memory, poison_byte(probe_, Place::padding), scratch_offset + memory_.scratch_bytes);
  const std::vector<Hardware::Enqueue> steps = start();
  for (const Data data : probe_.launches) {
    const std::string loaded = load(data);
    const std::vector<char> before = input_start();
    for (const Zone& zone : memory_.zones) {
      if (zone.role != Role::input && (zone.role != Role::counter || observation_.readings.empty()))
        hardware_.fill(scratch_ + zone.offset, first_byte(zone), zone.bytes());
    }
    const auto started = std::chrono::steady_clock::now();
    try {
      for (const Hardware::Enqueue& step : steps)
        hardware_.run(step, poison_byte(probe_, Place::shared), timeout_s);
    } catch (const LaunchFailed& error) {
      return {Status::launch_failed, fmt::format("the launch failed: {}", error.what())};
    }
    const double spent_s = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
    if (observation_.readings.empty() || spent_s < observation_.launch_s) observation_.launch_s = spent_s;
    observation_.input_changed = observation_.input_changed || input_start() != before;
    inspect(loaded);
    if (observation_.status != Status::ok) break;
    ++heartbeat;
  }
  return observation_;
}

unsigned char Experiment::first_byte(const Zone& zone) const {
  return zone.role == Role::output || zone.role == Role::partials ? poison_byte(probe_, Place::output) : 0;
}

bool Experiment::is_repeat() const {
  const size_t number = observation_.readings.size();
  return number > 0 && probe_.launches[number] == probe_.launches[number - 1];
}

// A zero may be a true result, so only poison shows that an output was passed over.
bool Experiment::is_written(const Zone& zone, const char* scratch) const {
  const std::string unwritten(bytes_of(zone.type), static_cast<char>(first_byte(zone)));
  for (u64 i = 0; i < zone.bytes() && first_byte(zone) != 0; i += unwritten.size()) {
    if (unwritten == std::string_view(scratch + zone.offset + i, unwritten.size())) return false;
  }
  return true;
}

// Enough of the first launch's input to see whether the kernel overwrites it.
std::vector<char> Experiment::input_start() {
  constexpr u64 watched_bytes = 1 << 16;
  if (input_use_ == Input::read_only || !observation_.readings.empty()) return {};
  std::vector<char> bytes(std::min(memory_.input_bytes, watched_bytes));
  hardware_.copy(bytes.data(), input_, bytes.size());
  return bytes;
}

void Experiment::inspect_guards(const Zone& zone, const char* start) {
  const auto is_hit = [byte = static_cast<char>(poison_byte(probe_, Place::padding))](char c) {
    return c != byte;
  };
  const std::span before(start - zone_guard_bytes, zone_guard_bytes);
  const std::span after(start + zone.bytes(), zone_guard_bytes);
  const auto first = std::ranges::find_if(before, is_hit);
  const auto last = std::find_if(after.rbegin(), after.rend(), is_hit);
  if (first == before.end() && last == after.rend()) return;
  const bool past = last != after.rend();
  observation_.status = Status::wrong;
  observation_.reason =
      fmt::format("it wrote into the guard zone, {} bytes {} its {} ({} element{})",
                  past ? after.rend() - last : before.end() - first, past ? "past" : "before",
                  role_names.at(std::to_underlying(zone.role)), zone.count, zone.count == 1 ? "" : "s");
}

void Experiment::inspect(const std::string& data) {
  std::vector<char> scratch(memory_.scratch_bytes);
  hardware_.copy(scratch.data(), scratch_, scratch.size());
  for (const Zone& zone : memory_.zones) inspect_guards(zone, &scratch[zone.offset]);
  Reading reading = read(scratch.data());
  if (!reading.written && !reading.flaw.empty())
    reading.flaw = "the output was never written: " + reading.flaw;
  if (!reading.flaw.empty() && is_repeat()) reading.flaw += ", when launched again";
  if (reading.flaw.empty() && is_repeat() && reading.digest != observation_.readings.back().digest &&
      std::ranges::contains(probe_.spec.required, Requirement::repeatable)) {
    reading.flaw = "its bits changed from one launch to the next, on " + data;
  }
  observation_.readings.push_back(std::move(reading));
}

ReductionExperiment::ReductionExperiment(Hardware& hardware, const Probe& probe, Memory memory, Zone results,
                                         AnswerCache& answers, Input input)
    : Experiment(hardware, probe, std::move(memory), input),
      results_(results),
      answers_(answers),
      loaded_{problem_of(probe.spec, probe.extent)} {
  observation_.output_type = results.type;
}

std::vector<long double> ReductionExperiment::results_from(const char* zone) const {
  return numbers_in(results_, zone);
}

std::string ReductionExperiment::load(Data data) {
  loaded_.pattern = pattern_for(data, probe_.spec, results_.type, probe_.extent.length(probe_.spec.layout));
  loaded_.elements = data.kind == Data::Kind::file ? file_.data() : nullptr;
  if (data.kind == Data::Kind::file) {
    hardware_.copy(input_, file_.data(), file_.size());
    return "the input file";
  }
  if (input_use_ == Input::restored || !is_repeat()) hardware_.load(input_, loaded_.problem, loaded_.pattern);
  return describe(loaded_.pattern);
}

Reading ReductionExperiment::read(const char* scratch) {
  Reading reading = Expectation(probe_.spec, results_.type, loaded_, answers_)
                        .read(results_from(scratch + results_.offset));
  reading.written = !observation_.output_by_value && is_written(results_, scratch);
  return reading;
}

}  // namespace redtune::harness
