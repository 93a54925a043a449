// Hashes of content, which say whether a stored cubin or measurement still stands for what is on disk.
#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace redtune {

// 32 hexadecimal digits.
std::string digest(std::string_view text);

// Gathers texts and files into one hash. Paths take no part, so a copy in another folder has the same hash.
// A file that is absent counts as such; one that cannot be read is an InputError.
class Identity {
 public:
  using Folders = std::vector<std::string>;
  using IsBuiltIn = std::function<bool(const std::string& name)>;

  void add_text(std::string_view text);
  void add_data(const std::filesystem::path& file);

  // The file and all that it includes, at any depth. Every branch of an #if counts, since a file too many
  // costs only a needless compile.
  void add_source(const std::filesystem::path& file, const Folders& include);

  // The same for a source that is in memory, without the source itself.
  void add_includes(std::string_view text, const Folders& include, const IsBuiltIn& is_built_in);

  [[nodiscard]] std::string hash() const { return digest(hashes_); }
  [[nodiscard]] const std::vector<std::string>& files() const { return files_; }  // Those that were read.

 private:
  void follow(const std::string& spelling, const std::filesystem::path& folder, const Folders& include);

  std::string hashes_;
  std::vector<std::string> files_;
  std::set<std::filesystem::path> sources_;
};

}  // namespace redtune
