#include "tuner/search/replay.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "harness/catalog.hpp"
#include "runtime/errors.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/search/kernel_configs.hpp"
#include "tuner/search/precompile.hpp"
#include "tuner/search/space.hpp"

namespace redtune::tuner {
namespace {

using harness::Outcome;
using harness::Status;
using harness::Subject;

const WorkloadResult* find_recorded(const Report& recording, const harness::Workload& workload) {
  const std::string name = workload_name(workload);
  const auto found = std::ranges::find_if(recording.workloads, [&](const WorkloadResult& result) {
    return result.workload.layout == workload.layout && result.workload.shape == workload.shape &&
           workload_name(result.workload) == name;
  });
  return found == recording.workloads.end() ? nullptr : &*found;
}

Outcome missing() {
  return {.status = Status::refused, .reason = "the recording has no time for it", .unrecorded = true};
}

// The recorded samples in turn, or the recorded time if the report kept none.
Outcome played(const Timing& timing, u32 samples) {
  if (timing.time_us == 0) return missing();
  Outcome outcome;
  const size_t kept = timing.samples_us.size();
  for (u32 i = 0; i < samples; ++i)
    outcome.samples_us.push_back(kept == 0 ? timing.time_us : timing.samples_us[i % kept]);
  return outcome;
}

Outcome played(const CandidateResult& candidate, u32 samples) {
  switch (candidate.verdict) {
    case Verdict::ok: return played(Timing{candidate.time_us}, samples);
    case Verdict::compile_failed: return {Status::compile_failed, candidate.reason};
    case Verdict::launch_failed: return {Status::launch_failed, candidate.reason};
    case Verdict::wrong: return {Status::wrong, candidate.reason};
    case Verdict::faulted: return {Status::faulted, candidate.reason};
    case Verdict::hung: return {Status::hung, candidate.reason};
    default: return missing();
  }
}

// The blocks, grids and Ns whose product the recorded configs of a user's kernel are.
Axes recorded_kernel_axes(const WorkloadResult& result, const DeviceLimits& device) {
  Axes axes;
  std::set<std::string> seen;
  for (const CandidateResult& candidate : result.candidates) {
    harness::Candidate config = candidate.config;
    u32 given_bytes = std::exchange(config.shared_bytes, 0);
    const harness::KernelPlan plan = plan_on(result.workload, config, device);
    // What the spec needs by itself is no value of the axis.
    if (!plan.passes.empty() && plan.passes.front().launch.shared_bytes == given_bytes) given_bytes = 0;
    if (seen.insert("block " + describe(config.block)).second) axes.blocks.push_back(config.block);
    if (seen.insert("grid " + describe(config.grid)).second) axes.grids.push_back(config.grid);
    if (seen.insert(std::to_string(given_bytes)).second) axes.shared_bytes.push_back(given_bytes);
  }
  return axes;
}

class Replay final : public harness::Measurer {
 public:
  explicit Replay(const Report& recording) : recording_(recording) {}

  harness::Machine machine() override {
    const Environment& environment = recording_.environment;
    return {recording_.device, environment.driver, environment.toolkit, {environment.source_hash}};
  }

  harness::Prepared prepare(const harness::Workload& workload,
                            const std::vector<std::string>& /*variants*/) override {
    recorded_ = find_recorded(recording_, workload);
    if (recorded_ == nullptr) {
      throw InputError(
          fmt::format("the recording lacks {}; with no workload flags it replays the {} that it has",
                      workload_name(workload), recording_.workloads.size()));
    }
    prepared_ = {harness::problem_of(workload, recorded_->problem.rows), recorded_->variants, {}};
    if (!workload.is_reduction()) prepared_.problem = recorded_->problem;
    prepared_.problem.longest_segment = recorded_->problem.longest_segment;
    for (const auto& [peer, timing] : recorded_->peers) prepared_.peers.push_back(peer);
    by_launches_.clear();
    for (const CandidateResult& candidate : recorded_->candidates) {
      if (candidate.verdict != Verdict::ok && !is_failure(candidate.verdict)) continue;
      if (const auto signature = signature_of(candidate.config)) by_launches_.emplace(*signature, &candidate);
    }
    return prepared_;
  }

