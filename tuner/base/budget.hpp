// The wall time that is left to a run, or to one part of it.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <limits>
#include <utility>

namespace redtune::tuner {

inline constexpr double unlimited = std::numeric_limits<double>::infinity();

inline double steady_now_s() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Budget {
 public:
  explicit Budget(double length_s = unlimited, std::function<double()> now_s = steady_now_s)
      : now_s_(std::move(now_s)), start_s_(now_s_()), length_s_(length_s) {}

  [[nodiscard]] double spent_s() const { return now_s_() - start_s_; }
  [[nodiscard]] double left_s() const { return std::max(length_s_ - spent_s(), 0.0); }

  // Starts now. What it does not spend stays in this budget.
  [[nodiscard]] Budget share(double fraction) const { return Budget(left_s() * fraction, now_s_); }

 private:
  std::function<double()> now_s_;
  double start_s_;
  double length_s_;
};

}  // namespace redtune::tuner
