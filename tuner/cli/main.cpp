// Parses the command line, runs one command, and turns its failure into an exit status.
#include <fmt/format.h>

#include <cstdio>
#include <iostream>
#include <span>

#include "runtime/errors.hpp"
#include "tuner/built_in.hpp"
#include "tuner/cli/command.hpp"

namespace redtune::cli {
namespace {

constexpr int bad_input = 2;
constexpr int cannot_measure = 3;

std::string& stored_command_line() {
  static std::string line = "redtune";
  return line;
}

std::string quoted_for_shell(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("%+,-./:=@_").contains(static_cast<char>(c));
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

int fail(int status, std::string_view message) {
  std::cerr << "redtune: " << message << '\n';
  return status;
}

int run(int argc, char** argv) {
  for (const char* word : std::span(argv, argc).subspan(1))
    stored_command_line() += " " + quoted_for_shell(word);

  CLI::App app("Finds the fastest correct way to run a reduction on this GPU.", "redtune");
  app.set_version_flag("--version", fmt::format("redtune {}", tuner::version));
  app.require_subcommand(0, 1);
  std::map<std::string, std::function<int()>> actions;
  for (const auto& [name, command] : commands()) {
    CLI::App* flags = app.add_subcommand(name, command.summary);
    if (command.summary.empty()) flags->group("");
    actions[name] = command.define(*flags);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return fail(bad_input, fmt::format("{} (see --help)", error.what()));
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return bad_input;
  }
  const int status = actions.at(app.get_subcommands().front()->get_name())();
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    return fail(bad_input, "cannot write to standard output");
  return status;
}

}  // namespace

std::map<std::string, Command>& commands() {
  static std::map<std::string, Command> registered;
  return registered;
}

const std::string& command_line() { return stored_command_line(); }

}  // namespace redtune::cli

int main(int argc, char** argv) {
  using namespace redtune;
  try {
    return cli::run(argc, argv);
  } catch (const InputError& error) {
    return cli::fail(cli::bad_input, error.what());
  } catch (
      const std::exception& error) {  // CannotMeasure, or the system failed us. Never 1: that is a verdict.
    return cli::fail(cli::cannot_measure, error.what());
  }
}
