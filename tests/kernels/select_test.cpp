#include "redtune/select.hpp"

#include <gtest/gtest.h>

#include "tests/kernels/built_ins.hpp"
#include "tests/kernels/cases.hpp"
#include "tests/kernels/devices.hpp"

namespace redtune::test {
namespace {

using detail::Miss;
using detail::Query;

constexpr TunedRow row(Layout layout, const char* op, Variant variant, u32 streams = 1) {
  return {"GPU", layout, op, Type::f32, {1, 1}, {10, 20}, {variant, {256}, {}, 0, streams}, 0, "test"};
}

struct Table {
  static constexpr TunedRow rows[] = {
      row(Layout::whole, "sum", Variant::host_sum), row(Layout::whole, "sum", Variant::ticket),
      row(Layout::whole, "max", Variant::bulk),     row(Layout::rows, "sum", Variant::collector, 2),
      row(Layout::whole, "sum", Variant::shuffle),  row(Layout::whole, "sum", Variant::tagged_x2, 2)};
};

struct Unnamed {};

template <class Configs, Layout L, class Op, class T>
std::vector<Variant> needed(Stage stage) {
  std::vector<Variant> found;
  for (const VariantInfo& variant : variants) {
    if (detail::is_needed<Configs, L, Op, T>(variant.id, stage)) found.push_back(variant.id);
  }
  return found;
}

TEST(Select, VisitsTheRowsOfOneCallInOrderUntilOneIsTaken) {
  std::vector<Variant> visited;
  EXPECT_TRUE((detail::any_row<Table, Layout::whole, Sum, float>([&](const TunedRow& one) {
    visited.push_back(one.config.variant);
    return visited.size() == 2;
  })));
  EXPECT_EQ(visited, (std::vector{Variant::ticket, Variant::shuffle}));
}

TEST(Select, InstantiatesOnlyTheDefaultsAndTheNamedVariants) {
  using enum Variant;
  constexpr Layout whole = Layout::whole;
  EXPECT_EQ((needed<Table, whole, Sum, float>(Stage::main)),
            (std::vector{shuffle, ticket, tagged, tagged_x2, pitched}));
  EXPECT_EQ((needed<Table, whole, Sum, float>(Stage::partials)), (std::vector{shuffle, tagged_x2}));
  EXPECT_TRUE((needed<Table, Layout::rows, Sum, float>(Stage::partials).empty()));

  const auto defaults = needed<Defaults, whole, Sum, float>(Stage::main);
  EXPECT_EQ((needed<Table, whole, Sum, double>(Stage::main)), defaults);
  EXPECT_EQ((needed<Table, whole, Min, float>(Stage::main)), defaults);
  EXPECT_EQ((needed<Table, whole, Unnamed, float>(Stage::main)), defaults);
}

TEST(Select, ARowCoversItsRangeWithBothEndsOnItsGpuAlone) {
  const auto miss = [](u64 rows, u64 columns, std::string_view gpu = "GPU") {
    return miss_of(Table::rows[0], Query{{Layout::whole, rows, columns, columns}, gpu});
  };
  EXPECT_EQ(miss(1, 10), Miss::none);
  EXPECT_EQ(miss(1, 20), Miss::none);
  EXPECT_EQ(miss(1, 9), Miss::columns);
  EXPECT_EQ(miss(1, 21), Miss::columns);
  EXPECT_EQ(miss(2, 15), Miss::rows);
  EXPECT_EQ(miss(1, 15, "GPU 2"), Miss::gpu);
}

TEST(Select, ARowIsForThePaddingAndAlignmentThatItWasTunedOn) {
  TunedRow tuned = row(Layout::columns, "sum", Variant::columns_vector);
  tuned.rows = {100, 100};
  const auto miss = [&](u64 columns, u64 pitch, u32 misalignment_bytes = 0) {
    return miss_of(tuned, Query{{Layout::columns, 100, columns, pitch, 0, misalignment_bytes, {4}}, "GPU"});
  };
  EXPECT_EQ(miss(13, 13), Miss::none);
  EXPECT_EQ(miss(13, 64), Miss::pitch);
  tuned.alignment = Alignment::aligned;
  EXPECT_EQ(miss(12, 12), Miss::none);
  EXPECT_EQ(miss(13, 13), Miss::alignment);
  EXPECT_EQ(miss(12, 12, 4), Miss::alignment);
  tuned.pitch = 64;
  EXPECT_EQ(miss(13, 64), Miss::none);
  EXPECT_EQ(miss(13, 128), Miss::pitch);
  EXPECT_EQ(miss(12, 12), Miss::pitch);
}

TEST(Select, ASegmentsRowNeedsThePromiseThatItWasTunedUnder) {
  const auto miss = [](Variant variant, u64 longest, u64 promised, Memory memory = Memory::device) {
    TunedRow tuned = row(Layout::segments, "sum", variant);
    tuned.longest_segment = longest;
    tuned.memory = memory;
    return miss_of(
        tuned,
        Query{{.layout = Layout::segments, .columns = 15, .promised_longest = promised}, "GPU", memory});
  };
  using enum Variant;
  EXPECT_EQ(miss(segments_lanes, 15, 15), Miss::none);
  EXPECT_EQ(miss(segments_lanes, 15, 3), Miss::none);
  EXPECT_EQ(miss(segments_lanes, 15, 16), Miss::promise);
  EXPECT_EQ(miss(segments_lanes, 15, 0), Miss::promise);
  EXPECT_EQ(miss(segments_words, any_length, 0), Miss::none);
  EXPECT_EQ(miss(segments_words, any_length, 99), Miss::none);
  // Rows that do not say what they were tuned on.
  EXPECT_EQ(miss(segments_scalars, 0, 0), Miss::promise);
  EXPECT_EQ(miss(segments_words, 0, 0), Miss::promise);
  EXPECT_EQ(miss(segments_lanes, 0, 0, Memory::pinned), Miss::promise);
  EXPECT_EQ(miss(segments_words, 0, 0, Memory::pinned), Miss::none);
}

TEST(Promise, GivesTheDefaultFixedThreadGroupsOnlyWhereTheLongestIsSoonDone) {
  const auto lanes = [](u64 segments, u64 elements, u64 promised) {
    const Config config =
        default_config({Layout::segments, segments, elements, elements, 4, 0, {4, 4, 4}, 0, promised}, sm_90);
    return needs_even_lengths(config.variant) ? config.block.x : 0;
  };
  EXPECT_EQ(lanes(8192, 1 << 16, 0), 0);
  EXPECT_EQ(lanes(8192, 1 << 16, 15), 2);
  EXPECT_EQ(lanes(8192, 1 << 16, 60000), 0);
  EXPECT_EQ(lanes(8192, 1 << 16, ~u64{0}), 0);
  EXPECT_EQ(lanes(262280, 1 << 26, 511), 16);
  EXPECT_EQ(lanes(1 << 23, 1 << 26, 15), 0);
  EXPECT_EQ(lanes(8, 1 << 26, 1 << 23), 0);
}

TEST(Promise, OfAnySizeLeavesTheDefaultLegal) {
  Random random(3);
  for (u64 i = 0; i < rounds(2000); ++i) {
    const Subject& subject = all_subjects()[random.below(all_subjects().size())];
    Problem problem = random_problem(random, Layout::segments, subject.traits, u64{1} << 34);
    problem.promised_longest = random.extent(u64{1} << 36);
    const DeviceLimits& device = all_devices[random.below(std::size(all_devices))];
    ASSERT_EQ(make_plan(default_config(problem, device), problem, device).refusal, "") << describe(problem);
  }
}

TEST(Select, NamesEachElementType) {
  []<int... I>(std::integer_sequence<int, I...>) {
    EXPECT_EQ(std::vector{type_of<TypeAt<I>>()...}, std::vector{static_cast<Type>(I)...});
  }(std::make_integer_sequence<int, 12>{});
  EXPECT_EQ(type_of<long long>(), Type::i64);
  EXPECT_EQ(type_of<Unnamed>(), Type::other);
}

}  // namespace
}  // namespace redtune::test
