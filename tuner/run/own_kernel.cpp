#include "tuner/run/own_kernel.hpp"

#include "tuner/report/metrics.hpp"
#include "tuner/search/confirm.hpp"

namespace redtune::tuner {
namespace {

harness::Workload without_kernel(harness::Workload workload) {
  workload.kernel.reset();
  return workload;
}

}  // namespace

Axes kernel_axes(const Axes& from_spec, const Axes& given) {
  return {.blocks = given.blocks.empty() ? from_spec.blocks : given.blocks,
          .grids = given.grids.empty() ? from_spec.grids : given.grids,
          .shared_bytes = given.shared_bytes.empty() ? from_spec.shared_bytes : given.shared_bytes};
}

std::vector<WorkloadResult> tune_beside_built_ins(const Bench& bench, const Job& job, const Request& request,
                                                  const Axes& built_in_axes) {
  const harness::Workload plain = without_kernel(request.workload);
  const bool compares = std::ranges::none_of(job.requests, [&](const Request& other) {
    return without_kernel(other.workload) == plain && (!other.workload.kernel || &other < &request);
  });
  if (compares)
    bench.measurer.expect(plain, variants_needed(built_in_axes, plain, bench.rules.device.limits));
  std::vector<WorkloadResult> results;
  WorkloadResult& own = results.emplace_back(tune_workload(bench.part(compares ? 0.7 : 1), request.workload,
                                                           kernel_axes(request.kernel_axes, job.axes)));
  if (count_verdict(own, Verdict::wrong) + count_verdict(own, Verdict::faulted) > 0)
    own.warnings.emplace_back("'redtune check' on the kernel's spec looks for the cause");
  if (compares) results.push_back(tune_workload(bench.part(1), plain, built_in_axes));
  return results;
}

}  // namespace redtune::tuner
