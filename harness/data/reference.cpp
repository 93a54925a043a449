#include "harness/data/reference.hpp"

#include <functional>

#include "harness/data/numbers.hpp"
#include "harness/data/tallies.hpp"
#include "harness/element_values.hpp"
#include "harness/operator_table.hpp"
#include "harness/parallel.hpp"
#include "runtime/dispatch.hpp"

namespace redtune::harness {
namespace {

// One task's elements. Short enough, too, that a plain sum of them loses little.
constexpr u64 chunk_elements = 1 << 16;

using Take = std::function<void(u64 output, const Answer&)>;

// Which elements make up each output.
struct Geometry {
  u64 outputs;
  u64 elements;
  std::function<u64(u64 output)> length;
  // The evenly spaced elements that start with an output's element i.
  std::function<Reach(u64 output, u64 i)> run_at;
};

template <class V>
class Walker {
 public:
  Walker(const Geometry& geometry, const Pattern& pattern, const void* elements)
      : geometry_(geometry), pattern_(pattern), elements_(elements) {}

  u64 outputs() const { return geometry_.outputs; }

  // Tallies each output, starting from `start(output)`.
  template <class Start>
  void walk(Start start, const Take& take) const {
    const u64 outputs = geometry_.outputs;
    const u64 mean_length = pattern_.is_flat() ? 0 : geometry_.elements / std::max<u64>(outputs, 1);
    const u64 task_outputs = std::max<u64>(1, chunk_elements / (mean_length + 8));
    parallel_for(divide_up(outputs, task_outputs), [&](u64 task) {
      for (u64 output = task * task_outputs; output < std::min(outputs, (task + 1) * task_outputs);
           ++output) {
        if (!is_long(output))
          take(output, tally_chunk(start(output), output, 0).answer(geometry_.length(output)));
      }
    });

    std::vector<std::pair<u64, u64>> chunks;
    std::vector<decltype(start(0))> tallies;
    for (u64 output = 0; output < outputs; ++output) {
      for (u64 first = 0; is_long(output) && first < geometry_.length(output); first += chunk_elements) {
        chunks.emplace_back(output, first);
        tallies.push_back(start(output));
      }
    }
    parallel_for(chunks.size(),
                 [&](u64 i) { tallies[i] = tally_chunk(tallies[i], chunks[i].first, chunks[i].second); });
    for (size_t i = 0, next = 0; i < chunks.size(); i = next) {
      for (next = i + 1; next < chunks.size() && chunks[next].second > 0; ++next)
        tallies[i].merge(tallies[next]);
      take(chunks[i].first, tallies[i].answer(geometry_.length(chunks[i].first)));
    }
  }

  // An output's first element, or the background of spiked data.
  V typical_of(u64 output) const {
    if (geometry_.length(output) == 0) return 0;
    const u64 first = geometry_.run_at(output, 0).first;
    return elements_ == nullptr ? value_at(pattern_, first) : element_at(first);
  }

 private:
  bool is_long(u64 output) const { return !pattern_.is_flat() && geometry_.length(output) > chunk_elements; }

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
    const u64 length = geometry_.length(output);
    if (!pattern.is_flat()) {
      const u64 end = std::min(length, first + chunk_elements);
      for (u64 i = first; i < end;) {
        const Reach run = geometry_.run_at(output, i);
        u64 index = run.first;
        for (const u64 stop = std::min(end, i + run.length); i < stop; ++i, index += run.step)
          tally.add(elements_ == nullptr ? value_at(pattern, index) : element_at(index), i, 1);
      }
    } else if (length > 0) {
      const bool spiked = pattern.kind == Pattern::Kind::spike;
      const u64 place = spiked ? pattern.spike_place(output, length) : length;
      if (place > 0) tally.add(value_at(pattern, 0), 0, place);
      if (spiked) tally.add(static_cast<V>(pattern.spike), place, 1);
      if (place + 1 < length) tally.add(value_at(pattern, 0), place + 1, length - place - 1);
    }
    return tally;
  }

