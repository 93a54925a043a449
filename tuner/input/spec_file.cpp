#include "tuner/input/spec_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "harness/catalog.hpp"
#include "harness/user/binding.hpp"
#include "harness/user/kernel_plan.hpp"
#include "tuner/base/values.hpp"
#include "tuner/input/case_file.hpp"
#include "tuner/input/members.hpp"
#include "tuner/input/request.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/storage/files.hpp"

namespace redtune::tuner {

using harness::is_identifier;
using harness::KernelFinish;
using harness::KernelSpec;
using harness::max_combinations;
using harness::Role;
using nlohmann::json;

namespace {

namespace fs = std::filesystem;

constexpr auto keys =
    std::to_array<std::string_view>({"source", "kernel", "op", "type", "arguments", "finish", "block", "grid",
                                     "elements_per_block", "rows_per_block", "shared_bytes", "parameters",
                                     "constraints", "include", "layout", "require", "max_error", "current"});
constexpr auto layouts = std::span(layout_names).first<3>();
constexpr size_t max_list_entries = 1024;

// Not only powers of two, and not only whole warps: a spec has to say if the kernel needs those.
constexpr std::string_view usual_blocks = "32,64,96,100,128,192,256,384,512,1024";

std::string trimmed_text(const json& value) {
  const std::string text = value.is_boolean() ? value.dump() : scalar_text(value);
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' '; }))
    throw InputError(in_quotes(text) + " has a control character");
  const size_t first = text.find_first_not_of(' ');
  if (first == std::string::npos) throw InputError("is empty");
  return text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

// One value stands for a list of one.
std::vector<std::string> texts_of(const json& value) {
  if (!value.is_array()) return {trimmed_text(value)};
  if (value.size() > max_list_entries)
    throw InputError(fmt::format("has {} entries; the limit is {}", value.size(), max_list_entries));
  std::vector<std::string> texts;
  for (const json& entry : value) texts.push_back(trimmed_text(entry));
  return texts;
}

bool consists_of(std::string_view text, std::string_view punctuation) {
  return std::ranges::all_of(
      text, [&](char c) { return !harness::leading_word({&c, 1}).empty() || punctuation.contains(c); });
}

std::vector<std::string> swept_values(const json& list) {
  std::vector<std::string> values;
  for (const std::string& text : texts_of(list)) {
    if (!consists_of(text, ":.-")) throw InputError(in_quotes(text) + " is not a number or a single name");
    if (!std::ranges::contains(values, text)) values.push_back(text);
  }
  if (values.empty()) throw InputError("needs at least one value");
  return values;
}

void read_parameters(const json& object, KernelSpec& spec) {
  if (!object.is_object())
    throw InputError(R"(must be an object such as {"UNROLL": [1, 2], "BLOCK": "block"})");
  u64 combinations = 1;
  for (const auto& member : object.items()) {
    const std::string& name = member.key();
    if (!is_identifier(name)) throw InputError(in_quotes(name) + " is not a C++ name");
    in_context(name, [&] {
      if (member.value().is_string()) {
        spec.tied[name] = trimmed_text(member.value());
      } else {
        combinations *= (spec.swept[name] = swept_values(member.value())).size();
      }
    });
    if (combinations > max_combinations)
      throw InputError(fmt::format("there are more than the limit of {} combinations", max_combinations));
  }
}

std::vector<std::string> read_arguments(const json& list) {
  std::vector<std::string> arguments = texts_of(list);
  for (std::string& argument : arguments) {
    if (harness::role_of(normalized(argument)) != Role::value) argument = normalized(argument);
  }
  const auto count = [&](Role role) { return std::ranges::count(arguments, role, harness::role_of); };
  if (count(Role::input) != 1 || count(Role::output) + count(Role::zeroed_output) != 1)
    throw InputError(R"(needs one "input", and one "output" or "zeroed_output")");
  return arguments;
}

std::string existing(const fs::path& folder, std::string name, fs::file_type type) {
  std::ranges::replace(name, '\\', '/');
  const fs::path path = (folder / name).lexically_normal();
  std::error_code ignored;
  if (fs::status(path, ignored).type() == type) return path;
  throw InputError(
      fmt::format("there is no {} {}", type == fs::file_type::regular ? "file" : "folder", path.string()));
}

