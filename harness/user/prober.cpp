#include "harness/user/prober.hpp"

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
namespace {

// Wide enough that reading a whole tile too far gives a wrong value, which says more than a fault.
constexpr u64 margin_bytes = 1 << 20;
constexpr u64 watched_input_bytes = 1 << 16;

// The memory is: a margin, the input, a margin, and the binding's scratch.
class Experiment {
 public:
  Experiment(Processor& processor, const Probe& probe, const Readied& readied, AnswerCache& answers)
      : processor_(processor),
        probe_(probe),
        binding_(readied.binding.value()),
        answers_(answers),
        may_write_input_(!input_of(probe.spec, readied.signature).read_only),
        problem_(problem_of(probe.spec, probe.extent)),
        input_bytes_(extent_of(problem_) * bytes_of(probe.spec.type)),
        file_(read_input_file(
            {.type = probe.spec.type, .shape = {probe.extent.elements()}, .input_file = probe.input_file})) {
    observation_.output_type = binding_.result_zone().type;
    observation_.output_by_value = !output_of(probe.spec, readied.signature).pointer;
    observation_.may_use_atomics = readied.may_use_atomics;
  }

  Observation run(double timeout_s) {
    const u64 scratch_offset = round_up(input_bytes_, 256) + 2 * margin_bytes;
    char* memory = processor_.memory(scratch_offset + binding_.scratch_bytes());
    if (memory == nullptr) return {Status::refused, "the GPU has no room for it"};
    input_ = memory + margin_bytes;
    scratch_ = memory + scratch_offset;
    const unsigned char padding = poison_byte(probe_, Place::padding);
    processor_.fill(memory, padding, scratch_offset + binding_.scratch_bytes());
    const std::vector<BoundPass> passes = binding_.passes(input_, scratch_);
    for (const BoundPass& pass : passes) processor_.reload(probe_.spec, pass.definitions);
    for (const Data data : probe_.launches) {
      const InputData input = load_input(data);
      const std::vector<char> before = input_start();
      for (const Zone& zone : binding_.zones()) {
        if (zone.role != Role::counter || observation_.readings.empty())
          processor_.fill(scratch_ + zone.offset, first_byte(zone), zone.bytes());
      }
      const auto start = std::chrono::steady_clock::now();
      for (const BoundPass& pass : passes) {
        const std::string error =
            processor_.run(probe_.spec, pass, poison_byte(probe_, Place::shared), timeout_s);
        if (!error.empty()) return {Status::launch_failed, error};
      }
      const double spent_s = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      if (observation_.readings.empty() || spent_s < observation_.launch_s) observation_.launch_s = spent_s;
      observation_.input_changed = observation_.input_changed || input_start() != before;
      inspect(input);
      if (observation_.status != Status::ok) break;
      ++heartbeat;
    }
    return observation_;
  }

 private:
  [[nodiscard]] unsigned char first_byte(const Zone& zone) const {
    return zone.role == Role::output || zone.role == Role::partials ? poison_byte(probe_, Place::output) : 0;
  }

  InputData load_input(Data data) {
    const Pattern pattern =
        pattern_for(data, probe_.spec, observation_.output_type, probe_.extent.length(problem_.layout));
    if (data.kind == Data::Kind::file) {
      processor_.copy(input_, file_.data(), file_.size());
      return {problem_, pattern, file_.data()};
    }
    if (may_write_input_ || !is_repeat()) processor_.load(input_, problem_, pattern);
    return {problem_, pattern};
  }

  // Whether the launch under way has the data of the one before it.
  [[nodiscard]] bool is_repeat() const {
    const size_t number = observation_.readings.size();
    return number > 0 && probe_.launches[number] == probe_.launches[number - 1];
  }

  // Enough of the first launch's input to see whether the kernel overwrites it.
  std::vector<char> input_start() {
    if (!may_write_input_ || !observation_.readings.empty()) return {};
    std::vector<char> bytes(std::min(input_bytes_, watched_input_bytes));
    processor_.copy(bytes.data(), input_, bytes.size());
    return bytes;
  }

