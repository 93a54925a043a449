// From a view to a problem, a plan and the rows that host data is gathered into.
#include <gtest/gtest.h>

#include "redtune/defaults.hpp"
#include "redtune/host/gather.hpp"
#include "tests/kernels/devices.hpp"
#include "tests/kernels/views.hpp"

namespace redtune::test {
namespace {

auto sizes_of(const View& view) {
  const Problem problem = problem_of(view);
  return std::tuple(problem.layout, problem.rows, problem.columns, problem.pitch);
}

TEST(View, ComesToASimplerLayoutWhereItCan) {
  using enum Layout;
  EXPECT_EQ(sizes_of({{4, 5, 6}, {}, {2, 0, 1}}), std::tuple(whole, 1, 120, 120));
  EXPECT_EQ(sizes_of({{4, 5}, {8, 1}, {0, 1}}), std::tuple(whole, 4, 5, 8));
  EXPECT_EQ(sizes_of({{4, 1, 5, 6}, {}, {-1}}), std::tuple(rows, 20, 6, 6));
  EXPECT_EQ(sizes_of({{64, 56, 56, 256}, {}, {0, 1, 2}}), std::tuple(columns, 200704, 256, 256));
  EXPECT_EQ(sizes_of({{6, 4}, {1, 7}, {0}}), std::tuple(rows, 4, 6, 7));
  EXPECT_EQ(sizes_of({{4, 0, 6}, {}, {1}}), std::tuple(rows, 24, 0, 0));
  EXPECT_EQ(sizes_of({{}, {}, {}}), std::tuple(whole, 1, 1, 1));
}

TEST(View, KeepsTheDimensionsThatCannotMerge) {
  const Tensor batch_norm{1, 3, {{256, 3136, 1}, {3136, 1, 1}, {64, 802816, 3136}}};
  EXPECT_TRUE(problem_of({{64, 256, 56, 56}, {}, {0, 2, 3}}).tensor == batch_norm);
  // Its memory is one run, but an index has to count in the view's order.
  const Tensor transposed{0, 2, {{6, 1, 4}, {4, 6, 1}}};
  EXPECT_TRUE(problem_of({{6, 4}, {1, 6}, {0, 1}}).tensor == transposed);
}

TEST(View, NamesItsFlaw) {
  EXPECT_EQ(flaw_in({{4, 5}, {}, {-2, 1}}), "");
  EXPECT_EQ(flaw_in({{4, 5}, {}, {2}}), "axis 2 is out of range for 2 dimensions");
  EXPECT_EQ(flaw_in({{4, 5}, {}, {-3}}), "axis -3 is out of range for 2 dimensions");
  EXPECT_EQ(flaw_in({{4, 5}, {}, {1, 1}}), "axis 1 is given twice");
  EXPECT_EQ(flaw_in({{4, 5}, {}, {1, -1}}), "axes 1 and -1 are the same axis");
  EXPECT_EQ(flaw_in({{4, 5}, {1}, {0}}), "there are 1 strides for 2 dimensions");
  EXPECT_EQ(flaw_in({{4, -5}, {}, {0}}), "axis 1 has the negative extent -5");
  EXPECT_EQ(flaw_in({std::vector(9, 1), {}, {0}}), "the shape has 9 dimensions; the most is 8");
  EXPECT_EQ(flaw_in({{1 << 24, 1 << 24}, {0, 0}, {0}}), "the shape has more than 2^47 elements");
  EXPECT_EQ(flaw_in({{3, 5}, {-(i64{1} << 47), 1}, {0}}),
            "the stride -140737488355328 of axis 0 reaches past 2^47 elements");
}

TEST(View, IsGatheredIntoRowsInCOrder) {
  Random random(15);
  const Subject& subject = subject_of("sum", Type::u16);
  for (u64 round = 0; round < rounds(300); ++round) {
    const Case test = random_case(random, subject, random_view(random, 2000));
    if (test.problem.layout != Layout::tensor) continue;
    const std::byte* origin = test.input.data() + test.origin_bytes;
    Bytes expected;
    for (const i64 output : test.view_outputs) {
      for (const i64 element : test.view_elements)
        expected.insert(expected.end(), origin + 2 * (output + element), origin + 2 * (output + element + 1));
    }
    Bytes found(expected.size());
    const u64 cut = random.below(found.size() / 2);
    detail::gather_rows(test.problem, origin, 0, cut, found.data());
    detail::gather_rows(test.problem, origin, cut, found.size() / 2 - cut, &found[2 * cut]);
    ASSERT_TRUE(found == expected) << describe(test);
  }
}

TEST(View, HasADefaultThatIsNeverRefused) {
  Random random(16);
  for (u64 round = 0; round < rounds(5000); ++round) {
    Problem problem = problem_of(random_view(random, u64{1} << random.below(40)));
    problem.traits = all_subjects()[random.below(all_subjects().size())].traits;
    if (random.one_in(4)) problem.traits.state_bytes = 1 + random.extent(511);
    const DeviceLimits& device = all_devices[round % std::size(all_devices)];
    const Config config = fitted_to({255, 0, 256}, default_config(problem, device));
    ASSERT_TRUE(is_default(config.variant, problem.layout));
    ASSERT_EQ(make_plan(config, problem, device, {255, 0, 256}).refusal, "") << describe(problem);
  }
}

}  // namespace
}  // namespace redtune::test
