// Runs jobs on the testbed, times them and has each launch inspected. Everything that is timed goes through
// here, peers and the floor too; docs/timing.md gives the reasons for each step.
#pragma once

#include <array>
#include <deque>
#include <random>
#include <span>
#include <vector>

#include "harness/gpu/testbed/testbed.hpp"
#include "harness/gpu/timing/monitor.hpp"
#include "harness/gpu/timing/timer_kernels.hpp"

namespace redtune::harness {

struct Step {
  Job* job;
  Inspection::Mode mode = Inspection::Mode::check;
};

class Runner {
 public:
  enum class Purpose {
    time,   // Adds a sample to each step's job.
    audit,  // Poisons shared memory first, and times nothing.
  };

  Runner(Testbed& testbed, const Device& device, const Monitor& monitor, const Settings& settings,
         cudaStream_t stream);

  // A job that turns out wrong, or fails to launch, gets that as its outcome and is not run again. Throws
  // DeviceLost, with no suspect, if one hangs, and CudaError if one faults.
  void run(std::span<const Step> steps, Purpose purpose);

  // After a hang or a fault, the job that had not ended; or null.
  const Job* running() const;

 private:
  // A step under way, and what it needs.
  struct Slot {
    Event start = make_event();
    Event stop = make_event();
    Event inspected = make_event();
    Findings* findings = nullptr;
    Step step{};
    u32 wait_number = 0;  // Of the wait kernel ahead of it; 0 if there is none.
    double host_us = 0;
  };

  Slot& queue(Step step, Purpose purpose);
  void inspect(Slot& slot);
  void await(cudaEvent_t event) const;
  void collect(size_t left_in_flight, Purpose purpose);
  void poll_monitor(bool ending);

  Testbed& testbed_;
  Device device_;
  const Monitor& monitor_;
  Settings settings_;
  cudaStream_t stream_;
  DeviceBuffer eviction_;
  PinnedBuffer wait_flags_;
  std::array<Slot, 2> slots_;  // The host queues one step while the GPU runs the other.
  PinnedBuffer findings_;
  std::deque<Slot*> in_flight_;
  size_t steps_queued_ = 0;
  u32 waits_ = 0;
  std::vector<Job*> unpolled_;  // Sampled since the monitor was last asked.
  std::chrono::steady_clock::time_point polled_;
  std::mt19937_64 random_;
};

}  // namespace redtune::harness
