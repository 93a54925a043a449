#include "harness/gpu/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "harness/heartbeat.hpp"

namespace redtune::harness {
namespace {

using Clock = std::chrono::steady_clock;

// Two chunks are in flight, and must fit the driver's launch queue: a host that blocked on a full queue
// could not release the hold at its head.
constexpr u32 chunk_operations = 200;
constexpr u32 step_operations = 12;  // Beside the job's own.
constexpr size_t slot_count = 2 * (chunk_operations / step_operations + 1);
constexpr u32 max_jitter_launches = 7;
constexpr auto watch_period = std::chrono::milliseconds(100);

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
      latch_(sizeof(Latch)),
      receipts_((slot_count + 1) * sizeof(Receipt)),
      slots_(slot_count),
      random_(settings.seed) {
  for (size_t i = 0; i < slot_count; ++i) slots_[i].receipt = receipts_.data<Receipt>() + i;
  *latch_.data<Latch>() = {};
  // Kernels load on first use, which would deadlock behind a hold.
  check(cudaMemsetAsync(eviction_.data(), 0x3c, eviction_.size(), stream_));
  launch_empty(stream_);
  launch_hold(latch_.data<Latch>(), 0, stream_);
  launch_move(eviction_.data(), eviction_.size(), nullptr, 0, {}, stream_);
}

const Job* Runner::running() const {
  for (const Slot* slot : flying_) {
    if (read_now(slot->receipt->reached) == 0) return slot->step.job;
  }
  return nullptr;
}

void Runner::await(cudaEvent_t event) const {
  const auto ended = [&] {
    return std::ranges::count_if(flying_,
                                 [](const Slot* slot) { return read_now(slot->receipt->reached) != 0; });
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
  testbed_.inspect(job, checked ? slot.step.mode : Inspection::Mode::poison_only, slot.receipt);
}

void Runner::queue_step(Step step, Purpose purpose, u32 hold) {
  Slot& slot = slots_[steps_queued_++ % slot_count];
  *slot.receipt = {};
  slot.step = step;
  slot.hold = hold;
  slot.host_us = 0;
  flying_.push_back(&slot);
  if (step.job->prepare) step.job->prepare(stream_);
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
  check(cudaEventRecord(slot.start.get(), stream_));
  try {
    step.job->enqueue(stream_);
  } catch (const CudaError& error) {
    if (error.is_fault()) throw;
    fail(*step.job, Status::launch_failed, error.what());
  }
  check(cudaEventRecord(slot.stop.get(), stream_));
  if (!step.job->finish_on_host) inspect(slot);
}

// A job that needs the host ends its chunk, and one that blocks has a chunk to itself.
void Runner::queue_chunk(std::span<const Step>& steps, Purpose purpose) {
  Latch& latch = *latch_.data<Latch>();
  const bool held = purpose == Purpose::time && !steps.front().job->blocks;
  if (held) launch_hold(&latch, ++holds_, stream_);
  for (u32 operations = 0; !steps.empty() && operations < chunk_operations;) {
    const Step step = steps.front();
    if (step.job->blocks && (held || operations > 0)) break;
    steps = steps.subspan(1);
    if (step.job->outcome.status == Status::ok) {
      queue_step(step, purpose, held ? holds_ : 0);
      operations += step_operations + step.job->operations;
    }
    if (step.job->blocks || step.job->finish_on_host) break;
  }
  std::atomic_ref(latch.released).store(holds_);
}

void Runner::harvest(size_t count, Purpose purpose) {
  for (; count > 0; --count) {
    const Slot& slot = *flying_.front();
    Job& job = *slot.step.job;
    if (slot.receipt->flaw != Flaw::none) fail(job, Status::wrong, testbed_.explain(*slot.receipt));
    if (purpose == Purpose::time && job.outcome.status == Status::ok) {
      float milliseconds = 0;
      check(cudaEventElapsedTime(&milliseconds, slot.start.get(), slot.stop.get()));
      job.outcome.samples_us.push_back(std::round(milliseconds * 1e6 + slot.host_us * 1e3) / 1e3);
      if (slot.hold != 0 && read_now(latch_.data<Latch>()->expired) >= slot.hold) {
        job.outcome.disturbance = "the host fell behind the GPU";
      }
      unwatched_.push_back(&job);
    }
    flying_.pop_front();
  }
  ++heartbeat;
}

void Runner::watch(bool ending) {
  if (unwatched_.empty() || (!ending && Clock::now() - watched_ < watch_period)) return;
  if (const std::string disturbance = monitor_.disturbance(); !disturbance.empty()) {
    for (Job* job : unwatched_) job->outcome.disturbance = disturbance;
  }
  unwatched_.clear();
  watched_ = Clock::now();
}

void Runner::run(std::span<const Step> steps, Purpose purpose) {
  flying_.clear();
  unwatched_.clear();
  watched_ = Clock::now();
  testbed_.inspect({}, Inspection::Mode::poison_only, receipts_.data<Receipt>() + slot_count);
  const auto drain = [&] {
    check(cudaEventRecord(chunk_ends_[0].get(), stream_));
    await(chunk_ends_[0].get());
    harvest(flying_.size(), purpose);
  };
  while (!steps.empty()) {
    // A blocking call would wait, out of the watchdog's sight, for whatever is ahead of it.
    if (steps.front().job->blocks) drain();
    const size_t earlier = flying_.size();
    queue_chunk(steps, purpose);
    std::swap(chunk_ends_[0], chunk_ends_[1]);
    check(cudaEventRecord(chunk_ends_[0].get(), stream_));
    if (earlier > 0) await(chunk_ends_[1].get());
    harvest(earlier, purpose);
    if (!flying_.empty() && flying_.back()->step.job->finish_on_host) {
      Slot& slot = *flying_.back();
      await(slot.stop.get());
      slot.host_us = slot.step.job->finish_on_host(stream_);
      inspect(slot);
      drain();
    }
    watch(false);
  }
  drain();
  watch(true);
}

}  // namespace redtune::harness
