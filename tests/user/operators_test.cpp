// The serial kernels and the laws on the emulator, and the example operators through them.
#include <numeric>

#include "harness/user/operator_checks.hpp"
#include "redtune/traits.hpp"
#include "tests/kernels/simt.hpp"
#include "tests/user/support.hpp"
// The emulator's CUDA comes first.
#include "examples/operators/count_equal.hpp"
#include "examples/operators/histogram4.hpp"
#include "examples/operators/log_sum_exp.hpp"
#include "redtune/own/serial.cuh"
#include "tests/user/lawless.hpp"

namespace redtune::test {
namespace {

using namespace harness;

void launch(u64 threads, const std::function<void()>& kernel) {
  simt::run({.grid = {static_cast<u32>(divide_up(threads, 32))}, .block = {32}}, simt::Order::rising, kernel);
}

template <class T, class Op>
std::string law_broken_by(Op op) {
  own::Facts facts{};
  own::describe<Op, T>(op, &facts);
  const std::vector<char> inputs = law_inputs(type_of<T>());
  std::vector<char> results(law_result_bytes(facts));
  launch(law_samples, [&] {
    own::try_laws<Op, T>({.input = inputs.data(), .results = results.data(), .outputs = law_samples}, op);
  });
  return broken_law(type_of<T>(), fields_of(facts), inputs, results);
}

template <class T, class Op>
std::vector<ResultOf<Op>> serial(Op op, const Problem& problem, const std::vector<T>& input,
                                 const std::vector<u32>& offsets = {},
                                 const std::optional<StridedView>& view = {}) {
  own::Walk walk = walk_of(problem, view);
  walk.parts = std::min<u64>(walk.parts, 3);
  std::vector<StateOf<Op>> states(walk.outputs * walk.parts);
  std::vector<ResultOf<Op>> results(walk.outputs);
  walk.input = input.data() - (view ? view->lowest : 0);
  walk.offsets = offsets.data();
  walk.states = states.data();
  walk.results = results.data();
  launch(states.size(), [&] { own::fold_parts<Op, T>(walk, op); });
  launch(results.size(), [&] { own::fold_states<Op, T>(walk, op); });
  return results;
}

TEST(OwnOperator, TheExamplesKeepTheLaws) {
  EXPECT_EQ(law_broken_by<int>(CountEqual<int>{3}), "");
  EXPECT_EQ(law_broken_by<signed char>(CountEqual<signed char>{-2}), "");
  EXPECT_EQ(law_broken_by<unsigned short>(CountEqual<unsigned short>{0}), "");
  EXPECT_EQ(law_broken_by<unsigned char>(Histogram4{}), "");
  EXPECT_EQ(law_broken_by<float>(LogSumExp{}), "");
  EXPECT_EQ(law_broken_by<__half>(LogSumExp{}), "");
}

TEST(OwnOperator, EachBrokenLawIsNamed) {
  EXPECT_THAT(law_broken_by<int>(MaxFromZero{}), HasSubstr("identity that changes the result: on -"));
  EXPECT_THAT(law_broken_by<int>(Difference{}), HasSubstr("not commutative"));
  EXPECT_THAT(law_broken_by<int>(Midpoint{}), HasSubstr("not associative"));
  EXPECT_THAT(law_broken_by<int>(HastyPack{}), HasSubstr("lift_pack that disagrees"));
}

TEST(OwnOperator, TheSerialRunWalksEachLayout) {
  using testing::ElementsAre;
  const std::vector<int> padded = {1, 2, 3, 99, 4, 5, 6};
  EXPECT_THAT(serial(Adds{}, {Layout::whole, 2, 3, 4}, padded), ElementsAre(21));
  EXPECT_THAT(serial(Adds{}, {Layout::rows, 2, 3, 4}, padded), ElementsAre(6, 15));
  EXPECT_THAT(serial(Adds{}, {Layout::columns, 2, 3, 4}, padded), ElementsAre(5, 7, 9));
  EXPECT_THAT(serial(Adds{}, {Layout::segments, 3, 7, 7, 4}, padded, {0, 2, 2, 7}), ElementsAre(3, 0, 117));
  const StridedView reversed =
      strided_view_of({.layout = Layout::tensor, .shape = {2, 3, 2}, .axes = {0, -1}, .strides = {4, -1, 0}});
  EXPECT_THAT(serial(Adds{}, {Layout::tensor, 3, 4}, padded, {}, reversed), ElementsAre(18, 14, 10));
}

TEST(OwnOperator, TheExamplesGiveKnownAnswers) {
  std::vector<unsigned char> pixels(200);
  std::iota(pixels.begin(), pixels.end(), 0);
  EXPECT_THAT(serial(Histogram4{}, {Layout::whole, 1, 200, 200}, pixels)[0].level,
              testing::ElementsAre(64, 64, 64, 8));
  EXPECT_EQ(serial<int>(CountEqual<int>{3}, {Layout::whole, 1, 4, 4}, {3, 1, 3, -3})[0], 2U);
  const float inf = INFINITY;
  using testing::FloatEq;
  EXPECT_THAT(serial<float>(LogSumExp{}, {Layout::rows, 5, 2, 2},
                            {1000, 1000, -inf, 2, -inf, -inf, inf, inf, NAN, 1}),
              testing::ElementsAre(FloatEq(1000 + std::log(2.0F)), FloatEq(2), -inf, inf, testing::IsNan()));
}

}  // namespace
}  // namespace redtune::test
