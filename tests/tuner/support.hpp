// What the tuner's tests share.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <array>

#include "harness/catalog.hpp"
#include "runtime/errors.hpp"
#include "tests/tuner/simulated_gpu.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/run/run.hpp"

namespace redtune::tuner {

using simulation::Gpu;
using simulation::true_time_us;
using ::testing::HasSubstr;

inline Job job_of(const std::vector<std::string>& shapes, const Axes& axes = {}) {
  Job job = {.axes = axes};
  for (const std::string& shape : shapes) job.requests.push_back(parse_request({{"shape", shape}}));
  return job;
}

inline RunResult run_on(harness::Measurer& gpu, const Job& job, const Budget& budget = Budget()) {
  Progress silent;
  return run_job(job, std::array{&gpu}, budget, silent);
}

inline WorkloadResult tune(Gpu& gpu, const std::string& shape, const Axes& axes = {}) {
  return run_on(gpu, job_of({shape}, axes)).report.workloads.at(0);
}

inline Axes small_space() {
  return {.variants = parse_variants("tagged,ticket,shuffle"),
          .blocks = parse_blocks("128,256,512"),
          .grids = parse_grids("1sm,2sm,4sm")};
}

inline Config config_from(const harness::Candidate& candidate) {
  return harness::config_of(candidate).value_or(Config{});
}

inline Winner winner_of(const WorkloadResult& result) {
  if (!result.best) throw std::logic_error(result.name + " has no winner");
  return *result.best;
}

inline std::vector<std::string> winners_of(const Report& report) {
  std::vector<std::string> winners;
  winners.reserve(report.workloads.size());
  for (const WorkloadResult& result : report.workloads)
    winners.push_back(result.name + " " + describe(winner_of(result).config));
  return winners;
}

inline size_t count(const WorkloadResult& result, Verdict verdict) {
  return std::ranges::count(result.candidates, verdict, &CandidateResult::verdict);
}

// Of the listed configs that may win, whether they were measured or not.
inline double best_true_time_us(const WorkloadResult& result) {
  double best_us = unlimited;
  for (const CandidateResult& candidate : result.candidates) {
    const Config config = config_from(candidate.config);
    const Finish finish = info(config.variant).finish;
    if (finish != Finish::atomic && finish != Finish::host)
      best_us = std::min(best_us, true_time_us(config, result.problem));
  }
  return best_us;
}

inline auto is_rejected_with(const std::string& words) {
  return ::testing::ThrowsMessage<InputError>(HasSubstr(words));
}

}  // namespace redtune::tuner
