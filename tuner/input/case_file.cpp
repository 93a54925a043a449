#include "tuner/input/case_file.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "runtime/errors.hpp"
#include "runtime/files/workspace.hpp"
#include "tuner/base/values.hpp"
#include "tuner/json/harness_fields.hpp"
#include "tuner/storage/files.hpp"

namespace redtune::tuner {
namespace {

namespace fs = std::filesystem;

harness::KernelSpec describe(const std::string& file, const std::string& name) {
  if (std::error_code absent; !fs::is_regular_file(file, absent)) throw InputError("there is no such file");
  const Workspace workspace;
  const std::string answer = workspace.path("answer.json");
  const Workspace::Run run =
      workspace.run({"/proc/self/exe", "describe", "--", answer, file, name}, 2 * compile_time_limit);
  if (!fs::exists(answer)) throw InputError("its code ended the process that loaded it: " + run.output);
  const nlohmann::json document = read_json(answer);
  if (document.contains("input_error")) throw InputError(document["input_error"].get<std::string>());
  if (document.contains("cannot_measure")) throw CannotMeasure(document["cannot_measure"].get<std::string>());
  harness::KernelSpec spec;
  json::Reader::read(document, spec);
  spec.file = spec.source = file;
  document["key"].get_to(spec.as_case.value().key);
  document["required"].get_to(spec.required);
  document["max_error"].get_to(spec.max_error);
  return spec;
}

}  // namespace

bool is_case_file(const fs::path& path) {
  const std::string extension = normalized(path.extension().string());
  return extension == ".cu" || extension == ".cuh" || extension == ".so";
}

std::optional<harness::KernelSpec> read_case_file(const std::string& address) {
  const size_t colon = is_case_file(address) ? address.size() : std::min(address.rfind(':'), address.size());
  const std::string file = address.substr(0, colon);
  if (!is_case_file(file)) return std::nullopt;
  const std::string name = address.substr(std::min(colon + 1, address.size()));
  // A suite or a range's baseline names one case many times.
  static std::map<std::string, harness::KernelSpec> described;
  if (!described.contains(address))
    described[address] = in_context(file, [&] { return describe(file, name); });
  return described[address];
}

std::string address_of(const harness::KernelSpec& spec, const std::string& path) {
  return spec.as_case && is_case_file(path) ? fmt::format("{}:{}", path, spec.kernel) : path;
}

}  // namespace redtune::tuner
