// Whole files in and out. Every failure is a InputError that names the file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace redtune::tuner {

inline constexpr std::size_t max_file_bytes = std::size_t{256} << 20;

// Also reads pipes. Refuses more than max_file_bytes.
std::string read_file(const std::filesystem::path& path);

// By the rules of json::parse.
nlohmann::json read_json(const std::filesystem::path& path);

// A regular file holds either its old contents or all of `text`, whatever happens, and keeps its
// permissions. A symbolic link stays one, and its target is replaced. A device, a pipe, or the file that
// standard output already goes to, is written in place.
void write_file_atomically(const std::filesystem::path& path, std::string_view text);

// Fails as write_file_atomically would, so that a bad path is known before a long run. Changes nothing.
void check_writable(const std::filesystem::path& path);

// Whether the two are one file, through any links, or would be once it is written.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

// Whether standard output or standard error goes to this file.
bool is_standard_stream(const std::filesystem::path& path);

// Whether write_file_atomically would replace a file that is not empty.
bool has_contents_to_lose(const std::filesystem::path& path);

// Fails if writing `path` would destroy one of the files that the command reads.
void check_not_an_input(const std::filesystem::path& path, const std::vector<std::string>& inputs);

}  // namespace redtune::tuner
