// Reports with made-up times, for tests.
#pragma once

#include <string>

#include "harness/catalog.hpp"
#include "tests/kernels/devices.hpp"
#include "tuner/input/request.hpp"
#include "tuner/report/metrics.hpp"
#include "tuner/report/report.hpp"

namespace redtune::tuner::testing {

inline const std::string hostile_name = "=cmd|' </script><img src=x onerror=alert(1)> */ \"a\",b\n\x1b[31m";

inline Timing steady(double time_us) {
  std::vector<double> samples_us(25);
  for (int i = 0; double& sample_us : samples_us) sample_us = time_us + 0.032 * (i++ % 5 - 2);
  return timing_of(samples_us);
}

inline Device sample_device() {
  return {.name = "Made-up GPU",
          .uuid = "GPU-0",
          .limits = test::device_like(90, 100, 2048, 32, 228),
          .memory_bytes = u64{16} << 30,
          .l2_bytes = 32 << 20,
          .peak_gb_per_s = 4000};
}

// An f32 sum whose winner takes `time_us`, with a candidate for each of a few verdicts.
inline WorkloadResult sample_workload(u64 elements, double time_us) {
  WorkloadResult result;
  result.workload.shape = {elements};
  result.name = workload_name(result.workload);
  result.problem = harness::problem_of(result.workload);
  result.variants = {{"tagged", {{32, 128, 1024}}}, {"interleaved", {{16, 0, 1024}}}};
  result.floor = steady(0.95 * time_us);
  result.empty_kernel = steady(3);
  result.library_default = steady(1.1 * time_us);
  result.peers = {{"cub", steady(1.25 * time_us)}, {"thrust", steady(time_us + 50)}};
  const harness::Candidate winner = {"tagged", {256, 1, 1}, Grid::per_multiprocessor(2), 0, 1};
  result.best = {winner, {200, 1, 1}, steady(time_us)};
  result.coverage = {{1, 1}, {elements, elements}};
  result.candidates = {
      {winner, {200, 1, 1}, Verdict::ok, "", time_us, 25, 1},
      {{"tagged", {32, 4, 1}, Grid::blocks(50), 0, 2}, {50, 1, 1}, Verdict::ok, "", 2 * time_us, 1, 0.5},
      {{"tagged", {512, 1, 1}, Grid::cover(), 0, 1}, {64, 1, 1}, Verdict::ok, "", 1.5 * time_us, 1, 1},
      {{"interleaved", {256, 1, 1}, Grid::cover(), 1024, 1}, {64, 1, 1}, Verdict::ok, "", 8 * time_us, 1, 1},
      {{"interleaved", {256, 1, 1}, Grid::cover(), 0, 1},
       {0, 0, 0},
       Verdict::refused,
       "needs 1024 shared bytes"},
      {{"interleaved", {96, 1, 1}, Grid::cover(), 1024, 1}, {9, 1, 1}, Verdict::wrong, "gave 7; expected 8"}};
  return result;
}

// 256 KiB to 1 GiB.
inline Report sample_report() {
  return {.device = sample_device(),
          .environment = {"0.1.0", "1.0", "13.0", "aaaa", "redtune tune", 1},
          .workloads = {sample_workload(1 << 16, 5), sample_workload(1 << 20, 6.5),
                        sample_workload(1 << 24, 26), sample_workload(1 << 28, 340)}};
}

// With `hostile_name` wherever a report holds free text.
inline Report hostile_report() {
  Report report = sample_report();
  report.device.name = report.environment.command = hostile_name;
  WorkloadResult& result = report.workloads.front();
  result.name = result.best.value().config.variant = result.candidates.front().config.variant = hostile_name;
  result.candidates.back().reason = hostile_name;
  result.peers[hostile_name] = steady(9);
  result.warnings = {hostile_name};
  return report;
}

}  // namespace redtune::tuner::testing
