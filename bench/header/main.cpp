// Times a report's winners as the tuner launches them, through a generated header, and against the library's
// defaults. scripts/measure/measure_header.py drives it.
//   redtune-header-bench REPORT.json             prints the entries that the shared object must define
//   redtune-header-bench REPORT.json ENTRIES.so  prints a row of tab-separated values for each workload
#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "bench/header/entry.hpp"
#include "bench/header/other_calls.hpp"
#include "harness/catalog.hpp"
#include "harness/gpu/subjects/jobs.hpp"
#include "harness/gpu/timing/runner.hpp"
#include "runtime/errors.hpp"
#include "runtime/gpu/devices.hpp"
#include "tuner/base/text.hpp"
#include "tuner/search/estimate.hpp"
#include "tuner/storage/report_json.hpp"

namespace redtune::bench {
namespace {

using harness::Job;
using harness::Runner;
using harness::Workload;
using tuner::WorkloadResult;

constexpr u32 rounds = 31;
constexpr std::array<std::string_view, 3> subjects = {"tuned", "header", "default"};

// Keeps the workloads that have a winner and stand for a call of `reduce` with a built-in operator.
tuner::Report read_plain_calls(const std::string& file) {
  tuner::Report report = tuner::read_report(file);
  std::erase_if(report.workloads, [](const WorkloadResult& result) {
    const Workload& workload = result.workload;
    return !result.best || workload.kernel || workload.own_operator || workload.batch != 0 ||
           workload.memory != Memory::device;
  });
  if (report.workloads.empty())
    throw InputError(file + " has no winner for a built-in operator on one array in device memory");
  return report;
}

std::string symbol_of(const Workload& workload) {
  return fmt::format("{}_{}_{}", name_of(workload.layout), workload.op, name_of(workload.type));
}

void print_entries(const tuner::Report& report) {
  std::set<std::string> lines;
  for (const WorkloadResult& result : report.workloads) {
    const Workload& workload = result.workload;
    const auto op = std::ranges::find(built_in_operators(), workload.op, &OperatorInfo::name);
    if (op == built_in_operators().end()) throw InputError("there is no operator " + workload.op);
    lines.insert(fmt::format(
        "extern \"C\" {{ redtune::bench::Entry* {} = redtune::bench::entry<"
        "tuned::Configs, redtune::Layout::{}, redtune::{}, {}>; }}",
        symbol_of(workload), name_of(workload.layout), op->type_name, cuda_name_of(workload.type)));
  }
  for (const std::string& line : lines) fmt::print("{}\n", line);
}

// One for each workload.
std::vector<Entry*> load_entries(const tuner::Report& report, const std::filesystem::path& file) {
  const auto found = [](void* address) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread so far.
    return address != nullptr ? address : throw InputError(dlerror());
  };
  void* library = found(dlopen(std::filesystem::absolute(file).c_str(), RTLD_NOW));
  std::vector<Entry*> entries(report.workloads.size());
  std::ranges::transform(report.workloads, entries.begin(), [&](const WorkloadResult& result) {
    return *static_cast<Entry**>(found(dlsym(library, symbol_of(result.workload).c_str())));
  });
  return entries;
}

class Comparison {
 public:
  Comparison(const Device& device, const harness::Settings& settings)
      : seed_(settings.seed),
        monitor_(device.uuid),
        sources_(std::make_shared<SourceTree>(load_sources(settings.kernel_dirs.front()))),
        modules_(device.limits),
        runner_(testbed_, device, monitor_, settings, stream_.get()),
        maker_(testbed_, modules_),
        random_(settings.seed) {}

  void expect(const WorkloadResult& result) {
    if (const std::optional<Config> config = config_of(result.best.value().config))
      modules_.request(sources_, config->variant, reduction_of(result.workload, result.problem),
                       CompilePool::Urgency::later);
  }

