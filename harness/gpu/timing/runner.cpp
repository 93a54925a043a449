#include "harness/gpu/timing/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "runtime/heartbeat.hpp"

namespace redtune::harness {
namespace {

using Clock = std::chrono::steady_clock;

constexpr u32 max_jitter_launches = 7;
constexpr auto poll_period = std::chrono::milliseconds(100);

template <class T>
T read_now(T& pinned) {
  return std::atomic_ref(pinned).load();
}

void fail(Job& job, Status status, std::string reason) {
  if (job.outcome.status == Status::ok) job.outcome = {status, std::move(reason)};
}

}  // namespace

Runner::Runner(Testbed& testbed, const Device& device, const Monitor& monitor, const Settings& settings,
               cudaStream_t stream)
    : testbed_(testbed),
      device_(device),
      monitor_(monitor),
      settings_(settings),
      stream_(stream),
      eviction_(round_up(2 * device.l2_bytes, vector_bytes)),
      wait_flags_(sizeof(WaitFlags)),
      findings_((slots_.size() + 1) * sizeof(Findings)),
      random_(settings.seed) {
  for (size_t i = 0; i < slots_.size(); ++i) slots_[i].findings = findings_.data<Findings>() + i;
  *wait_flags_.data<WaitFlags>() = {};
  // Kernels load on first use, which would deadlock behind the wait kernel.
  check(cudaMemsetAsync(eviction_.data(), 0x3c, eviction_.size(), stream_));
  launch_empty(stream_);
  launch_spin(0, stream_);
  launch_wait(wait_flags_.data<WaitFlags>(), 0, stream_);
  launch_move(eviction_.data(), eviction_.size(), nullptr, 0, {}, stream_);
}

const Job* Runner::running() const {
  for (const Slot* slot : in_flight_) {
    if (read_now(slot->findings->launch_ended) == 0) return slot->step.job;
  }
  return nullptr;
}

void Runner::await(cudaEvent_t event) const {
  const auto ended = [&] {
    return std::ranges::count_if(
        in_flight_, [](const Slot* slot) { return read_now(slot->findings->launch_ended) != 0; });
  };
  auto progress = ended();
  for (Clock::time_point since = Clock::now();;) {
    const cudaError_t status = cudaEventQuery(event);
    if (status != cudaErrorNotReady) return check(status);
    if (const auto now = ended(); std::exchange(progress, now) != now) since = Clock::now();
    const double waited_s = std::chrono::duration<double>(Clock::now() - since).count();
    if (waited_s < 0.01) continue;
    const Job* job = running();
    const double own_s = job == nullptr ? Job{}.timeout_s : job->timeout_s;
    const double limit_s = settings_.launch_timeout_s > 0 ? settings_.launch_timeout_s : own_s;
    if (waited_s > limit_s)
      throw DeviceLost(Status::hung, {}, fmt::format("still running after {:.2g} s", limit_s));
    ++heartbeat;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

void Runner::inspect(Slot& slot) {
  const Job& job = *slot.step.job;
  const bool checked = job.checked && job.outcome.status == Status::ok;
  testbed_.inspect(job, checked ? slot.step.mode : Inspection::Mode::poison_only, slot.findings);
  check(cudaEventRecord(slot.inspected.get(), stream_));
}

Runner::Slot& Runner::queue(Step step, Purpose purpose) {
  Job& job = *step.job;
  Slot& slot = slots_[steps_queued_++ % slots_.size()];
  *slot.findings = {};
  slot.step = step;
  slot.wait_number = purpose == Purpose::time && !job.blocks ? ++waits_ : 0;
  slot.host_us = 0;
  in_flight_.push_back(&slot);
  if (job.prepare) job.prepare(stream_);
  if (purpose == Purpose::audit) {
    poison_shared_memory(device_.limits, stream_);
  } else {
    if (settings_.warm_cache) {
      launch_move(testbed_.aligned_input(), read_bytes(testbed_.problem()), nullptr, 0, {}, stream_);
    } else {
      launch_move(eviction_.data(), eviction_.size(), nullptr, 0, {}, stream_);
    }
    for (u64 count = random_() % (max_jitter_launches + 1); count > 0; --count) launch_empty(stream_);
  }
  if (slot.wait_number != 0) launch_wait(wait_flags_.data<WaitFlags>(), slot.wait_number, stream_);
  check(cudaEventRecord(slot.start.get(), stream_));
  try {
    job.enqueue(stream_);
  } catch (const CudaError& error) {
    if (error.is_fault()) throw;
    fail(job, Status::launch_failed, error.what());
  }
  check(cudaEventRecord(slot.stop.get(), stream_));
  if (!job.finish_on_host) inspect(slot);
  std::atomic_ref(wait_flags_.data<WaitFlags>()->released).store(waits_);
  return slot;
}

void Runner::collect(size_t left_in_flight, Purpose purpose) {
  for (; in_flight_.size() > left_in_flight; in_flight_.pop_front()) {
    const Slot& slot = *in_flight_.front();
    Job& job = *slot.step.job;
    await(slot.inspected.get());
    ++heartbeat;
    if (slot.findings->flaw != Flaw::none) fail(job, Status::wrong, testbed_.explain(*slot.findings));
    if (purpose != Purpose::time || job.outcome.status != Status::ok) continue;
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, slot.start.get(), slot.stop.get()));
    job.outcome.samples_us.push_back(std::round(milliseconds * 1e6 + slot.host_us * 1e3) / 1e3);
    if (slot.wait_number != 0 && read_now(wait_flags_.data<WaitFlags>()->expired) >= slot.wait_number) {
      job.outcome.disturbance = "the host fell behind the GPU";
    }
    unpolled_.push_back(&job);
  }
}

void Runner::poll_monitor(bool ending) {
  if (unpolled_.empty() || (!ending && Clock::now() - polled_ < poll_period)) return;
  if (const std::string disturbance = monitor_.disturbance(); !disturbance.empty()) {
    for (Job* job : unpolled_) job->outcome.disturbance = disturbance;
  }
  unpolled_.clear();
  polled_ = Clock::now();
}

void Runner::run(std::span<const Step> steps, Purpose purpose) {
  in_flight_.clear();
  unpolled_.clear();
  polled_ = Clock::now();
  testbed_.inspect({}, Inspection::Mode::poison_only, findings_.data<Findings>() + slots_.size());
  for (const Step step : steps) {
    // A blocking call would wait, out of the watchdog's sight, for whatever is ahead of it.
    collect(step.job->blocks ? 0 : slots_.size() - 1, purpose);
    poll_monitor(false);
    if (step.job->outcome.status != Status::ok) continue;
    Slot& slot = queue(step, purpose);
    if (!step.job->finish_on_host) continue;
    await(slot.stop.get());
    try {
      slot.host_us = step.job->finish_on_host(stream_);
    } catch (const WrongResult& wrong) {
      fail(*step.job, Status::wrong, wrong.what());
    }
    inspect(slot);
  }
  collect(0, purpose);
  poll_monitor(true);
}

}  // namespace redtune::harness
