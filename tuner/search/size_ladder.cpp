#include "tuner/search/size_ladder.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>
#include <set>

#include "harness/catalog.hpp"
#include "redtune/plan.hpp"

namespace redtune::tuner {

harness::Workload SizeLadder::at(u64 size) const {
  harness::Workload sized = workload;
  sized.shape[range.dimension] = size;
  return sized;
}

u64 SizeLadder::bytes_at(u64 size) const { return read_bytes(harness::problem_of(at(size))); }

std::vector<u64> SizeLadder::rungs() const {
  // Past this the GPU is long since full and the winner changes slowly, while every sample takes long.
  constexpr u64 large_bytes = u64{128} << 20;
  std::vector<u64> sizes = {range.sizes.min};
  for (u64 size = std::bit_ceil(sizes.back() + sizes.back() / 2 + 1);;) {
    const u64 step = bytes_at(size) < large_bytes ? 2 : 4;
    if (3 * range.sizes.max < 2 * step * size) break;
    sizes.push_back(size);
    size *= step;
  }
  sizes.push_back(range.sizes.max);
  return sizes;
}

std::vector<u64> SizeLadder::compared_sizes() const {
  std::set<u64> sizes;
  for (const auto [low, high] : rungs() | std::views::pairwise)
    sizes.insert({low, between(low, high, 0.125), between(low, high, 0.625), high});
  return {std::from_range, sizes};
}

u64 SizeLadder::between(u64 low, u64 high, double fraction) const {
  const double ratio = static_cast<double>(high) / static_cast<double>(low);
  const auto size = static_cast<u64>(static_cast<double>(low) * std::pow(ratio, fraction));
  const bool row_length = range.dimension == 1 && size >= 256;
  return std::clamp(row_length ? round_up(size, vector_bytes) : size | 1, low, high);
}

}  // namespace redtune::tuner
