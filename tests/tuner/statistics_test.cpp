#include "tuner/base/statistics.hpp"

#include <gmock/gmock.h>

namespace redtune::tuner {
namespace {

using ::testing::ElementsAre;

TEST(Statistics, OfKnownValues) {
  const std::vector<double> values = {1, 2, 4, 8, 16, 32};
  EXPECT_EQ(median_of(values), 6);
  EXPECT_EQ(median_of({9, 1, 5}), 5);
  EXPECT_EQ(median_of({}), 0);
  EXPECT_EQ(mean_of(values), 10.5);
  EXPECT_EQ(squared_deviations(values), 703.5);
  EXPECT_DOUBLE_EQ(geometric_mean_of(std::vector<double>{2, 8}), 4);
  EXPECT_THAT(trimmed(values, 3), ElementsAre(4, 8));
  EXPECT_THAT(trimmed(values, 5), ElementsAre(2, 4, 8, 16));
  EXPECT_EQ(trimmed(values, 7).size(), values.size());
}

}  // namespace
}  // namespace redtune::tuner
