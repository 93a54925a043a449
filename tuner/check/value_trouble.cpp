#include "tuner/check/value_trouble.hpp"

#include <fmt/format.h>

#include "harness/operator_table.hpp"

namespace redtune::tuner {

using harness::Data;

Diagnosis value_trouble(Data::Kind kind, const harness::KernelSpec& spec, Type output) {
  const harness::Tally tally = harness::operator_row(spec.op).tally;
  const bool low = tally == harness::Tally::min;
  if (!spec.is_reduction() && kind == Data::Kind::huge) {
    return {Cause::narrow_range, "it is wrong only when one element is far above the others",
            "an exponential overflows; subtract the maximum first"};
  }
  switch (kind) {
    case Data::Kind::other_sign:
      return {Cause::wrong_start,
              fmt::format("it is wrong only when the elements are {}", low ? "positive" : "negative"),
              "it starts from 0, or pads with 0, where it needs the operator's identity; or it treats the "
              "elements as unsigned"};
    case Data::Kind::losing_end:
      return {Cause::wrong_start,
              fmt::format("it is wrong when all the elements are very {}", low ? "high" : "low"),
              fmt::format("it starts from, or pads with, a number that is not the {} of its type",
                          low ? "highest" : "lowest")};
    case Data::Kind::all_bits:
    case Data::Kind::far_apart:
      return {Cause::lost_precision,
              fmt::format("it loses bits that its {} result can hold", name_of(output)),
              "an accumulator, a cast or a shared array has a narrower type; `auto sum = 0` is an int"};
    case Data::Kind::infinite:
    case Data::Kind::only_infinite:
      return {Cause::unmet_requirement, "it is wrong on infinite elements",
              "it starts from the lowest finite number, or it subtracts one infinity from another"};
    case Data::Kind::nan:
      return {Cause::unmet_requirement, "it does not give NaN for an input with a NaN, as it is required to",
              "fmaxf, fminf and a plain comparison all pass over a NaN"};
    default: break;
  }
  if (harness::is_real(spec.type) && kind != Data::Kind::huge && kind != Data::Kind::tiny) {
    return {Cause::lost_precision, fmt::format("its rounding errors are too large for {}", name_of(output)),
            "a narrower type on the way; or, under a max_error, long serial sums where a tree would do"};
  }
  return {
      Cause::narrow_range, "it is wrong only towards the ends of the type's range",
      "an accumulator or a cast is narrower than the result, or has another signedness than the elements"};
}

}  // namespace redtune::tuner
