// A table whose name does not depend on its rows, as in a header written by hand. second_file.cpp has
// another.
#include "redtune/config.hpp"

namespace tuned {
using namespace redtune;

struct Configs {
  static constexpr TunedRow rows[] = {
      {"Emulator", Layout::whole, "sum", Type::f32, {1, 1}, {667, 1500}, {Variant::tagged, {32}}, 1, ""},
      {"Emulator",
       Layout::whole,
       "sum",
       Type::f32,
       {1, 1},
       {667, 1500},
       {Variant::tagged, {64}},
       1,
       "",
       Memory::pageable},
      {"Emulator",
       Layout::whole,
       "sum",
       Type::f32,
       {1, 1},
       {667, 1500},
       {Variant::tagged, {96}},
       1,
       "",
       Memory::device,
       true},
  };
};
}  // namespace tuned

#include "tests/headers/sum_ones.hpp"

namespace redtune::test {

TEST(TwoTablesOfOneName, TheFirstFileGetsItsOwn) {
  EXPECT_EQ(blocks_of_each_call(), (std::vector<u32>{32, 32, 64, 96}));
}

}  // namespace redtune::test
