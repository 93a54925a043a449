// A table with the name of that in first_file.cpp, but with more rows and another variant.
#include "redtune/config.hpp"

namespace tuned {
using namespace redtune;

struct Configs {
  static constexpr TunedRow rows[] = {
      {"Another GPU", Layout::whole, "sum", Type::f32, {1, 1}, {667, 1500}, {Variant::tagged, {32}}, 1, ""},
      {"Emulator", Layout::whole, "sum", Type::f32, {1, 1}, {667, 1500}, {Variant::tagged_x2, {160}}, 1, ""},
      {"Emulator",
       Layout::whole,
       "sum",
       Type::f32,
       {1, 1},
       {667, 1500},
       {Variant::tagged, {192}},
       1,
       "",
       Memory::pageable},
      {"Emulator",
       Layout::whole,
       "sum",
       Type::f32,
       {1, 1},
       {667, 1500},
       {Variant::tagged, {224}},
       1,
       "",
       Memory::device,
       true},
  };
};
}  // namespace tuned

#include "tests/headers/sum_ones.hpp"

namespace redtune::test {

TEST(TwoTablesOfOneName, TheSecondFileGetsItsOwn) {
  EXPECT_EQ(blocks_of_each_call(), (std::vector<u32>{160, 160, 192, 224}));
}

}  // namespace redtune::test
