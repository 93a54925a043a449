#include "redtune/select.hpp"

#include <gtest/gtest.h>

#include "tests/kernels/built_ins.hpp"

namespace redtune::test {
namespace {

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
  const auto covers = [](u64 rows, u64 columns, std::string_view gpu = "GPU") {
    return detail::covers(Table::rows[0], {Layout::whole, rows, columns, columns}, gpu);
  };
  EXPECT_TRUE(covers(1, 10));
  EXPECT_TRUE(covers(1, 20));
  EXPECT_FALSE(covers(1, 9));
  EXPECT_FALSE(covers(1, 21));
  EXPECT_FALSE(covers(2, 15));
  EXPECT_FALSE(covers(1, 15, "GPU 2"));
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
