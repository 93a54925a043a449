#include "runtime/gpu/host_task.hpp"

#include <fmt/format.h>

#include "runtime/errors.hpp"
#include "runtime/heartbeat.hpp"
#include "runtime/operators.hpp"

namespace redtune {

detail::HostTask make_host_task(Modules& modules, const Sources& sources, const Reduction& reduction) {
  detail::HostTask task{.problem = reduction.problem,
                        .memory = reduction.memory,
                        .op = host_operator_of(reduction.op, reduction.type)};
  task.find_kernels = [&modules, sources, reduction, mutex = std::make_shared<std::mutex>()](
                          Variant variant, Kernels& kernels) {
    const std::lock_guard lock(*mutex);
    const Module& module = modules.load(sources, variant, reduction);
    if (!module.error.empty()) throw CannotMeasure(fmt::format("{}: {}", info(variant).name, module.error));
    kernels = module.kernels;
    ++heartbeat;
    return cudaSuccess;
  };
  return task;
}

}  // namespace redtune
