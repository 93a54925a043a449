// The kernel for a batch. It runs a variant that gives each of a few long rows its own blocks, with
// blockIdx.y choosing an array in place of a row.
#pragma once

#include "redtune/batch/table.hpp"
#include "redtune/kernel.cuh"

namespace redtune {

template <Variant V, class Op, class T>
__global__ void batch_kernel(Args args, const __grid_constant__ Batched<Op> batch) {
  // See plan_split_rows.
  const ArrayEntry array = batch.arrays[reinterpret_cast<u64>(args.input) / sizeof(T) + blockIdx.y];
  args.input = array.data;
  args.columns = args.length = array.count;
  args.pitch = 0;  // The plan's value, but as a constant it spares a multiplication.
  detail::run_variant<V, Stage::main, T>(args, bind_to<T>(batch.op), detail::this_block());
}

}  // namespace redtune
