#include "tuner/storage/report_paths.hpp"

#include <algorithm>

namespace redtune::tuner {
namespace {

namespace fs = std::filesystem;

std::vector<std::string*> paths_in(harness::Workload& workload) {
  std::vector<std::string*> paths = {&workload.offsets_file, &workload.input_file};
  if (workload.own_operator) paths.push_back(&workload.own_operator->file);
  if (workload.kernel) {
    paths.insert(paths.end(), {&workload.kernel->file, &workload.kernel->source});
    for (std::string& folder : workload.kernel->include) paths.push_back(&folder);
  }
  std::erase_if(paths, [](const std::string* path) { return path->empty(); });
  return paths;
}

bool is_there(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

std::vector<fs::path> with_parents(fs::path folder) {
  std::vector<fs::path> folders = {folder};
  while (folder.has_relative_path()) folders.push_back(folder = folder.parent_path());
  return folders;
}

bool lies_in(const fs::path& path, const fs::path& folder) {
  return *path.lexically_proximate(folder).begin() != "..";
}

// The checkout that holds `folder`, or else `folder` itself.
fs::path project_of(const fs::path& folder) {
  for (const fs::path& above : with_parents(folder)) {
    if (is_there(above / ".git")) return above;
  }
  return folder;
}

}  // namespace

bool names_files(harness::Workload workload) { return !paths_in(workload).empty(); }

std::optional<fs::path> folder_of_report(const fs::path& file) {
  std::error_code error;
  if (file.empty() || fs::is_other(file, error)) return std::nullopt;
  const fs::path real = fs::weakly_canonical(fs::absolute(file, error), error);
  return error ? std::nullopt : std::optional(real.parent_path());
}

void store_paths(harness::Workload& workload, const fs::path& folder) {
  for (std::string* path : paths_in(workload)) {
    const fs::path full = fs::absolute(*path).lexically_normal();
    if (fs::path(*path).is_relative() || lies_in(full, fs::current_path()) ||
        lies_in(full, project_of(folder))) {
      *path = full.lexically_proximate(folder);
    }
  }
}

void restore_paths(harness::Workload& workload, const fs::path& folder, bool from_folder) {
  for (std::string* path : paths_in(workload)) {
    if (fs::path(*path).is_absolute()) continue;
    // The working directory also serves a report that has been moved away from its files.
    std::vector<fs::path> places = from_folder ? std::vector{folder} : with_parents(folder);
    places.insert(from_folder ? places.end() : places.begin(), fs::current_path());
    for (fs::path& place : places) place = (place / *path).lexically_normal();
    const auto found = std::ranges::find_if(places, is_there);
    *path = (found == places.end() ? places.front() : *found).lexically_proximate(fs::current_path());
  }
}

}  // namespace redtune::tuner
