// A tensor's data and reference, against the library's own reading of the same view.
#include <gmock/gmock.h>

#include <set>

#include "harness/catalog.hpp"
#include "harness/data/numbers.hpp"
#include "harness/data/reference.hpp"
#include "harness/data/trials.hpp"
#include "harness/operator_table.hpp"
#include "redtune/host/gather.hpp"
#include "tests/harness/random_views.hpp"

namespace redtune::harness::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

// The view's memory from its lowest address, as fill_tensor writes it.
std::vector<char> memory_of(const StridedView& view, const Pattern& pattern) {
  const u32 bytes = bytes_of(pattern.type);
  std::vector<char> memory(view.index_at(view.end) * bytes, '\x7f');
  const auto at = [&](i64 offset) { return &memory.at(view.index_at(offset) * bytes); };
  for (u64 i = 0; i < view.stored.size(); ++i) {
    const i64 offset = view.stored.offset_of(i);
    if (is_real(pattern.type)) {
      store_number(pattern.type, pattern.real_at(view.index_at(offset)), at(offset));
    } else {
      const i64 integer = pattern.integer_at(view.index_at(offset));
      std::memcpy(at(offset), &integer, bytes);
    }
  }
  for (u64 output = 0; pattern.kind == Pattern::Kind::spike && output < view.kept.size(); ++output)
    store_number(pattern.type, pattern.spike, at(view.spike_offset(pattern, output)));
  return memory;
}

// Each output's elements as a row, read by the library's merged problem.
std::vector<char> rows_of(const Problem& problem, const char* data) {
  const u32 bytes = problem.traits.element_bytes;
  std::vector<char> rows(element_count(problem) * bytes);
  if (problem.layout == Layout::tensor) {
    detail::gather_rows(problem, data, 0, element_count(problem), rows.data());
    return rows;
  }
  for (u64 i = 0; i < element_count(problem); ++i) {
    const bool down = problem.layout == Layout::columns;
    const u64 row = down ? i % problem.rows : i / problem.columns;
    const u64 column = down ? i / problem.rows : i % problem.columns;
    std::memcpy(&rows[i * bytes], data + (row * problem.pitch + column) * bytes, bytes);
  }
  return rows;
}

// By the rule of the GPU's inspection.
bool agree(const ResultFormat& format, const Expected& expected, const char* results) {
  for (u64 output = 0; output * format.bytes() < expected.results.size(); ++output) {
    const char* wanted = &expected.results[output * format.bytes()];
    const char* got = results + output * format.bytes();
    if (format.indexed && std::memcmp(wanted + 8, got + 8, 8) != 0) return false;
    for (u32 value = 0; value < format.values; ++value) {
      const long double a = load_number(format.type, got + value * format.value_bytes);
      const long double b = load_number(format.type, wanted + value * format.value_bytes);
      const double tolerance =
          expected.tolerances.empty() ? 0 : expected.tolerances.at(output * format.values + value);
      if (a != b &&
          !(std::isnan(b) ? std::isnan(a) : std::isfinite(b) && std::abs(a - b) <= std::abs(tolerance)))
        return false;
    }
  }
  return true;
}

TEST(TensorReference, AgreesWithThatOfTheGatheredRows) {
  test::Random random(15);
  std::set<std::pair<Layout, bool>> seen;
  for (u64 round = 0; round < 600; ++round) {
    const std::string_view op = operator_rows::all[round % std::size(operator_rows::all)].name;
    const auto type = static_cast<Type>(random.below(type_names.size()));
    const Workload workload = random_view(random, op, type, 300, random.one_in(4));
    const Problem problem = problem_of(workload);
    const StridedView view = strided_view_of(workload);
    ASSERT_EQ(view.kept.size(), output_count(problem)) << view_text(workload);
    seen.emplace(problem.layout, view.may_alias);
    const Problem rows{Layout::rows, view.kept.size(), view.reduced.size(), view.reduced.size()};
    std::vector<Pattern> patterns = audit_patterns(op, type, problem, round);
    patterns.push_back(timing_pattern(op, type, round));
    for (const Pattern& plain : patterns) {
      const Pattern pattern = suited_to(view, plain);
      const std::vector<char> memory = memory_of(view, pattern);
      const std::vector<char> elements = rows_of(problem, &memory.at(view.index_at(0) * bytes_of(type)));
      const Pattern from_memory{Pattern::Kind::wide, type};
      const Expected gathered = reference(op, rows, {}, from_memory, elements.data());
      const ResultFormat format = result_format(op, type);
      ASSERT_TRUE(agree(format, reference(op, view, pattern), gathered.results.data()))
          << view_text(workload) << " on " << describe(pattern);
      ASSERT_TRUE(agree(format, reference(op, view, from_memory, memory.data()), gathered.results.data()))
          << view_text(workload);
    }
  }
  EXPECT_EQ(seen.size(), 5U);  // Each layout, and tensors that share addresses.
}

