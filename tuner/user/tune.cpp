#include "tuner/user/tune.hpp"

#include "tuner/search/confirm.hpp"

namespace redtune::tuner {

Axes kernel_axes(const Axes& from_spec, const Axes& given) {
  return {.blocks = given.blocks.empty() ? from_spec.blocks : given.blocks,
          .grids = given.grids.empty() ? from_spec.grids : given.grids,
          .shared_bytes = given.shared_bytes};
}

std::vector<WorkloadResult> tune_beside_built_ins(const Bench& bench, const Request& request,
                                                  const Axes& given, const Axes& built_in_axes) {
  harness::Workload plain = request.workload;
  plain.kernel.reset();
  bench.measurer.expect(plain, variants_needed(built_in_axes, plain, bench.rules.device.limits));
  return {tune_workload(bench.part(0.7), request.workload, kernel_axes(request.kernel_axes, given)),
          tune_workload(bench.part(1), plain, built_in_axes)};
}

}  // namespace redtune::tuner
