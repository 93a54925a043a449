#include <algorithm>
#include <set>

#include "harness/data/offsets.hpp"
#include "harness/data/reference.hpp"
#include "harness/data/trials.hpp"
#include "harness/promise.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/files/npy.hpp"
#include "tests/kernels/reference.hpp"
#include "tests/report/scratch.hpp"

namespace redtune::harness {
namespace {

using tuner::testing::contains;

// Fails the test if the type does not hold a value exactly.
void put(test::Case& test, u64 index, long double value) {
  const Problem& problem = test.problem;
  const u64 place = index + index / problem.columns * (problem.pitch - problem.columns);
  with_type(test.subject.type, [&]<class T>(T) {
    const T element = narrow<T>(static_cast<Wide<T>>(value));
    if (!std::isnan(value) && widen(element) != value) ADD_FAILURE() << value << " does not fit";
    std::memcpy(&test.input.at(place * sizeof(T)), &element, sizeof(T));
  });
}

void fill(test::Case& test, const Pattern& pattern) {
  const Problem& problem = test.problem;
  for (u64 i = 0; i < element_count(problem); ++i) {
    const i64 integer = is_real(pattern.type) ? 0 : pattern.integer_at(i);
    const long double whole =
        is_unsigned(pattern.type) ? static_cast<long double>(static_cast<u64>(integer)) : integer;
    put(test, i, is_real(pattern.type) ? pattern.real_at(i) : whole);
  }
  for (u64 output = 0; pattern.kind == Pattern::Kind::spike && output < output_count(problem); ++output) {
    const Reach reach = reach_of(problem.layout, problem.rows, problem.columns, test.offsets.data(), output);
    if (reach.length > 0)
      put(test, reach.first + pattern.spike_place(output, reach.length) * reach.step, pattern.spike);
  }
}

// The tests have a reference of their own, which reads real bytes in one plain loop.
TEST(Reference, AgreesWithAnotherOnEveryPattern) {
  test::Random random(3);
  for (const test::Subject& subject : test::all_subjects()) {
    ASSERT_EQ(result_format(subject.op, subject.type).bytes(), subject.traits.result_bytes);
    const bool chunked = subject.type == Type::f32 || subject.type == Type::i8;
    Problem shape = test::random_problem(random, static_cast<Layout>(random.below(4)), subject.traits, 2000);
    if (chunked) shape = {Layout::columns, 70001, 2, 2, 0, 0, subject.traits};
    test::Case test = test::random_case(random, subject, shape, test::Values::wide);
    const std::vector<i64> offsets(test.offsets.begin(), test.offsets.end());
    std::vector<Pattern> patterns = audit_patterns(subject.op, subject.type, test.problem, 5);
    patterns.push_back(timing_pattern(subject.op, subject.type, 5));
    for (const Pattern& pattern : patterns) {
      fill(test, pattern);
      const Expected expected = reference(subject.op, test.problem, offsets, pattern);
      EXPECT_EQ(test::mismatch(test, std::as_bytes(std::span(expected.results))), "")
          << test::describe(test) << " on " << describe(pattern);
    }
  }
}

TEST(Reference, AllowsNothingOnExactDataAndTheStatedBoundOnOther) {
  const Problem problem{Layout::whole, 1, 1000, 1000};
  EXPECT_TRUE(reference("sum", problem, {}, timing_pattern("sum", Type::f32, 1)).tolerances.empty());
  const Expected constant = reference("sum", problem, {}, {Pattern::Kind::constant, Type::f32});
  EXPECT_NEAR(constant.tolerances.at(0), 64 * 0x1p-24 * 100, 1e-9);
}

TEST(Patterns, PlantExtremesFirstLastAndBetween) {
  std::set<u64> places;
  for (const Pattern& pattern : audit_patterns("argmax", Type::u8, {Layout::whole, 1, 1 << 20, 1 << 20}, 9)) {
    if (pattern.kind == Pattern::Kind::spike) places.insert(pattern.spike_place(0, 1 << 20));
  }
  EXPECT_EQ(*places.begin(), 0U);
  EXPECT_EQ(*places.rbegin(), (1U << 20) - 1);
  EXPECT_EQ(places.size(), 8U);
}

using Offsets = tuner::testing::InScratchFolder;

TEST_F(Offsets, FollowTheirLawAndFillTheShape) {
  using Kind = LengthLaw::Kind;
  for (const LengthLaw law :
       {LengthLaw{Kind::uniform, 0, 15}, {Kind::equal, 77, 77}, {Kind::pareto, 4, 900}}) {
    const std::vector<i64> offsets = draw_offsets({.shape = {100000}, .lengths = law}, 1);
    std::set<u64> lengths;
    for (size_t i = 1; i + 1 < offsets.size(); ++i) lengths.insert(offsets[i] - offsets[i - 1]);
    EXPECT_EQ(*lengths.begin(), law.min);
    EXPECT_EQ(*lengths.rbegin(), law.max);
    EXPECT_EQ(offsets.back(), 100000);
  }
  EXPECT_TRUE(contains(
      complaint_of([] { draw_offsets({.shape = {u64{1} << 40}, .lengths = {Kind::equal, 1, 1}}, 1); }),
      "more than 2147483648 segments"));
}

TEST_F(Offsets, FromAFileRepeat) {
  const int given[] = {5, 7, 7, 10};
  const Workload workload{.shape = {11},
                          .offsets_file = file_with("offsets.npy", format_npy(Type::i32, {4}, given))};
  EXPECT_EQ(draw_offsets(workload, 1), (std::vector<i64>{0, 2, 2, 5, 7, 7, 10, 11}));
}

TEST_F(Offsets, BesideAnInputAreTakenAsTheyAre) {
  const int given[] = {5, 7, 7, 10, 10, 10};
  Workload workload{.shape = {20},
                    .offsets_file = file_with("offsets.npy", format_npy(Type::i32, {6}, given)),
                    .input_file = "input.npy"};
  EXPECT_EQ(draw_offsets(workload, 1), (std::vector<i64>{5, 7, 7, 10, 10, 10}));
  workload.longest = 2;
  EXPECT_TRUE(
      contains(complaint_of([&] { draw_offsets(workload, 1); }), "at most 2 elements, but these reach 3"));
  workload.shape = {9};
  EXPECT_TRUE(contains(complaint_of([&] { draw_offsets(workload, 1); }), "offsets.npy"));
}

TEST_F(Offsets, UnderStressHaveTheGivenCounts) {
  using enum StressLengths::Kind;
  for (const auto kind : {even, one_huge, one_only, heavy_tailed, mostly_empty, part_used}) {
    for (const u64 segments : {1, 2, 1000, 300000}) {
      const std::vector<i64> offsets = draw_offsets({.shape = {64000}, .stress = {kind, segments}}, 1);
      EXPECT_EQ(offsets.size(), segments + 1);
      EXPECT_TRUE(std::ranges::is_sorted(offsets));
      EXPECT_EQ(offsets.back(), kind == part_used ? 1000 : 64000);
    }
  }
  EXPECT_EQ(longest_segment(draw_offsets({.shape = {64000}, .stress = {one_only, 1000}}, 1)), 64000);
  EXPECT_GT(longest_segment(draw_offsets({.shape = {64000}, .stress = {one_huge, 1000}}, 1)), 30000);
}

}  // namespace
}  // namespace redtune::harness
