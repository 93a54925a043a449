// Seeded random reductions with awkward shapes and values, for the emulator and for the GPU.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "redtune/problem.hpp"

namespace redtune::test {

using Bytes = std::vector<std::byte>;
using Number = long double;  // Holds every element of every type.

class Random {
 public:
  explicit Random(u64 seed) : engine_(seed) {}

  u64 bits() { return engine_(); }
  u64 below(u64 limit) { return bits() % limit; }
  bool one_in(u64 count) { return below(count) == 0; }

  // At most `limit`: 0, 1, a prime, a power of two or its neighbour, or any other.
  u64 extent(u64 limit);

  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

// How many cases a random test tries: `usual`, times $REDTUNE_TEST_EFFORT.
u64 rounds(u64 usual);

// An operator on an element type.
struct Subject {
  std::string op;
  Type type;
  OperatorTraits traits;
};

// The built-in operators on the built-in types.
const std::vector<Subject>& all_subjects();
const Subject& subject_of(std::string_view op, Type type);

enum class Values {
  small_integers,
  wide,
  sprinkled,
  constant,
  zeros,
  far_from_zero,
  // These three reach both ends of the type's range, denormals included.
  one_magnitude,
  many_magnitudes,
  last_bits,  // Any offset, and a spread of a few steps of the type.
};

struct Case {
  Subject subject;
  Problem problem;
  std::vector<u64> offsets;
  Values values = Values::wide;
  Bytes input;  // From the first element to the last, with any padding between them.
  // For a view: where its first element is in `input`, and how many elements past that each output starts,
  // and each element of an output.
  u64 origin_bytes = 0;
  std::vector<i64> view_outputs;
  std::vector<i64> view_elements;

  // Where `input` has to start for the problem's misalignment.
  u64 shift_bytes() const { return (problem.misalignment_bytes - origin_bytes) % vector_bytes; }
};

// A shape of about `limit` elements at most. It has no offsets or input yet.
Problem random_problem(Random& random, Layout layout, OperatorTraits traits, u64 limit);

// Fills in a shape, with values of any kind unless one is given.
Case random_case(Random& random, const Subject& subject, const Problem& problem,
                 std::optional<Values> values = {});
Bytes random_input(Random& random, const Subject& subject, Values values, u64 count);

// The offsets as a kernel reads them, if the array has `skipped` more elements in front.
Bytes offset_bytes(const Case& test, u64 skipped = 0);

Number load_number(Type type, const std::byte* address);

std::string describe(const Problem& problem);
std::string describe(const Case& test);
std::string describe(const Config& config);

}  // namespace redtune::test
