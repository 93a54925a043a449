#include "tuner/output/launch_rules.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tuner/output/cpp_text.hpp"

namespace redtune::tuner {
namespace {

using harness::Expression;
using harness::KernelSpec;

std::string number(const std::string& code) { return "Number{" + code + "}"; }

u64 grid_count(Grid grid, const DeviceLimits& device) {
  if (grid.rule == Grid::Rule::cover) return 0;
  return u64{grid.count} * (grid.rule == Grid::Rule::blocks ? 1 : device.multiprocessors);
}

// The statements that fill in a pass, in the order in which plan_kernel works them out.
class PassWriter {
 public:
  PassWriter(const KernelSpec& spec, const harness::Pass& tuned, const DeviceLimits& device)
      : spec_(spec), tuned_(tuned), device_(device) {}

  std::string write(Grid grid) {
    const Dim3 block = tuned_.launch.block;
    line(fmt::format("pass.block = dim3{{{}, {}, {}}}", block.x, block.y, block.z));
    name_sizes_and_constants();
    tie_parameters();
    write_grid(grid_count(grid, device_));
    tie_parameters();
    for (const std::string& constraint : spec_.constraints) {
      line(fmt::format("checks.require(checks.value({}) != 0,\n                   {})", code_of(constraint),
                       string_literal("breaks the constraint " + constraint)));
    }
    line(fmt::format("pass.shared_bytes = shared_bytes_of(checks, {}, {}u, {}u)", code_of(spec_.shared_bytes),
                     tuned_.launch.shared_bytes, device_.max_block_shared_bytes));
    for (size_t i = 0; i < spec_.arguments.size(); ++i) {
      if (harness::role_of(spec_.arguments[i]) == harness::Role::value)
        line(fmt::format("pass.arguments[{}] = checks.value({})", i, code_of(spec_.arguments[i])));
    }
    return text_;
  }

 private:
  void line(const std::string& statement) { text_ += "      " + statement + ";\n"; }

  void name_sizes_and_constants() {
    for (const std::string name : {"n", "rows", "columns", "pitch"}) names_[name] = number("pass." + name);
    const auto constant = [&](const std::string& name) {
      if (const auto found = tuned_.variables.find(name); found != tuned_.variables.end())
        names_[name] = number(integer_literal(found->second));
    };
    for (const char* name : {"element_bytes", "block", "block_x", "block_y", "block_z", "multiprocessors"})
      constant(name);
    for (const auto& [name, values] : spec_.swept) constant(name);
    names_["pitch_bytes"] = code_of("pitch * element_bytes");
  }

  // Those whose names are all known by now; the others wait for the grid.
  void tie_parameters() {
    for (const auto& [name, expression] : spec_.tied) {
      const bool waits = std::ranges::any_of(harness::words_in(expression), [&](const std::string& word) {
        return tuned_.variables.contains(word) && !names_.contains(word);
      });
      if (waits || names_.contains(name)) continue;
      line(fmt::format("pass.{} = checks.value({})", parameter_member(name), code_of(expression)));
      names_[name] = number("pass." + parameter_member(name));
    }
  }

  void write_grid(u64 count) {
    const bool flat = spec_.rows_per_block.empty();
    line("pass.elements_per_block = " + positive("elements_per_block", spec_.elements_per_block));
    std::string x = fmt::format("blocks_to_cover(pass.{}, pass.elements_per_block)", flat ? "n" : "columns");
    std::string y = flat ? ""
                         : fmt::format("blocks_to_cover(pass.rows, {})",
                                       positive("rows_per_block", spec_.rows_per_block));
    if (std::string& side = flat ? x : y; count != 0)
      side = fmt::format("counted({}, {}, relaunched)", count, side);
    line(fmt::format("pass.grid.x = grid_side(checks, {}, {}u)", x, device_.max_grid.x));
    if (!flat) line(fmt::format("pass.grid.y = grid_side(checks, {}, {}u)", y, device_.max_grid.y));
    names_["elements_per_block"] = number("pass.elements_per_block");
    names_["grid_x"] = number("pass.grid.x");
    names_["grid_y"] = number("pass.grid.y");
    names_["grid"] = code_of("grid_x * grid_y");
  }

  [[nodiscard]] std::string positive(const char* key, const std::string& expression) const {
    return fmt::format("checks.at_least(1, {}, \"{} is less than 1\")", code_of(expression), key);
  }

