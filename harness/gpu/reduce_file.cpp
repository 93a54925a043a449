#include "harness/gpu/reduce_file.hpp"

#include "runtime/calls.hpp"
#include "runtime/gpu/devices.hpp"
#include "runtime/gpu/host_task.hpp"

namespace redtune::harness {

std::vector<char> reduce_file(const FileReduction& reduction, int ordinal, u32 streams, u32 chunk_bytes) {
  const Problem& problem = reduction.problem;
  const DeviceLimits device = describe_device(ordinal).limits;
  const Reduction described{reduction.op, reduction.type, problem, Memory::pageable};
  const Sources sources = std::make_shared<SourceTree>(load_sources(""));
  Modules modules(device);
  // It compiles while the context starts.
  modules.request(sources, default_config(described, device).variant, described, CompilePool::Urgency::now);
  check(cudaSetDevice(ordinal));

  std::vector<char> results(written_bytes(problem));
  detail::HostTask task = make_host_task(modules, sources, described);
  task.buffers = {nullptr, reduction.offsets.data(), results.data()};
  task.read = reduction.read;
  task.streams = streams;
  task.chunk_bytes = chunk_bytes;
  Workspace workspace;
  check(detail::run_host_task(task, ordinal, device, workspace));
  return results;
}

}  // namespace redtune::harness
