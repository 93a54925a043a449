// The JSON form of the harness's types. A field added later must be `optional`, so that older reports
// still open, and must be added to docs/report.schema.json.
#pragma once

#include "harness/measurer.hpp"
#include "tuner/json/fields.hpp"

namespace redtune::tuner::json {

inline constexpr std::array<std::string_view, 4> length_law_names = {"none", "uniform", "equal", "pareto"};

void fields(auto& io, DeviceLimits& limits) {
  io("architecture", limits.architecture);
  io("multiprocessors", limits.multiprocessors);
  io("max_block_threads", limits.max_block_threads);
  io("max_block", limits.max_block);
  io("max_grid", limits.max_grid);
  io("max_block_shared_bytes", limits.max_block_shared_bytes);
  io("reserved_block_shared_bytes", limits.reserved_block_shared_bytes);
  io("multiprocessor_threads", limits.multiprocessor_threads);
  io("multiprocessor_blocks", limits.multiprocessor_blocks);
  io("multiprocessor_registers", limits.multiprocessor_registers);
  io("multiprocessor_shared_bytes", limits.multiprocessor_shared_bytes);
  io("cooperative_launch", limits.cooperative_launch);
  io("cluster_launch", limits.cluster_launch);
}

void fields(auto& io, Device& device) {
  io("name", device.name);
  io("peak_gb_per_s", device.peak_gb_per_s);
  io("uuid", device.uuid);
  io("memory_bytes", device.memory_bytes);
  io("l2_bytes", device.l2_bytes);
  io("clock_khz", device.clock_khz);
  io("memory_clock_khz", device.memory_clock_khz);
  io("memory_bus_bits", device.memory_bus_bits);
  io("limits", device.limits);
}

void fields(auto& io, harness::LengthLaw& law) {
  io("law", Named{law.kind, length_law_names});
  io("min", law.min);
  io("max", law.max);
}

void fields(auto& io, harness::CurrentLaunch& launch) {
  io("block", launch.block);
  io("grid_rule", launch.grid);
  io("parameters", launch.parameters);
}

void fields(auto& io, harness::CaseSpec& facts) {
  io("is_reduction", facts.is_reduction);
  io("has_rows", facts.has_rows);
  io("takes_file", facts.takes_file);
  io("has_conditions", facts.has_conditions);
  io("macros", facts.macros);
}

void fields(auto& io, harness::KernelSpec& spec) {
  io("file", spec.file);
  io("source", spec.source);
  io("include", spec.include);
  io("kernel", spec.kernel);
  io("op", spec.op);
  io("type", Named{spec.type, type_names});
  io("arguments", spec.arguments);
  io("finish", Named{spec.finish, harness::finish_names});
  io("elements_per_block", spec.elements_per_block);
  io("rows_per_block", spec.rows_per_block);
  io("shared_bytes", spec.shared_bytes);
  io("swept", spec.swept);
  io("tied", spec.tied);
  io("constraints", spec.constraints);
  io.optional("layout", Named{spec.layout, layout_names}, spec.layout != Layout::whole);
  io.optional("current", spec.current, spec.current.has_value());
  io.optional("case", spec.as_case, spec.as_case.has_value());
}

void fields(auto& io, harness::OperatorSpec& spec) {
  io("file", spec.file);
  io("expression", spec.expression);
}

void fields(auto& io, harness::Workload& workload) {
  io("layout", Named{workload.layout, layout_names});
  io("op", workload.op);
  io("type", Named{workload.type, type_names});
  io("shape", workload.shape);
  io.optional("axes", workload.axes, workload.layout == Layout::tensor);
  io.optional("strides", workload.strides, !workload.strides.empty());
  io.optional("pitch", workload.pitch, workload.pitch != 0);
  io.optional("misalign", workload.misalign, workload.misalign != 0);
  io.optional("lengths", workload.lengths, workload.lengths != harness::LengthLaw{});
  io.optional("offsets_file", workload.offsets_file, !workload.offsets_file.empty());
  io.optional("offset_bytes", workload.offset_bytes, workload.offset_bytes != 0);
  io.optional("longest", workload.longest, workload.longest != 0);
  io.optional("kernel", workload.kernel, workload.kernel.has_value());
  io.optional("operator", workload.own_operator, workload.own_operator.has_value());
  io.optional("memory", Named{workload.memory, memory_names}, workload.memory != Memory::device);
  io.optional("batch", workload.batch, workload.batch != 0);
  io.optional("input_file", workload.input_file, !workload.input_file.empty());
}

// Problem::tensor is not stored: it follows from the workload.
void fields(auto& io, Problem& problem) {
  io("layout", Named{problem.layout, layout_names});
  io("rows", problem.rows);
  io("columns", problem.columns);
  io("pitch", problem.pitch);
  io("offset_bytes", problem.offset_bytes);
  io("misalignment_bytes", problem.misalignment_bytes);
  io("element_bytes", problem.traits.element_bytes);
  io("state_bytes", problem.traits.state_bytes);
  io("result_bytes", problem.traits.result_bytes);
  io("order_free", problem.traits.order_free);
  io.optional("longest_segment", problem.longest_segment, problem.longest_segment > 0);
  io.optional("promised_longest", problem.promised_longest, problem.promised_longest > 0);
}

void fields(auto& io, harness::CompiledVariant& variant) {
  io("registers", variant.limits.registers);
  io("static_shared_bytes", variant.limits.static_shared_bytes);
  io("max_block_threads", variant.limits.max_block_threads);
  io.optional("error", variant.error, !variant.error.empty());
}

// `launched_grid` is what the candidate's rule came to, where that is known.
void fields(auto& io, harness::Candidate& candidate, Dim3* launched_grid = nullptr) {
  io("variant", candidate.variant);
  io("block", candidate.block);
  if (launched_grid != nullptr) io("grid", *launched_grid);
  io("grid_rule", candidate.grid);
  io("shared_bytes", candidate.shared_bytes);
  io("streams", candidate.streams);
  io.optional("chunk_bytes", candidate.chunk_bytes, candidate.chunk_bytes != 0);
  io.optional("parameters", candidate.parameters, !candidate.parameters.empty());
}

}  // namespace redtune::tuner::json
