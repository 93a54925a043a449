// Segment offsets that break the rules, for the emulator and for the GPU.
#pragma once

#include <algorithm>

#include "tests/kernels/cases.hpp"

namespace redtune::test {

inline constexpr u64 kinds_of_bad_offsets = 9;

// Spoils a case's good offsets, of which there must be at least two.
inline void spoil_offsets(Random& random, u64 kind, Case& test) {
  std::vector<u64>& offsets = test.offsets;
  const u64 elements = test.problem.columns;
  const auto any = [&]() -> u64& { return offsets[random.below(offsets.size())]; };
  const auto each = [&](auto value) { std::ranges::generate(offsets, value); };
  switch (kind) {
    case 0: offsets.back() = 0; break;
    case 1: std::swap(any(), any()); break;
    case 2: std::ranges::reverse(offsets); break;
    case 3: any() = 0 - (1 + random.extent(elements)); break;
    case 4: (random.one_in(2) ? offsets.back() : any()) = elements + 1 + random.extent(u64{1} << 40); break;
    case 5: each([&] { return random.bits(); }); break;
    case 6: each([&] { return random.below(elements + 1); }); break;
    case 7:
      for (u64& offset : offsets) offset += random.below(64) - 32;
      break;
    // Long segments that overlap, so that neighbouring blocks find different ones.
    default: each([&] { return random.below(4) * elements / 3; });
  }
  if (kind >= 5 && random.one_in(2)) {
    offsets.front() = 0;
    offsets.back() = elements;
  }
}

}  // namespace redtune::test