  [[nodiscard]] std::string code_of(const std::string& expression) const {
    harness::Variables known;
    for (const auto& [name, code] : names_) known[name] = 0;
    return code_of(harness::parse_expression(expression, known));
  }

  // The parser takes only its own operators and functions, so a symbol is never the user's text.
  [[nodiscard]] std::string code_of(const Expression& tree) const {
    std::vector<std::string> operands;
    operands.reserve(tree.operands.size());
    for (const Expression& operand : tree.operands) operands.push_back(code_of(operand));
    switch (tree.kind) {
      case Expression::Kind::number: return number(integer_literal(tree.number));
      case Expression::Kind::name: return names_.at(tree.symbol);
      case Expression::Kind::unary: return fmt::format("({}{})", tree.symbol, operands[0]);
      case Expression::Kind::binary: return fmt::format("({} {} {})", operands[0], tree.symbol, operands[1]);
      case Expression::Kind::conditional: return fmt::format("choose({})", fmt::join(operands, ", "));
      case Expression::Kind::call: break;
    }
    return fmt::format("call_{}({})", tree.symbol, fmt::join(operands, ", "));
  }

  const KernelSpec& spec_;
  const harness::Pass& tuned_;
  const DeviceLimits& device_;
  std::map<std::string, std::string> names_;  // The code for each name that an expression may use so far.
  std::string text_;
};

}  // namespace

std::string parameter_member(const std::string& name) { return as_identifier(name) + "_value"; }

std::string launch_rules(const KernelSpec& spec, std::span<const LaunchChoice> choices,
                         const DeviceLimits& device) {
  const harness::Pass& tuned = choices.back().tuned;
  std::vector<std::string> ends;
  std::string statements;
  for (const LaunchChoice& choice : choices) {
    statements += fmt::format("    if (choice == {}) {{\n{}    }}\n", ends.size(),
                              PassWriter(spec, choice.tuned, device).write(choice.grid));
    ends.push_back(&choice == &choices.back() ? "highest" : std::to_string(choice.most_elements));
  }
  std::string members;
  std::string comparisons;
  for (const auto& [name, expression] : spec.tied) {
    const i64 value = tuned.variables.at(name);
    members += fmt::format("    long long {} = 0;\n", parameter_member(name));
    comparisons += fmt::format(
        "    checks.require(pass.{} == {},\n                   {});\n", parameter_member(name),
        integer_literal(value),
        string_literal(fmt::format("the parameter {}, which is {}, differs from the {} that was compiled in",
                                   name, expression, value)));
  }
  return fmt::format(
      R"code(  static constexpr const char* kernel = {kernel};
  static constexpr unsigned argument_count = {arguments};
  static constexpr bool takes_pitch = {takes_pitch};
  static constexpr bool relaunches = {relaunches};
  static constexpr long long most_elements[] = {{{ends}}};  // For each config.
  static constexpr long long grid_count = {grid_count};  // 0 if the grid covers the input.
  static constexpr unsigned shared_bytes = {shared_bytes};

  struct Pass : Extent {{
    dim3 grid{{1, 1, 1}};
    dim3 block{{1, 1, 1}};
    unsigned shared_bytes = 0;
    long long elements_per_block = 0;
    long long arguments[argument_count] = {{}};  // 0 for a pointer.
{members}  }};

  static constexpr void complete(Checks& checks, Pass& pass, int choice, [[maybe_unused]] bool relaunched) {{
{statements}  }}

  static constexpr void require_compiled_parameters({compared}) {{
{comparisons}  }}
)code",
      fmt::arg("kernel", string_literal(spec.kernel)), fmt::arg("arguments", spec.arguments.size()),
      fmt::arg("takes_pitch", harness::takes_pitch(spec)),
      fmt::arg("relaunches", spec.finish == harness::KernelFinish::relaunch),
      fmt::arg("grid_count", grid_count(choices.back().grid, device)),
      fmt::arg("shared_bytes", tuned.launch.shared_bytes),
      fmt::arg("ends", fmt::to_string(fmt::join(ends, ", "))), fmt::arg("members", members),
      fmt::arg("statements", statements),
      fmt::arg("compared", spec.tied.empty() ? "Checks&, const Pass&" : "Checks& checks, const Pass& pass"),
      fmt::arg("comparisons", comparisons));
}

}  // namespace redtune::tuner
