// Checks the results of timed launches of a user's kernel, whose output may have any type, on the host.
#pragma once

#include "harness/gpu/testbed/testbed.hpp"
#include "harness/user/expectation.hpp"

namespace redtune::harness {

inline double own_timeout_s(Extent extent) {
  return std::min(2 + static_cast<double>(extent.elements()) * 1e-6, 30.0);
}

class TimedResults {
 public:
  explicit TimedResults(const Testbed& testbed) : testbed_(testbed) {}

  // Against the testbed's timing data. Throws WrongResult.
  void check(Type output, std::span<const long double> results);

 private:
  struct Check {
    Expectation expectation;
    std::vector<long double> accepted;  // The last results that were right. Most launches give the same.
  };

  const Testbed& testbed_;
  AnswerCache answers_;
  // By output type, for the testbed's input as it was at that upload.
  std::map<Type, Check> checks_;
  u64 upload_ = 0;
};

}  // namespace redtune::harness
