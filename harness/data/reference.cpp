#include "harness/data/reference.hpp"

#include <functional>

#include "harness/data/tallies.hpp"
#include "harness/dispatch.hpp"
#include "harness/element_values.hpp"
#include "harness/operator_table.hpp"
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

  u64 outputs() const { return output_count(problem_); }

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
  template <class Total>
  Total tally_chunk(Total tally, u64 output, u64 first) const {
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

// `exact` says that every order of adding gives the same sum.
template <class V, class Big>
void answer_all(Tally tally, const Walker<V>& walker, Type type, Precision precision, bool exact,
                const Take& take) {
  const auto walk = [&](auto start) { walker.walk([&](u64) { return start; }, take); };
  const auto extreme = [&](bool highest) {
    return with_type(
        type, [&]<class T>(T) { return Extreme<V>{highest, static_cast<V>(end_of_range<T>(!highest))}; });
  };
  std::vector<Big> centres;
  const auto spread = [&](u64 output) {
    return Spread<V, Big>{precision, walker.typical_of(output), centres[output]};
  };
  const auto find_centres = [&] {
    centres.resize(walker.outputs());
    walker.walk(spread,
                [&](u64 output, const Answer& first) { centres[output] = static_cast<Big>(first.second); });
  };

  switch (tally) {
    case Tally::sum:
      if constexpr (std::is_integral_v<V>) {
        return walk(IntegerSum<V>{});
      } else {
        return walk(RealSum<V, Big>{false, exact, precision});
      }
    case Tally::count: return walk(NonZeros<V>{});
    case Tally::min: return walk(extreme(false));
    case Tally::max: return walk(extreme(true));
    case Tally::both_extremes: return walk(BothExtremes<V>{extreme(false), extreme(true)});
    case Tally::magnitude: return walk(LargestMagnitude<V>{{extreme(false), extreme(true)}});
    case Tally::mean: return walk(RealSum<V, Big>{true, exact, precision});
    case Tally::variance: find_centres(); return walker.walk(spread, take);
    case Tally::mean_and_variance:
      find_centres();
      return walker.walk([&](u64 output) { return MeanAndSpread<V, Big>{spread(output)}; }, take);
    case Tally::norm: return walk(SquareSum<V, Big>{precision});
  }
}

}  // namespace

Expected reference(std::string_view op, const Problem& problem, std::span<const i64> offsets,
                   const Pattern& pattern, const void* elements) {
  const OperatorRow& row = operator_row(op);
  const ResultFormat format = result_format(op, pattern.type);
  const bool exact = pattern.kind == Pattern::Kind::small || pattern.kind == Pattern::Kind::spike;
  const bool rounded =
      is_real(format.type) && (row.type == ResultType::real || (row.type == ResultType::total && !exact));
  Expected expected;
  expected.results.resize(output_count(problem) * format.bytes());
  expected.tolerances.resize(rounded ? output_count(problem) * format.values : 0);
  const Take take = [&](u64 output, const Answer& answer) {
    char* result = expected.results.data() + output * format.bytes();
    store_number(format.type, answer.value, result);
    if (format.values == 2) store_number(format.type, answer.second, result + format.value_bytes);
    if (format.indexed) std::memcpy(result + 8, &answer.index, sizeof answer.index);
    if (rounded) expected.tolerances[output * format.values] = answer.tolerance;
    if (rounded && format.values == 2) expected.tolerances[output * 2 + 1] = answer.second_tolerance;
  };
  const Precision precision = format.type == Type::f32 ? Precision::of<float>() : Precision::of<double>();
  const auto answer_in = [&]<class V, class Big>(V, Big) {
    answer_all<V, Big>(row.tally, {problem, offsets, pattern, elements}, pattern.type, precision, exact,
                       take);
  };
  if (pattern.type == Type::f64) {
    static_assert(std::numeric_limits<long double>::max_exponent > 4096, "it must hold a double's square");
    answer_in(0.0, 0.0L);
  } else if (is_real(pattern.type)) {
    answer_in(0.0, 0.0);
  } else if (is_unsigned(pattern.type)) {
    answer_in(u64{}, 0.0L);
  } else {
    answer_in(i64{}, 0.0L);
  }
  return expected;
}

}  // namespace redtune::harness
