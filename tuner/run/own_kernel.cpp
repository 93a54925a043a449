#include "tuner/run/own_kernel.hpp"

#include <array>

#include "tuner/report/metrics.hpp"
#include "tuner/search/confirm.hpp"

namespace redtune::tuner {
namespace {

constexpr double kernel_share = 0.7;  // Of the budget, beside the built-in variants.

harness::Workload without_kernel(harness::Workload workload) {
  workload.kernel.reset();
  return workload;
}

bool is_first_to_compare(const Job& job, const Request& request) {
  return request.workload.is_reduction() && std::ranges::none_of(job.requests, [&](const Request& other) {
           return other.workload.is_reduction() &&
                  without_kernel(other.workload) == without_kernel(request.workload) &&
                  (!other.workload.kernel || &other < &request);
         });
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
  const bool compares = is_first_to_compare(job, request);
  if (compares)
    bench.measurer.expect(plain, variants_needed(built_in_axes, plain, bench.rules.device.limits));
  std::vector<WorkloadResult> results;
  WorkloadResult& own = results.emplace_back(tune_workload(
      bench.part(compares ? kernel_share : 1), request.workload, kernel_axes(request.kernel_axes, job.axes)));
  if (count_verdict(own, Verdict::wrong) + count_verdict(own, Verdict::faulted) > 0)
    own.warnings.emplace_back("'redtune check' on the kernel looks for the cause");
  if (compares) results.push_back(tune_workload(bench.part(1), plain, built_in_axes));
  return results;
}

Search range_beside_built_ins(const Job& job, const Request& request, const Axes& built_in_axes) {
  const SizeRange& range = request.range.value();
  Search own = range_search(request.workload, range, kernel_axes(request.kernel_axes, job.axes));
  if (!is_first_to_compare(job, request)) return own;
  std::array searches = {std::move(own),
                         range_search(without_kernel(request.workload), range, built_in_axes)};
  // A search that has nothing to add keeps its last results.
  return [searches, latest = std::array<std::vector<WorkloadResult>, 2>()](const Bench& bench) mutable {
    std::vector<WorkloadResult> all;
    for (size_t i = 0; i < searches.size(); ++i) {
      std::vector<WorkloadResult> results = searches.at(i)(bench.part(i == 0 ? kernel_share : 1));
      if (!results.empty()) latest.at(i) = std::move(results);
      all.append_range(latest.at(i));
    }
    return all;
  };
}

}  // namespace redtune::tuner
