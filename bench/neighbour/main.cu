// redtune-neighbour: another process on the GPU, for measuring how the gate fares beside one.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "runtime/gpu/cuda.hpp"

namespace {

using namespace redtune;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr size_t buffer_bytes = size_t{256} << 20;
constexpr double max_seconds = 600;
constexpr auto burst = 20ms;
constexpr auto rest = 30ms;
// Copies within the GPU take its bandwidth, and copies over the link delay launches. They take turns.
constexpr auto copy_turn = 8s;

__global__ void scale(float* values, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) values[i] = 0.5F * values[i] + 1;
}

void disturb(std::string_view kind, std::chrono::duration<double> duration) {
  const DeviceBuffer first(buffer_bytes);
  const DeviceBuffer second(buffer_bytes);
  const PinnedBuffer host(buffer_bytes);
  const Stream stream = make_stream();
  const auto work = [&] {
    constexpr size_t count = buffer_bytes / sizeof(float);
    if (kind == "copies" && Clock::now().time_since_epoch() / copy_turn % 2 == 0) {
      for (int i = 0; i < 16; ++i)
        check(cudaMemcpyAsync(first.data(), second.data(), buffer_bytes, cudaMemcpyDefault, stream.get()));
    } else if (kind == "copies") {
      check(cudaMemcpyAsync(first.data(), host.data(), buffer_bytes, cudaMemcpyDefault, stream.get()));
      check(cudaMemcpyAsync(host.data(), second.data(), buffer_bytes, cudaMemcpyDefault, stream.get()));
    } else {
      for (int i = 0; i < 16; ++i) scale<<<count / 256, 256, 0, stream.get()>>>(first.data<float>(), count);
      check(cudaGetLastError());
    }
    check(cudaStreamSynchronize(stream.get()));
  };
  work();
  std::puts("running");
  std::fflush(stdout);
  for (const auto end = Clock::now() + duration; Clock::now() < end;) {
    for (const auto pause = Clock::now() + burst; Clock::now() < pause;) work();
    if (kind == "bursts") std::this_thread::sleep_for(rest);
  }
}

}  // namespace

int main(int count, char** words) {
  const std::string_view kind = count == 3 ? words[1] : "";
  const double seconds = count == 3 ? std::strtod(words[2], nullptr) : 0;
  if ((kind != "steady" && kind != "bursts" && kind != "copies") ||
      !(seconds > 0 && seconds <= max_seconds)) {
    std::fprintf(stderr, "usage: redtune-neighbour steady|bursts|copies SECONDS (%g at most)\n", max_seconds);
    return 2;
  }
  try {
    disturb(kind, std::chrono::duration<double>(seconds));
  } catch (const CudaError& error) {
    std::fprintf(stderr, "redtune-neighbour: %s\n", error.what());
    return 3;
  }
}
