#include "tests/kernels/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "harness/catalog.hpp"
#include "harness/data/pattern.hpp"
#include "harness/element_values.hpp"
#include "redtune/traits.hpp"
#include "runtime/dispatch.hpp"

namespace redtune::test {
namespace {

template <class T>
T element_of(double value) {
  if constexpr (is_float<T>) {
    return narrow<T>(static_cast<Wide<T>>(value));
  } else {
    return static_cast<T>(static_cast<i64>(value));
  }
}

// `additive` leaves out the largest finite floats, whose sum overflows in some orders and not in others.
template <class T>
T special_element(Random& random, bool additive) {
  const T end = narrow<T>(random.one_in(2) ? extreme_of<T, true>() : extreme_of<T, false>());
  if constexpr (is_float<T>) {
    using Bits = Either<sizeof(T) == 2, unsigned short, Either<sizeof(T) == 4, u32, u64>>;
    if (random.one_in(3)) return element_of<T>(random.one_in(2) ? NAN : -NAN);
    if (!additive && random.one_in(2)) {  // The largest finite number, or the smallest subnormal.
      return bit_cast<T>(static_cast<Bits>(random.one_in(2) ? bit_cast<Bits>(end) - 1 : 1));
    }
  }
  return end;
}

template <class T>
T wide_element(Random& random) {
  if constexpr (is_float<T>) {
    const int span = is_same<T, __half> ? 12 : 30;
    const double fraction = std::ldexp(static_cast<double>(static_cast<i64>(random.bits())), -63);
    return element_of<T>(std::ldexp(fraction, static_cast<int>(random.below(u64{2} * span)) - span));
  } else {
    return static_cast<T>(random.bits());
  }
}

// Draws finite elements by their bits, in which a float's magnitudes lie in order as an integer's do.
template <class T>
class WholeRange {
 public:
  // A float sum's elements stay far enough below the largest float that no order of adding overflows.
  WholeRange(Random& random, bool summed)
      : random_(random),
        largest_(bit_cast<Bits>(narrow<T>(extreme_of<T, true>())) - (is_float<T> ? 1 : 0) -
                 (summed && is_float<T> && !is_same<T, __half> ? 32 * binade : 0)),
        centre_(random.among({any(), any(), any(), largest_ - random.below(4), random.below(4 * binade)})),
        sign_(random.bits()),
        mixed_(random.one_in(2)),
        steps_(random.among<u64>({2, 7, 100})) {}

  T next(Values values, bool outlier) {
    if (values == Values::last_bits) return near(outlier && mixed_ ? 1 << 20 : steps_, sign_);
    const u64 sign = mixed_ ? random_.bits() : sign_;
    if (values == Values::many_magnitudes && (outlier || steps_ == 2)) return with_sign(any(), sign);
    return near(is_float<T> ? 3 * binade : centre_ / 2 + 1, sign);
  }

 private:
  using Bits = Either<sizeof(T) <= 2, Either<sizeof(T) == 1, unsigned char, unsigned short>,
                      Either<sizeof(T) == 4, u32, u64>>;
  static constexpr u64 binade = is_float<T> ? u64{1} << (harness::precision_bits(type_of<T>()) - 1) : 1;

  u64 any() { return random_.below(largest_) >> (is_float<T> ? 0 : random_.below(8 * sizeof(T))); }
  T near(u64 reach, u64 sign) { return with_sign(centre_ - lesser(centre_, random_.below(reach)), sign); }

  static T with_sign(u64 size, u64 sign) {
    const u64 opposite = is_float<T> ? size | u64{1} << (8 * sizeof(T) - 1) : ~size;
    return bit_cast<T>(static_cast<Bits>(sign % 2 == 0 ? size : opposite));
  }