// One of an axis's values. It need not be given where the axis has no other.
template <class Value>
Value current_value(const std::string& name, const json* given, const std::vector<Value>& axis,
                    const auto& parse, const auto& text_of) {
  return in_context(name, [&] {
    if (given == nullptr && axis.size() > 1) throw InputError("is missing, and the spec sweeps it");
    if (given == nullptr) return axis.at(0);
    const std::vector<Value> values = parse(trimmed_text(*given));
    if (values.size() != 1) throw InputError("must be one value");
    if (!std::ranges::contains(axis, text_of(values[0]), text_of))
      throw InputError(
          fmt::format("{} is not among the values that the spec sweeps; add it to them", text_of(values[0])));
    return values[0];
  });
}

harness::CurrentLaunch read_current(const json& object, const KernelFile& file) {
  auto given = members(object, std::to_array<std::string_view>({"block", "grid", "parameters"}));
  const json parameters = given.contains("parameters") ? *given["parameters"] : json::object();
  if (!parameters.is_object()) throw InputError(R"(parameters: must be an object such as {"UNROLL": 2})");
  for (const auto& member : parameters.items()) {
    if (!file.spec.swept.contains(member.key()))
      throw InputError(fmt::format("parameters: the spec sweeps no {}", in_quotes(member.key())));
  }
  harness::Definitions definitions;
  for (const auto& [name, values] : file.spec.swept) {
    definitions[name] = current_value(name, parameters.contains(name) ? &parameters[name] : nullptr, values,
                                      swept_values, [](const std::string& value) { return value; });
  }
  const auto described = [](auto value) { return describe(value); };
  return {current_value("block", given["block"], file.axes.blocks, parse_blocks, described),
          current_value("grid", given["grid"], file.axes.grids, parse_grids, described),
          harness::definitions_text(definitions)};
}

void check_together(const KernelSpec& spec) {
  harness::check_expressions(spec);
  if (spec.finish == KernelFinish::result) return;
  if (spec.layout != Layout::whole)
    throw InputError(fmt::format("finish: with the layout {}, it must be result", name_of(spec.layout)));
  if (spec.finish != KernelFinish::first && !harness::joins_partials(spec.op)) {
    throw InputError(
        fmt::format("finish: the blocks' results of {} cannot be joined; use result or first", spec.op));
  }
  if (spec.finish != KernelFinish::relaunch) return;
  if (spec.op == "count")
    throw InputError("finish: a count cannot be relaunched on its own partials; use host");
  if (!spec.rows_per_block.empty()) throw InputError("finish: a 2-D grid cannot be relaunched; use host");
}

KernelFile parse_kernel_file(const json& document, const std::string& path) {
  const auto given = members(document, keys);
  for (const char* key : {"source", "kernel", "arguments"}) {
    if (!given.contains(key)) throw InputError(fmt::format("the key '{}' is missing", key));
  }
  KernelFile file{{.file = path}, {.blocks = parse_blocks(usual_blocks), .grids = {Grid::cover()}}};
  KernelSpec& spec = file.spec;
  const fs::path folder = fs::path(path).parent_path();
  const auto read = [&](const char* key, const auto& take) {
    if (given.contains(key)) in_context(key, [&] { take(*given.at(key)); });
  };
  using Value = const json&;
  const auto choice = [](Value value, const auto& names) { return parse_choice(trimmed_text(value), names); };
  const auto joined = [](Value value) { return fmt::format("{}", fmt::join(texts_of(value), ",")); };
  read("source",
       [&](Value value) { spec.source = existing(folder, trimmed_text(value), fs::file_type::regular); });
  read("include", [&](Value value) {
    for (const std::string& name : texts_of(value))
      spec.include.push_back(existing(folder, name, fs::file_type::directory));
  });
  read("kernel", [&](Value value) {
    spec.kernel = trimmed_text(value);
    if (!consists_of(spec.kernel, ":<>, *+-/()") || !is_identifier(harness::plain_name(spec.kernel)))
      throw InputError(in_quotes(spec.kernel) + " is not a name such as sum or reduce<float, BLOCK>");
  });
  read("op", [&](Value value) { spec.op = parse_operator(trimmed_text(value)); });
  read("type", [&](Value value) { spec.type = static_cast<Type>(choice(value, type_names)); });
  read("layout", [&](Value value) { spec.layout = static_cast<Layout>(choice(value, layouts)); });
  // A block for each row, or a thread for each column.
  if (spec.layout != Layout::whole && !given.contains("rows_per_block"))
    spec.elements_per_block = spec.layout == Layout::rows ? "columns" : "rows * block";
  read("require", [&](Value value) {
    for (const std::string& text : texts_of(value))
      spec.required.push_back(
          static_cast<harness::Requirement>(parse_choice(text, harness::requirement_names)));
  });
  read("max_error", [&](Value value) {
    if (!value.is_number() || value <= 0) throw InputError("must be a number above 0, such as 64");
    spec.max_error = value;
  });
  read("finish",
       [&](Value value) { spec.finish = static_cast<KernelFinish>(choice(value, harness::finish_names)); });
  read("arguments", [&](Value value) { spec.arguments = read_arguments(value); });
  read("block", [&](Value value) { file.axes.blocks = parse_blocks(joined(value)); });
  read("grid", [&](Value value) { file.axes.grids = parse_grids(joined(value)); });
  read("elements_per_block", [&](Value value) { spec.elements_per_block = trimmed_text(value); });
  read("rows_per_block", [&](Value value) { spec.rows_per_block = trimmed_text(value); });
  read("shared_bytes", [&](Value value) { spec.shared_bytes = trimmed_text(value); });
  read("parameters", [&](Value value) { read_parameters(value, spec); });
  read("constraints", [&](Value value) { spec.constraints = texts_of(value); });
  read("current", [&](Value value) { spec.current = read_current(value, file); });
  check_together(spec);
  return file;
}

}  // namespace

