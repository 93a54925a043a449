#include "runtime/files/identity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/uuid/name_generator_sha1.hpp>

#include "runtime/files/npy.hpp"
#include "runtime/files/source_file.hpp"

namespace redtune {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

bool names_a_header(std::string_view name) {
  const std::string extension = fs::path(name).extension();
  return extension.starts_with(".h") || extension.starts_with(".cu") || extension.starts_with(".in");
}

// Each name has its opening quote or bracket in front. A macro that names a header counts too, for the sake
// of `#include MACRO`.
std::vector<std::string> included_by(std::string_view text) {
  std::vector<std::string> spellings;
  for (size_t mark = text.find('#'); mark != std::string_view::npos; mark = text.find('#')) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t", mark + 1), text.size()));
    const bool includes = text.starts_with("include");
    if (!includes && !text.starts_with("define")) continue;
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(line.size());
    const size_t open = line.find_first_of("\"<");
    if (open == std::string_view::npos) continue;
    const std::string_view spelling = line.substr(open, line.find_first_of("\">", open + 1) - open);
    if (includes || names_a_header(spelling)) spellings.emplace_back(spelling);
  }
  return spellings;
}

}  // namespace

std::string digest(std::string_view text) {
  const boost::uuids::uuid hash =
      boost::uuids::name_generator_sha1(boost::uuids::ns::oid())(text.data(), text.size());
  return fmt::format("{:02x}", fmt::join(hash.begin(), hash.end(), ""));
}

// An input may have many GiB, for which SHA-1 is too slow. The standard hash may differ between standard
// libraries, which makes an identity differ and never agree.
void Identity::add_text(std::string_view text) {
  hashes_ += fmt::format("{} {:x}\n", text.size(), std::hash<std::string_view>{}(text));
}

void Identity::add_data(const fs::path& file) {
  if (!is_file(file)) {
    hashes_ += "absent\n";
    return;
  }
  files_.push_back(file);
  add_text(map_file(file).bytes);
}

void Identity::add_source(const fs::path& file, const Folders& include) {
  if (!is_file(file) || !sources_.insert(fs::canonical(file)).second) return;
  files_.push_back(file);
  const std::string text = read_source(file);
  add_text(text);
  for (const std::string& spelling : included_by(text)) follow(spelling, file.parent_path(), include);
}

void Identity::add_includes(std::string_view text, const Folders& include, const IsBuiltIn& is_built_in) {
  for (const std::string& spelling : included_by(text)) {
    if (!is_built_in(spelling.substr(1))) follow(spelling, {}, include);
  }
}

// A name in quotes may also be beside the file that includes it, or in NVRTC's working directory.
void Identity::follow(const std::string& spelling, const fs::path& folder, const Folders& include) {
  const std::string name = spelling.substr(1);
  if (spelling.front() == '"') {
    add_source(folder / name, include);
    add_source(name, include);
  }
  for (const std::string& other : include) add_source(fs::path(other) / name, include);
}

}  // namespace redtune
