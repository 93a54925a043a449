// The conventions of our Google Benchmark JSON, which redtune-bench, the report's export and the gate share.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "tuner/report/describe.hpp"

namespace redtune::tuner {

// Keys of its context.
inline constexpr const char* gpu_key = "redtune_gpu";
inline constexpr const char* cache_key = "redtune_cache";
inline constexpr const char* source_key = "redtune_source";

inline std::map<std::string, std::string> benchmark_context(const Device& device, bool warm_cache,
                                                            bool replayed) {
  return {{gpu_key, device.name},
          {cache_key, std::string(cache_name(warm_cache))},
          {source_key, std::string(source_name(replayed))}};
}

// Starts the error message of a case whose result was wrong.
inline constexpr std::string_view wrong_prefix = "wrong result: ";

// Starts the label of a repetition that was taken while the GPU was throttled or shared.
inline constexpr std::string_view disturbed_prefix = "disturbed: ";

inline constexpr std::string_view control_subject = "empty_kernel";

// Google Benchmark appends this to the name of a case that has its own timer.
inline constexpr std::string_view manual_time_suffix = "/manual_time";

// A case is named SUBJECT/WORKLOAD, so that compare.py can set one subject against another.
struct CaseName {
  std::string subject;
  std::string workload;
};

inline std::string join_case_name(std::string_view subject, const std::string& workload) {
  return std::string(subject) + '/' + workload;
}

inline CaseName split_case_name(const std::string& name) {
  const size_t slash = name.find('/');
  return {name.substr(0, slash), slash == std::string::npos ? "" : name.substr(slash + 1)};
}

}  // namespace redtune::tuner
