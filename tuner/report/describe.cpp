#include "tuner/report/describe.hpp"

#include <fmt/format.h>

namespace redtune::tuner {

std::string describe(Dim3 extent) {
  if (extent.z != 1) return fmt::format("{}x{}x{}", extent.x, extent.y, extent.z);
  if (extent.y != 1) return fmt::format("{}x{}", extent.x, extent.y);
  return std::to_string(extent.x);
}

std::string describe(Grid grid) {
  if (grid.rule == Grid::Rule::cover) return "cover";
  if (grid.rule == Grid::Rule::resident) return "resident";
  return fmt::format("{}{}", grid.count, grid.rule == Grid::Rule::per_multiprocessor ? "sm" : "");
}

std::string describe(const harness::Candidate& candidate) {
  if (candidate.variant.starts_with(harness::case_prefix))
    return candidate.variant + (candidate.parameters.empty() ? " as it is" : describe_extras(candidate));
  std::string text = fmt::format("{} block {} grid {}", candidate.variant, describe(candidate.block),
                                 describe(candidate.grid));
  if (candidate.shared_bytes != 0) text += fmt::format(" smem {}", describe_count(candidate.shared_bytes));
  if (candidate.streams != 1) text += fmt::format(" streams {}", candidate.streams);
  return text + describe_extras(candidate);
}

std::string describe_extras(const harness::Candidate& candidate) {
  if (candidate.chunk_bytes != 0) return " chunk " + describe_count(candidate.chunk_bytes);
  return candidate.parameters.empty() ? "" : " " + candidate.parameters;
}

std::string describe_count(u64 count) {
  constexpr std::array suffixes = {"", "Ki", "Mi", "Gi"};
  size_t power = 0;
  for (; count != 0 && count % 1024 == 0 && power + 1 < suffixes.size(); count /= 1024) ++power;
  return fmt::format("{}{}", count, suffixes.at(power));
}

}  // namespace redtune::tuner
