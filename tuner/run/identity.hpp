// All that can change a run's results, hashed by content. Journals and shards are keyed by it.
#pragma once

#include <string>
#include <vector>

#include "runtime/files/identity.hpp"
#include "tuner/report/report.hpp"

namespace redtune::tuner {

struct Job;

// Where the times come from: the compiler and the library's kernels, or a recording.
struct Origin {
  std::string text;
  std::vector<std::string> include;  // The compiler's folders, from which a user's source may include.
};

Origin origin_of(const Report& recording);

struct RunIdentity {
  std::string conditions;              // What all workloads share, in words: the program, origin, seed.
  std::string space;                   // Which workloads and configs are asked for.
  std::vector<std::string> workloads;  // Of each request, with the content of its files.
  std::string whole;                   // All of the above.
  std::vector<std::string> files;      // Those that the requests read.
};

// The same for every shard of a run, in any folder. The card and the budget are no part of it.
RunIdentity identify(const Job& job, const Origin& origin);

// Of the workload and every file that it reads.
Identity identity_of(harness::Workload workload, const std::vector<std::string>& include = {});

}  // namespace redtune::tuner
