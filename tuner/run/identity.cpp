#include "tuner/run/identity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "harness/catalog.hpp"
#include "tuner/built_in.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/run/run.hpp"
#include "tuner/worker/wire.hpp"

namespace redtune::tuner {
namespace {

std::string spelling_of(const Axes& axes) {
  std::string text;
  for (const Variant variant : axes.variants) text += fmt::format(" {}", info(variant).name);
  for (const Dim3 block : axes.blocks) text += " block " + describe(block);
  for (const Grid grid : axes.grids) text += " grid " + describe(grid);
  for (const u32 bytes : axes.shared_bytes) text += fmt::format(" smem {}", bytes);
  for (const u32 streams : axes.streams) text += fmt::format(" streams {}", streams);
  for (const u32 bytes : axes.chunk_bytes) text += fmt::format(" chunk {}", bytes);
  for (const Config& config : axes.configs) text += ", " + describe(harness::candidate_of(config));
  return text;
}

// The version's number stays when the timer, a peer or the search is rebuilt.
const std::string& program_hash() {
  static const std::string hash = [] {
    Identity program;
    program.add_data("/proc/self/exe");
    return program.hash();
  }();
  return hash;
}

std::string space_hash(const Job& job) {
  Identity space;
  space.add_text(worker::encode(job.method.exhaustive, job.method.samples, job.allow_nondeterministic,
                                spelling_of(job.axes)));
  for (const Request& request : job.requests) {
    const SizeRange range = request.range.value_or(SizeRange{});
    space.add_text(worker::encode(workload_name(request.workload), range.dimension, range.sizes.min,
                                  spelling_of({.configs = request.configs})));
  }
  return space.hash();
}

}  // namespace

Origin origin_of(const Report& recording) {
  Identity identity;
  identity.add_text(worker::encode(recording.device));
  for (const WorkloadResult& result : recording.workloads) identity.add_text(worker::encode(result));
  return {"replayed from " + identity.hash()};
}

// Each path gives way to its content.
Identity identity_of(harness::Workload workload, const std::vector<std::string>& include) {
  Identity identity;
  identity.add_data(std::exchange(workload.input_file, {}));
  identity.add_data(std::exchange(workload.offsets_file, {}));
  if (workload.is_case()) {
    // Its key has all the rest.
    identity.add_data(std::exchange(workload.kernel->file, {}));
    workload.kernel->source.clear();
  } else if (auto& kernel = workload.kernel) {
    std::vector<std::string> folders = std::exchange(kernel->include, {});
    folders.append_range(include);
    identity.add_source(std::exchange(kernel->file, {}), {});
    identity.add_source(std::exchange(kernel->source, {}), folders);
  }
  if (auto& own = workload.own_operator) identity.add_source(std::exchange(own->file, {}), include);
  identity.add_text(worker::encode(workload));
  return identity;
}

RunIdentity identify(const Job& job, const Origin& origin) {
  const harness::Settings& settings = job.settings;
  RunIdentity run = {
      .conditions = fmt::format("redtune {} build {:.8}, {}, seed {}, {} cache", version, program_hash(),
                                origin.text, settings.seed, settings.warm_cache ? "warm" : "cold"),
      .space = space_hash(job)};
  for (const Request& request : job.requests) {
    Identity identity = identity_of(request.workload, origin.include);
    identity.add_text(spelling_of(request.kernel_axes));
    // The timeout decides which configs count as hung.
    identity.add_text(worker::encode(settings.launch_timeout_s));
    run.workloads.push_back(identity.hash());
    run.files.append_range(identity.files());
  }
  run.whole = digest(fmt::format("{} {} {}", run.conditions, run.space, run.workloads));
  return run;
}

}  // namespace redtune::tuner