  Random& random_;
  u64 largest_;
  u64 centre_;
  u64 sign_;
  bool mixed_;
  u64 steps_;
};

template <class T>
Bytes random_elements(Random& random, Values values, u64 count, bool additive) {
  const T constant = random.one_in(2) ? special_element<T>(random, additive) : wide_element<T>(random);
  const u64 gap = 1 + random.extent(count);
  const double far = is_half<T> || sizeof(T) == 1 ? 100 : std::ldexp(1, 5 * sizeof(T));
  WholeRange<T> range(random, additive);
  const auto next = [&] {
    const double small = random.among({is_signed<T> ? -2.0 : 3.0, 1.0, 2.0});
    switch (values) {
      case Values::small_integers: return element_of<T>(small);
      case Values::wide: return wide_element<T>(random);
      case Values::sprinkled:
        return random.one_in(gap) ? special_element<T>(random, additive) : element_of<T>(small);
      case Values::constant: return constant;
      case Values::zeros: return element_of<T>(random.one_in(4 * gap) ? small : random.among({0.0, -0.0}));
      case Values::far_from_zero: return element_of<T>(far + small);
      default: return range.next(values, random.one_in(gap));
    }
  };
  Bytes bytes(count * sizeof(T));
  for (u64 i = 0; i < count; ++i) {
    const T element = next();
    std::memcpy(&bytes[i * sizeof(T)], &element, sizeof(T));
  }
  return bytes;
}

// Lengths are in proportion to weights: all alike, or mostly empty or tiny beside a few huge ones.
std::vector<u64> random_offsets(Random& random, u64 segments, u64 elements) {
  const u64 first = random.one_in(3) ? random.extent(elements) : 0;
  const u64 used = elements - first - (random.one_in(4) ? random.extent(elements - first) : 0);
  const u64 least = random.among<u64>({0, 0, 1, 8});
  const u64 spread = random.among<u64>({1, 2, 16});
  const u64 huge_gap = 1 + random.extent(4 * segments);
  std::vector<u64> offsets{0};
  for (u64 i = 0; i < segments; ++i) {
    const u64 weight = random.one_in(huge_gap) ? random.extent(8 * segments) : least + random.below(spread);
    offsets.push_back(offsets.back() + weight);
  }
  const u64 total = greater<u64>(offsets.back(), 1);
  for (u64& offset : offsets) offset = first + static_cast<u64>(static_cast<Number>(offset) * used / total);
  return offsets;
}

}  // namespace

u64 Random::extent(u64 limit) {
  const u64 widths = std::bit_width(limit | 1);
  const u64 power = u64{1} << greater(below(widths), below(widths));
  switch (below(8)) {
    case 0: return lesser(limit, among<u64>({0, 0, 1, 1, 2, 3, 7, 31, 127, 257, 1021, 4099}));
    case 1:
    case 2: return lesser(limit, power);
    case 3:
    case 4: return lesser(limit, power * among<u64>({1, 1, 3}) + below(3) - 1);
    default: return lesser(limit, power + below(power));
  }
}

u64 rounds(u64 usual) {
  const char* effort = std::getenv("REDTUNE_TEST_EFFORT");
  return effort == nullptr ? usual : usual * greater<u64>(std::stoull(effort), 1);
}

const std::vector<Subject>& all_subjects() {
  static const auto subjects = [] {
    std::vector<Subject> all;
#define REDTUNE_ROW(Name, text, summary)                                                                 \
  for (int type = 0; type < static_cast<int>(Type::other); ++type) {                                     \
    with_type(static_cast<Type>(type),                                                                   \
              [&]<class T>(T) { all.push_back({text, type_of<T>(), traits_of<Bound<Name, T>, T>()}); }); \
  }
    REDTUNE_OPERATORS(REDTUNE_ROW)
#undef REDTUNE_ROW
    return all;
  }();
  return subjects;
}

const Subject& subject_of(std::string_view op, Type type) {
  const auto& all = all_subjects();
  return all.at(std::ranges::find_if(all, [&](auto& one) { return one.op == op && one.type == type; }) -
                all.begin());
}

Problem random_problem(Random& random, Layout layout, OperatorTraits traits, u64 limit) {
  Problem problem{.layout = layout, .traits = traits};
  if (random.one_in(2)) {
    problem.misalignment_bytes = random.below(vector_bytes) / traits.element_bytes * traits.element_bytes;
  }
  problem.pitch = problem.columns = random.extent(limit);
  if (layout == Layout::segments) {
    problem.rows = random.extent(limit / 8);
    problem.offset_bytes = random.among({4U, 8U});
  } else if (layout != Layout::whole || random.one_in(2)) {
    problem.rows = random.extent(limit / greater<u64>(problem.columns, 4));
    if (random.one_in(2)) std::swap(problem.rows, problem.columns);
    const u64 columns = problem.columns;
    problem.pitch = random.among({columns, columns, columns + 1 + random.below(9), round_up(columns, 16)});
  }
  return problem;
}

Bytes random_input(Random& random, const Subject& subject, Values values, u64 count) {
  const bool additive = subject.op == "sum";
  return with_type(subject.type,
                   [&]<class T>(T) { return random_elements<T>(random, values, count, additive); });
}

Case random_case(Random& random, const Subject& subject, const Problem& problem,
                 std::optional<Values> values) {
  Case test{subject, problem};
  u64 stored = element_count(problem);
  if (problem.layout == Layout::segments) {
    test.offsets = random_offsets(random, problem.rows, problem.columns);
  } else if (stored > 0) {
    stored = (problem.rows - 1) * problem.pitch + problem.columns;
  }
  using enum Values;
  test.values = values.value_or(random.among({small_integers, wide, wide, sprinkled, constant, zeros,
                                              far_from_zero, one_magnitude, many_magnitudes, last_bits}));
  test.input = random_input(random, subject, test.values, stored);
  return test;
}

Bytes offset_bytes(const Case& test, u64 skipped) {
  const u32 width = test.problem.offset_bytes;
  Bytes bytes(test.offsets.size() * width);
  for (size_t i = 0; i < test.offsets.size(); ++i) {
    const u64 offset = test.offsets[i] + skipped;
    std::memcpy(&bytes[i * width], &offset, width);
  }
  return bytes;
}

Number load_number(Type type, const std::byte* address) {
  return with_type(type, [&](auto element) -> Number {
    std::memcpy(static_cast<void*>(&element), address, sizeof(element));
    return harness::value_of_element(element);
  });
}

std::string describe(const Problem& problem) {
  std::string layout(name_of(problem.layout));
  for (u32 i = 0; i < problem.tensor.count; ++i) {
    const Dimension& one = problem.tensor.at[i];
    layout +=
        fmt::format(" ({} {} by {})", i < problem.tensor.kept ? "keep" : "reduce", one.extent, one.stride);
  }
  return fmt::format("{} {}x{}, pitch {}, {} bytes past alignment, offsets of {} bytes", layout, problem.rows,
                     problem.columns, problem.pitch, problem.misalignment_bytes, problem.offset_bytes);
}

std::string describe(const Case& test) {
  return fmt::format("{} of {} (values of kind {}), {}", test.subject.op, name_of(test.subject.type),
                     static_cast<int>(test.values), describe(test.problem));
}

std::string describe(const Config& config) {
  return fmt::format("{}, block {}x{}x{}, grid {} by rule {}, Ns {}, {} streams", info(config.variant).name,
                     config.block.x, config.block.y, config.block.z, config.grid.count,
                     static_cast<int>(config.grid.rule), config.shared_bytes, config.streams);
}

}  // namespace redtune::test
