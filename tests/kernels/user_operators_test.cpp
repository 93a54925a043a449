// Operators with none of the optional parts, and with states of sizes that no built-in one has. Each has the
// name of the built-in one whose answer it gives.
#include <numeric>

#include "tests/kernels/instances.hpp"

namespace redtune::test {
namespace {

struct MaxInThreeBytes {
  static constexpr const char* name = "max";
  struct State {
    std::uint8_t unused[2];
    std::uint8_t value;
  };

  State identity() const { return {}; }
  State lift(std::uint8_t x) const { return {{}, x}; }
  State combine(State a, State b) const { return lift(greater(a.value, b.value)); }
  std::uint8_t finish(State state, u64 /*count*/) const { return state.value; }
};

struct SumInSixBins {
  static constexpr const char* name = "sum";
  struct alignas(16) State {
    i64 bins[6];
  };

  State identity() const { return {}; }
  State lift(std::int16_t x, i64 index) const {
    State state{};
    state.bins[index % 6] = x;
    return state;
  }
  State combine(State a, const State& b) const {
    for (int i = 0; i < 6; ++i) a.bins[i] += b.bins[i];
    return a;
  }
  i64 finish(const State& state, u64 /*count*/) const {
    return std::accumulate(state.bins, state.bins + 6, i64{0});
  }
};

template <Variant... V>
void expect_right_with() {
  (expect_right<V, MaxInThreeBytes, std::uint8_t>(8), ...);
  (expect_right<V, SumInSixBins, std::int16_t>(8), ...);
}

TEST(UserOperator, WorksWithEachFinish) {
  using enum Variant;
  expect_right_with<sequential, atomic_block, ticket, tagged>();
}

TEST(UserOperator, WorksInEachLayout) {
  using enum Variant;
  expect_right_with<rows_lanes, rows_staged, columns_unaligned, segments_words>();
}

}  // namespace
}  // namespace redtune::test
