// For commands that measure a report again: its seed and cache mode stand in for flags that are not given.
#pragma once

#include "tuner/cli/flags.hpp"
#include "tuner/report/report.hpp"

namespace redtune::cli {

// Says so in the help of an app that has CommonFlags.
inline void default_to_report(CLI::App& app) {
  app.get_option("--cache")->description(
      "Whether the input is in L2 when a launch starts (default: the report's)");
  app.get_option("--seed")->description("Seeds the data and the order of samples (default: the report's)");
}

inline harness::Settings settings_for(const CLI::App& app, const CommonFlags& flags,
                                      const tuner::Environment& recorded) {
  harness::Settings settings = flags.settings();
  if (app.count("--cache") == 0) settings.warm_cache = recorded.warm_cache;
  if (app.count("--seed") == 0) settings.seed = recorded.seed;
  return settings;
}

}  // namespace redtune::cli
