// Tells the user how far a run has got. Several threads may share one.
#pragma once

#include <cstdio>
#include <mutex>
#include <string_view>

#include "tuner/base/budget.hpp"

namespace redtune::tuner {

class Progress {
 public:
  // A terminal gets a bar, anything else plain lines, and null nothing.
  explicit Progress(std::FILE* stream = nullptr);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void step(std::string_view workload, std::string_view phase, size_t done, size_t total);

  // A line that stays.
  void say(std::string_view line);

 private:
  void write(std::string_view text);

  std::FILE* stream_;
  bool terminal_;
  std::mutex mutex_;
  double shown_s_ = steady_now_s();
};

}  // namespace redtune::tuner
