// A whole run: the workloads of one shard, dealt to the GPUs, into one report.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tuner/input/request.hpp"
#include "tuner/run/identity.hpp"
#include "tuner/search/bench.hpp"
#include "tuner/storage/completeness.hpp"
#include "tuner/worker/journal.hpp"

namespace redtune::tuner {

struct Job {
  std::vector<Request> requests;
  Axes axes;
  Method method;
  harness::Settings settings;
  bool allow_nondeterministic = false;
  std::optional<Shard> shard;           // Only its index and count are read.
  std::optional<RunIdentity> identity;  // If there is none, it is found with no origin.
};

struct RunResult {
  Report report;
  Trouble trouble = Trouble::none;  // The gravest reason why a workload has no winner.
  bool unfinished = false;          // A workload was cut short by an error.
};

// Each GPU has a thread, and takes every so-many-th workload. A workload that fails is in the report with
// its error as a warning; only if all of them fail is the error thrown. Throws InputError before measuring
// anything if the space is illegal or the GPUs are of different kinds. `journals` has none, or each
// GPU's; a workload that has its winner in one is not tuned again.
RunResult run_job(const Job& job, std::span<harness::Measurer* const> gpus, const Budget& budget,
                  Progress& progress, std::span<Journal* const> journals = {});

}  // namespace redtune::tuner
