#include "harness/catalog.hpp"

#include <limits>

#include "harness/operator_table.hpp"
#include "redtune/operators.hpp"

namespace redtune::harness {
namespace {

Problem plain_sizes(const Workload& workload, u64 segments) {
  Problem problem;
  problem.layout = workload.layout;
  problem.rows = workload.shape.size() == 2 ? workload.shape.front() : 1;
  problem.columns = workload.shape.back();
  problem.pitch = workload.pitch != 0 ? workload.pitch : problem.columns;
  if (workload.layout == Layout::whole && problem.pitch == problem.columns) {
    problem.columns = problem.pitch = problem.rows * problem.columns;
    problem.rows = 1;
  }
  if (workload.batch != 0) {
    constexpr u64 gap_elements = 256;  // Keeps every array aligned as the first is.
    problem.layout = Layout::rows;
    problem.rows = workload.batch;
    problem.pitch = round_up(problem.columns, gap_elements) + gap_elements;
  }
  if (workload.layout == Layout::segments) {
    const u32 narrowest = problem.columns <= std::numeric_limits<int>::max() ? 4 : 8;
    problem.rows = segments;
    problem.promised_longest = workload.longest;
    problem.offset_bytes = workload.offset_bytes != 0 ? workload.offset_bytes : narrowest;
  }
  return problem;
}

Problem tensor_sizes(const Workload& workload) {
  if (workload.memory != Memory::device)
    throw InputError("a tensor is timed only in device memory; leave out --memory");
  if (workload.batch != 0) throw InputError("a batch is of whole arrays, not of tensors");
  if (workload.kernel)
    throw InputError("a kernel of your own reduces an array, its rows or its columns, not a tensor");
  if (!workload.input_file.empty() && !workload.strides.empty())
    throw InputError("a file's elements are timed in C order, and take no strides");
  const View view = view_of(workload);
  if (const std::string flaw = flaw_in(view); !flaw.empty()) throw InputError(flaw);
  return redtune::problem_of(view);
}

}  // namespace

// Each of the library's operators needs its row in operator_table.hpp.
#define REDTUNE_ROW(Name, text, summary) static_assert(operator_row(text).name == (text));
REDTUNE_OPERATORS(REDTUNE_ROW)
#undef REDTUNE_ROW

View view_of(const Workload& workload) { return {workload.shape, workload.strides, workload.axes}; }

Problem problem_of(const Workload& workload, u64 segments) {
  Problem problem =
      workload.layout == Layout::tensor ? tensor_sizes(workload) : plain_sizes(workload, segments);
  const std::optional<OperatorSpec>& own = workload.own_operator;
  problem.traits =
      own ? OperatorTraits{bytes_of(workload.type), own->state_bytes, own->result_bytes, own->order_free}
          : traits_of(workload.op, workload.type);
  problem.misalignment_bytes = workload.misalign * bytes_of(workload.type) % vector_bytes;
  return problem;
}

Reduction reduction_of(const Workload& workload, const Problem& problem) {
  return {workload.op, workload.type, problem, workload.memory, workload.batch != 0};
}

Layout served_layout_of(const Workload& workload) {
  return workload.layout == Layout::tensor ? tensor_sizes(workload).layout : workload.layout;
}

std::optional<Config> config_of(const Candidate& candidate) {
  for (const VariantInfo& variant : variants) {
    if (candidate.variant == variant.name) {
      return Config{variant.id,        candidate.block,      candidate.grid, candidate.shared_bytes,
                    candidate.streams, candidate.chunk_bytes};
    }
  }
  return std::nullopt;
}

Candidate candidate_of(const Config& config) {
  return {info(config.variant).name, config.block, config.grid, config.shared_bytes, config.streams, {},
          config.chunk_bytes};
}

}  // namespace redtune::harness
