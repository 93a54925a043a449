#include "harness/peers/peers.hpp"

#include <gmock/gmock.h>

#include <regex>

namespace redtune::harness {
namespace {

TEST(Peers, AreTimedOnlyOnTheArchitecturesThatTheyWereBuiltFor) {
  const std::string refusal = peers_refusal(999);
  EXPECT_THAT(refusal, ::testing::EndsWith("is sm_999; build redtune with -DCMAKE_CUDA_ARCHITECTURES=999"));
  std::smatch built;
  ASSERT_TRUE(std::regex_search(refusal, built, std::regex("built for sm_([0-9]+)"))) << refusal;
  EXPECT_EQ(peers_refusal(std::stoi(built[1])), "");
}

}  // namespace
}  // namespace redtune::harness
