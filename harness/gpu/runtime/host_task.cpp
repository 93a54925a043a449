#include "harness/gpu/runtime/host_task.hpp"

#include <fmt/core.h>

#include "harness/errors.hpp"
#include "harness/heartbeat.hpp"
#include "harness/host/operators.hpp"

namespace redtune::harness {

detail::HostTask make_host_task(Modules& modules, u32 tree, const Workload& workload, const Problem& problem,
                                const DeviceLimits& device) {
  detail::HostTask task{
      .problem = problem, .memory = workload.memory, .op = host_operator_of(workload.op, workload.type)};
  task.find_kernels = [&modules, tree, workload, architecture = device.architecture,
                       mutex = std::make_shared<std::mutex>()](Variant variant, Kernels& kernels) {
    const std::lock_guard lock(*mutex);
    const Module& module = modules.load(workload, variant, tree);
    if (!module.error.empty()) throw CannotMeasure(fmt::format("{}: {}", info(variant).name, module.error));
    kernels = module.kernels;
    kernels.architecture = architecture;
    ++heartbeat;
    return cudaSuccess;
  };
  return task;
}

}  // namespace redtune::harness
