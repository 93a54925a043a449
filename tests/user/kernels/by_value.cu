// Takes the sum by value.
#include "tree.cuh"

__global__ void wrong(const float* in, [[maybe_unused]] float out, size_t n) {
  float sum = 0;
  for (size_t i = global_thread(); i < n; i += static_cast<size_t>(gridDim.x) * blockDim.x) sum += in[i];
  out += sum;
}

__global__ void mended(const float* in, float* out, size_t n) {
  float sum = 0;
  for (size_t i = global_thread(); i < n; i += static_cast<size_t>(gridDim.x) * blockDim.x) sum += in[i];
  atomicAdd(out, sum);
}
