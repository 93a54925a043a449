#include "harness/user/kernel_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <sstream>
#include <utility>

#include "redtune/plan.hpp"
#include "runtime/errors.hpp"

namespace redtune::harness {
namespace {

// What is known before the grid is.
Variables first_variables(const KernelSpec& spec, Dim3 block, Extent extent, u32 multiprocessors,
                          const Definitions& swept) {
  const u64 bytes = bytes_of(spec.type);
  Variables variables;
  for (const auto& [name, value] :
       std::initializer_list<std::pair<const char*, u64>>{{"n", extent.elements()},
                                                          {"rows", extent.rows},
                                                          {"columns", extent.columns},
                                                          {"pitch", extent.pitch},
                                                          {"pitch_bytes", extent.pitch * bytes},
                                                          {"element_bytes", bytes},
                                                          {"block", volume(block)},
                                                          {"block_x", block.x},
                                                          {"block_y", block.y},
                                                          {"block_z", block.z},
                                                          {"multiprocessors", multiprocessors}}) {
    variables[name] = static_cast<i64>(value);
  }
  for (const auto& [name, text] : swept) {
    i64 value = text == "true" ? 1 : 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (text == "true" || text == "false" || (stop == end && error == std::errc())) variables[name] = value;
  }
  return variables;
}

void add_grid(Variables& variables, u64 tile, Dim3 grid) {
  variables["elements_per_block"] = static_cast<i64>(tile);
  variables["grid"] = static_cast<i64>(volume(grid));
  variables["grid_x"] = grid.x;
  variables["grid_y"] = grid.y;
}

bool needs_grid(std::string_view expression) {
  return std::ranges::any_of(words_in(expression), [](const std::string& word) {
    return word == "elements_per_block" || word == "grid" || word == "grid_x" || word == "grid_y";
  });
}

u64 at_least(i64 least, const char* key, const std::string& expression, const Variables& variables) {
  const i64 value = evaluate(expression, variables);
  if (value < least) throw InputError(fmt::format("{} is {}; it must be at least {}", key, value, least));
  return static_cast<u64>(value);
}

Dim3 grid_of(const KernelSpec& spec, Grid rule, u64 tile, const Variables& variables, Extent extent,
             bool later, const DeviceLimits& device) {
  const bool flat = spec.rows_per_block.empty();
  u64 x = divide_up(flat ? extent.elements() : extent.columns, tile);
  u64 y = flat ? 1 : divide_up(extent.rows, at_least(1, "rows_per_block", spec.rows_per_block, variables));
  if (rule.rule == Grid::Rule::resident) {
    throw InputError("grid 'resident' is for the built-in variants; give a count, such as '4sm'");
  }
  if (rule.rule != Grid::Rule::cover) {
    const u64 count = u64{rule.count} * (rule.rule == Grid::Rule::blocks ? 1 : device.multiprocessors);
    u64& side = flat ? x : y;
    side = later ? std::min(side, count) : count;
  }
  if (x == 0 || y == 0 || x > device.max_grid.x || y > device.max_grid.y) {
    throw InputError(fmt::format("grid {}x{} is outside this GPU's 1x1 to {}x{}", x, y, device.max_grid.x,
                                 device.max_grid.y));
  }
  return {static_cast<u32>(x), static_cast<u32>(y), 1};
}

Pass plan_pass(const KernelSpec& spec, const Candidate& config, Definitions definitions, Extent extent,
               bool later, const DeviceLimits& device) {
  Variables variables = first_variables(spec, config.block, extent, device.multiprocessors, definitions);
  const auto tie = [&](bool after_grid) {
    Variables tied;
    for (const auto& [name, expression] : spec.tied) {
      if (needs_grid(expression) != after_grid) continue;
      definitions[name] = std::to_string(tied[name] = evaluate(expression, variables));
    }
    variables.merge(tied);
  };
  tie(false);
  const u64 tile = at_least(1, "elements_per_block", spec.elements_per_block, variables);
  const Dim3 grid = grid_of(spec, config.grid, tile, variables, extent, later, device);
  add_grid(variables, tile, grid);
  tie(true);
  for (const std::string& constraint : spec.constraints) {
    if (evaluate(constraint, variables) != 0) continue;
    throw InputError(fmt::format("breaks the constraint {}{}", constraint, later ? ", when relaunched" : ""));
  }
  const u64 shared_bytes =
      std::max<u64>(config.shared_bytes, at_least(0, "shared_bytes", spec.shared_bytes, variables));
  if (shared_bytes > device.max_block_shared_bytes) {
    throw InputError(
        fmt::format("needs {} bytes of Ns; this GPU allows {}", shared_bytes, device.max_block_shared_bytes));
  }
  return {{.grid = grid, .block = config.block, .shared_bytes = static_cast<u32>(shared_bytes)},
          definitions_text(definitions),
          std::move(variables)};
}

Pass plan_case(const KernelSpec& spec, const Definitions& axes, Extent extent, const DeviceLimits& device) {
  const i64 threads = axes.contains("block") ? evaluate(axes.at("block"), {}) : 256;
  const Candidate guess = {
      .block = {static_cast<u32>(std::clamp<i64>(threads, 1, device.max_block_threads))}};
  Pass pass = plan_pass(spec, guess, axes, extent, false, device);
  Definitions macros = axes;
  std::erase_if(macros, [&](const auto& axis) { return !spec.as_case->macros.contains(axis.first); });
  pass.definitions = definitions_text(macros);
  return pass;
}

Definitions swept_of(const KernelSpec& spec, const Candidate& config) {
  Definitions given = parse_definitions(config.parameters);
  Definitions swept;
  for (const auto& [name, values] : spec.swept) {
    if (!given.contains(name) && values.size() > 1)
      throw InputError("has no value for the parameter " + name);
    swept[name] = given.contains(name) ? given[name] : values.at(0);
  }
  return swept;
}

}  // namespace

Definitions parse_definitions(std::string_view text) {
  Definitions definitions;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;)
    definitions[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  return definitions;
}

std::string definitions_text(const Definitions& definitions) {
  std::string text;
  for (const auto& [name, value] : definitions)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  return text;
}

std::vector<Definitions> combinations_of(const KernelSpec& spec) {
  std::vector<Definitions> combinations(1);
  for (const auto& [name, values] : spec.swept) {
    for (const Definitions& start : std::exchange(combinations, {})) {
      for (const std::string& value : values) combinations.emplace_back(start)[name] = value;
    }
  }
  return combinations;
}

KernelPlan plan_kernel(const KernelSpec& spec, const Candidate& config, Extent extent,
                       const DeviceLimits& device) {
  KernelPlan plan{block_refusal(config.block, device)};
  if (!plan.refusal.empty()) return plan;
  try {
    const Definitions swept = swept_of(spec, config);
    if (spec.as_case) return {.passes = {plan_case(spec, swept, extent, device)}};
    for (;;) {
      const bool later = !plan.passes.empty();
      const u64 blocks =
          volume(plan.passes.emplace_back(plan_pass(spec, config, swept, extent, later, device)).launch.grid);
      if (spec.finish != KernelFinish::relaunch || blocks == 1) return plan;
      if (later && blocks >= extent.elements())
        return {"relaunching leaves as many partials as it was given"};
      extent = {1, blocks, blocks};
    }
  } catch (const InputError& error) {
    return {error.what()};
  }
}

void check_expressions(const KernelSpec& spec) {
  Variables variables = first_variables(spec, {}, {}, 1, {});
  const auto check = [&](const std::string& key, const std::string& expression, const Variables& known) {
    try {
      check_expression(expression, known);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", key, error.what()));
    }
  };
  const auto declare = [&](const std::string& name) {
    if (!needs_grid(name) && role_of(name) == Role::value && variables.emplace(name, 1).second) return;
    throw InputError(fmt::format("parameters: the name {} is taken by the spec itself", name));
  };
  const auto tie = [&](bool after_grid) {
    for (const auto& [name, expression] : spec.tied) {
      if (needs_grid(expression) == after_grid) check("parameters: " + name, expression, variables);
    }
    for (const auto& [name, expression] : spec.tied) {
      if (needs_grid(expression) == after_grid) declare(name);
    }
  };
  for (const auto& [name, values] : spec.swept) declare(name);
  tie(false);
  check("elements_per_block", spec.elements_per_block, variables);
  if (!spec.rows_per_block.empty()) check("rows_per_block", spec.rows_per_block, variables);
  add_grid(variables, 1, {});
  tie(true);
  check("shared_bytes", spec.shared_bytes, variables);
  for (const std::string& constraint : spec.constraints) check("constraints", constraint, variables);
  for (const std::string& argument : spec.arguments) {
    if (role_of(argument) != Role::value) continue;
    check(fmt::format("arguments: each is one of {}, or an expression", fmt::join(role_names, ", ")),
          argument, variables);
  }
}

Role role_of(std::string_view argument) {
  return static_cast<Role>(std::ranges::find(role_names, argument) - role_names.begin());
}

bool passes_any(const KernelSpec& spec, std::initializer_list<const char*> names) {
  return std::ranges::any_of(spec.arguments, [&](const std::string& argument) {
    return std::ranges::any_of(names, [&](const char* name) { return words_in(argument).contains(name); });
  });
}

Extent extent_of(const Workload& workload) {
  const u64 columns = workload.shape.back();
  return {workload.shape.size() == 2 ? workload.shape.front() : 1, columns,
          std::max(workload.pitch, columns)};
}

}  // namespace redtune::harness
