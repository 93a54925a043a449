// The Measurer that runs on a GPU in this process.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/catalog.hpp"
#include "harness/compile/trees.hpp"
#include "harness/data/trials.hpp"
#include "harness/gpu.hpp"
#include "harness/gpu/subjects/floor.hpp"
#include "harness/gpu/subjects/jobs.hpp"
#include "harness/gpu/subjects/own_kernels.hpp"
#include "harness/gpu/testbed/own_operator.hpp"
#include "harness/gpu/timing/time_slices.hpp"
#include "redtune/plan.hpp"
#include "runtime/errors.hpp"
#include "runtime/gpu/devices.hpp"

namespace redtune::harness {
namespace {

using Mode = Inspection::Mode;

// Everything that needs a CUDA context, which starts only once compiles are under way.
struct Context {
  Context(const Device& device, const Monitor& monitor, const Settings& settings, Modules& modules,
          bool for_case)
      : own_stream(for_case ? Stream() : make_stream()),
        runner(testbed, device, monitor, settings, stream),
        maker(testbed, modules),
        own_kernels(testbed, modules, device, settings, stream) {}

  // Launch code often uses the default stream, with which no stream of ours would keep order.
  Stream own_stream;
  cudaStream_t stream = own_stream ? own_stream.get() : cudaStreamLegacy;
  Testbed testbed{stream};
  Runner runner;
  JobMaker maker;
  OwnKernels own_kernels;
  std::optional<OwnOperator> own_operator;
  std::optional<OwnOperator> old_operator;  // Its state and its members may differ from today's.
};

class GpuMeasurer final : public Measurer, public Prober {
 public:
  explicit GpuMeasurer(const Settings& settings)
      : settings_(settings),
        device_(describe_device(settings.device)),
        monitor_(device_.uuid),
        trees_(settings.kernel_dirs),
        modules_(device_.limits),
        random_(settings.seed) {}

  Machine machine() override {
    int version = 0;
    check(cudaDriverGetVersion(&version));
    const std::string release = monitor_.driver_version();
    const std::string cuda = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
    return {device_, release.empty() ? cuda : fmt::format("{} ({})", release, cuda), compiler_version(),
            trees_.hashes()};
  }

  void expect(const Workload& workload, const std::vector<std::string>& variants) override {
    request(workload, variants, CompilePool::Urgency::later);
  }

  Prepared prepare(const Workload& workload, const std::vector<std::string>& variants) override {
    // Compiles go on while the context starts and the data is made.
    request(workload, variants, CompilePool::Urgency::now);
    start_context(workload.is_case());
    floor_.reset();
    warm_.clear();
    context_->old_operator.reset();
    if (workload.own_operator) {
      OwnOperator& own = context_->own_operator.emplace(workload, modules_, trees_.for_workload(workload, 0),
                                                        context_->stream);
      context_->testbed.set_up(own.workload(), settings_.seed, &own);
    } else if (workload.is_case()) {
      context_->own_kernels.set_up_case(workload);
    } else {
      context_->testbed.set_up(workload, settings_.seed);
    }
    Prepared prepared{context_->testbed.problem()};
    if (!workload.is_reduction()) return prepared;
    for (const std::string& name : variants) {
      const std::optional<Config> config = config_of({name});
      if (!config) {
        prepared.variants[name].error = fmt::format("there is no variant '{}'", name);
      } else if (serves(info(config->variant), served_layout_of(workload))) {
        const Module& module = modules_.load(trees_.for_workload(workload, 0), config->variant,
                                             reduction_of(workload, prepared.problem));
        prepared.variants[name] = {module.kernels.limits, module.error};
      } else {
        prepared.variants[name] = {};  // Its plans will be refused.
      }
    }
    for (const Peer& peer : context_->maker.peers()) prepared.peers.push_back(peer.name);
    return prepared;
  }

  std::vector<Outcome> measure(const Batch& batch) override {
    if (!context_) throw CannotMeasure("no workload is prepared");
    std::vector<Job> jobs;
    try {
      for (const Subject& subject : batch.subjects) jobs.push_back(job_for(subject));
      if (batch.audit) audit(batch, jobs);
      warm_up(batch, jobs);
      sample(batch, jobs);
    } catch (const CudaError& error) {
      if (!error.is_fault()) throw CannotMeasure(fmt::format("CUDA failed: {}", error.what()));
      throw DeviceLost(Status::faulted, suspect_in(jobs), error.what());
    } catch (const DeviceLost& lost) {
      throw DeviceLost(lost.status, suspect_in(jobs), lost.what());
    }
    std::vector<Outcome> outcomes(jobs.size());
    std::ranges::transform(jobs, outcomes.begin(), [](Job& job) { return std::move(job.outcome); });
    return outcomes;
  }

  Observation probe(const Probe& probe) override {
    start_context(probe.spec.as_case.has_value());
    try {
      return context_->own_kernels.probe(probe);
    } catch (const CudaError& error) {
      if (error.is_fault()) throw DeviceLost(Status::faulted, {}, error.what());
      throw;
    }
  }

 private:
  void request(const Workload& workload, const std::vector<std::string>& variants,
               CompilePool::Urgency urgency) {
    const Reduction reduction = reduction_of(workload, problem_of(workload));
    for (const std::string& name : variants) {
      const std::optional<Config> config = config_of({name});
      if (!config || !serves(info(config->variant), served_layout_of(workload))) continue;
      for (u32 tree = 0; tree < trees_.count(); ++tree)
        modules_.request(trees_.for_workload(workload, tree), config->variant, reduction, urgency);
    }
  }

