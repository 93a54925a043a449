// The members of what the worker's socket and the journal carry, for codec.hpp.
#pragma once

#include <string>
#include <vector>

#include "harness/measurer.hpp"
#include "harness/user/probe.hpp"
#include "tuner/report/report.hpp"
#include "tuner/worker/codec.hpp"

namespace redtune::tuner::worker {

// The arguments of prepare() and expect().
struct Preparation {
  harness::Workload workload;
  std::vector<std::string> variants;

  bool operator==(const Preparation&) const = default;
};

// A structured binding must name every member, so a member that is added to a struct fails to compile until
// it is added to the struct's line here.
#define REDTUNE_MEMBERS(Struct, ...)                \
  template <>                                       \
  struct Members<Struct> {                          \
    static void visit(auto& value, auto& visitor) { \
      auto& [__VA_ARGS__] = value;                  \
      visitor(__VA_ARGS__);                         \
    }                                               \
  }

REDTUNE_MEMBERS(Preparation, workload, variants);
REDTUNE_MEMBERS(OperatorTraits, element_bytes, state_bytes, result_bytes, order_free);
REDTUNE_MEMBERS(Problem, layout, rows, columns, pitch, offset_bytes, misalignment_bytes, traits,
                longest_segment, promised_longest, tensor);
REDTUNE_MEMBERS(DeviceLimits, architecture, multiprocessors, max_block_threads, max_block, max_grid,
                max_block_shared_bytes, reserved_block_shared_bytes, multiprocessor_threads,
                multiprocessor_blocks, multiprocessor_registers, multiprocessor_shared_bytes,
                cooperative_launch, cluster_launch);
REDTUNE_MEMBERS(Device, name, uuid, limits, memory_bytes, l2_bytes, clock_khz, memory_clock_khz,
                memory_bus_bits, peak_gb_per_s);
REDTUNE_MEMBERS(harness::Settings, device, warm_cache, seed, kernel_dirs, launch_timeout_s);
REDTUNE_MEMBERS(harness::Machine, device, driver, toolkit, source_hashes);
REDTUNE_MEMBERS(harness::LengthLaw, kind, min, max);
REDTUNE_MEMBERS(harness::StressLengths, kind, segments);
REDTUNE_MEMBERS(harness::Workload, layout, op, type, shape, pitch, misalign, lengths, offsets_file,
                offset_bytes, kernel, own_operator, memory, batch, input_file, longest, stress, axes,
                strides);
REDTUNE_MEMBERS(harness::KernelSpec, file, source, include, kernel, op, type, arguments, finish,
                elements_per_block, rows_per_block, shared_bytes, swept, tied, constraints, old_spec, layout,
                required, max_error, current, as_case);
REDTUNE_MEMBERS(harness::CaseSpec, is_reduction, has_rows, takes_file, has_conditions, macros, key);
REDTUNE_MEMBERS(harness::CurrentLaunch, block, grid, parameters);
REDTUNE_MEMBERS(harness::OperatorSpec, file, expression, state_bytes, result_bytes, order_free, old_file);
REDTUNE_MEMBERS(harness::Data, kind, place);
REDTUNE_MEMBERS(harness::Probe, spec, config, extent, launches, poison, input_file);
REDTUNE_MEMBERS(harness::Reading, flaw, matches, result, expected, exact, written, spike, error, digest);
REDTUNE_MEMBERS(harness::Observation, status, reason, readings, output_type, output_by_value, may_use_atomics,
                input_changed, launch_s);
REDTUNE_MEMBERS(harness::Candidate, variant, block, grid, shared_bytes, streams, parameters, chunk_bytes);
REDTUNE_MEMBERS(harness::Subject, kind, candidate, tree, is_default);
REDTUNE_MEMBERS(harness::CompiledVariant, limits, error);
REDTUNE_MEMBERS(harness::Prepared, problem, variants, peers);
REDTUNE_MEMBERS(harness::Batch, subjects, samples, audit);
REDTUNE_MEMBERS(harness::Outcome, status, reason, samples_us, disturbance, unrecorded);
REDTUNE_MEMBERS(Timing, time_us, samples_us);
REDTUNE_MEMBERS(CandidateResult, config, launched_grid, verdict, reason, time_us, sample_count, occupancy);
REDTUNE_MEMBERS(Winner, config, launched_grid, timing, ties, any_lengths);
REDTUNE_MEMBERS(WorkloadResult, name, workload, problem, variants, floor, empty_kernel, library_default,
                peers, best, processes, coverage, candidates, omitted, warnings, tuning_s, current);

#undef REDTUNE_MEMBERS

}  // namespace redtune::tuner::worker
