// Loads by the bulk copies of sm_90 (TMA), into a ring of stages in dynamic shared memory. Bytes in flight
// then cost no registers, and the size of that memory sets their number.
#pragma once

#include "redtune/load/span.cuh"

namespace redtune::detail {

// An mbarrier that flips its phase each time a copy has landed.
class CopyBarrier {
 public:
  REDTUNE_DEVICE void init() {
#if __CUDA_ARCH__ >= 900
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" : : "r"(self()) : "memory");
#endif
  }

  // The copy engine works through the async proxy. The fence orders it after the mbarrier's initialisation,
  // and after the reads of the stage that a barrier has put before this call.
  REDTUNE_DEVICE void copy(void* shared, const void* global, u32 bytes) {
#if __CUDA_ARCH__ >= 900
    asm volatile(
        "fence.proxy.async.shared::cta;"
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %3;"
#if REDTUNE_CUDA_VERSION >= 1208  // On sm_120, the older form compiles to a call into the driver.
        "cp.async.bulk.shared::cta"
#else
        "cp.async.bulk.shared::cluster"
#endif
        ".global.mbarrier::complete_tx::bytes [%1], [%2], %3, [%0];"
        :
        : "r"(self()), "r"(static_cast<u32>(__cvta_generic_to_shared(shared))), "l"(global), "r"(bytes)
        : "memory");
#else
    memcpy(shared, global, bytes);
#endif
  }

  REDTUNE_DEVICE void await([[maybe_unused]] u32 phase) {
#if __CUDA_ARCH__ >= 900
    for (SpinWait spin;; spin.wait()) {
      u32 landed;
      asm volatile(
          "{ .reg .pred p; mbarrier.test_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
          : "=r"(landed)
          : "r"(self()), "r"(phase)
          : "memory");
      if (landed != 0) return;
    }
#else
    __syncthreads();
#endif
  }

 private:
#if __CUDA_ARCH__ >= 900
  REDTUNE_DEVICE u32 self() { return static_cast<u32>(__cvta_generic_to_shared(&state_)); }
#endif
  [[maybe_unused]] u64 state_;
};

// As fold_span, through a ring of `stages` tiles. The thread group must be the whole block.
template <int N, int Unroll, class Op, class T>
REDTUNE_DEVICE StateOf<Op> fold_span_bulk(const Op& op, Span<T> span, ThreadGroup group, u32 stages) {
  return fold_peeled<N>(op, span, group, [&](const Packs<T, N>& packs, Accumulator<Op, T, N>& accumulator) {
    auto* ring = dynamic_shared<Pack<T, N>>();
    auto* barriers = static_shared<CopyBarrier, max_bulk_stages>();
    const u32 tile = group.size * Unroll;
    const u64 step = u64{group.count} * tile;
    const auto packs_at = [&](u64 first) { return static_cast<u32>(lesser<u64>(packs.count - first, tile)); };
    const auto fill = [&](u32 stage, u64 first) {
      if (first >= packs.count) return;
      barriers[stage].copy(ring + stage * tile, packs.data + first, packs_at(first) * vector_bytes);
    };

    u64 first = u64{group.index} * tile;
    REDTUNE_NO_UNROLL
    for (u32 stage = 0; group.rank == 0 && stage < stages; ++stage) {
      barriers[stage].init();
      fill(stage, first + stage * step);
    }
    __syncthreads();
    REDTUNE_NO_UNROLL
    for (u32 stage = 0, phase = 0; first < packs.count; first += step) {
      barriers[stage].await(phase);
      const u32 landed = packs_at(first);
      REDTUNE_UNROLL
      for (u32 i = 0; i < Unroll; ++i) {
        const u32 place = i * group.size + group.rank;
        if (place < landed)
          accumulator.add(op, Pack<T, N>(ring[stage * tile + place]), packs.index_of(first + place), 1);
      }
      __syncthreads();  // All threads have read the stage before it is refilled.
      if (group.rank == 0) fill(stage, first + stages * step);
      if (++stage == stages) {
        stage = 0;
        phase ^= 1;
      }
    }
  });
}

}  // namespace redtune::detail
