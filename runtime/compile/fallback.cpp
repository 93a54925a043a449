#include "runtime/compile/fallback.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "runtime/compile/cache.hpp"
#include "runtime/errors.hpp"

namespace redtune {

namespace fs = std::filesystem;

Fallback::Fallback(SourceTree tree, SearchPath search)
    : tree_(std::make_shared<SourceTree>(std::move(tree))), search_(std::move(search)) {}

void Fallback::prepare() {
  try {
    nvcc_ = find_nvcc();
  } catch (const CannotMeasure& error) {
    why_no_nvcc_ = error.what();
    return;
  }
  std::vector<std::string> folders = nvcc_.folders;
  folders.append_range(search_.quoted);
  folders.append_range(search_.include);
  tree_->headers["redtune_implied.h"] = "#include <cuda_runtime.h>\n";  // nvcc puts it before every file.
  seal(*tree_, folders);
  has_nvcc_ = true;
}

Unit Fallback::whole(const Unit& unit) const {
  return {tree_, unit.fallback_text, unit.kernels, unit.options};
}

std::string Fallback::key_of(const Unit& unit) const {
  return digest(
      fmt::format("{}\n{} {}\n{}", nvcc_.version, search_.quoted, search_.include, cache_key(whole(unit))));
}

std::optional<Binary> Fallback::stored(const Unit& unit, const fs::path& cache_folder) const {
  if (!has_nvcc_) return std::nullopt;
  return read_entry(cache_folder, key_of(unit), unit.kernels.size());
}

Binary Fallback::compile(const Unit& unit, const std::string& complaint, const fs::path& cache_folder) {
  // Too much shared memory, say. Both compilers end in ptxas, whose limits these are.
  if (complaint.starts_with("ptxas") && boost::contains(complaint, "uses too much")) return {complaint};

  std::call_once(prepared_, [this] { prepare(); });
  if (!has_nvcc_) {
    return {fmt::format(
        "{}\nThat is from NVRTC, which lacks most of the standard library. nvcc would compile the "
        "whole file, but: {}\nInstall nvcc and g++, or set REDTUNE_NVCC to nvcc's path.",
        complaint, why_no_nvcc_)};
  }
  if (std::optional<Binary> binary = stored(unit, cache_folder)) return std::move(*binary);

  // The compilers share a front end, so they give a real error the same place and words.
  const std::string first_line = complaint.substr(0, complaint.find('\n'));
  if (const std::scoped_lock lock(mutex_); confirmed_.contains(first_line))
    return {confirmed_.at(first_line)};

  Binary binary = redtune::compile(nvcc_, whole(unit), search_);
  if (binary.error.empty()) {
    write_entry(cache_folder, key_of(unit), binary);
  } else if (const size_t start = binary.error.find(first_line); start != std::string::npos) {
    // Later errors, and the template arguments, may hold for this config alone.
    const size_t end =
        std::min(binary.error.find("\n\n", start), binary.error.find("detected during", start));
    const std::scoped_lock lock(mutex_);
    confirmed_[first_line] = boost::trim_copy(binary.error.substr(start, end - start));
  } else if (boost::contains(binary.error, "fatal error")) {
    // A header is missing, which only the host code may need.
    binary.error += "\nWithout the host code and the missing headers, NVRTC says:\n" + complaint;
  }
  return binary;
}

}  // namespace redtune
