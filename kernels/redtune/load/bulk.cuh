// Has the copy engine of sm_90 fill a ring of stages in dynamic shared memory. Bytes in flight then cost
// no registers, and their number is set by Ns.
#pragma once

#include "redtune/load/span.cuh"

namespace redtune::detail {

// An mbarrier that flips its phase each time a copy has landed.
class Arrival {
 public:
  REDTUNE_DEVICE void open() {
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
    for (Patience patience;; patience.wait()) {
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

// The team is the whole block.
template <int N, int Unroll, class Op, class T>
REDTUNE_DEVICE StateOf<Op> fold_span_bulk(const Op& op, Span<T> span, Team team, u32 stages) {
  return fold_peeled<N>(op, span, team, [&](const Packs<T, N>& packs, Accumulator<Op, T, N>& accumulator) {
    auto* ring = dynamic_shared<Pack<T, N>>();
    auto* arrivals = static_shared<Arrival, max_bulk_stages>();
    const u32 tile = team.size * Unroll;
    const u64 step = u64{team.parts} * tile;
    const auto packs_at = [&](u64 first) { return static_cast<u32>(lesser<u64>(packs.count - first, tile)); };
    const auto fill = [&](u32 stage, u64 first) {
      if (first >= packs.count) return;
      arrivals[stage].copy(ring + stage * tile, packs.data + first, packs_at(first) * vector_bytes);
    };

    u64 first = u64{team.part} * tile;
    REDTUNE_NO_UNROLL
    for (u32 stage = 0; team.rank == 0 && stage < stages; ++stage) {
      arrivals[stage].open();
      fill(stage, first + stage * step);
    }
    __syncthreads();
    REDTUNE_NO_UNROLL
    for (u32 stage = 0, phase = 0; first < packs.count; first += step) {
      arrivals[stage].await(phase);
      const u32 landed = packs_at(first);
      REDTUNE_UNROLL
      for (u32 i = 0; i < Unroll; ++i) {
        const u32 place = i * team.size + team.rank;
        if (place < landed)
          accumulator.add(op, Pack<T, N>(ring[stage * tile + place]), packs.index_of(first + place), 1);
      }
      __syncthreads();  // Everyone has read the stage before it is filled again.
      if (team.rank == 0) fill(stage, first + stages * step);
      if (++stage == stages) {
        stage = 0;
        phase ^= 1;
      }
    }
  });
}

}  // namespace redtune::detail
