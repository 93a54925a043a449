#include "harness/gpu/subjects/own_kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "harness/compile/case_build.hpp"
#include "harness/gpu/testbed/fill.hpp"
#include "harness/gpu/timing/timer_kernels.hpp"
#include "redtune/launch.hpp"
#include "runtime/heartbeat.hpp"

namespace redtune::harness {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace

OwnKernels::OwnKernels(Testbed& testbed, Modules& modules, const Device& device, const Settings& settings,
                       cudaStream_t stream)
    : testbed_(testbed),
      modules_(modules),
      device_(device),
      settings_(settings),
      stream_(stream),
      timed_results_(testbed),
      case_prober_(*this, device.limits, load_case) {}

void OwnKernels::set_up_case(const Workload& workload) {
  if (!case_jobs_)
    case_jobs_.emplace(testbed_, static_cast<Hardware&>(*this), case_prober_, timed_results_, stream_);
  case_jobs_->set_up(workload, settings_.seed);
}

OwnKernels::Instance& OwnKernels::instance(const KernelSpec& spec, const std::string& definitions) {
  auto family = std::ranges::find(families_, spec, &Family::spec);
  if (family == families_.end()) {
    families_.push_back({spec, KernelSource(spec), {}});
    family = families_.end() - 1;
  }
  if (const auto found = family->instances.find(definitions); found != family->instances.end())
    return found->second;
  Instance made{.binary = modules_.compile(family->source.unit(definitions, device_.limits.architecture))};
  const Binary& binary = made.binary.get();
  if (binary.error.empty()) check_signature(spec, made.compiled.signature = signature_of(binary));
  made.module = load_module(binary, 1, device_.limits);
  made.compiled.error = family->source.explain(made.module.error);
  made.compiled.may_use_atomics = family->source.may_use_atomics();
  made.compiled.limits = made.module.kernels.limits;
  ++heartbeat;
  return family->instances.emplace(definitions, std::move(made)).first->second;
}

const CompiledKernel& OwnKernels::kernel(const KernelSpec& spec, const std::string& definitions) {
  return instance(spec, definitions).compiled;
}

void OwnKernels::reload(const KernelSpec& spec, const std::string& definitions) {
  Instance& loaded = instance(spec, definitions);
  check(cudaStreamSynchronize(stream_));
  loaded.module = load_module(loaded.binary.get(), 1, device_.limits);
}

char* OwnKernels::memory(u64 bytes) {
  try {
    probe_memory_.reserve(std::max<u64>(bytes, 64 << 20));
  } catch (const CudaError& error) {
    if (error.code != cudaErrorMemoryAllocation) throw;
  }
  return probe_memory_.data();
}

void OwnKernels::fill(char* to, unsigned char byte, u64 bytes) {
  check(cudaMemsetAsync(to, byte, bytes, stream_));
}

void OwnKernels::load(char* input, const Problem& problem, const Pattern& pattern) {
  fill_elements(input, problem, pattern, stream_);
}

void OwnKernels::copy(void* to, const void* from, u64 bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_));
  // A pageable source is staged before the call returns, so a probe's uploads need no wait.
  const bool is_upload =
      reinterpret_cast<u64>(to) - reinterpret_cast<u64>(probe_memory_.data()) < probe_memory_.size();
  if (!is_upload) check(cudaStreamSynchronize(stream_));
}

void OwnKernels::launch(const KernelSpec& spec, BoundPass pass) {
  std::vector<void*> parameters;
  parameters.reserve(pass.arguments.size());
  for (u64& word : pass.arguments) parameters.push_back(&word);
  check(launch_kernel(instance(spec, pass.definitions).module.kernels.main, pass.launch, parameters.data(),
                      stream_));
}

void OwnKernels::run(const Enqueue& enqueue, unsigned char shared_byte, double timeout_s) {
  poison_shared_memory(device_.limits, stream_, shared_byte * 0x01010101U);
  try {
    enqueue(stream_);
  } catch (const CudaError& error) {
    if (error.is_fault()) throw;
    throw LaunchFailed(error.code, error.what());
  } catch (const LaunchFailed&) {
    await(timeout_s);  // A case's own wait may have met a fault, which this then meets too.
    throw;
  }
  await(timeout_s);
}

