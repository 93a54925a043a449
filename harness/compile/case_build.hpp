// Builds a case's file into a shared library with nvcc, and keeps that in the compile cache.
#pragma once

#include <expected>

#include "harness/cases/loaded_case.hpp"

namespace redtune::harness {

// The words of the source's `// nvcc:` lines. Double quotes keep a word with spaces whole.
std::vector<std::string> nvcc_flags_in(const std::string& source);

// Builds and loads the file, unless it is a library already, and describes the case. `name` may be empty if
// there is one. Needs no GPU. Throws InputError, with the compiler's message if it does not compile, and
// CannotMeasure if nvcc does not run.
KernelSpec read_case(const std::string& file, const std::string& name);

// The path of the library with these macros, or the compiler's message.
std::expected<std::string, std::string> build_case(const KernelSpec& spec, const std::string& macros);

std::expected<LoadedCase, std::string> load_case(const KernelSpec& spec, const std::string& macros);

}  // namespace redtune::harness
