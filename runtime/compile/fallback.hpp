// A user's whole file, for nvcc to compile where NVRTC fails on the part that it was given.
#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>

#include "runtime/compile/nvcc.hpp"

namespace redtune {

// All the units of one source share it, on any thread. It does no work until NVRTC has failed.
//
// Each unit that is not in the cache goes to NVRTC first, even if another needed nvcc. That costs little
// beside nvcc's seconds, and so a unit's compiler does not depend on the order of the compiles.
class Fallback {
 public:
  // The tree need not be sealed.
  Fallback(SourceTree tree, SearchPath search);

  // What nvcc made of the unit earlier, if it is in the cache.
  std::optional<Binary> stored(const Unit& unit, const std::filesystem::path& cache_folder) const;

  // For a unit that NVRTC refused with `complaint`.
  Binary compile(const Unit& unit, const std::string& complaint, const std::filesystem::path& cache_folder);

 private:
  void prepare();
  [[nodiscard]] Unit whole(const Unit& unit) const;
  [[nodiscard]] std::string key_of(const Unit& unit) const;

  std::shared_ptr<SourceTree> tree_;
  SearchPath search_;

  std::once_flag prepared_;
  std::atomic<bool> has_nvcc_ = false;  // Set last: the tree and `nvcc_` do not change after it.
  Nvcc nvcc_;
  std::string why_no_nvcc_;

  // nvcc's words for each error that both compilers gave, by its first line. A static_assert may refuse
  // thousands of configs, and nvcc need say so only once.
  std::mutex mutex_;
  std::map<std::string, std::string> confirmed_;
};

}  // namespace redtune