TEST(TensorReference, JoinsChunksThatEndInsideARun) {
  const Workload workload{.layout = Layout::tensor,
                          .op = "argmax",
                          .type = Type::i32,
                          .shape = {701, 2, 301},
                          .axes = {0, 2},
                          .strides = {-1, 1'000'000, 701}};
  const StridedView view = strided_view_of(workload);
  const Pattern pattern{Pattern::Kind::wide, Type::i32, 3};
  const std::vector<char> memory = memory_of(view, pattern);
  const std::vector<char> rows = rows_of(problem_of(workload), &memory.at(view.index_at(0) * 4));
  EXPECT_EQ(reference("argmax", view, pattern).results,
            reference("argmax", {Layout::rows, 2, 701 * 301, 701 * 301}, {}, pattern, rows.data()).results);
}

TEST(TensorReference, AllowsRoundingWhereRepeatedValuesOutgrowAFloat) {
  const auto tolerances = [](u64 repeats) {
    const Workload workload{.layout = Layout::tensor, .shape = {repeats}, .axes = {0}, .strides = {0}};
    return reference("sum", strided_view_of(workload), timing_pattern("sum", Type::f32, 1)).tolerances.size();
  };
  EXPECT_EQ(tolerances(1 << 22), 0U);
  EXPECT_EQ(tolerances((1 << 22) + 1), 1U);
}

TEST(TensorReference, OfNoElementsIsTheOperatorsOwn) {
  const StridedView view = strided_view_of({.layout = Layout::tensor, .shape = {2, 0, 3}, .axes = {1, 2}});
  EXPECT_EQ(view.stored.size(), 0U);
  const Pattern spiked{Pattern::Kind::spike, Type::i8, 0, 1, 100};
  EXPECT_THAT(reference("absmax", view, spiked).results, ElementsAre(0, 0));
  EXPECT_EQ(
      describe_result(result_format("meanvar", Type::i8), reference("meanvar", view, spiked).results.data())
          .find_first_of("0123456789i"),
      std::string::npos);
}

TEST(TensorWorkload, IsRefusedWithTheCause) {
  const auto refused = [](Workload workload, const char* cause) {
    workload.layout = Layout::tensor;
    workload.shape = {2, 3};
    EXPECT_THAT([&] { problem_of(workload); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  refused({.axes = {2}}, "axis 2 is out of range");
  refused({.strides = {1}}, "1 strides for 2 dimensions");
  refused({.memory = Memory::pinned}, "--memory");
  refused({.batch = 2}, "batch");
  refused({.kernel = KernelSpec{}}, "kernel");
  refused({.input_file = "x.npy", .strides = {1, 2}}, "no strides");
}

// The audit's data must not fail an operator that is right.
template <class Op>
void expect_library_passes_audit() {
  for (size_t number = 0; number < type_names.size(); ++number) {
    const auto type = static_cast<Type>(number);
    for (const u64 length : {1, 2, 333}) {
      const StridedView view = strided_view_of({.layout = Layout::tensor, .shape = {length}, .axes = {0}});
      for (const Pattern& pattern : audit_patterns(Op::name, type, {}, 7)) {
        const std::vector<char> memory = memory_of(view, pattern);
        with_type(type, [&]<class T>(T) {
          const auto op = bind_to<T>(Op{});
          auto state = op.identity();
          for (u64 i = 0; i < length; ++i)
            state = op.combine(state, op.lift(reinterpret_cast<const T*>(memory.data())[i]));
          const auto result = op.finish(state, length);
          const ResultFormat format = result_format(Op::name, type);
          ASSERT_EQ(format.bytes(), sizeof result);
          EXPECT_TRUE(
              agree(format, reference(Op::name, view, pattern), reinterpret_cast<const char*>(&result)))
              << describe_result(format, &result) << " from " << length << ' ' << name_of(type) << " of "
              << describe(pattern);
        });
      }
    }
  }
}

TEST(Audit, PassesMeanVarAndAbsMax) {
  expect_library_passes_audit<MeanVar>();
  expect_library_passes_audit<AbsMax>();
}

TEST(Reference, KnowsMeanVarAndAbsMax) {
  const auto text = [](const char* op, Type type, const auto& elements) {
    const Problem problem{Layout::whole, 1, elements.size(), elements.size()};
    return describe_result(
        result_format(op, type),
        reference(op, problem, {}, {Pattern::Kind::wide, type}, elements.data()).results.data());
  };
  EXPECT_EQ(text("meanvar", Type::i16, std::vector<short>{1, 2, 3, 6}), "(3, 3.5)");
  EXPECT_EQ(text("meanvar", Type::f64, std::vector{3e300, -3e300, 3e300}), "(1e+300, inf)");
  EXPECT_THAT(text("meanvar", Type::f32, std::vector{1.0F, INFINITY}),
              ::testing::MatchesRegex(".-?nan, -?nan."));
  EXPECT_EQ(text("absmax", Type::i8, std::vector<signed char>{127, -128}), "128");
  EXPECT_EQ(text("absmax", Type::f32, std::vector{2.0F, -2.5F}), "2.5");
  EXPECT_EQ(text("absmax", Type::f32, std::vector{2.0F, NAN, -INFINITY}), "nan");
}

}  // namespace
}  // namespace redtune::harness::testing
