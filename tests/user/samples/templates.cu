// A templated sample: a shared-memory helper, cooperative groups, a host launcher and its instantiations.
#include <cooperative_groups.h>
#include <stdio.h>

#include <iostream>

#include "common/timing.h"

namespace cg = cooperative_groups;
using namespace std;

namespace sample {

template <class T>
struct Dynamic {
  __device__ T* get() {
    extern __shared__ unsigned char bytes[];
    return reinterpret_cast<T*>(bytes);
  }
};

template <class T, unsigned BlockSize, bool Even>
__global__ void __launch_bounds__(BlockSize) fold(T* input, T* partials, unsigned n) {
  cg::thread_block block = cg::this_thread_block();
  T* slots = Dynamic<T>().get();
  T sum = 0;
  for (size_t i = blockIdx.x * size_t{2} * BlockSize + threadIdx.x; i < n;
       i += size_t{2} * BlockSize * gridDim.x) {
    sum += input[i];
    if (Even || i + BlockSize < n) sum += input[i + BlockSize];
  }
  cg::thread_block_tile<WARP> warp = cg::tiled_partition<WARP>(block);
  for (int gap = WARP / 2; gap > 0; gap /= 2) sum += warp.shfl_down(sum, gap);
  if (warp.thread_rank() == 0) slots[threadIdx.x / WARP] = sum;
  block.sync();
  if (threadIdx.x != 0) return;
  for (index_t i = 1; i < BlockSize / WARP; ++i) sum += slots[i];
  partials[blockIdx.x] = sum;
}

template <class T>
void launch(T* input, T* partials, unsigned n) {
  fold<T, 256, false><<<64, 256, 8 * sizeof(T)>>>(input, partials, n);
}

template void launch<int>(int*, int*, unsigned);

}  // namespace sample

int main() {
  int* memory = nullptr;
  CHECK(cudaMalloc(&memory, 8192));
#pragma omp parallel for
  for (int i = 0; i < 2; ++i) sample::launch(memory, memory + 1024, 1024);
  cout << R"x(took } )x" << seconds() << '\n';
}
