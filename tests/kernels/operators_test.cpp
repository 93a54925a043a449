// Every operator on every type, away from any kernel.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "redtune/args.hpp"
#include "redtune/traits.hpp"
#include "runtime/dispatch.hpp"
#include "tests/kernels/reference.hpp"

namespace redtune::test {
namespace {

template <class T>
T element_at(const Bytes& input, u64 index) {
  T element;
  std::memcpy(static_cast<void*>(&element), &input[index * sizeof(T)], sizeof(T));
  return element;
}

template <class Op>
Bytes result_bytes(const Op& op, const StateOf<Op>& state, u64 count) {
  const auto result = finish(op, state, count);
  const auto* bytes = reinterpret_cast<const std::byte*>(&result);
  return {bytes, bytes + sizeof(result)};
}

// Any grouping, either order, and identities anywhere.
template <class T, class Op>
StateOf<Op> random_tree(const Op& op, const Bytes& input, u64 first, u64 count, Random& random) {
  if (count == 0) return op.identity();
  if (count == 1 && random.one_in(2)) return lift(op, element_at<T>(input, first), static_cast<i64>(first));
  const u64 half = random.below(count + 1);
  const auto left = random_tree<T>(op, input, first, half, random);
  const auto right = random_tree<T>(op, input, first + half, count - half, random);
  return random.one_in(2) ? op.combine(left, right) : op.combine(right, left);
}

// Folds the elements as one thread does.
template <int N, class T, class Op>
Bytes by_packs(const Op& op, const Bytes& input) {
  const u64 count = input.size() / sizeof(T);
  Accumulator<Op, T, N> accumulator;
  accumulator.start(op);
  for (u64 i = 0; i < count / N; ++i) accumulator.add(op, element_at<Pack<T, N>>(input, i), i * N, 1);
  Bytes last(input.end() - static_cast<i64>(count % N * sizeof(T)), input.end());
  last.resize(sizeof(Pack<T, N>), std::byte{0x7b});
  return result_bytes(
      op, fold_last(op, accumulator, element_at<Pack<T, N>>(last, 0), count % N, count / N * N, 1), count);
}

// Folds states as a thread that gathers partials does. Their sizes are very uneven.
template <class T, class Op>
Bytes by_running(const Op& op, const Bytes& input, Random& random) {
  const u64 count = input.size() / sizeof(T);
  Running<Op> running;
  running.start(op);
  for (u64 first = 0, part = 0; first < count; first += part) {
    part = random.one_in(4) ? count - first : random.extent(count - first);
    running.add(op, random_tree<T>(op, input, first, part, random));
  }
  return result_bytes(op, running.state(), count);
}

// The result by a tree, by running states, by single elements, by packs of four and by whole vectors.
std::vector<Bytes> results_of(const Case& test, Random& random) {
  const Bytes& input = test.input;
  const u64 count = test.problem.columns;
  return with_bound_operator(test.subject.op, test.subject.type, [&]<class T>(auto op, T) {
    return std::vector<Bytes>{result_bytes(op, random_tree<T>(op, input, 0, count, random), count),
                              by_running<T>(op, input, random), by_packs<1, T>(op, input),
                              by_packs<4, T>(op, input), by_packs<pack_elements(sizeof(T)), T>(op, input)};
  });
}

Problem array_of(const Subject& subject, u64 count) {
  return {Layout::whole, 1, count, count, 0, 0, subject.traits};
}

void expect_right_every_way(const Case& test) {
  Random random(test.input.size());
  const std::vector<Bytes> results = results_of(test, random);
  for (size_t way = 0; way < results.size(); ++way) {
    EXPECT_EQ(mismatch(test, results[way]), "") << describe(test) << ", way " << way;
    // The reference lets either zero and any NaN pass.
    const auto bits = [&](size_t i) {
      return std::span(results[i]).first(test.subject.traits.element_bytes);
    };
    EXPECT_TRUE(!test.subject.traits.order_free || std::ranges::equal(bits(way), bits(0))) << describe(test);
  }
}

template <class T, class Element>
void expect_right_on(const char* op, u64 count, Element element) {
  const Subject& subject = subject_of(op, type_of<T>());
  Case test{subject, array_of(subject, count)};
  test.input.resize(count * sizeof(T));
  for (u64 i = 0; i < count; ++i) {
    const auto value = static_cast<T>(element(i));
    std::memcpy(&test.input[i * sizeof(T)], &value, sizeof(T));
  }
  expect_right_every_way(test);
}

TEST(Operators, TreesAndPackedPathsAgreeWithTheReference) {
  Random random(4);
  for (const Subject& subject : all_subjects()) {
    for (u64 i = 0; i < rounds(60) && !HasFailure(); ++i) {
      expect_right_every_way(random_case(random, subject, array_of(subject, random.extent(128))));
    }
  }
}

TEST(Operators, ALongFloatSumKeepsItsBound) {
  constexpr u64 count = 1 << 17;
  for (const char* op : {"sum", "mean", "norm"}) {
    expect_right_on<float>(op, count, [](u64) { return 0.1; });
    expect_right_on<double>(op, count, [](u64) { return 0.1; });
  }
  expect_right_on<float>("sum", count, [](u64 i) { return i == 0 ? 0x1p24 : 1; });
}

TEST(Operators, VarianceIsStable) {
  constexpr u64 count = 1 << 17;
  expect_right_on<double>("var", count, [](u64 i) { return 1e9 + i % 3; });
  expect_right_on<float>("var", count, [](u64 i) { return i == 0 ? 1e6 : i % 7 * 0.1; });
  expect_right_on<float>("var", count, [](u64 i) { return 1e6 + i; });
  expect_right_on<double>("var", count, [](u64) { return 1e300; });
  expect_right_on<double>("var", count, [](u64 i) { return i == 0 ? 1e6 : i % 7 * 0.1; });
  expect_right_on<unsigned char>("var", 8 * count, [](u64 i) { return i == 5 ? 254 : 255; });
}

TEST(Operators, MomentsAreExactEnoughOverEachTypesWholeRange) {
  Random random(14);
  for (const Subject& subject : all_subjects()) {
    if (!subject.op.starts_with("mean") && subject.op != "var" && subject.op != "norm") continue;
    for (u64 i = 0; i < rounds(150) && !HasFailure(); ++i) {
      const Values values = random.among({Values::one_magnitude, Values::many_magnitudes, Values::last_bits});
      const u64 count = random.extent(i % 16 == 0 ? 3000 : 40);
      expect_right_every_way(random_case(random, subject, array_of(subject, count), values));
    }
  }
}

// Joins a state with itself until it stands for 2^47 elements.
template <class Op, class T>
void expect_same_at_any_count(T low, T high) {
  const Bound<Op, T> op;
  auto state = op.combine(op.lift(low), op.lift(high));
  const auto expected = op.finish(state, 2);
  for (int doublings = 1; doublings < 47; ++doublings) {
    state = op.combine(state, state);
    ASSERT_EQ(op.finish(state, u64{2} << doublings), expected) << Op::name << ", " << doublings;
  }
}

template <class... T>
void expect_no_count_overflows() {
  const auto both = []<class U>(U low, U high) {
    expect_same_at_any_count<Mean>(low, high);
    expect_same_at_any_count<Var>(low, high);
  };
  (both(std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()), ...);
  (both(static_cast<T>(std::numeric_limits<T>::max() - 1), std::numeric_limits<T>::max()), ...);
}

TEST(Operators, NoCountOverflowsAMeanOrAVariance) {
  expect_no_count_overflows<signed char, unsigned char, short, unsigned short, int, u32, i64, u64, float,
                            double>();
}

TEST(Operators, NormDoesNotOverflowOrUnderflowInFloat) {
  expect_right_on<float>("norm", 16, [](u64) { return 1e30; });
  expect_right_on<float>("norm", 16, [](u64) { return 1e-30; });
}

}  // namespace
}  // namespace redtune::test