KernelFile read_kernel_file(const std::string& path) {
  if (std::optional<KernelSpec> spec = read_case_file(path))
    return {std::move(*spec), {.blocks = {Dim3{}}, .grids = {Grid::cover()}}};
  const json document = read_json(path);
  return in_context(path, [&] { return parse_kernel_file(document, path); });
}

void check_fits(const KernelSpec& spec, const harness::Workload& workload) {
  in_context(spec.file, [&] {
    if (spec.as_case.has_value() != workload.is_case() || spec.is_reduction() != workload.is_reduction())
      throw InputError("it is another kind of spec or case than the one that was tuned; tune it again");
    if (spec.as_case && workload.misalign != 0) throw InputError("misalign is not for cases");
    if (spec.as_case && !workload.input_file.empty() && !spec.as_case->takes_file)
      throw InputError("input needs an input that has an element for each of the shape's, and no from()");
    if (workload.op != spec.op || workload.type != spec.type) {
      throw InputError(fmt::format("the kernel is a {} of {}, not a {} of {}", spec.op, name_of(spec.type),
                                   workload.op, name_of(workload.type)));
    }
    if (workload.layout != spec.layout) {
      throw InputError(fmt::format("the kernel has the layout {}, not {}", name_of(spec.layout),
                                   name_of(workload.layout)));
    }
    if (workload.pitch != 0 && !harness::takes_pitch(spec)) throw InputError("no argument takes the pitch");
    if (harness::extent_of(workload).elements() == 0)
      throw InputError("an empty input has no launch to tune");
  });
}

void reread_kernels(Report& report, const std::optional<std::string>& path) {
  // A file of cases stands for each case of the baseline.
  const bool names_cases = path && is_case_file(*path);
  const std::string named = path && !names_cases ? harness::variant_name(read_kernel_file(*path).spec) : "";
  bool found = false;
  for (WorkloadResult& result : report.workloads) {
    std::optional<KernelSpec>& spec = result.workload.kernel;
    if (!spec) continue;
    const bool is_named = (names_cases && spec->as_case) || harness::variant_name(*spec) == named;
    found = found || is_named;
    KernelSpec today = in_context("the baseline's kernel", [&] {
      return read_kernel_file(address_of(*spec, is_named ? *path : spec->file)).spec;
    });
    check_fits(today, result.workload);
    spec = std::move(today);
  }
  if (path && !found) throw InputError(fmt::format("{}: the baseline was not tuned with this kernel", *path));
}

harness::OperatorSpec parse_operator_spec(const std::string& file, const std::string& expression) {
  const std::string text = trimmed_text(expression);
  const std::string name = harness::plain_name(text);
  if (!is_identifier(name) || text.find_first_of("#;\\\"") != std::string::npos)
    throw InputError(in_quotes(text) + " is not an operator such as LogSumExp or CountEqual<int>{3}");
  if (std::ranges::contains(built_in_operators(), name, &OperatorInfo::name))
    throw InputError(fmt::format("{} is the name of a built-in operator", name));
  return {existing({}, file, fs::file_type::regular), text};
}

}  // namespace redtune::tuner