void OwnKernels::await(double timeout_s) {
  const Clock::time_point start = Clock::now();
  cudaError_t status = cudaErrorNotReady;
  while ((status = cudaStreamQuery(stream_)) == cudaErrorNotReady) {
    if (seconds_since(start) > timeout_s)
      throw DeviceLost(Status::hung, {}, fmt::format("still running after {:.2g} s", timeout_s));
    ++heartbeat;
  }
  check(status);
}

Observation OwnKernels::probe(const Probe& probe) {
  if (probe.spec.as_case) return case_prober_.probe(probe, settings_.launch_timeout_s);
  return run_probe(*this, probe, device_.limits, answers_, settings_.launch_timeout_s);
}

bool OwnKernels::owns(const Subject& subject) const {
  return subject.kind == Subject::Kind::candidate && is_own(testbed_.workload(), subject.candidate);
}

void OwnKernels::audit(const Candidate& config, Job& job) {
  if (job.outcome.status != Status::ok) return;
  const KernelSpec& spec = testbed_.workload().kernel.value();
  const Extent extent = extent_of(testbed_.workload());
  const Observation seen = probe({spec, config, extent, thorough_launches(spec, settings_.seed)});
  if (const std::string flaw = flaw_of(seen); !flaw.empty())
    job.outcome = {seen.status == Status::ok ? Status::wrong : seen.status, flaw};
}

Job OwnKernels::job_for(const Subject& subject) {
  const KernelSpec& today = testbed_.workload().kernel.value();
  const KernelSpec& spec = subject.tree == 0 ? today : today.old_spec.at(0);
  if (spec.as_case) return case_jobs_.value().job_for(spec, subject.candidate);
  const Extent extent = extent_of(testbed_.workload());
  Readied readied = ready(*this, spec, subject.candidate, extent, device_.limits);
  if (!readied.binding) return {.outcome = readied.outcome};
  const auto binding = std::make_shared<const Binding>(std::move(*readied.binding));
  const bool on_host = spec.finish == KernelFinish::host;
  // The copy takes in the testbed's margins, and so keeps the input's alignment.
  const char* original = static_cast<const char*>(testbed_.aligned_input()) - guard_bytes;
  const u64 lead_bytes = static_cast<const char*>(testbed_.buffers().input) - original;
  const u64 copy_bytes = input_of(spec, readied.signature).read_only
                             ? 0
                             : 2 * lead_bytes + extent_of(testbed_.problem()) * bytes_of(spec.type);
  scratch_.reserve(binding->scratch_bytes());
  input_copy_.reserve(copy_bytes);
  results_.reserve(binding->result_zone().bytes());

  // The output may have any type, so the host checks it, and not the testbed.
  Job job{.checked = false,
          .operations = static_cast<u32>(2 * binding->zones().size() + 2),
          .timeout_s = own_timeout_s(extent)};
  job.prepare = [this, binding, original, copy_bytes](cudaStream_t stream) {
    if (copy_bytes > 0)
      check(cudaMemcpyAsync(input_copy_.data(), original, copy_bytes, cudaMemcpyDefault, stream));
    fill(scratch_.data(), 0x79, binding->scratch_bytes());
    for (const Zone& zone : binding->zones()) {
      if (zone.role == Role::counter) fill(scratch_.data() + zone.offset, 0, zone.bytes());
    }
  };
  job.enqueue = [this, &spec, binding, original, lead_bytes, copy_bytes, on_host](cudaStream_t stream) {
    for (const Zone& zone : binding->zones()) {
      if (zone.zeroed_each_launch()) fill(scratch_.data() + zone.offset, 0, zone.bytes());
    }
    const char* input = (copy_bytes > 0 ? input_copy_.data() : original) + lead_bytes;
    for (BoundPass& pass : binding->passes(input, scratch_.data())) launch(spec, std::move(pass));
    if (!on_host) return;
    const Zone zone = binding->result_zone();
    check(cudaMemcpyAsync(results_.data(), scratch_.data() + zone.offset, zone.bytes(), cudaMemcpyDefault,
                          stream));
  };
  job.finish_on_host = [this, binding, on_host](cudaStream_t) {
    const Zone zone = binding->result_zone();
    if (!on_host) copy(results_.data(), scratch_.data() + zone.offset, zone.bytes());
    const Clock::time_point start = Clock::now();
    const std::vector<long double> results = binding->results_from(results_.data());
    const double spent_us = on_host ? 1e6 * seconds_since(start) : 0;
    timed_results_.check(zone.type, results);
    return spent_us;
  };
  return job;
}

}  // namespace redtune::harness
