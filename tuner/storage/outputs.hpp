// What a command may write over. Every failure is a InputError that names the file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace redtune::tuner {

struct OutputFile {
  std::string flag;  // For messages.
  std::string path;
  bool is_report = false;
};

// Fails if an output cannot be written, is an input or another output by whatever name, or would turn a
// report into something else, as `-o *.json` does to the first match. Changes nothing.
void check_outputs(const std::vector<OutputFile>& outputs, const std::vector<std::string>& inputs);

// Whether the file looks like a report, sound or not.
bool holds_a_report(const std::filesystem::path& path);

}  // namespace redtune::tuner