  void inspect_guards(const Zone& zone, const char* start) {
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

  void inspect(const InputData& input) {
    std::vector<char> scratch(binding_.scratch_bytes());
    processor_.copy(scratch.data(), scratch_, scratch.size());
    for (const Zone& zone : binding_.zones()) inspect_guards(zone, &scratch[zone.offset]);
    const Zone zone = binding_.result_zone();
    Reading reading = Expectation(probe_.spec, zone.type, input, answers_)
                          .read(binding_.results_from(&scratch[zone.offset]));
    // A zero may be a true result, so only poison shows that an output was passed over.
    const std::string unwritten(bytes_of(zone.type), static_cast<char>(first_byte(zone)));
    reading.written = !observation_.output_by_value;
    for (u64 i = 0; i < zone.bytes() && first_byte(zone) != 0; i += unwritten.size()) {
      if (unwritten == std::string_view(&scratch[zone.offset + i], unwritten.size())) reading.written = false;
    }
    if (!reading.written && !reading.flaw.empty())
      reading.flaw = "the output was never written: " + reading.flaw;
    if (!reading.flaw.empty() && is_repeat()) reading.flaw += ", when launched again";
    if (reading.flaw.empty() && is_repeat() && reading.digest != observation_.readings.back().digest &&
        std::ranges::contains(probe_.spec.required, Requirement::repeatable)) {
      reading.flaw = "its bits changed from one launch to the next, on " + describe(input.pattern);
    }
    observation_.readings.push_back(std::move(reading));
  }

  Processor& processor_;
  const Probe& probe_;
  const Binding& binding_;
  AnswerCache& answers_;
  bool may_write_input_;
  Problem problem_;
  u64 input_bytes_;
  std::vector<char> file_;
  char* input_ = nullptr;
  char* scratch_ = nullptr;
  Observation observation_;
};

}  // namespace

Readied ready(Processor& processor, const KernelSpec& spec, const Candidate& config, Extent extent,
              const DeviceLimits& device) {
  KernelPlan plan = plan_kernel(spec, config, extent, device);
  if (!plan.refusal.empty()) return {{Status::refused, plan.refusal}};
  Readied readied;
  for (const Pass& pass : plan.passes) {
    const CompiledKernel& kernel = processor.kernel(spec, pass.definitions);
    if (!kernel.error.empty()) return {{Status::compile_failed, kernel.error}};
    if (volume(config.block) > kernel.limits.max_block_threads) {
      return {{Status::refused, fmt::format("as compiled, it allows {} threads a block, not {}",
                                            kernel.limits.max_block_threads, volume(config.block))}};
    }
    if (pass.launch.shared_bytes + kernel.limits.static_shared_bytes > device.max_block_shared_bytes) {
      return {{Status::refused, fmt::format("has {} static and {} dynamic shared bytes; this GPU allows {}",
                                            kernel.limits.static_shared_bytes, pass.launch.shared_bytes,
                                            device.max_block_shared_bytes)}};
    }
    readied.signature = kernel.signature;
    readied.may_use_atomics = kernel.may_use_atomics;
  }
  const std::string& refusal = readied.binding.emplace(spec, std::move(plan), readied.signature).refusal();
  if (!refusal.empty()) return {{Status::refused, refusal}};
  return readied;
}

Observation run_probe(Processor& processor, const Probe& probe, const DeviceLimits& device,
                      AnswerCache& answers, double timeout_s) {
  const Readied readied = ready(processor, probe.spec, probe.config, probe.extent, device);
  if (!readied.binding) return {readied.outcome.status, readied.outcome.reason};
  const double scaled_s = std::min(1 + static_cast<double>(probe.extent.elements()) * 1e-6, 10.0);
  return Experiment(processor, probe, readied, answers).run(timeout_s > 0 ? timeout_s : scaled_s);
}

}  // namespace redtune::harness