  void start_context(bool for_case) {
    if (context_ && for_case == !context_->own_stream) return;
    check(cudaSetDevice(settings_.device));
    context_.emplace(device_, monitor_, settings_, modules_, for_case);
  }

  // Null unless `tree` compiles an old copy of the user's operator.
  const OwnOperator* old_operator(u32 tree) {
    const std::optional<OperatorSpec>& own = context_->testbed.workload().own_operator;
    if (tree == 0 || !own || own->old_file.empty()) return nullptr;
    if (!context_->old_operator) {
      Workload old = context_->testbed.workload();
      old.own_operator = {own->old_file, own->expression};
      context_->old_operator.emplace(old, modules_, trees_.for_workload(old, 0), context_->stream);
    }
    return &*context_->old_operator;
  }

  Job job_for(const Subject& subject) {
    if (context_->own_kernels.owns(subject)) return context_->own_kernels.job_for(subject);
    switch (subject.kind) {
      case Subject::Kind::candidate:
        return context_->maker.for_candidate(subject,
                                             trees_.for_workload(context_->testbed.workload(), subject.tree),
                                             old_operator(subject.tree));
      case Subject::Kind::peer: return context_->maker.for_peer(subject.candidate.variant, context_->stream);
      case Subject::Kind::empty: return {.enqueue = launch_empty, .checked = false};
      default:
        if (context_->testbed.workload().memory != Memory::device) return context_->maker.for_host_floor();
        if (!floor_) floor_ = fastest_move(context_->testbed, context_->runner, device_.limits);
        return floor_job(context_->testbed, *floor_);
    }
  }

  std::optional<size_t> suspect_in(const std::vector<Job>& jobs) const {
    const auto found =
        std::ranges::find(jobs, context_->runner.running(), [](const Job& job) { return &job; });
    return found == jobs.end() ? std::nullopt : std::optional<size_t>(found - jobs.begin());
  }

  void audit(const Batch& batch, std::vector<Job>& jobs) {
    Testbed& testbed = context_->testbed;
    const Workload& workload = testbed.workload();
    if (workload.kernel) {
      for (size_t i = 0; i < jobs.size(); ++i) {
        if (context_->own_kernels.owns(batch.subjects[i]) && batch.subjects[i].tree == 0)
          context_->own_kernels.audit(batch.subjects[i].candidate, jobs[i]);
      }
      return;
    }
    const auto launch_each = [&](bool twice) {
      std::vector<Step> steps;
      for (size_t i = 0; i < jobs.size(); ++i) {
        if (batch.subjects[i].kind != Subject::Kind::candidate) continue;
        steps.push_back({&jobs[i], Mode::remember});
        if (twice) steps.push_back({&jobs[i], jobs[i].repeats ? Mode::repeat : Mode::check});
      }
      context_->runner.run(steps, Runner::Purpose::audit);
    };
    launch_each(true);
    for (const Pattern& pattern : workload.own_operator ? operator_patterns(workload.type, settings_.seed)
                                                        : audit_patterns(workload.op, workload.type,
                                                                         testbed.problem(), settings_.seed)) {
      testbed.load(pattern);
      launch_each(!pattern.is_flat());
    }
    testbed.load_timing_data();
  }

  // A kernel's first launch loads it, which must not happen behind the wait kernel. Ours are loaded already,
  // but a first launch with several streams, or of a special kind, sets up more in the driver.
  void warm_up(const Batch& batch, std::vector<Job>& jobs) {
    std::vector<Step> steps;
    for (size_t i = 0; i < jobs.size() && batch.samples > 0; ++i) {
      const Subject& subject = batch.subjects[i];
      if (jobs[i].outcome.status != Status::ok) continue;
      // A pipeline's first run allocates its buffers.
      const Candidate& candidate = subject.candidate;
      if (warm_
              .emplace(candidate.variant, subject.tree, jobs[i].operations, candidate.streams,
                       candidate.chunk_bytes)
              .second)
        steps.push_back({&jobs[i]});
    }
    if (!steps.empty()) context_->runner.run(steps, Runner::Purpose::audit);
  }

  void sample(const Batch& batch, std::vector<Job>& jobs) {
    std::vector<Step> steps;
    for (u32 round = 0; round < batch.samples; ++round) {
      for (Job& job : jobs) steps.push_back({&job});
      std::shuffle(steps.end() - std::ssize(jobs), steps.end(), random_);
    }
    // Spins cost too much for each step of a search. Times that are reported or judged have the floor beside
    // them.
    Job spin = spin_job();
    if (!steps.empty() && std::ranges::contains(batch.subjects, Subject::Kind::floor, &Subject::kind))
      add_spins(steps, spin);
    context_->runner.run(steps, Runner::Purpose::time);
    if (const std::string preemption = preemption_in(spin.outcome.samples_us); !preemption.empty()) {
      for (Job& job : jobs) job.outcome.disturbance = preemption;
    }
  }

  Settings settings_;
  Device device_;
  Monitor monitor_;
  Trees trees_;
  Modules modules_;
  std::optional<Context> context_;
  std::optional<MoveShape> floor_;
  std::set<std::tuple<std::string, u32, u32, u32, u32>> warm_;
  std::mt19937_64 random_;
};

}  // namespace

std::unique_ptr<Measurer> open_gpu(const Settings& settings) {
  return std::make_unique<GpuMeasurer>(settings);
}

}  // namespace redtune::harness
