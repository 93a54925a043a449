#include "harness/gpu/reduce_file.hpp"

#include "harness/calls.hpp"
#include "harness/gpu/runtime/device.hpp"
#include "harness/gpu/runtime/host_task.hpp"

namespace redtune::harness {

std::vector<char> reduce_file(const FileReduction& reduction, int ordinal, u32 streams, u32 chunk_bytes) {
  const Problem& problem = reduction.problem;
  const DeviceLimits device = describe_device(ordinal).limits;
  const Workload workload{
      .layout = problem.layout, .op = reduction.op, .type = reduction.type, .memory = Memory::pageable};
  Modules modules({""}, device);
  // It compiles while the context starts.
  modules.request(workload, {info(default_config_for(workload, problem, device).variant).name},
                  CompilePool::Urgency::now);
  check(cudaSetDevice(ordinal));

  std::vector<char> results(written_bytes(problem));
  detail::HostTask task = make_host_task(modules, 0, workload, problem, device);
  task.buffers = {nullptr, reduction.offsets.data(), results.data()};
  task.read = reduction.read;
  task.streams = streams;
  task.chunk_bytes = chunk_bytes;
  Workspace workspace;
  check(detail::run_host_task(task, ordinal, device, workspace));
  return results;
}

}  // namespace redtune::harness
