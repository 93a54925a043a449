#include "tuner/gate/edge_sizes.hpp"

#include <algorithm>

#include "harness/user/kernel_plan.hpp"
#include "tuner/base/budget.hpp"
#include "tuner/check/check.hpp"
#include "tuner/search/precompile.hpp"

namespace redtune::tuner::gate {

std::string flaw_at_edge_sizes(harness::Prober& prober, const WorkloadResult& result,
                               const DeviceLimits& device) {
  const harness::KernelSpec& spec = result.workload.kernel.value();
  const harness::Extent tuned = harness::extent_of(result.workload);
  CheckOptions options;
  options.configs = {result.best.value().config};
  // The constraints may allow no other size.
  options.more_inputs = {tuned};
  // Inputs past a 32-bit index take gigabytes, which a runner need not have unless the baseline does.
  options.most_elements = std::max(tuned.elements(), (u64{1} << 31) - 1);
  options.compile_ahead = [&](const std::set<std::string>& definitions) {
    precompile(spec, definitions, device.architecture, unlimited);
  };
  const CheckResult checked = check_kernel(prober, spec, {}, device, options);
  return checked.failure ? render_check(spec, checked, device) : "";
}

}  // namespace redtune::tuner::gate