  // One job for each of `subjects`. Every launch is checked against the host's reference.
  std::array<Job, subjects.size()> measure(const WorkloadResult& result, const Workload& workload,
                                           Entry* entry) {
    testbed_.set_up(workload, seed_);
    const Job winner = maker_.for_candidate({.candidate = result.best.value().config}, sources_);
    const auto call = [&](bool use_header) {
      return Job{.enqueue =
                     [this, entry, use_header, view = harness::view_of(workload)](cudaStream_t stream) {
                       check(entry(use_header, testbed_.problem(), view, testbed_.buffers(), stream));
                     },
                 .timeout_s = 10 * winner.timeout_s};
    };
    std::array jobs = {winner, call(true), call(false)};
    // On other lengths the winner itself may take seconds, and is left out.
    const auto timed = std::span(jobs).subspan(workload == result.workload ? 0 : 1);
    // A first call loads kernels and grows the workspace, which must not happen behind the wait kernel.
    run(timed, 1, Runner::Purpose::audit);
    run(timed, rounds, Runner::Purpose::time);
    return jobs;
  }

 private:
  void run(std::span<Job> jobs, u32 count, Runner::Purpose purpose) {
    std::vector<harness::Step> steps(count * jobs.size());
    for (size_t i = 0; i < steps.size(); ++i) steps[i].job = &jobs[i % jobs.size()];
    std::ranges::shuffle(steps, random_);
    runner_.run(steps, purpose);
  }

  u64 seed_;
  harness::Monitor monitor_;
  Sources sources_;
  Modules modules_;
  Stream stream_ = make_stream();
  harness::Testbed testbed_{stream_.get()};
  Runner runner_;
  harness::JobMaker maker_;
  std::mt19937_64 random_;
};

// Returns whether no job failed.
bool print_row(const std::string& name, std::span<const Job> jobs) {
  std::string times;
  std::string failures;
  std::string disturbance;
  for (size_t i = 0; i < jobs.size(); ++i) {
    const harness::Outcome& outcome = jobs[i].outcome;
    times += '\t';
    if (outcome.status == harness::Status::ok) {
      if (!outcome.samples_us.empty())
        times += fmt::format("{:.3f}", tuner::estimate(outcome.samples_us).time_us);
    } else {
      failures += fmt::format("{}: {}. ", subjects.at(i), outcome.reason);
    }
    if (!outcome.disturbance.empty()) disturbance = outcome.disturbance;
  }
  fmt::print("{}{}\t{}\n", tuner::printable(name), times, tuner::printable(failures + disturbance));
  std::fflush(stdout);
  return failures.empty();
}

int run(std::span<char*> arguments) {
  if (arguments.empty() || arguments.size() > 2)
    throw InputError("usage: redtune-header-bench REPORT.json [ENTRIES.so]");
  const tuner::Report report = read_plain_calls(arguments[0]);
  if (arguments.size() == 1) return print_entries(report), 0;

  const std::vector<Entry*> entries = load_entries(report, arguments[1]);
  const Device device = describe_device(0);
  if (device.name != report.device.name) {
    throw CannotMeasure(
        fmt::format("the header's rows are for {}, and this GPU is {}", report.device.name, device.name));
  }
  check(cudaSetDevice(0));
  // Never destroyed: freeing device memory would wait for a kernel that hangs.
  static auto* comparison =
      new Comparison(device, {.warm_cache = report.environment.warm_cache, .seed = report.environment.seed});
  for (const WorkloadResult& result : report.workloads) comparison->expect(result);
  fmt::print("workload\ttuned_us\theader_us\tdefault_us\tnote\n");
  const auto scratch_file =
      std::filesystem::temp_directory_path() / fmt::format("redtune-offsets-{}.npy", getpid());
  bool all_timed = true;
  for (size_t i = 0; i < entries.size(); ++i) {
    const WorkloadResult& result = report.workloads[i];
    const auto compare = [&](const std::string& name, const Workload& workload) {
      all_timed = print_row(name, comparison->measure(result, workload, entries[i])) && all_timed;
    };
    compare(result.name, result.workload);
    for (const OtherCall& call : other_calls(result, scratch_file))
      compare(result.name + " on " + call.name, call.workload);
  }
  std::filesystem::remove(scratch_file);
  return all_timed ? 0 : 1;
}

}  // namespace
}  // namespace redtune::bench

int main(int argc, char** argv) {
  int status = 3;
  try {
    status = redtune::bench::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "redtune-header-bench: {}\n", error.what());
    if (dynamic_cast<const redtune::InputError*>(&error) != nullptr) status = 2;
  }
  std::fflush(stdout);
  std::_Exit(status);  // The shared object's workspace, too, would wait for the GPU.
}
