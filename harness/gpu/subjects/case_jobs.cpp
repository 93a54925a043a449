#include "harness/gpu/subjects/case_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <ranges>

#include "harness/data/numbers.hpp"
#include "harness/host/file_reduction.hpp"

namespace redtune::harness {
namespace {

// The buffers are the same for every config, so any that takes the shape will do.
std::optional<BoundCase> any_config(CaseProber& prober, const KernelSpec& spec, Extent extent) {
  std::vector<Definitions> configs = combinations_of(spec);
  // First those of the build that is there already.
  std::ranges::stable_partition(
      configs, [&](const Definitions& axes) { return std::ranges::includes(axes, spec.as_case->macros); });
  for (const Definitions& axes : configs) {
    auto bound = prober.bind(spec, {.parameters = definitions_text(axes)}, extent, 0);
    if (bound) return std::move(*bound);
  }
  return std::nullopt;
}

}  // namespace

CaseJobs::CaseJobs(Testbed& testbed, Hardware& hardware, CaseProber& prober, TimedResults& results,
                   cudaStream_t stream)
    : testbed_(testbed),
      hardware_(hardware),
      prober_(prober),
      results_(results),
      stream_(stream),
      spare_(3 * guard_bytes) {
  hardware_.fill(spare_.data(), 0, spare_.size());
  hardware_.fill(spare_.data() + guard_bytes, 0xff, guard_bytes);
}

char* CaseJobs::inputs() const { return static_cast<char*>(const_cast<void*>(testbed_.buffers().input)); }

void CaseJobs::set_up(const Workload& workload, u64 seed) {
  blocking_.clear();
  expected_.clear();
  reference_.reset();
  loaded_layout_.clear();
  const KernelSpec& spec = workload.kernel.value();
  if (spec.is_reduction()) return testbed_.set_up(workload, seed);
  const std::optional<BoundCase> bound = any_config(prober_, spec, extent_of(workload));
  // A range has sizes that no config takes. Each then says why when it is asked for.
  if (!bound) return testbed_.set_up_bytes(workload, traffic_of({}), 0);
  testbed_.set_up_bytes(workload, traffic_of(bound->declared), bound->placement.input_bytes());
  load_inputs(*bound);
}

void CaseJobs::load_inputs(const BoundCase& bound) {
  const std::vector<char> file = read_input_file(testbed_.workload());
  reference_ = prober_.references().load(
      hardware_, bound, {file.empty() ? Data::Kind::mixed : Data::Kind::file}, inputs(), file);
  loaded_layout_ = shared_buffers_of(bound.declared);
  for (const ExpectedOutput& output : reference_->outputs) {
    const Zone& zone = bound.placement.zone(output.buffer);
    OnDevice& there =
        expected_.emplace_back(DeviceBuffer(zone.bytes()), DeviceBuffer(zone.count * sizeof(double)));
    with_type(zone.type, [&]<class T>(T) {
      const std::vector<T> rounded(std::from_range,
                                   output.values | std::views::transform(element_of_value<T>));
      hardware_.copy(there.expected.data(), rounded.data(), zone.bytes());
    });
    // Rounding has moved each expected value by up to one unit.
    const std::vector<double> tolerances(zone.count,
                                         output.tolerance + std::copysign(output.unit, output.tolerance));
    hardware_.copy(there.tolerances.data(), tolerances.data(), tolerances.size() * sizeof(double));
  }
}

// The guards' own value serves as the rubbish in outputs and scratch.
void CaseJobs::reset(const BoundCase& bound) {
  hardware_.fill(scratch_.data(), guard_value, bound.placement.scratch_bytes());
  for (const auto& [index, buffer] : std::views::enumerate(bound.declared.buffers)) {
    if (buffer.use == BufferUse::zeroed)
      hardware_.fill(scratch_.data() + bound.placement.zone(index).offset, 0, buffer.bytes());
    if (buffer.use != BufferUse::input_output) continue;
    check(cudaMemcpyAsync(scratch_.data() + bound.placement.zone(index).offset,
                          inputs() + bound.placement.input_offset(index), buffer.bytes(), cudaMemcpyDefault,
                          stream_));
  }
}

void CaseJobs::launch(const BoundCase& bound) {
  bound.loaded.launch(bound.extent, bound.axes, bound.placement.addresses(inputs(), scratch_.data()),
                      stream_);
}

// Launch code that waits for the GPU cannot be queued behind the wait kernel, which shows that by giving up.
// The launch before that loads the config's kernels, which also waits.
bool CaseJobs::blocks(const BoundCase& bound, double timeout_s) {
  auto* flags = wait_flags_.data<WaitFlags>();
  *flags = {};
  const auto release = [&](WaitFlags* waiting) { std::atomic_ref(waiting->released).store(1); };
  for (const bool behind_wait : {false, true}) {
    reset(bound);
    hardware_.run(
        [&](void* /*stream*/) {
          const std::unique_ptr<WaitFlags, decltype(release)> released(behind_wait ? flags : nullptr,
                                                                       release);
          if (behind_wait) launch_wait(flags, 1, stream_);
          launch(bound);
        },
        0, timeout_s);
  }
  return std::atomic_ref(flags->expired).load() != 0;
}

void CaseJobs::check_reduction(const BoundCase& bound) {
  const Zone& zone = bound.placement.output_zone();
  std::vector<char> bytes(zone.bytes());
  hardware_.copy(bytes.data(), scratch_.data() + zone.offset, bytes.size());
  results_.check(zone.type, numbers_in(zone, bytes.data()));
}

// On the device, since an output may be as large as the inputs.
void CaseJobs::check_outputs(const BoundCase& bound) {
  auto* findings = findings_.data<Findings>();
  for (const auto& [output, there] : std::views::zip(reference_->outputs, expected_)) {
    const Zone& zone = bound.placement.zone(output.buffer);
    *findings = {};
    launch_inspection({.mode = Inspection::Mode::check,
                       .format = {zone.type, bytes_of(zone.type)},
                       .outputs = zone.count,
                       .output = scratch_.data() + zone.offset,
                       .expected = there.expected.data(),
                       .tolerances = there.tolerances.data<double>(),
                       .partials = reinterpret_cast<u32*>(spare_.data() + guard_bytes),
                       .zeroed = spare_.data<u32>(),
                       .findings = findings,
                       .claim = reinterpret_cast<u32*>(spare_.data() + 2 * guard_bytes),
                       .number = ++inspections_},
                      stream_);
    check(cudaStreamSynchronize(stream_));
    if (findings->flaw == Flaw::wrong_value || findings->flaw == Flaw::never_written)
      throw WrongResult(mismatch_text(bound, *reference_, output, findings->place,
                                      load_number(zone.type, findings->actual)));
    if (findings->flaw != Flaw::none)
      throw WrongResult(fmt::format("it wrote into the guard zone of buffer {}", output.buffer + 1));
  }
}

Job CaseJobs::job_for(const KernelSpec& spec, const Candidate& config) {
  const Extent extent = extent_of(testbed_.workload());
  auto made = prober_.bind(spec, config, extent, 0);
  if (!made) return {.outcome = made.error()};
  const auto bound = std::make_shared<const BoundCase>(std::move(*made));
  if (spec.is_reduction() != testbed_.workload().kernel->is_reduction() ||
      (!spec.is_reduction() && shared_buffers_of(bound->declared) != loaded_layout_))
    return {.outcome = {Status::refused, "its inputs and outputs differ from those of the other configs"}};
  scratch_.reserve(bound->placement.scratch_bytes());
  Job job{.checked = false, .timeout_s = own_timeout_s(extent)};
  const std::string name = spec.as_case->key + config.parameters;
  try {
    if (!blocking_.contains(name)) blocking_.emplace(name, blocks(*bound, job.timeout_s));
  } catch (const LaunchFailed& error) {
    return {.outcome = {Status::launch_failed, error.what()}};
  }
  job.blocks = blocking_.at(name);
  job.prepare = [this, bound](cudaStream_t) { reset(*bound); };
  job.enqueue = [this, bound](cudaStream_t) {
    try {
      launch(*bound);
    } catch (const LaunchFailed& error) {
      throw CudaError(static_cast<cudaError_t>(error.code));
    }
  };
  job.finish_on_host = [this, bound](cudaStream_t) {
    reference_ ? check_outputs(*bound) : check_reduction(*bound);
    return 0.0;
  };
  return job;
}

}  // namespace redtune::harness
