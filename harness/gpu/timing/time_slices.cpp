#include "harness/gpu/timing/time_slices.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace redtune::harness {
namespace {

constexpr u32 spin_us = 3000;  // Longer than a time slice, which is about 2 ms.
constexpr size_t spins = 6;
constexpr double allowed_excess_us = 50;  // A launch adds under 10 µs.

}  // namespace

Job spin_job() {
  return {.enqueue = [](cudaStream_t stream) { launch_spin(spin_us, stream); }, .checked = false};
}

void add_spins(std::vector<Step>& steps, Job& spin) {
  const size_t count = steps.size();
  for (size_t i = spins; i-- > 0;) steps.insert(steps.begin() + count * i / (spins - 1), {&spin});
}

std::string preemption_in(const std::vector<double>& spins_us) {
  const auto preempted =
      std::ranges::count_if(spins_us, [](double time_us) { return time_us > spin_us + allowed_excess_us; });
  // One may be a desktop drawing a frame, which the trimming of samples absorbs.
  if (preempted < 2) return "";
  return fmt::format(
      "another process was using the GPU: {} of {} spins of {} µs were preempted, to {:.0f} µs", preempted,
      spins_us.size(), spin_us, std::ranges::max(spins_us));
}

}  // namespace redtune::harness
