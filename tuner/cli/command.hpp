// How a file in this folder adds a command to the program:
//
//   struct Hello {
//     explicit Hello(CLI::App& app) { app.add_option("name", name); }
//     int run() const { ... }  // The exit status. May throw InputError or CannotMeasure.
//     std::string name;
//   };
//   const Registration<Hello> registration("hello", "Greet someone");
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace redtune::cli {

struct Command {
  std::string summary;  // Empty hides the command from --help.
  std::function<std::function<int()>(CLI::App&)>
      define;  // Adds the flags; returns what runs once they are parsed.
};

std::map<std::string, Command>& commands();

// The program's arguments, quoted for a shell.
const std::string& command_line();

template <class Flags>
struct Registration {
  Registration(const char* name, const char* summary) {
    commands()[name] = {summary, [](CLI::App& app) -> std::function<int()> {
                          return [flags = std::make_shared<Flags>(app)] { return flags->run(); };
                        }};
  }
};

}  // namespace redtune::cli
