#include "harness/data/reference.hpp"

#include <functional>

#include "harness/data/tallies.hpp"
#include "harness/dispatch.hpp"
#include "harness/element_values.hpp"
#include "harness/parallel.hpp"
#include "harness/user/numbers.hpp"

namespace redtune::harness {
namespace {

// One task's elements. Short enough, too, that a plain sum of them loses little.
constexpr u64 chunk_elements = 1 << 16;

using Take = std::function<void(u64 output, const Answer&)>;

template <class V>
class Walker {
 public:
  Walker(const Problem& problem, std::span<const i64> offsets, const Pattern& pattern, const void* elements)
      : problem_(problem), offsets_(offsets), pattern_(pattern), elements_(elements) {}

  // Tallies each output, starting from `start(output)`.
  template <class Start>
  void walk(Start start, const Take& take) const {
    const u64 outputs = output_count(problem_);
    const u64 mean_length = pattern_.is_flat() ? 0 : element_count(problem_) / std::max<u64>(outputs, 1);
    const u64 task_outputs = std::max<u64>(1, chunk_elements / (mean_length + 8));
    parallel_for(divide_up(outputs, task_outputs), [&](u64 task) {
      for (u64 output = task * task_outputs; output < std::min(outputs, (task + 1) * task_outputs);
           ++output) {
        if (!is_long(output))
          take(output, tally_chunk(start(output), output, 0).answer(reach(output).length));
      }
    });

    std::vector<std::pair<u64, u64>> chunks;
    std::vector<decltype(start(0))> tallies;
    for (u64 output = 0; output < outputs; ++output) {
      for (u64 first = 0; is_long(output) && first < reach(output).length; first += chunk_elements) {
        chunks.emplace_back(output, first);
        tallies.push_back(start(output));
      }
    }
    parallel_for(chunks.size(),
                 [&](u64 i) { tallies[i] = tally_chunk(tallies[i], chunks[i].first, chunks[i].second); });
    for (size_t i = 0, next = 0; i < chunks.size(); i = next) {
      for (next = i + 1; next < chunks.size() && chunks[next].second > 0; ++next)
        tallies[i].merge(tallies[next]);
      take(chunks[i].first, tallies[i].answer(reach(chunks[i].first).length));
    }
  }

  // An output's first element, or the background of spiked data.
  V typical_of(u64 output) const {
    const Reach range = reach(output);
    if (range.length == 0) return 0;
    return elements_ == nullptr ? value_at(pattern_, range.first) : element_at(range.first);
  }

 private:
  Reach reach(u64 output) const {
    return reach_of(problem_.layout, problem_.rows, problem_.columns, offsets_.data(), output);
  }
  bool is_long(u64 output) const { return !pattern_.is_flat() && reach(output).length > chunk_elements; }

  static V value_at(const Pattern& pattern, u64 index) {
    return std::is_same_v<V, double> ? static_cast<V>(pattern.real_at(index))
                                     : static_cast<V>(pattern.integer_at(index));
  }

  V element_at(u64 index) const {
    return with_type(pattern_.type, [&]<class T>(T) {
      return value_of_element<V>(static_cast<const T*>(elements_)[index]);
    });
  }

  // Flat data is taken whole, as runs.
  template <class Tally>
  Tally tally_chunk(Tally tally, u64 output, u64 first) const {
    const Pattern pattern = pattern_;
    const Reach range = reach(output);
    if (!pattern.is_flat()) {
      const u64 end = std::min(range.length, first + chunk_elements);
      for (u64 i = first; i < end; ++i) {
        const u64 index = range.first + i * range.step;
        tally.add(elements_ == nullptr ? value_at(pattern, index) : element_at(index), i, 1);
      }
    } else if (range.length > 0) {
      const bool spiked = pattern.kind == Pattern::Kind::spike;
      const u64 place = spiked ? pattern.spike_place(output, range.length) : range.length;
      if (place > 0) tally.add(value_at(pattern, 0), 0, place);
      if (spiked) tally.add(static_cast<V>(pattern.spike), place, 1);
      if (place + 1 < range.length) tally.add(value_at(pattern, 0), place + 1, range.length - place - 1);
    }
    return tally;
  }

  const Problem& problem_;
  std::span<const i64> offsets_;
  Pattern pattern_;
  const void* elements_;
};

template <class V, class Big>
void answer_all(std::string_view op, const Problem& problem, std::span<const i64> offsets,
                const Pattern& pattern, const void* elements, const Take& take) {
  const Walker<V> walker(problem, offsets, pattern, elements);
  const auto walk = [&](auto tally) { walker.walk([&](u64) { return tally; }, take); };
  const Precision precision =
      result_format(op, pattern.type).type == Type::f32 ? Precision::of<float>() : Precision::of<double>();
  const bool exact = pattern.kind == Pattern::Kind::small || pattern.kind == Pattern::Kind::spike;
  const auto extreme = [&](bool highest) {
    return with_type(pattern.type, [&]<class T>(T) {
      return Extreme<V>{highest, static_cast<V>(end_of_range<T>(!highest))};
    });
  };

  if (op == "count") return walk(NonZeros<V>{});
  if (op == "norm") return walk(SquareSum<V, Big>{precision});
  if (op == "minmax") return walk(BothExtremes<V>{extreme(false), extreme(true)});
  if (op.ends_with("min") || op.ends_with("max")) return walk(extreme(op.ends_with("max")));
  if (op == "var") {
    std::vector<Big> centres(output_count(problem));
    const auto start = [&](u64 output) {
      return Spread<V, Big>{precision, walker.typical_of(output), centres[output]};
    };
    walker.walk(start,
                [&](u64 output, const Answer& first) { centres[output] = static_cast<Big>(first.second); });
    return walker.walk(start, take);
  }
  if constexpr (std::is_integral_v<V>) {
    if (op == "sum") return walk(IntegerSum<V>{});
  }
  walk(RealSum<V, Big>{op == "mean", exact, precision});
}

}  // namespace

Expected reference(std::string_view op, const Problem& problem, std::span<const i64> offsets,
                   const Pattern& pattern, const void* elements) {
  const ResultFormat format = result_format(op, pattern.type);
  const bool exact_sum =
      op == "sum" && (pattern.kind == Pattern::Kind::small || pattern.kind == Pattern::Kind::spike);
  const bool rounded = is_real(format.type) && !exact_sum && !op.ends_with("min") && !op.ends_with("max");
  Expected expected;
  expected.results.resize(output_count(problem) * format.bytes());
  expected.tolerances.resize(rounded ? output_count(problem) : 0);
  const Take take = [&](u64 output, const Answer& answer) {
    char* result = expected.results.data() + output * format.bytes();
    store_number(format.type, answer.value, result);
    if (format.values == 2) store_number(format.type, answer.second, result + format.value_bytes);
    if (format.indexed) std::memcpy(result + 8, &answer.index, sizeof answer.index);
    if (rounded) expected.tolerances[output] = answer.tolerance;
  };
  if (pattern.type == Type::f64) {
    static_assert(std::numeric_limits<long double>::max_exponent > 4096, "it must hold a double's square");
    answer_all<double, long double>(op, problem, offsets, pattern, elements, take);
  } else if (is_real(pattern.type)) {
    answer_all<double, double>(op, problem, offsets, pattern, elements, take);
  } else if (is_unsigned(pattern.type)) {
    answer_all<u64, long double>(op, problem, offsets, pattern, elements, take);
  } else {
    answer_all<i64, long double>(op, problem, offsets, pattern, elements, take);
  }
  return expected;
}

}  // namespace redtune::harness
