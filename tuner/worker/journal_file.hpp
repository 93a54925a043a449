// A locked file of records that only grows, and that can be read however its writing was cut short.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "runtime/files/descriptor.hpp"

namespace redtune::tuner::worker {

class JournalFile {
 public:
  // Unless `resume`, a journal already there moves to PATH.old. Throws InputError if the file is in use or
  // is something else, and CannotMeasure if it cannot be made.
  JournalFile(std::filesystem::path path, bool resume);

  // Visits each whole record, and drops whatever follows the last. Call it once, before append().
  void read(const std::function<void(std::string_view)>& visit);

  // Throws CannotMeasure, and then the earlier records still stand.
  void append(std::string_view record);

  void remove() noexcept;

 private:
  void open_and_lock();
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  Descriptor file_;
  off_t end_ = 0;
};

}  // namespace redtune::tuner::worker
