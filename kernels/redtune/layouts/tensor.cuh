// The tensor kernel: any axes of a strided array. Threads follow the order of memory, whether the dimensions
// there are kept or reduced, so that loads coalesce. Along block.x, `lanes` neighbours share an output and
// the next ones take the next output; y·z and grid.y divide the rest of each output.
//
//   an NCHW tensor, reduced over N, H and W:     | channel 0    | channel 1     | ...
//     block.y = 0 starts on image 0              | x = 0 ... 48 | x = 49 ... 97 |
//     block.y = 1 starts on image 1              | x = 0 ... 48 | x = 49 ... 97 |
//
// The threads of an output then combine their states in shared memory. With several blocks on an output, the
// others post their partials in slots, and the last gathers those first.
#pragma once

#include "redtune/combine/trees.cuh"
#include "redtune/finish/slots.cuh"
#include "redtune/load/tensor.cuh"

namespace redtune::detail {

template <Load L, int Unroll, class T, class Op>
REDTUNE_DEVICE void reduce_tensor(const TensorArgs& args, const Op& op, Block block) {
  using State = StateOf<Op>;
  constexpr u32 owned = thread_outputs(L, sizeof(T), sizeof(State));
  const u32 tile_outputs = blockDim.x / args.lanes;
  const u32 group_size = args.lanes * blockDim.y * blockDim.z;
  const u32 column = threadIdx.x / args.lanes;
  const u32 group_rank = block.row * args.lanes + threadIdx.x % args.lanes;
  const u32 posting_blocks = gridDim.y - 1;
  const u64 neighbour_step = args.digits[0].place_step / owned;
  auto* shared = dynamic_shared<State>();

  REDTUNE_NO_UNROLL
  for (u64 first = args.first_output + u64{blockIdx.x} * tile_outputs; first < args.end_output;
       first += u64{gridDim.x} * tile_outputs) {
    const auto outputs = static_cast<u32>(lesser<u64>(tile_outputs, args.end_output - first));
    const u32 width = outputs * owned;
    // Slots are indexed by block: the plan divides outputs among blocks only if every tile has a block of its
    // own.
    auto* slots =
        reinterpret_cast<Slot<State>*>(args.zeroed) + u64{blockIdx.x} * posting_blocks * tile_outputs * owned;
    const bool alone = group_size == 1 && posting_blocks == 0;
    if (column < outputs) {
      const Location output = locate(args, 0, args.kept_digits, first + column);
      State states[owned];
      fold_batches<L, Unroll, T>(args, op, reinterpret_cast<u64>(args.input) + output.offset_bytes,
                                 u64{blockIdx.y} * group_size + group_rank, u64{gridDim.y} * group_size,
                                 states);
      if (alone && (owned == 1 || neighbour_step == 1)) {
        emit_run<owned>(args, op, output.place, states, owned, args.length);
      } else {
        REDTUNE_UNROLL
        for (u32 c = 0; c < owned; ++c) shared[group_rank * width + c * outputs + column] = states[c];
      }
    }
    if (alone && (owned == 1 || neighbour_step == 1)) continue;
    if (column < outputs && posting_blocks > 0 && blockIdx.y == posting_blocks) {
      REDTUNE_NO_UNROLL
      for (u32 i = column; i < width; i += outputs) {
        State& state = shared[group_rank * width + i];
        state = gather(op, state, slots + i, posting_blocks, group_rank, group_size, width);
      }
    }
    __syncthreads();
    fold_rows<4>(op, shared, group_size, width, block);
    REDTUNE_NO_UNROLL
    for (u32 i = block.rank; i < width; i += block.threads) {
      const u32 from = i % owned * outputs + i / owned;
      if (blockIdx.y < posting_blocks) {
        post(slots + u64{blockIdx.y} * width + i, shared[i]);
      } else {
        const u64 place =
            locate(args, 0, args.kept_digits, first + i / owned).place + i % owned * neighbour_step;
        emit(args, op, place, shared[from], args.length);
      }
    }
    __syncthreads();
  }
}

}  // namespace redtune::detail
