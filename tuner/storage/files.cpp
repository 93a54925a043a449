#include "tuner/storage/files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "runtime/errors.hpp"
#include "tuner/json/parse.hpp"

namespace redtune::tuner {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void fail(std::string_view verb, const fs::path& path, int error = errno) {
  throw InputError(
      fmt::format("cannot {} {}: {}", verb, path.string(), std::generic_category().message(error)));
}

// Unlike canonical(), this follows a link whose target does not exist yet.
fs::path follow_links(const fs::path& path) {
  constexpr int max_links = 40;
  fs::path target = path;
  std::error_code error;
  for (int links = 0; fs::is_symlink(target, error); ++links) {
    if (links == max_links) fail("write", path, ELOOP);
    target = target.parent_path() / fs::read_symlink(target);
  }
  return target;
}

// Renaming over the file behind /dev/stdout would cut it off from the shell's redirection.
std::FILE* standard_stream_of(const struct stat& file) {
  for (std::FILE* stream : {stdout, stderr}) {
    struct stat opened{};
    if (fstat(fileno(stream), &opened) == 0 && opened.st_dev == file.st_dev && opened.st_ino == file.st_ino) {
      return stream;
    }
  }
  return nullptr;
}

bool write_all(std::FILE* file, std::string_view text) {
  return file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
         std::fflush(file) == 0;
}

void replace_file(const fs::path& path, std::string_view text, const struct stat* existing) {
  const fs::path target = follow_links(path);
  const fs::path temporary =
      target.parent_path() / fmt::format(".redtune-{:08x}.tmp", std::random_device{}());
  const File file(std::fopen(temporary.c_str(), "wxe"));
  if (!file) fail("write", path);
  const int descriptor = fileno(file.get());
  if ((existing != nullptr && fchmod(descriptor, existing->st_mode & 07777) != 0) ||
      !write_all(file.get(), text) || fsync(descriptor) != 0 ||
      std::rename(temporary.c_str(), target.c_str()) != 0) {
    const int error = errno;
    std::remove(temporary.c_str());
    fail("write", path, error);
  }
}

}  // namespace

std::string read_file(const fs::path& path) {
  const auto check_size = [&](size_t bytes) {
    if (bytes <= max_file_bytes) return;
    throw InputError(
        fmt::format("{} is larger than the limit of {} MiB", path.string(), max_file_bytes >> 20));
  };
  const File file(std::fopen(path.c_str(), "rbe"));
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0) fail("read", path);
  check_size(status.st_size);
  std::string text;
  text.reserve(status.st_size);
  std::array<char, 1 << 16> chunk{};
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    check_size(text.size() + count);
    text.append(chunk.data(), count);
  }
  if (std::ferror(file.get()) != 0) fail("read", path);
  return text;
}

nlohmann::json read_json(const fs::path& path) { return json::parse(read_file(path), path.string()); }

void check_writable(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) == 0) {
    if (standard_stream_of(status) != nullptr) return;
    if (S_ISDIR(status.st_mode)) fail("write", path, EISDIR);
    if (access(path.c_str(), W_OK) != 0) fail("write", path);
    if (!S_ISREG(status.st_mode)) return;
  } else if (errno != ENOENT || !path.has_filename()) {
    fail("write", path);
  }
  if (access((follow_links(path).parent_path() / ".").c_str(), W_OK) != 0) fail("write", path);
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  struct stat first{};
  struct stat second{};
  if (stat(a.c_str(), &first) == 0 && stat(b.c_str(), &second) == 0)
    return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
  const auto place_of = [](const fs::path& path) { return fs::absolute(follow_links(path)); };
  std::error_code missing;
  return place_of(a).filename() == place_of(b).filename() &&
         fs::equivalent(place_of(a).parent_path(), place_of(b).parent_path(), missing);
}

bool is_standard_stream(const fs::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && standard_stream_of(status) != nullptr;
}

bool has_contents_to_lose(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing) && !fs::is_empty(path, missing) && !is_standard_stream(path);
}

void check_not_an_input(const fs::path& path, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    std::error_code missing;
    if (!fs::equivalent(path, input, missing)) continue;
    throw InputError(fmt::format("cannot write {}: it is the input {}", path.string(), input));
  }
}

void write_file_atomically(const fs::path& path, std::string_view text) {
  check_writable(path);
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) {
    replace_file(path, text, nullptr);
  } else if (std::FILE* stream = standard_stream_of(status)) {
    if (!write_all(stream, text)) fail("write", path);
  } else if (S_ISREG(status.st_mode)) {
    replace_file(path, text, &status);
  } else {
    const File file(std::fopen(path.c_str(), "we"));
    if (!write_all(file.get(), text)) fail("write", path);
  }
}

}  // namespace redtune::tuner
