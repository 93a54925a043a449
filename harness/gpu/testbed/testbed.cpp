#include "harness/gpu/testbed/testbed.hpp"

#include <fmt/format.h>

#include <limits>

#include "harness/catalog.hpp"
#include "harness/data/offsets.hpp"
#include "harness/data/trials.hpp"
#include "harness/gpu/testbed/fill.hpp"
#include "harness/gpu/testbed/own_operator.hpp"
#include "harness/host/file_reduction.hpp"
#include "harness/promise.hpp"
#include "runtime/errors.hpp"

namespace redtune::harness {
namespace {

constexpr u64 alignment = 256;
constexpr u64 spare_bytes = 64 << 20;  // For scratch and code.
// A broadcast tensor needs no memory for its elements, but the reference visits each.
constexpr u64 max_tensor_elements = u64{1} << 38;

// Where each part of Testbed::results_ starts.
struct ResultPlaces {
  ResultPlaces(const Problem& problem, const ResultFormat& format)
      : expected(output + round_up(written_bytes(problem), alignment) + guard_bytes),
        previous(expected + round_up(written_bytes(problem), alignment)),
        tolerances(previous + round_up(written_bytes(problem), alignment)),
        end(tolerances + written_bytes(problem) / format.bytes() * format.values * sizeof(double)) {}

  u64 output = guard_bytes;
  u64 expected;
  u64 previous;
  u64 tolerances;
  u64 end;
};

double gibibytes(double bytes) { return bytes / (1 << 30); }

}  // namespace

Testbed::Testbed(cudaStream_t stream) : stream_(stream), claim_(sizeof(u32)) {
  check(cudaMemsetAsync(claim_.data(), 0, claim_.size(), stream_));
  reserve_scratch(1 << 20, 1 << 20);
}

void Testbed::allocate(u64 input_bytes) {
  const u64 result_bytes = ResultPlaces(problem_, format_).end;
  if (input_bytes <= input_.size() && result_bytes <= results_.size()) return;
  input_ = {};
  results_ = {};
  size_t free = 0;
  size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  if (const u64 needed = input_bytes + result_bytes + spare_bytes; needed > free) {
    throw InputError(
        fmt::format("{} elements and their results need {:.1f} GiB; this GPU has {:.1f} GiB free",
                    element_count(problem_), gibibytes(static_cast<double>(needed)),
                    gibibytes(static_cast<double>(free))));
  }
  input_.reserve(input_bytes);
  results_.reserve(result_bytes);
}

void Testbed::set_up(const Workload& workload, u64 seed, OwnOperator* own_operator) {
  workload_ = workload;
  own_operator_ = own_operator;
  problem_ = problem_of(workload);
  format_ = own_operator != nullptr ? own_operator->format() : result_format(workload.op, workload.type);
  const u64 element_bytes = problem_.traits.element_bytes;
  const u64 margin_bytes = guard_bytes + workload.misalign * element_bytes;
  view_.reset();
  input_place_ = margin_bytes;
  u64 extent = extent_of(problem_);
  if (workload.layout == Layout::tensor) {
    if (element_count(problem_) > max_tensor_elements)
      throw InputError(fmt::format("the tensor has {} elements; the most that can be checked is 2^38",
                                   element_count(problem_)));
    view_ = strided_view_of(workload);
    input_place_ += round_up(static_cast<u64>(-view_->lowest) * element_bytes, alignment);
    // The floor of an overlapping view reads more than the view spans.
    extent = std::max(static_cast<u64>(view_->end), read_bytes(problem_) / element_bytes);
  }
  offsets_place_ = round_up(input_place_ + extent * element_bytes + margin_bytes, alignment);
  allocate(offsets_place_);  // Refuses a huge workload before any time goes into its offsets.
  offsets_.clear();
  if (workload.layout == Layout::segments) {
    if (problem_.offset_bytes == 4 && problem_.columns > std::numeric_limits<int>::max()) {
      throw InputError(fmt::format("i32 offsets cannot reach {} elements", problem_.columns));
    }
    offsets_ = draw_offsets(workload, seed);
    problem_ = problem_of(workload, offsets_.size() - 1);
    problem_.longest_segment = longest_segment(offsets_);
    const u64 bytes = offsets_.size() * problem_.offset_bytes;
    allocate(offsets_place_ + bytes);
    if (problem_.offset_bytes == 4) {
      copy_in(input_.data() + offsets_place_, std::vector<u32>(offsets_.begin(), offsets_.end()).data(),
              bytes);
    } else {
      copy_in(input_.data() + offsets_place_, offsets_.data(), bytes);
    }
  }
  check(cudaMemsetAsync(results_.data(), 0, ResultPlaces(problem_, format_).expected, stream_));
  timing_pattern_ = own_operator != nullptr ? operator_patterns(workload.type, seed).front()
                                            : harness::timing_pattern(workload.op, workload.type, seed);
  file_elements_ = read_input_file(workload);
  timing_expected_ = file_elements_.empty()
                         ? expected_of(timing_pattern_)
                         : host_reference({Pattern::Kind::wide, workload.type}, file_elements_.data());
  timing_loaded_ = false;
  load_timing_data();
}

void Testbed::set_up_bytes(const Workload& workload, const Problem& traffic, u64 input_bytes) {
  workload_ = workload;
  own_operator_ = nullptr;
  problem_ = traffic;
  format_ = {Type::u64, sizeof(u64)};
  view_.reset();
  input_place_ = guard_bytes;
  offsets_place_ = round_up(input_place_ + input_bytes + guard_bytes, alignment);
  has_tolerances_ = false;
  allocate(offsets_place_);
  ++uploads_;
}

void Testbed::copy_in(void* to, const void* from, u64 bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream_));
  check(cudaStreamSynchronize(stream_));
}