  const Geometry& geometry_;
  Pattern pattern_;
  const void* elements_;
};

// `exact` says that every order of adding gives the same sum.
template <class V, class Big>
void answer_all(Tally tally, const Walker<V>& walker, Type type, Type result, bool exact, const Take& take) {
  const Precision precision = result == Type::f32 ? Precision::of<float>() : Precision::of<double>();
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
      if (std::is_integral_v<V> && !is_real(result)) return walk(IntegerSum<V>{});
      return walk(RealSum<V, Big>{false, exact, precision});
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

void take_answers(Tally tally, const Geometry& geometry, const Pattern& pattern, const void* elements,
                  Type result, bool exact, const Take& take) {
  const auto answer_in = [&]<class V, class Big>(V, Big) {
    answer_all<V, Big>(tally, {geometry, pattern, elements}, pattern.type, result, exact, take);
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
}

bool has_exact_sums(const Pattern& pattern) {
  return pattern.kind == Pattern::Kind::small || pattern.kind == Pattern::Kind::spike;
}

Expected expected_of(std::string_view op, const Geometry& geometry, const Pattern& pattern,
                     const void* elements, bool exact) {
  const OperatorRow& row = operator_row(op);
  const ResultFormat format = result_format(op, pattern.type);
  const bool rounded =
      is_real(format.type) && (row.type == ResultType::real || (row.type == ResultType::total && !exact));
  Expected expected;
  expected.results.resize(geometry.outputs * format.bytes());
  expected.tolerances.resize(rounded ? geometry.outputs * format.values : 0);
  const Take take = [&](u64 output, const Answer& answer) {
    char* result = expected.results.data() + output * format.bytes();
    store_number(format.type, answer.value, result);
    if (format.values == 2) store_number(format.type, answer.second, result + format.value_bytes);
    if (format.indexed) std::memcpy(result + 8, &answer.index, sizeof answer.index);
    if (rounded) expected.tolerances[output * format.values] = answer.tolerance;
    if (rounded && format.values == 2) expected.tolerances[output * 2 + 1] = answer.second_tolerance;
  };
  take_answers(row.tally, geometry, pattern, elements, format.type, exact, take);
  return expected;
}

Geometry geometry_of(const Problem& problem, std::span<const i64> offsets) {
  const auto run_at = [&problem, offsets](u64 output, u64 i) {
    const Reach all = reach_of(problem.layout, problem.rows, problem.columns, offsets.data(), output);
    return Reach{all.first + i * all.step, all.step, all.length - i};
  };
  return {output_count(problem), element_count(problem),
          [run_at](u64 output) { return run_at(output, 0).length; }, run_at};
}

}  // namespace

Expected reference(std::string_view op, const Problem& problem, std::span<const i64> offsets,
                   const Pattern& pattern, const void* elements) {
  return expected_of(op, geometry_of(problem, offsets), pattern, elements, has_exact_sums(pattern));
}

std::vector<Answer> answers(std::string_view op, const Problem& problem, const Pattern& pattern,
                            const void* elements, bool real) {
  std::vector<Answer> all(output_count(problem));
  take_answers(operator_row(op).tally, geometry_of(problem, {}), pattern, elements,
               real ? Type::f64 : Type::i64, false,
               [&](u64 output, const Answer& answer) { all[output] = answer; });
  return all;
}

Expected reference(std::string_view op, const StridedView& view, const Pattern& pattern,
                   const void* elements) {
  const own::StridedAxes& reduced = view.reduced;
  const u64 length = reduced.size();
  const u64 run_length = reduced.count == 0 ? 1 : reduced.extents[reduced.count - 1];
  const auto step =
      static_cast<u64>(reduced.count == 0 ? 0 : reduced.strides[reduced.count - 1]);  // Modulo 2^64.
  const auto run_at = [&](u64 output, u64 i) {
    return Reach{view.index_at(view.kept.offset_of(output) + reduced.offset_of(i)), step,
                 run_length - i % run_length};
  };
  // Repeated values do not cancel, so their sum may pass the whole numbers that a float holds.
  const bool exact = has_exact_sums(pattern) && (!view.may_alias || length <= 1 << 22);
  return expected_of(op, {view.kept.size(), view.elements(), [&](u64) { return length; }, run_at}, pattern,
                     elements, exact);
}

}  // namespace redtune::harness
