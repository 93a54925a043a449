// The tensor kernel on random views and configs.
#include "tests/kernels/instances.hpp"

namespace redtune::test {
namespace {

// Twelve pairs have every operator and type.
TEST(EmulatedTensor, Scalars) { expect_right_on_pairs<Variant::tensor_scalars_x16, 12>(15); }
TEST(EmulatedTensor, Runs) { expect_right_on_pairs<Variant::tensor_runs_x8, 12>(15); }
TEST(EmulatedTensor, Columns) { expect_right_on_pairs<Variant::tensor_columns_x8, 12>(15); }

TEST(EmulatedTensor, IndicesWithFewerLoads) {
  expect_right<Variant::tensor_scalars, ArgMax, float>(60);
  expect_right<Variant::tensor_runs, ArgMin, std::int16_t>(60);
  expect_right<Variant::tensor_columns, ArgMax, std::uint8_t>(60);
}

}  // namespace
}  // namespace redtune::test