void Testbed::fill(const Pattern& pattern) {
  const Buffers where = buffers();
  void* input = const_cast<void*>(where.input);
  const u32 element_bytes = problem_.traits.element_bytes;
  const u64 before = input_place_ / element_bytes;
  if (view_) {
    fill_tensor(input, element_bytes, before, offsets_place_ / element_bytes - before, *view_, pattern,
                stream_);
  } else {
    fill_input(input, before, problem_, where.offsets, pattern, stream_);
  }
}

Expected Testbed::host_reference(const Pattern& pattern, const void* elements) const {
  return view_ ? reference(workload_.op, *view_, pattern, elements)
               : reference(workload_.op, problem_, offsets_, pattern, elements);
}

Expected Testbed::expected_of(const Pattern& pattern) {
  if (own_operator_ == nullptr) return host_reference(pattern, nullptr);
  fill(pattern);
  return own_operator_->reference(problem_, view_, buffers());
}

void Testbed::upload(const Pattern& pattern, const Expected& expected) {
  fill(pattern);
  const ResultPlaces places(problem_, format_);
  copy_in(results_.data() + places.expected, expected.results.data(), expected.results.size());
  copy_in(results_.data() + places.tolerances, expected.tolerances.data(),
          expected.tolerances.size() * sizeof(double));
  has_tolerances_ = !expected.tolerances.empty();
  loaded_ = pattern;
  ++uploads_;
}

void Testbed::load(const Pattern& pattern) {
  timing_loaded_ = false;
  const Pattern suited = view_ ? suited_to(*view_, pattern) : pattern;
  upload(suited, expected_of(suited));
}

void Testbed::load_timing_data() {
  if (timing_loaded_) return;
  upload(timing_pattern_, timing_expected_);
  if (!file_elements_.empty())
    copy_in(const_cast<void*>(buffers().input), file_elements_.data(), file_elements_.size());
  timing_loaded_ = true;
}

void Testbed::reserve_scratch(u64 partials_bytes, u64 zeroed_bytes) {
  if (partials_.reserve(round_up(partials_bytes, alignment) + guard_bytes)) {
    check(cudaMemsetAsync(partials_.data(), 0xff, partials_.size(), stream_));
  }
  if (zeroed_.reserve(zeroed_bytes + guard_bytes))
    check(cudaMemsetAsync(zeroed_.data(), 0, zeroed_.size(), stream_));
}

Buffers Testbed::buffers() const {
  return {input_.data() + input_place_, input_.data() + offsets_place_, results_.data() + guard_bytes,
          partials_.data(), zeroed_.data()};
}

void Testbed::inspect(const Job& job, Inspection::Mode mode, Findings* findings) {
  const ResultPlaces places(problem_, format_);
  char* results = results_.data();
  *findings = {};
  launch_inspection(
      {.mode = mode,
       .format = format_,
       .outputs = written_bytes(problem_) / format_.bytes(),
       .output = results + places.output,
       .expected = results + places.expected,
       .tolerances = has_tolerances_ ? reinterpret_cast<double*>(results + places.tolerances) : nullptr,
       .previous = results + places.previous,
       .partials = partials_.data<u32>(),
       .partials_words = divide_up(job.partials_bytes, sizeof(u32)),
       .zeroed = zeroed_.data<u32>(),
       .zeroed_words = job.zeroed_bytes / sizeof(u32),
       .findings = findings,
       .claim = claim_.data<u32>(),
       .number = ++inspections_},
      stream_);
}

std::string Testbed::explain(const Findings& findings) const {
  const std::string which =
      output_count(problem_) == 1
          ? "the result"
          : fmt::format("output {}", findings.place * format_.bytes() / problem_.traits.result_bytes);
  const std::string data =
      timing_loaded_ && !file_elements_.empty() ? workload_.input_file : describe(loaded_);
  switch (findings.flaw) {
    case Flaw::never_written: return which + " was never written";
    case Flaw::unrepeatable: return fmt::format("{} changed from one launch to the next, on {}", which, data);
    case Flaw::before_output: return fmt::format("wrote {} bytes before its output", findings.place);
    case Flaw::after_output: return fmt::format("wrote {} bytes past its output", findings.place + 1);
    case Flaw::after_partials: return fmt::format("wrote {} bytes past its partials", findings.place + 1);
    case Flaw::scratch_not_zero: return fmt::format("left byte {} of its zeroed scratch set", findings.place);
    default: break;
  }
  u64 expected[2] = {};
  const char* stored =
      results_.data() + ResultPlaces(problem_, format_).expected + findings.place * format_.bytes();
  check(cudaMemcpy(expected, stored, format_.bytes(), cudaMemcpyDeviceToHost));
  return fmt::format("{} is {}, not {}, on {}", which, describe_result(format_, findings.actual),
                     describe_result(format_, expected), data);
}

}  // namespace redtune::harness
