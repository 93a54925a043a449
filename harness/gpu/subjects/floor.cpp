#include "harness/gpu/subjects/floor.hpp"

#include <algorithm>
#include <numeric>

namespace redtune::harness {
namespace {

constexpr u64 many_written_bytes = 65536;

// Without the slowest quarter. Times are quantised too coarsely for medians to rank them.
double typical_us(std::vector<double> samples) {
  std::ranges::sort(samples);
  samples.resize(samples.size() - samples.size() / 4);
  return std::reduce(samples.begin(), samples.end()) / static_cast<double>(samples.size());
}

}  // namespace

Job floor_job(const Testbed& testbed, MoveShape shape) {
  return {.enqueue =
              [&testbed, shape](cudaStream_t stream) {
                launch_move(testbed.aligned_input(), read_bytes(testbed.problem()), testbed.buffers().output,
                            written_bytes(testbed.problem()), shape, stream);
              },
          .checked = false};
}

MoveShape fastest_move(const Testbed& testbed, Runner& runner, const DeviceLimits& device) {
  std::vector<std::pair<MoveShape, Job>> rivals;
  for (const u32 unroll : {1U, 2U, 4U, 8U}) {
    for (const u32 threads : {128U, 256U, 512U, 1024U}) {
      for (const u32 blocks :
           {MoveShape{}.max_blocks, device.multiprocessor_threads / threads * device.multiprocessors}) {
        MoveShape shape{threads, unroll, blocks};
        rivals.emplace_back(shape, floor_job(testbed, shape));
        shape.streaming = true;
        if (written_bytes(testbed.problem()) >= many_written_bytes)
          rivals.emplace_back(shape, floor_job(testbed, shape));
      }
    }
  }
  std::vector<Step> steps(rivals.size());
  std::ranges::transform(rivals, steps.begin(), [](auto& rival) { return Step{&rival.second}; });
  runner.run(steps, Runner::Purpose::audit);  // Loads each kernel.

  for (const auto& [samples, kept] : {std::pair{2, 8}, {6, 3}, {12, 1}}) {
    steps.clear();
    for (int i = 0; i < samples; ++i) {
      for (auto& rival : rivals) steps.push_back({&rival.second});
    }
    runner.run(steps, Runner::Purpose::time);
    std::erase_if(rivals, [](const auto& rival) { return rival.second.outcome.status != Status::ok; });
    std::ranges::sort(rivals, {},
                      [](const auto& rival) { return typical_us(rival.second.outcome.samples_us); });
    rivals.resize(std::min<size_t>(kept, rivals.size()));
  }
  return rivals.at(0).first;
}

}  // namespace redtune::harness
