#include "tuner/storage/outputs.hpp"

#include <fmt/format.h>

#include <span>

#include "runtime/errors.hpp"
#include "runtime/files/npy.hpp"
#include "tuner/storage/files.hpp"

namespace redtune::tuner {

bool holds_a_report(const std::filesystem::path& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return false;
  const FileArray file = map_file(path);
  const size_t start = file.bytes.find_first_not_of("\xef\xbb\xbf \t\r\n");
  return start != std::string_view::npos && file.bytes[start] == '{' &&
         file.bytes.contains("\"redtune-report\"");
}

void check_outputs(const std::vector<OutputFile>& outputs, const std::vector<std::string>& inputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const auto& [flag, path, is_report] = outputs[i];
    check_not_an_input(path, inputs);
    check_writable(path);
    for (const OutputFile& earlier : std::span(outputs).first(i)) {
      if (is_same_file(earlier.path, path) && !is_same_file(path, "/dev/null"))
        throw InputError(fmt::format("{} and {} both name {}", earlier.flag, flag, path));
    }
    if (!is_report && !is_standard_stream(path) && holds_a_report(path)) {
      throw InputError(fmt::format(
          "{} {} would destroy the report in that file; name another file, or delete it first", flag, path));
    }
  }
}

}  // namespace redtune::tuner
