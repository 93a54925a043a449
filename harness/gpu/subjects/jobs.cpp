#include "harness/gpu/subjects/jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "harness/catalog.hpp"
#include "harness/gpu/subjects/batch_peers.hpp"
#include "harness/gpu/testbed/own_operator.hpp"
#include "runtime/gpu/call.hpp"

namespace redtune::harness {
namespace {

// A launch counts as hung only when it is far slower than all of these together.
constexpr double slowest_trip_s = 10e-6;
constexpr double slowest_atomic_s = 100e-9;
constexpr double slowest_byte_s = 1e-9;
constexpr double slowest_output_s = 100e-9;

Job failed(Status status, std::string reason) { return {.outcome = {status, std::move(reason)}}; }

double timeout_s(const Problem& problem, const Plan& plan = {}) {
  // What is broadcast is loaded many times.
  const u64 bytes = std::max(read_bytes(problem), element_count(problem) * problem.traits.element_bytes);
  return Job{}.timeout_s + static_cast<double>(bytes) * slowest_byte_s +
         static_cast<double>(output_count(problem)) * slowest_output_s +
         static_cast<double>(plan.serial_loads) * slowest_trip_s +
         static_cast<double>(plan.serial_atomics) * slowest_atomic_s;
}

// A job that overfills the launch queue blocks the host, so it cannot be queued behind the wait kernel.
void repeat(Job& job, u64 times) {
  constexpr u32 max_queued_operations = 400;
  job.operations *= static_cast<u32>(times);
  job.blocks = job.blocks || job.operations > max_queued_operations;
}

}  // namespace

void JobMaker::upload_result(const void* result, cudaStream_t stream) const {
  check(cudaMemcpyAsync(testbed_.buffers().output, result, testbed_.problem().traits.result_bytes,
                        cudaMemcpyHostToDevice, stream));
}

double JobMaker::finish_states(u64 count, cudaStream_t stream) {
  const HostFinish finish = host_finish_of(testbed_.workload().op, testbed_.workload().type);
  std::array<u64, 2> result{};
  const auto start = std::chrono::steady_clock::now();
  finish(host_states_.data(), count, element_count(testbed_.problem()), result.data());
  const std::chrono::duration<double, std::micro> spent = std::chrono::steady_clock::now() - start;
  upload_result(result.data(), stream);
  return spent.count();
}

Job JobMaker::for_candidate(const Subject& subject, const Sources& sources, const OwnOperator* old_operator) {
  const std::optional<Config> config = config_of(subject.candidate);
  if (!config)
    return failed(Status::refused, fmt::format("there is no variant '{}'", subject.candidate.variant));
  Reduction reduction = reduction_of(testbed_.workload(), testbed_.problem());
  const Problem& problem = reduction.problem;
  const OwnOperator* own = old_operator != nullptr ? old_operator : testbed_.own_operator();
  if (old_operator != nullptr) {
    reduction.problem.traits = problem_of(old_operator->workload()).traits;
    if (problem.traits.result_bytes > testbed_.problem().traits.result_bytes)
      return failed(Status::refused, "its results are larger than today's");
  }
  if (own != nullptr && info(config->variant).finish == Finish::host)
    return failed(Status::refused, "finishes on the host, where the tuner cannot run your operator");
  const Call call(modules_, sources, reduction, subject.is_default ? std::nullopt : config);
  const Plan& plan = call.plan();
  if (!call.compile_error().empty()) return failed(Status::compile_failed, call.compile_error());
  if (!plan.refusal.empty()) return failed(Status::refused, plan.refusal);
  if (reduction.memory != Memory::device) {
    Job job = host_jobs_.for_task(make_host_task(modules_, sources, reduction), call.config());
    job.repeats = plan.deterministic;
    return job;
  }

  const u64 host_bytes = plan.host_states * problem.traits.state_bytes;
  try {
    testbed_.reserve_scratch(plan.partials_bytes, plan.zeroed_bytes);
    host_states_.reserve(host_bytes);
    check(side_streams_.reserve(plan.streams));
  } catch (const CudaError& error) {
    if (error.is_fault()) throw;
    testbed_.reserve_scratch(0, 0);
    return failed(Status::launch_failed, fmt::format("needs {} bytes of scratch: {}",
                                                     plan.partials_bytes + plan.zeroed_bytes, error.what()));
  }
  // An operator is its own reference, so today's says nothing about the old one's results.
  Job job{.checked = old_operator == nullptr,
          .repeats = plan.deterministic,
          .operations = static_cast<u32>(plan.launches.size()) + 3 * (plan.streams - 1) + 1,
          .partials_bytes = plan.partials_bytes,
          .zeroed_bytes = plan.zeroed_bytes,
          .timeout_s = timeout_s(problem, plan)};
  job.enqueue = [this, call, own, host_bytes](cudaStream_t stream) {
    const Buffers buffers = testbed_.buffers();
    call.enqueue(buffers, own != nullptr ? own->bytes() : nullptr, side_streams_, stream);
    if (host_bytes > 0)
      check(
          cudaMemcpyAsync(host_states_.data(), buffers.partials, host_bytes, cudaMemcpyDeviceToHost, stream));
  };
  if (reduction.batch) repeat(job, divide_up(problem.rows, max_launch_arrays));
  if (host_bytes > 0) {
    job.finish_on_host = [this, count = plan.host_states](cudaStream_t stream) {
      return finish_states(count, stream);
    };
  }
  return job;
}

std::vector<Peer> JobMaker::peers() const {
  if (testbed_.own_operator() != nullptr) return {};
  const Buffers buffers = testbed_.buffers();
  return (testbed_.workload().batch != 0 ? batch_peers : peers_for)(
      PeerTask{testbed_.workload().op, testbed_.workload().type, testbed_.problem(), buffers.input,
               buffers.offsets, buffers.output});
}

Job JobMaker::for_peer(const std::string& name, cudaStream_t stream) {
  const Workload& workload = testbed_.workload();
  Job job = for_peer_on_device(name, stream);
  if (workload.batch != 0) repeat(job, workload.batch);
  return workload.memory == Memory::device ? job : host_jobs_.around(std::move(job));
}

Job JobMaker::for_peer_on_device(const std::string& name, cudaStream_t stream) {
  const std::vector<Peer> all = peers();
  const auto peer = std::ranges::find(all, name, &Peer::name);
  if (peer == all.end()) return failed(Status::refused, fmt::format("{} does not have this operation", name));
  Job job{.blocks = peer->blocks,
          .checked = peer->checked,
          .operations = 3,
          .timeout_s = timeout_s(testbed_.problem())};
  size_t bytes = 0;
  if (!peer->blocks) check(peer->call(nullptr, bytes, stream));
  peer_scratch_.reserve(std::max<size_t>(bytes, sizeof(u64)));
  if (!peer->blocks) {
    job.enqueue = [this, call = peer->call, bytes](cudaStream_t on) mutable {
      check(call(peer_scratch_.data(), bytes, on));
    };
    return job;
  }
  const auto result = std::make_shared<std::array<u64, 2>>();
  job.enqueue = [call = peer->call, result, bytes](cudaStream_t on) mutable {
    check(call(result->data(), bytes, on));
  };
  job.finish_on_host = [this, result](cudaStream_t on) {
    upload_result(result->data(), on);
    return 0.0;
  };
  return job;
}

}  // namespace redtune::harness
