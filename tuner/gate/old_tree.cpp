#include "tuner/gate/old_tree.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "runtime/errors.hpp"
#include "tuner/input/case_file.hpp"
#include "tuner/input/spec_file.hpp"

namespace redtune::tuner::gate {
namespace {

namespace fs = std::filesystem;

bool is_same(const fs::path& one, const fs::path& other) {
  std::error_code absent;
  return fs::equivalent(one, other, absent);
}

// Nothing says where today's checkout starts, so the copy is the path in the old tree that shares the longest
// ending with today's. A file is its own copy only if the old tree is the working directory.
std::optional<std::string> find_copy(const fs::path& today, const fs::path& folder) {
  std::vector<fs::path> roots = {folder};
  if (is_same(folder, folder / "../kernels")) roots.push_back(folder / "..");
  const fs::path whole = fs::absolute(today).lexically_normal().relative_path();
  for (auto start = whole.begin(); start != whole.end(); ++start) {
    fs::path ending;
    for (auto part = start; part != whole.end(); ++part) ending /= *part;
    for (const fs::path& root : roots) {
      std::error_code absent;
      const fs::path copy = root / ending;
      if (ending.empty() || !fs::exists(copy, absent)) continue;
      if (is_same(folder, ".") || !is_same(copy, today)) return copy.lexically_normal();
    }
  }
  return std::nullopt;
}

std::string copy_of(const std::string& today, const std::string& folder) {
  if (const std::optional<std::string> copy = find_copy(today, folder)) return *copy;
  throw InputError(
      fmt::format("{} has no other copy of {}; give the whole old checkout, or leave out --against to use "
                  "the stored times",
                  folder, today));
}

harness::KernelSpec old_spec_of(const harness::Workload& workload, const std::string& folder) {
  const harness::KernelSpec& today = workload.kernel.value();
  harness::KernelSpec old = read_kernel_file(address_of(today, copy_of(today.file, folder))).spec;
  check_fits(old, workload);
  // An absolute path in the old spec still leads to today's files.
  if (is_same(old.source, today.source)) old.source = copy_of(today.source, folder);
  for (std::string& include : old.include) {
    if (std::ranges::any_of(today.include, [&](const std::string& other) { return is_same(include, other); }))
      include = find_copy(include, folder).value_or(include);
  }
  return old;
}

}  // namespace

std::optional<std::string> find_kernel_tree(const std::string& folder) {
  for (const fs::path& tree : {fs::path(folder) / "kernels", fs::path(folder)}) {
    std::error_code error;
    if (fs::is_directory(tree / "redtune", error) && !fs::is_empty(tree / "redtune", error)) return tree;
  }
  return std::nullopt;
}

// A folder with no headers in it would replace nothing, and the gate would compare the kernels with
// themselves.
std::string kernel_tree(const std::string& folder) {
  if (const std::optional<std::string> tree = find_kernel_tree(folder)) return *tree;
  throw InputError(fmt::format("{} has no kernel headers in redtune/ or kernels/redtune/", folder));
}

bool find_old_code(Report& report, const std::string& folder) {
  bool has_own_code = false;
  for (WorkloadResult& result : report.workloads) {
    harness::Workload& workload = result.workload;
    if (workload.own_operator) workload.own_operator->old_file = copy_of(workload.own_operator->file, folder);
    if (workload.kernel) workload.kernel->old_spec = {old_spec_of(workload, folder)};
    has_own_code = has_own_code || workload.own_operator || workload.kernel;
  }
  return has_own_code || find_kernel_tree(folder);
}

void require_checkout(const std::string& folder, const std::string& baseline) {
  std::error_code absent;
  const std::optional<std::string> copy = find_copy(baseline, folder);
  if (fs::exists(fs::path(folder) / ".git", absent) || (copy && !is_same(*copy, baseline))) return;
  throw InputError(fmt::format(
      "{} has no kernel headers in redtune/ or kernels/redtune/, and neither .git nor a copy of {}; "
      "give the whole old checkout",
      folder, baseline));
}

}  // namespace redtune::tuner::gate
