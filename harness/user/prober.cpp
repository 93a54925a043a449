#include "harness/user/prober.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <span>

#include "harness/data/numbers.hpp"
#include "harness/operator_table.hpp"
#include "harness/user/probe_data.hpp"
#include "runtime/heartbeat.hpp"

namespace redtune::harness {
namespace {

using Place = ProbeData::Place;

// Wide enough that reading a whole tile too far gives a wrong value, which says more than a fault.
constexpr u64 margin_bytes = 1 << 20;
constexpr u64 most_mixed_elements = u64{1} << 30;

// The memory is: a margin, the input, a margin, and the binding's scratch.
class Experiment {
 public:
  Experiment(Processor& processor, const Probe& probe, const Readied& readied)
      : processor_(processor),
        probe_(probe),
        binding_(readied.binding.value()),
        may_write_input_(!input_of(probe.spec, readied.signature).read_only),
        data_(probe, binding_.result_zone().type),
        element_bytes_(bytes_of(probe.spec.type)),
        input_bytes_(data_.span() * element_bytes_) {
    observation_.output_by_value = !output_of(probe.spec, readied.signature).pointer;
  }

  Observation run(double timeout_s) {
    const u64 scratch_offset = round_up(input_bytes_, 256) + 2 * margin_bytes;
    char* memory = processor_.memory(scratch_offset + binding_.scratch_bytes());
    if (memory == nullptr) return {Status::refused, "the GPU has no room for it"};
    input_ = memory + margin_bytes;
    scratch_ = memory + scratch_offset;
    const unsigned char padding = data_.byte_for(Place::padding);
    processor_.fill(memory, padding, margin_bytes);
    processor_.fill(input_ + input_bytes_, padding,
                    scratch_ + binding_.scratch_bytes() - (input_ + input_bytes_));
    const std::vector<BoundPass> passes = binding_.passes(input_, scratch_);
    for (const BoundPass& pass : passes) processor_.reload(probe_.spec, pass.definitions);
    for (const Spike spike : probe_.launches) {
      load_input(spike);
      for (const Zone& zone : binding_.zones()) {
        if (zone.role != Role::counter || observation_.readings.empty())
          processor_.fill(scratch_ + zone.offset, first_byte(zone), zone.bytes());
      }
      const auto start = std::chrono::steady_clock::now();
      for (const BoundPass& pass : passes) {
        const std::string error = processor_.run(probe_.spec, pass, data_.byte_for(Place::shared), timeout_s);
        if (!error.empty()) return {Status::launch_failed, error};
      }
      const double spent_s = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      if (observation_.readings.empty() || spent_s < observation_.launch_s) observation_.launch_s = spent_s;
      inspect(spike);
      if (observation_.status != Status::ok) break;
      ++heartbeat;
    }
    return observation_;
  }

 private:
  [[nodiscard]] unsigned char first_byte(const Zone& zone) const {
    return zone.role == Role::output || zone.role == Role::partials ? data_.byte_for(Place::output) : 0;
  }

  void put(u64 index, double value) {
    u64 word = 0;
    store_number(probe_.spec.type, value, &word);
    processor_.copy(input_ + data_.place_of(index) * element_bytes_, &word, element_bytes_);
  }

  void load_input(Spike spike) {
    const bool same_kind = !period_.empty() && planted_.has_value() == spike.has_value();
    if (!same_kind) period_ = data_.period(!spike);
    if (!same_kind || may_write_input_) {
      processor_.copy(input_, period_.data(), period_.size());
      for (u64 done = period_.size(); done < input_bytes_; done *= 2)
        processor_.copy(input_ + done, input_, std::min(done, input_bytes_ - done));
    } else if (planted_) {
      put(*planted_, data_.flat_value());
    }
    if (spike) put(*spike, data_.spike_value());
    planted_ = spike;
  }

  void inspect_guards(const Zone& zone, const char* start) {
    const auto is_hit = [byte = static_cast<char>(data_.byte_for(Place::padding))](char c) {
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
                    role_names.at(static_cast<size_t>(zone.role)), zone.count, zone.count == 1 ? "" : "s");
  }

  void inspect(Spike spike) {
    std::vector<char> scratch(binding_.scratch_bytes());
    processor_.copy(scratch.data(), scratch_, scratch.size());
    for (const Zone& zone : binding_.zones()) inspect_guards(zone, &scratch[zone.offset]);
    const Zone zone = binding_.result_zone();
    Reading reading{static_cast<double>(binding_.result_from(&scratch[zone.offset])), data_.expected(spike)};
    // A zero may be a true result, so only poison shows that an output was passed over.
    const std::string unwritten(bytes_of(zone.type), static_cast<char>(first_byte(zone)));
    reading.written = !observation_.output_by_value;
    for (u64 i = 0; i < zone.bytes() && first_byte(zone) != 0; i += unwritten.size()) {
      if (unwritten == std::string_view(&scratch[zone.offset + i], unwritten.size())) reading.written = false;
    }
    observation_.readings.push_back(reading);
    if (may_write_input_ && !spike) {
      std::vector<char> now(period_.size());
      processor_.copy(now.data(), input_, now.size());
      observation_.input_changed = observation_.input_changed || now != period_;
    }
  }

  Processor& processor_;
  const Probe& probe_;
  const Binding& binding_;
  bool may_write_input_;
  ProbeData data_;
  u64 element_bytes_;
  u64 input_bytes_;
  char* input_ = nullptr;
  char* scratch_ = nullptr;
  std::vector<char> period_;
  Spike planted_;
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
  }
  const std::string& refusal = readied.binding.emplace(spec, std::move(plan), readied.signature).refusal();
  if (!refusal.empty()) return {{Status::refused, refusal}};
  return readied;
}

Observation run_probe(Processor& processor, const Probe& probe, const DeviceLimits& device,
                      double timeout_s) {
  const Readied readied = ready(processor, probe.spec, probe.config, probe.extent, device);
  if (!readied.binding) return {readied.outcome.status, readied.outcome.reason};
  const double scaled_s = std::min(1 + static_cast<double>(probe.extent.elements()) * 1e-6, 10.0);
  return Experiment(processor, probe, readied).run(timeout_s > 0 ? timeout_s : scaled_s);
}

std::vector<Spike> usual_launches(const KernelSpec& spec, u64 elements) {
  const u64 last = elements - 1;
  if (elements > most_mixed_elements) return {last, last, 0};
  if (is_extreme(operator_row(spec.op).tally)) return {last, last, 0, elements / 2, std::nullopt};
  return {std::nullopt, std::nullopt, last};
}

std::string flaw_of(const Observation& observation) {
  if (observation.status != Status::ok) return observation.reason;
  const auto wrong = std::ranges::find_if_not(observation.readings, &Reading::is_right);
  if (wrong == observation.readings.end()) return {};
  const auto number = wrong - observation.readings.begin() + 1;
  const std::string when = number == 1 ? "" : fmt::format(", on launch {}", number);
  if (!wrong->written)
    return fmt::format("the output was never written{}; expected {}", when, wrong->expected);
  return fmt::format("got {:.9g}, expected {:.9g}{}", wrong->value, wrong->expected, when);
}

}  // namespace redtune::harness
