// Times the library's calls for host data, results on the host and batches, in turn with what they replace.
// All is an f32 sum, and every run's result is checked. scripts/measure/measure_host_data.py reads its lines:
// a name and the median in microseconds.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <string>

#include "harness/peers/peers.hpp"
#include "redtune/batch.cuh"
#include "redtune/host.cuh"
#include "redtune/host/cores.hpp"
#include "runtime/gpu/cuda.hpp"

namespace redtune::harness {
namespace {

struct Rival {
  std::string name;
  std::function<double()> run_us;
};

void race(const std::vector<Rival>& rivals, int rounds) {
  std::vector<std::vector<double>> samples(rivals.size());
  for (const Rival& rival : rivals) rival.run_us();
  for (int round = 0; round < rounds; ++round) {
    for (size_t i = 0; i < rivals.size(); ++i) samples[i].push_back(rivals[i].run_us());
  }
  for (size_t i = 0; i < rivals.size(); ++i) {
    std::sort(samples[i].begin(), samples[i].end());
    std::printf("%s %.2f\n", rivals[i].name.c_str(), samples[i][samples[i].size() / 2]);
  }
  std::fflush(stdout);
}

void expect(const std::string& name, float sum, float right) {
  if (sum != right)
    throw std::runtime_error(name + " gave " + std::to_string(sum) + ", not " + std::to_string(right));
}

// By the wall clock, from an idle GPU until the host has the sum.
Rival by_wall(const std::string& name, float right, const std::function<float()>& sum) {
  return {name, [=] {
            check(cudaDeviceSynchronize());
            const auto start = std::chrono::steady_clock::now();
            const float found = sum();
            const std::chrono::duration<double, std::micro> spent = std::chrono::steady_clock::now() - start;
            expect(name, found, right);
            return spent.count();
          }};
}

// Ones of either sign, whose sum is exact in any order.
struct Signs {
  explicit Signs(u64 count) : values(count) {
    i64 total = 0;
    for (u64 i = 0; i < count; ++i) {
      const u64 bits = (i + count) * 0x9e3779b97f4a7c15ULL;
      const int sign = ((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9ULL) >> 63 == 0 ? 1 : -1;
      values[i] = static_cast<float>(sign);
      total += sign;
    }
    sum = static_cast<float>(total);
  }

  u64 bytes() const { return values.size() * sizeof(float); }

  std::vector<float> values;
  float sum;
};

PeerTask sum_task(const float* input, u64 count, float* output) {
  return {"sum", Type::f32, detail::problem_of<Sum>(whole(input, count)), input, nullptr, output};
}

std::function<void(cudaStream_t)> cub_sum(const float* input, u64 count, float* output) {
  const Peer peer = cub_whole(sum_task(input, count, output)).value();
  size_t bytes = 0;
  check(peer.call(nullptr, bytes, nullptr));
  return [peer, bytes, scratch = std::make_shared<DeviceBuffer>(bytes)](cudaStream_t stream) mutable {
    check(peer.call(scratch->data(), bytes, stream));
  };
}

float fetch(const float* result) {
  float value = 0;
  check(cudaMemcpy(&value, result, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

// On every core, with sums side by side for the compiler to vectorise.
float cpu_sum(const std::vector<float>& values) {
  constexpr size_t width = 32;
  const size_t threads = usable_cores();
  const size_t steps = values.size() / width;
  std::vector<std::future<float>> parts;
  parts.reserve(threads);
  for (size_t thread = 0; thread < threads; ++thread) {
    parts.push_back(std::async(std::launch::async, [&, thread] {
      std::array<float, width> sums{};
      for (size_t step = steps * thread / threads; step < steps * (thread + 1) / threads; ++step) {
        for (size_t i = 0; i < width; ++i) sums[i] += values[step * width + i];
      }
      return std::accumulate(sums.begin(), sums.end(), 0.0F);
    }));
  }
  float total = std::accumulate(values.begin() + static_cast<i64>(steps * width), values.end(), 0.0F);
  for (std::future<float>& part : parts) total += part.get();
  return total;
}

void time_host_data(Workspace& workspace) {
  const Signs data(u64{1} << 28);
  const u64 count = data.values.size();
  const PinnedBuffer pinned(data.bytes());
  std::copy(data.values.begin(), data.values.end(), pinned.data<float>());
  const DeviceBuffer device(data.bytes() + sizeof(float));
  float* result = device.data<float>() + count;
  const auto cub = cub_sum(device.data<float>(), count, result);
  const auto copy = [&](const float* from) {
    check(cudaMemcpy(device.data(), from, data.bytes(), cudaMemcpyHostToDevice));
  };
  const auto ours = [&](const std::string& name, const float* from, HostOptions options) {
    return by_wall(name, data.sum, [=, &workspace] {
      float sum = 0;
      check(reduce_from_host(Sum{}, whole(from, count), &sum, workspace, options));
      return sum;
    });
  };
  race({ours("pageable", data.values.data(), {}),
        by_wall("pageable_copy_then_cub", data.sum,
                [&] { return copy(data.values.data()), cub(nullptr), fetch(result); }),
        ours("pinned", pinned.data<float>(), {}),
        by_wall("pinned_copy", 0, [&] { return copy(pinned.data<float>()), 0.0F; }),
        by_wall("cpu", data.sum, [&] { return cpu_sum(data.values); })},
       9);
  std::vector<Rival> settings;
  for (const u32 streams : {4U, 8U, 12U, 16U}) {
    for (const u32 kibibytes : {512U, 1024U, 2048U, 4096U, 8192U}) {
      const std::string name = "pageable_" + std::to_string(streams) + "x" + std::to_string(kibibytes) + "Ki";
      settings.push_back(ours(name, data.values.data(), {streams, kibibytes << 10}));
    }
  }
  race(settings, 3);
}

// A call that keeps coming with the same arguments is replayed as a graph, so the others take turns on more
// arrays than a workspace remembers.
void time_value(Workspace& workspace) {
  constexpr u64 arrays = 16;
  const Signs data(1 << 16);
  const u64 count = data.values.size();
  const DeviceBuffer device(arrays * data.bytes());
  for (u64 i = 0; i < arrays; ++i) {
    check(cudaMemcpy(device.data<float>() + i * count, data.values.data(), data.bytes(),
                     cudaMemcpyHostToDevice));
  }
  const Peer thrust = thrust_whole(sum_task(device.data<float>(), count, nullptr)).value();
  float sum = 0;
  size_t unused = 0;
  const auto sum_after = [&](cudaError_t status) { return check(status), std::exchange(sum, 0.5F); };
  const auto ours = [&](const std::string& name, u64 turns) {
    return by_wall(name, data.sum, [&, turns, calls = u64{0}]() mutable {
      const float* array = device.data<float>() + calls++ % turns * count;
      return sum_after(reduce_to_host(Sum{}, whole(array, count), &sum, workspace));
    });
  };
  const auto theirs = [&](const std::string& name) {
    return by_wall(name, data.sum, [&] { return sum_after(thrust.call(&sum, unused, nullptr)); });
  };
  race({ours("value", 1), theirs("value_thrust")}, 1001);
  race({ours("new_value", arrays), theirs("new_value_thrust")}, 1001);
}

// By events. Reducing a larger array first empties the cache, and outlasts the queuing of what is timed.
void time_batch(Workspace& workspace) {
  constexpr u64 count = 16;
  const Signs data(1 << 20);
  const DeviceBuffer results((count + 1) * sizeof(float));
  const DeviceBuffer eviction(u64{2} << 30);
  check(cudaMemset(eviction.data(), 0, eviction.size()));
  std::vector<DeviceBuffer> buffers;
  std::vector<Input<Layout::whole, float>> arrays;
  std::vector<std::function<void(cudaStream_t)>> cub_calls;
  for (u64 i = 0; i < count; ++i) {
    auto* array = buffers.emplace_back(data.bytes()).data<float>();
    check(cudaMemcpy(array, data.values.data(), data.bytes(), cudaMemcpyHostToDevice));
    arrays.push_back(whole(array, data.values.size()));
    cub_calls.push_back(cub_sum(array, data.values.size(), results.data<float>() + i));
  }
  const Event start = make_event();
  const Event stop = make_event();
  const auto by_events = [&](const std::string& name, const std::function<void()>& enqueue) {
    return Rival{name, [&, name, enqueue] {
                   check(cudaMemsetAsync(results.data(), 0xff, results.size()));
                   check(reduce(Sum{}, whole(eviction.data<float>(), eviction.size() / sizeof(float)),
                                results.data<float>() + count, workspace));
                   check(cudaEventRecord(start.get()));
                   enqueue();
                   check(cudaEventRecord(stop.get()));
                   for (u64 i = 0; i < count; ++i) expect(name, fetch(results.data<float>() + i), data.sum);
                   float milliseconds = 0;
                   check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()));
                   return 1e3 * milliseconds;
                 }};
  };
  race(
      {by_events("batch",
                 [&] { check(reduce_batch(Sum{}, arrays.data(), count, results.data<float>(), workspace)); }),
       by_events("batch_cub_loop",
                 [&] {
                   for (const auto& call : cub_calls) call(nullptr);
                 })},
      101);
}

}  // namespace
}  // namespace redtune::harness

int main() {
  using namespace redtune::harness;
  int status = 0;
  for (const auto part : {time_value, time_batch, time_host_data}) {
    try {
      if (!peers_suit_gpu()) return 3;
      redtune::Workspace workspace;
      part(workspace);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "redtune-host-bench: %s\n", error.what());
      status = 3;
    }
  }
  return status;
}
