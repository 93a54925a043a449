#include "tuner/input/suite.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "tuner/base/values.hpp"
#include "tuner/built_in.hpp"
#include "tuner/input/axes.hpp"
#include "tuner/input/members.hpp"
#include "tuner/storage/files.hpp"

namespace redtune::tuner {

using nlohmann::json;

namespace {

// The value as its flag would take it.
std::string field_text(const std::string& key, const json& value) {
  const bool takes_list = key == "shape" || key == "axes" || key == "strides";
  if (!takes_list || !value.is_array()) return scalar_text(value);
  std::vector<std::string> entries;
  for (const json& entry : value) entries.push_back(scalar_text(entry));
  return fmt::format("{}", fmt::join(entries, key == "shape" ? "x" : ","));
}

std::vector<Config> parse_configs(const json& list) {
  if (!list.is_array() || list.empty()) throw InputError("must be an array of at least one config");
  std::vector<Config> configs;
  for (const json& config : list) configs.push_back(parse_config(scalar_text(config)));
  return configs;
}

Request parse_entry(const json& entry, const std::filesystem::path& folder) {
  std::vector<std::string_view> keys = {"configs"};
  for (const WorkloadKey& key : workload_keys) keys.emplace_back(key.name);
  WorkloadFields fields;
  auto given = members(entry, keys);
  const auto configs = given.extract("configs");
  for (const auto& member : given) {
    fields[member.first] = in_context(member.first, [&] { return field_text(member.first, *member.second); });
  }
  for (const char* key : {"offsets", "input", "kernel", "operator"}) {
    if (fields.contains(key)) fields[key] = (folder / fields[key]).string();
  }
  Request request = parse_request(fields);
  if (configs) request.configs = in_context("configs", [&] { return parse_configs(*configs.mapped()); });
  return request;
}

std::vector<Request> parse_suite(const json& document, const std::filesystem::path& folder) {
  constexpr std::array<std::string_view, 1> keys = {"workloads"};
  const auto top = members(document, keys);
  if (top.empty() || !top.at("workloads")->is_array() || top.at("workloads")->empty()) {
    throw InputError("'workloads' must be an array of at least one workload");
  }
  const json& entries = *top.at("workloads");
  if (entries.size() > max_suite_workloads) {
    throw InputError(
        fmt::format("{} workloads are more than the limit of {}", entries.size(), max_suite_workloads));
  }
  std::vector<Request> requests;
  std::map<std::string, size_t> numbers;
  for (const json& entry : entries) {
    const size_t number = requests.size() + 1;
    requests.push_back(
        in_context(fmt::format("workload {}", number), [&] { return parse_entry(entry, folder); }));
    const auto [earlier, is_new] = numbers.emplace(workload_name(requests.back().workload), number);
    if (!is_new) {
      throw InputError(
          fmt::format("workloads {} and {} are both {}", earlier->second, number, in_quotes(earlier->first)));
    }
  }
  return requests;
}

json document_of(const std::string& name) {
  if (name == "default") return json::parse(default_suite_json);
  return name == "tensors" ? json::parse(tensors_suite_json) : read_json(name);
}

}  // namespace

std::vector<Request> read_suite(const std::string& name) {
  const json document = document_of(name);
  return in_context(name, [&] { return parse_suite(document, std::filesystem::path(name).parent_path()); });
}

}  // namespace redtune::tuner
