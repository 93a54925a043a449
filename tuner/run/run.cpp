#include "tuner/run/run.hpp"

#include <fmt/format.h>

#include <cmath>
#include <exception>
#include <thread>

#include "harness/catalog.hpp"
#include "tuner/base/values.hpp"
#include "tuner/built_in.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/report/metrics.hpp"
#include "tuner/run/own_kernel.hpp"
#include "tuner/search/confirm.hpp"
#include "tuner/search/range.hpp"
#include "tuner/search/screen.hpp"
#include "tuner/worker/wire.hpp"

namespace redtune::tuner {

namespace {

struct Task {
  u32 position = 0;  // In Job::requests.
  Journal* journal = nullptr;
  std::string identity;
  std::string key;  // In the journal.
  Search search;
  std::vector<WorkloadResult> results;
  std::exception_ptr error;
  Trouble trouble = Trouble::none;
};

// Beside a user's kernel, the launch axes are the kernel's, and the built-in variants get their usual ones.
Axes axes_of(const Job& job, const Request& request) {
  if (!request.configs.empty()) return {.configs = request.configs};
  if (!request.workload.kernel) return job.axes;
  return {.variants = job.axes.variants, .streams = job.axes.streams, .configs = job.axes.configs};
}

std::string summary_of(const WorkloadResult& result) {
  const std::string counts = fmt::format("{} of {} configs timed in {:.1f} s", configs_measured(result),
                                         result.candidates.size(), result.tuning_s);
  if (result.best) return fmt::format("{}: {:.2f} µs; {}", result.name, result.best->timing.time_us, counts);
  const auto first = std::ranges::find_if(result.candidates, [](const CandidateResult& candidate) {
    return candidate.verdict != Verdict::refused && candidate.verdict != Verdict::equivalent;
  });
  if (first == result.candidates.end()) return fmt::format("{}: no config is legal", result.name);
  return fmt::format("{}: no config may win, such as {}: {}", result.name, describe(first->config),
                     first->reason);
}

// One size starts over when it is searched again, which is worth it only with more time than before.
Search search_for(const Job& job, const Request& request) {
  const Axes axes = axes_of(job, request);
  if (request.range && request.workload.kernel) return range_beside_built_ins(job, request, axes);
  if (request.range) return range_search(request.workload, *request.range, axes);
  return [&job, &request, axes, spent_s = 0.0](const Bench& bench) mutable -> std::vector<WorkloadResult> {
    if (bench.budget.left_s() < spent_s) return {};
    auto results = request.workload.kernel ? tune_beside_built_ins(bench, job, request, axes)
                                           : std::vector{tune_workload(bench, request.workload, axes)};
    spent_s = bench.budget.spent_s();
    return results;
  };
}

size_t count_unseen(const std::vector<WorkloadResult>& results) {
  size_t count = 0;
  for (const WorkloadResult& result : results)
    count += std::ranges::count(result.candidates, budget_ran_out, &CandidateResult::reason);
  return count;
}

// False if the search had nothing better than the task's results.
bool search(const Bench& bench, Task& task) {
  if (task.journal != nullptr) task.journal->begin(task.identity);
  std::vector<WorkloadResult> results = task.search(bench);
  const size_t unseen = count_unseen(results);
  if (results.empty() || (!task.results.empty() && unseen >= count_unseen(task.results))) return false;
  task.results = std::move(results);
  if (unseen == 0) task.search = {};
  const bool won =
      std::ranges::all_of(task.results, [](const auto& result) { return result.best.has_value(); });
  if (won && task.journal != nullptr) task.journal->keep_finished(task.key, task.results);
  return true;
}

void run_task(const Bench& bench, const Job& job, Task& task) {
  const Request& request = job.requests[task.position];
  try {
    if (task.search && !search(bench, task)) return;
    task.trouble = Trouble::none;
    for (const WorkloadResult& result : task.results) {
      task.trouble = std::max(task.trouble, trouble_of(result));
      bench.progress.say(summary_of(result));
    }
  } catch (const std::exception& error) {
    task.search = {};
    if (!task.results.empty()) {
      bench.progress.say(fmt::format("{}: the search ends early: {}", task.results[0].name, error.what()));
      return;
    }
    task.error = std::current_exception();
    task.trouble =
        dynamic_cast<const InputError*>(&error) != nullptr ? Trouble::bad_input : Trouble::cannot_measure;
    task.results = {{.name = workload_name(request.workload),
                     .workload = request.workload,
                     .problem = harness::problem_of(request.workload),
                     .warnings = {fmt::format("not measured: {}", error.what())}}};
    if (job.requests.size() > 1)
      bench.progress.say(task.results[0].name + ": " + task.results[0].warnings[0]);
  }
}

// A range is searched at each power of two, with half the effort of a single size.
double weight_of(const Request& request) {
  if (!request.range) return 1;
  const Range sizes = request.range->sizes;
  return 1 + std::log2(static_cast<double>(sizes.max) / static_cast<double>(sizes.min)) / 2;
}

void share_budget(const Bench& bench, const Job& job, const std::vector<Task*>& tasks) {
  const auto weight = [&](const Task* task) {
    return task->search ? weight_of(job.requests[task->position]) : 0;
  };
  double weight_left = 0;
  for (const Task* task : tasks) weight_left += weight(task);
  for (Task* task : tasks) {
    const double own = weight(task);
    run_task(bench.part(own < weight_left ? own / weight_left : 1), job, *task);
    weight_left -= own;
  }
}

// What the later tasks leave of the budget goes to those that it cut short, one at a time, so that each gets
// enough to do better.
void run_tasks(const Bench& bench, const Job& job, const std::vector<Task*>& tasks) {
  share_budget(bench, job, tasks);
  for (Task* task : tasks) {
    if (task->search && bench.budget.left_s() > 0) run_task(bench.part(1), job, *task);
  }
}

std::vector<Task> tasks_of(const Job& job, const DeviceLimits& device) {
  std::vector<Task> tasks;
  for (u32 position = 0; position < job.requests.size(); ++position) {
    const Request& request = job.requests[position];
    check_axes(axes_of(job, request), request.workload, device);
    if (!job.shard || position % job.shard->count + 1 == job.shard->index)
      tasks.push_back({.position = position});
  }
  return tasks;
}

harness::Machine common_machine(std::span<harness::Measurer* const> gpus) {
  harness::Machine machine = gpus.front()->machine();
  for (harness::Measurer* gpu : gpus.subspan(1)) {
    if (const std::string name = gpu->machine().device.name; name != machine.device.name) {
      throw InputError(
          fmt::format("one report is for one kind of GPU, but here are {} and {}; tune each with --device N, "
                      "and join the reports with 'redtune header'",
                      in_quotes(machine.device.name), in_quotes(name)));
    }
  }
  return machine;
}

RunResult collect(const Job& job, const RunIdentity& identity, const harness::Machine& machine,
                  std::vector<Task>& tasks) {
  RunResult run;
  Report& report = run.report;
  report.device = machine.device;
  report.environment = {.redtune_version = std::string(version),
                        .driver = machine.driver,
                        .toolkit = machine.toolkit,
                        .source_hash = machine.source_hashes.at(0),
                        .seed = job.settings.seed,
                        .warm_cache = job.settings.warm_cache};
  if (job.shard) report.shard = {job.shard->index, job.shard->count, identity.whole, {}};
  for (Task& task : tasks) {
    run.trouble = std::max(run.trouble, task.trouble);
    run.unfinished = run.unfinished || task.error;
    for (WorkloadResult& result : task.results) {
      report.workloads.push_back(std::move(result));
      if (report.shard) report.shard->positions.push_back(task.position);
    }
  }
  return run;
}

}  // namespace

RunResult run_job(const Job& job, std::span<harness::Measurer* const> gpus, const Budget& budget,
                  Progress& progress, std::span<Journal* const> journals) {
  const harness::Machine machine = common_machine(gpus);
  const Rules rules = {machine.device, job.settings.warm_cache, job.allow_nondeterministic};
  std::vector<Task> tasks = tasks_of(job, rules.device.limits);
  std::vector<std::vector<Task*>> lanes(gpus.size());
  const RunIdentity identity = job.identity ? *job.identity : identify(job, {});
  for (size_t i = 0; i < tasks.size(); ++i) {
    Task& task = tasks[i];
    const size_t lane = i % gpus.size();
    lanes[lane].push_back(&task);
    const Request& request = job.requests[task.position];
    if (!journals.empty()) {
      task.journal = journals[lane];
      task.identity = identity.workloads[task.position];
      task.key = worker::encode(identity.space, task.position, request.workload, task.identity);
      task.results = task.journal->take_finished(task.key);
    }
    if (!task.results.empty()) continue;
    task.search = search_for(job, request);
    if (tasks.size() == 1) continue;
    gpus[lane]->expect(request.workload,
                       variants_needed(axes_of(job, request), request.workload, rules.device.limits));
  }
  const auto run_lane = [&](size_t lane) {
    run_tasks({*gpus[lane], progress, rules, job.method, budget}, job, lanes[lane]);
  };
  {
    std::vector<std::jthread> others;
    for (size_t lane = 1; lane < gpus.size(); ++lane) others.emplace_back(run_lane, lane);
    run_lane(0);
  }
  if (!tasks.empty() && std::ranges::all_of(tasks, [](const Task& task) { return task.error != nullptr; })) {
    std::rethrow_exception(tasks.front().error);
  }
  return collect(job, identity, machine, tasks);
}

}  // namespace redtune::tuner