  std::vector<Outcome> measure(const harness::Batch& batch) override {
    const bool beside_floor = std::ranges::contains(batch.subjects, Subject::Kind::floor, &Subject::kind);
    std::vector<Outcome> outcomes;
    outcomes.reserve(batch.subjects.size());
    for (const Subject& subject : batch.subjects) {
      // The recording's default may have been another config, so its time is lent to no candidate.
      outcomes.push_back(subject.is_default && recorded_->library_default
                             ? played(*recorded_->library_default, batch.samples)
                             : play(subject, batch.samples, beside_floor));
    }
    return outcomes;
  }

 private:
  [[nodiscard]] std::optional<size_t> signature_of(const harness::Candidate& candidate) const {
    if (is_own(recorded_->workload, candidate)) return own_signature(candidate);
    const std::optional<Config> config = harness::config_of(candidate);
    if (!config) return std::nullopt;
    const Plan plan = plan_of(*config, recorded_->workload, prepared_, recording_.device.limits);
    return plan.refusal.empty() ? std::optional(launch_signature(*config, plan)) : std::nullopt;
  }

  // The winner was timed twice: among the candidates, and again beside the floor.
  [[nodiscard]] Outcome play(const Subject& subject, u32 samples, bool beside_floor) const {
    switch (subject.kind) {
      case Subject::Kind::floor: return played(recorded_->floor, samples);
      case Subject::Kind::empty: return played(recorded_->empty_kernel, samples);
      case Subject::Kind::peer: return played(recorded_->peers.at(subject.candidate.variant), samples);
      case Subject::Kind::candidate: break;
    }
    const std::optional<size_t> signature = signature_of(subject.candidate);
    if (!signature) return missing();
    const auto recorded = by_launches_.find(*signature);
    if (recorded != by_launches_.end() && !beside_floor) return played(*recorded->second, samples);
    if (recorded_->best && signature == signature_of(recorded_->best->config))
      return played(recorded_->best->timing, samples);
    if (recorded_->current &&
        signature == current_config(recorded_->workload, recording_.device.limits).transform(own_signature))
      return played(*recorded_->current, samples);
    return recorded == by_launches_.end() ? missing() : played(*recorded->second, samples);
  }

  const Report& recording_;
  const WorkloadResult* recorded_ = nullptr;
  harness::Prepared prepared_;
  std::unordered_map<size_t, const CandidateResult*> by_launches_;
};

}  // namespace

std::unique_ptr<harness::Measurer> open_replay(const Report& recording) {
  // The launch plan divides by these.
  const DeviceLimits& limits = recording.device.limits;
  if (limits.multiprocessors == 0 || limits.multiprocessor_threads == 0 || recording.device.clock_khz == 0 ||
      volume(limits.max_grid) == 0) {
    throw InputError("the recording's device has a limit of 0, which no GPU has");
  }
  use_compile_command(false);  // A replay launches nothing.
  return std::make_unique<Replay>(recording);
}

std::vector<Request> recorded_requests(const Report& recording) {
  if (recording.workloads.empty()) throw InputError("the recording has no workloads");
  std::vector<Request> requests;
  requests.reserve(recording.workloads.size());
  for (const WorkloadResult& result : recording.workloads) {
    Request& request = requests.emplace_back(Request{.workload = result.workload});
    if (result.workload.kernel) request.kernel_axes = recorded_kernel_axes(result, recording.device.limits);
  }
  return requests;
}

std::vector<Config> recorded_configs(const Report& recording, const harness::Workload& workload) {
  harness::Workload built_in = workload;
  built_in.kernel.reset();
  const WorkloadResult* result = find_recorded(recording, built_in);
  if (result == nullptr) return {};
  std::vector<Config> configs;
  const auto add = [&](const harness::Candidate& candidate) {
    if (const std::optional<Config> config = harness::config_of(candidate)) configs.push_back(*config);
  };
  for (const CandidateResult& candidate : result->candidates) add(candidate.config);
  if (result->best) add(result->best->config);
  return configs;
}

}  // namespace redtune::tuner
