#include "runtime/gpu/call.hpp"

#include "redtune/batch/groups.hpp"
#include "runtime/calls.hpp"

namespace redtune {

Call::Call(Modules& modules, const Sources& sources, Reduction reduction, const std::optional<Config>& config)
    : reduction_(std::move(reduction)), device_(modules.device()) {
  planned_.config = config ? *config : default_config(reduction_, device_);
  planned_.plan = make_plan(planned_.config, reduction_, device_);
  if (!planned_.plan.refusal.empty()) return;
  const Module& module = modules.load(sources, planned_.config.variant, reduction_);
  compile_error_ = module.error;
  planned_.kernels = module.kernels;
  if (!config) planned_.config = fitted_to(module.kernels.limits, planned_.config);
  planned_.plan = make_plan(planned_.config, reduction_, device_, module.kernels.limits);
}

void Call::enqueue(const Buffers& buffers, const void* op, SideStreams& side, cudaStream_t stream) const {
  const Problem& problem = reduction_.problem;
  const char built_in = 0;  // Such an operator is an empty struct.
  if (!reduction_.batch) {
    check(detail::enqueue_planned(planned_, problem, device_, buffers, op != nullptr ? op : &built_in, side,
                                  stream));
    return;
  }
  check(for_each_group(arrays_of(problem, buffers.input), problem.traits, &built_in, sizeof built_in,
                       buffers.output, [&](const Problem& group, const void* parameter, void* output) {
                         return detail::enqueue_planned(
                             planned_, group, device_,
                             {nullptr, nullptr, output, buffers.partials, buffers.zeroed}, parameter, side,
                             stream);
                       }));
}

std::vector<ArrayEntry> arrays_of(const Problem& rows, const void* input) {
  std::vector<ArrayEntry> arrays(rows.rows);
  for (u64 i = 0; i < rows.rows; ++i)
    arrays[i] = {detail::advance(input, i * rows.pitch * rows.traits.element_bytes), rows.columns};
  return arrays;
}

}  // namespace redtune
