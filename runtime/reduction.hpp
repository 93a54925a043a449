// A reduction whose operator and element type are known only at run time.
#pragma once

#include <string>

#include "redtune/problem.hpp"

namespace redtune {

struct Reduction {
  std::string op = "sum";
  Type type = Type::f32;
  Problem problem;
  Memory memory = Memory::device;
  bool batch = false;  // Each of the problem's rows is an array of its own, as for reduce_batch.
};

}  // namespace redtune
