// A case, as a command names it: FILE.cu or FILE.so, and then :NAME if the file has several.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "harness/user/spec.hpp"

namespace redtune::tuner {

bool is_case_file(const std::filesystem::path& path);

// Empty if the address is of something else. Runs `redtune describe`, since a case is the user's code, and
// may crash or start CUDA. Throws InputError or CannotMeasure.
std::optional<harness::KernelSpec> read_case_file(const std::string& address);

// What reads the spec again, if its file is at `path`.
std::string address_of(const harness::KernelSpec& spec, const std::string& path);

}  // namespace redtune::tuner
