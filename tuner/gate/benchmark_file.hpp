// Google Benchmark's JSON output, as far as the gate needs it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace redtune::tuner::gate {

struct BenchmarkCase {
  std::string name;
  std::vector<double> repetitions_us;  // Real time, which is the manual time where a case sets one.
  std::string error;                   // Why the case was skipped, if it was.
  std::string disturbance;             // Why a repetition is left out, if one is.
};

struct BenchmarkFile {
  std::string file;
  std::map<std::string, std::string> context;  // Its strings only, made printable.
  std::vector<BenchmarkCase> cases;
};

// Puts null for the bare NaN and Infinity that Google Benchmark writes for some counters.
std::string without_bare_words(std::string text);

bool is_benchmark_file(const nlohmann::json& document);

// Throws InputError, naming the file and the field.
BenchmarkFile parse_benchmark_file(const nlohmann::json& document, const std::string& file);

}  // namespace redtune::tuner::gate
