#include <gtest/gtest.h>

#include "tests/kernels/instances.hpp"

namespace redtune::test {
namespace {

// A quotient can only go wrong on either side of a multiple.
TEST(SmallDivisor, IsExactWithinItsLimit) {
  constexpr u32 limit = 1 << 15;
  for (u32 divisor = 1; divisor < limit; ++divisor) {
    const detail::SmallDivisor by(divisor);
    for (u32 quotient = 0; quotient * divisor < limit; ++quotient) {
      const u32 first = quotient * divisor;
      ASSERT_EQ(by.of(first), quotient) << divisor;
      ASSERT_EQ(by.of(lesser(first + divisor, limit) - 1), quotient) << divisor;
    }
  }
}

}  // namespace
}  // namespace redtune::test
