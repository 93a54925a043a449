// Times work on the default stream much as the tuner does, so that the two figures can be compared.
#pragma once

#include <algorithm>
#include <random>
#include <vector>

#include "check.hpp"

// Evicts by reading: writing would leave dirty lines, whose write-back the timed work would pay for.
static __global__ void read_zeros(uint4* zeros, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const uint4 found = zeros[i];
  if ((found.x | found.y | found.z | found.w) != 0) zeros[i] = {};
}

static __global__ void spin(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}

// The median, with nothing of the input in L2.
template <class Work>
double cold_time_us(const cudaDeviceProp& gpu, Work work) {
  constexpr int samples = 201;
  constexpr unsigned threads = 256;
  const size_t count = 2 * static_cast<size_t>(gpu.l2CacheSize) / sizeof(uint4);
  uint4* zeros = nullptr;
  check(cudaMalloc(&zeros, count * sizeof(uint4)));
  check(cudaMemset(zeros, 0, count * sizeof(uint4)));
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));

  std::minstd_rand random;
  std::vector<float> times_ms(samples);
  for (float& time_ms : times_ms) {
    // Holds the stream while the host enqueues the rest, so that the host's latency is not timed.
    spin<<<1, 1>>>(500000);
    // A fixed pattern of launches can lock on to a time that is not the typical one.
    for (auto empty = random() % 8; empty > 0; --empty) spin<<<1, 1>>>(0);
    read_zeros<<<count / threads + 1, threads>>>(zeros, count);
    check(cudaGetLastError());
    check(cudaEventRecord(start));
    work();
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    check(cudaEventElapsedTime(&time_ms, start, stop));
  }
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  check(cudaFree(zeros));
  std::sort(times_ms.begin(), times_ms.end());
  return 1000.0 * times_ms[samples / 2];
}
