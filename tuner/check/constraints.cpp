#include "tuner/check/constraints.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tuner/check/check_cases.hpp"

namespace redtune::tuner {
namespace {

// What kernels commonly take for granted, the mildest first.
const std::vector<std::string> block_assumptions = {"block % 32 == 0",
                                                    "block >= 64",
                                                    "is_power_of_two(block)",
                                                    "is_power_of_two(block) && block >= 64",
                                                    "block <= 512",
                                                    "is_power_of_two(block) && block <= 256",
                                                    "block == 1024",
                                                    "block == 512",
                                                    "block == 256",
                                                    "block == 128",
                                                    "block == 32"};

// A case has a block only if it has an axis of that name.
bool has_block(const harness::KernelSpec& spec) { return !spec.as_case || spec.swept.contains("block"); }

std::vector<std::string> size_assumptions(const harness::KernelSpec& spec) {
  const Layout layout = spec.layout;
  const char* size = layout == Layout::whole ? "n" : "columns";
  std::vector<std::string> assumptions;
  const auto add_multiples = [&](std::initializer_list<const char*> multiples) {
    for (const char* multiple : multiples) assumptions.push_back(fmt::format("{} % {} == 0", size, multiple));
  };
  add_multiples({"2", "4", "8", "16"});
  if (has_block(spec)) add_multiples({"block"});
  if (spec.as_case) add_multiples({"32", "64", "128", "256", "1024"});
  if (!spec.as_case) assumptions.emplace_back("n % elements_per_block == 0");
  assumptions.push_back(fmt::format("is_power_of_two({})", size));
  if (layout != Layout::whole && has_block(spec)) assumptions.emplace_back("columns <= block");
  return assumptions;
}

// How many cases the constraints let through; 0 if one of those is wrong, or they are too few to go by.
size_t support_for(const std::vector<std::string>& constraints, const std::vector<Case>& cases,
                   const DeviceLimits& device) {
  const auto allows = [&](const Case& tried) {
    harness::Probe narrowed{tried.probe.spec, tried.probe.config, tried.probe.extent};
    narrowed.spec.constraints = constraints;
    return is_legal(narrowed, device);
  };
  if (std::ranges::any_of(cases, [&](const Case& tried) { return !tried.right && allows(tried); })) return 0;
  size_t count = 0;
  size_t with_many_blocks = 0;
  for (const Case& tried : cases) {
    if (!tried.right || !allows(tried)) continue;
    ++count;
    if (with_many_blocks < 2 && tried.probe.extent.elements() > 2 * tile_of(tried.probe, device))
      ++with_many_blocks;
  }
  return with_many_blocks >= 2 ? count : 0;
}

}  // namespace

std::vector<std::string> mildest_constraints(const std::vector<Case>& cases, const DeviceLimits& device) {
  std::vector<std::string> mildest;
  size_t most = 0;
  const auto consider = [&](const std::vector<std::string>& constraints) {
    if (const size_t support = support_for(constraints, cases, device); support > most) {
      most = support;
      mildest = constraints;
    }
  };
  const harness::KernelSpec& spec = cases.front().probe.spec;
  const std::vector<std::string> sizes = size_assumptions(spec);
  for (const std::string& size : sizes) consider({size});
  if (!has_block(spec)) return mildest;
  for (const std::string& block : block_assumptions) consider({block});
  for (const std::string& block : block_assumptions) {
    for (const std::string& size : sizes) consider({block, size});
  }
  return mildest;
}

}  // namespace redtune::tuner
