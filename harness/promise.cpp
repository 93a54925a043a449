#include "harness/promise.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/errors.hpp"

namespace redtune::harness {

u64 longest_segment(std::span<const i64> offsets) {
  u64 longest = 0;
  for (size_t i = 1; i < offsets.size(); ++i) longest = std::max<u64>(longest, offsets[i] - offsets[i - 1]);
  return longest;
}

void check_promise(const Workload& workload, u64 length) {
  if (workload.longest == 0 || length <= workload.longest) return;
  throw InputError(fmt::format("longest promises segments of at most {} elements, but these reach {}",
                               workload.longest, length));
}

}  // namespace redtune::harness
