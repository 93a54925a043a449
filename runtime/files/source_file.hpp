// A source file's text.
#pragma once

#include <filesystem>
#include <string>

namespace redtune {

// Without a byte order mark or carriage returns. Throws InputError.
std::string read_source(const std::filesystem::path& path);

}  // namespace redtune
