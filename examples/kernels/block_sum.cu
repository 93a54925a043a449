// A whole program, as a tutorial would have it. redtune takes the kernel from it as it is:
//
//   redtune check examples/kernels/block_sum.json
//   redtune tune --kernel examples/kernels/block_sum.json --shape 16Mi
#include <cuda_runtime.h>

#include <iostream>
#include <numeric>
#include <vector>

#define ITEMS 4

__global__ void block_sum(const float* input, float* partials, int n) {
  extern __shared__ float slots[];
  const unsigned first = blockIdx.x * blockDim.x * ITEMS + threadIdx.x;
  float sum = 0;
#pragma unroll
  for (unsigned item = 0; item < ITEMS; ++item) {
    const unsigned i = first + item * blockDim.x;
    if (i < static_cast<unsigned>(n)) sum += input[i];
  }
  slots[threadIdx.x] = sum;
  __syncthreads();
  for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
    if (threadIdx.x < gap) slots[threadIdx.x] += slots[threadIdx.x + gap];
    __syncthreads();
  }
  if (threadIdx.x == 0) partials[blockIdx.x] = slots[0];
}

int main() {
  const int n = 1 << 20;
  const int threads = 256;
  const int blocks = (n + threads * ITEMS - 1) / (threads * ITEMS);
  std::vector<float> ones(n, 1.0F);
  std::vector<float> partials(blocks);
  float* memory = nullptr;
  if (cudaMalloc(&memory, (n + blocks) * sizeof(float)) != cudaSuccess) {
    std::cerr << "there is no usable GPU\n";
    return 3;
  }
  cudaMemcpy(memory, ones.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  block_sum<<<blocks, threads, threads * sizeof(float)>>>(memory, memory + n, n);
  cudaMemcpy(partials.data(), memory + n, blocks * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(memory);
  const float sum = std::accumulate(partials.begin(), partials.end(), 0.0F);
  std::cout << sum << '\n';
  return sum == n ? 0 : 1;
}
