// What a user's kernel must give on one input, in the type of its own output. The answers are those of the
// reference for the built-in kernels. The tolerances are wider, since the order of operations is not known:
// they allow what any order can cause, and nothing where no order rounds.
#pragma once

#include <memory>
#include <span>

#include "harness/data/reference.hpp"
#include "harness/operator_table.hpp"
#include "harness/user/probe.hpp"

namespace redtune::harness {

// `elements`, if there are any, take the place of the pattern's values.
struct InputData {
  Problem problem;
  Pattern pattern;
  const char* elements = nullptr;
};

Problem problem_of(const KernelSpec& spec, Extent extent);

// With the digits that tell two numbers of the type apart.
std::string number_text(long double value, Type type);

// Keeps the latest answers, since many configs are tried on one input.
class AnswerCache {
 public:
  using Answers = std::shared_ptr<const std::vector<Answer>>;

  // See harness::answers.
  Answers get(const std::string& op, const InputData& input, bool real);

 private:
  std::map<std::string, Answers> known_;
  u64 outputs_ = 0;
};

class Expectation {
 public:
  // The spec and the elements must outlive it.
  Expectation(const KernelSpec& spec, Type output, const InputData& input, AnswerCache& cache);

  // `results` has a number for each output: an index for argmin and argmax, and two for a pair.
  [[nodiscard]] Reading read(std::span<const long double> results) const;

 private:
  struct Wanted {
    long double value = 0;
    double tolerance = 0;  // As is_within takes it.
    double unit = 0;       // Of Reading::error.
    bool judged = true;    // False if the output's type cannot be expected to hold it.
  };

  [[nodiscard]] Wanted wanted(const Answer& answer, bool second) const;
  [[nodiscard]] Wanted selected(long double value) const;
  [[nodiscard]] Wanted rounded(long double value, long double size, double share, long double terms) const;
  [[nodiscard]] bool adds_exactly(long double terms) const;
  [[nodiscard]] bool matches(long double result, const Wanted& wanted, u64 output) const;
  [[nodiscard]] bool is_required(long double value) const;
  [[nodiscard]] long double element(u64 output, u64 index) const;
  [[nodiscard]] std::string flaw(u64 output, long double result, long double expected) const;

  const KernelSpec& spec_;
  const OperatorRow& row_;
  Type output_;
  InputData input_;
  u64 length_;
  double roundoff_;
  AnswerCache::Answers answers_;
};

}  // namespace redtune::harness
