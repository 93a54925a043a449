#include "tuner/gate/benchmark_file.hpp"

#include <array>

#include <boost/algorithm/string/replace.hpp>

#include "tuner/base/text.hpp"
#include "tuner/json/fields.hpp"
#include "tuner/output/benchmark_cases.hpp"

namespace redtune::tuner::gate {
namespace {

constexpr std::array<std::string_view, 4> unit_names = {"ns", "us", "ms", "s"};
constexpr std::array<double, 4> unit_us = {1e-3, 1, 1e3, 1e6};

void read_row(const json::Reader& row, BenchmarkCase& benchmark) {
  std::string run_type = "iteration";
  row.optional("run_type", run_type);
  bool failed = false;
  row.optional("error_occurred", failed);
  row.optional("skipped", failed);
  std::string label;
  row.optional("label", label);
  if (failed) {
    row.optional("error_message", benchmark.error);
    row.optional("skip_message", benchmark.error);
    if (benchmark.error.empty()) benchmark.error = "no reason is given";
  } else if (label.starts_with(disturbed_prefix)) {
    benchmark.disturbance = label.substr(disturbed_prefix.size());
  } else if (run_type == "iteration") {
    double time = 0;
    size_t unit = 0;
    row("real_time", time);
    row("time_unit", json::Named{unit, unit_names});
    benchmark.repetitions_us.push_back(time * unit_us.at(unit));
  }
}

std::vector<BenchmarkCase> read_cases(const json::Input& rows) {
  if (!rows.is_array()) json::reject(rows, "an array");
  std::vector<BenchmarkCase> cases;
  std::map<std::string, size_t> places;
  for (size_t i = 0; i < rows.size(); ++i) {
    json::within(i, [&] {
      const json::Reader row = json::Reader::of(rows[i]);
      // A complexity fit belongs to a family of cases, and has a name of its own.
      if (rows[i].contains("big_o") || rows[i].contains("rms")) return;
      std::string name;
      if (!row.optional("run_name", name)) row("name", name);
      const auto [place, is_new] = places.try_emplace(name, cases.size());
      if (is_new) cases.push_back({name});
      read_row(row, cases[place->second]);
    });
  }
  return cases;
}

}  // namespace

std::string without_bare_words(std::string text) {
  // Far quicker than looking for each of them.
  if (!text.contains("NaN") && !text.contains("Infinity")) return text;
  for (const char* bare : {"\": NaN", "\": -NaN", "\": Infinity", "\": -Infinity"}) {
    boost::replace_all(text, bare, "\": null");
  }
  return text;
}

bool is_benchmark_file(const nlohmann::json& document) {
  return document.contains("benchmarks") && !document.contains("format");
}

BenchmarkFile parse_benchmark_file(const nlohmann::json& document, const std::string& file) {
  BenchmarkFile result{file};
  json::within_file(file, [&] {
    json::within("benchmarks", [&] { result.cases = read_cases(document.at("benchmarks")); });
  });
  const nlohmann::json context = document.value("context", nlohmann::json::object());
  for (const auto& item : context.items()) {
    if (item.value().is_string()) result.context[item.key()] = printable(item.value().get<std::string>());
  }
  return result;
}

}  // namespace redtune::tuner::gate
