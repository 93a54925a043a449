// The launches that a config of a user's kernel comes to on one input.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "harness/measurer.hpp"
#include "harness/user/expression.hpp"
#include "redtune/plan/types.hpp"

namespace redtune::harness {

// Compile-time parameters by name. As text, in Candidate::parameters: "BLOCK=256 UNROLL=4".
using Definitions = std::map<std::string, std::string>;
Definitions parse_definitions(std::string_view text);
std::string definitions_text(const Definitions& definitions);

// Of the swept parameters.
std::vector<Definitions> combinations_of(const KernelSpec& spec);

struct Pass {
  Launch launch;
  std::string definitions;
  Variables variables;  // For the arguments.
};

struct KernelPlan {
  std::string refusal;  // Why the config cannot take the input; empty if it can.
  std::vector<Pass> passes;
};

// Only the swept parameters are taken from the config. Ns is the config's, or what the spec needs if that is
// more. A case makes its own launches: its one pass has only its macros, and a guess of its block that serves
// to choose sizes.
KernelPlan plan_kernel(const KernelSpec& spec, const Candidate& config, Extent extent,
                       const DeviceLimits& device);

// Throws InputError for an expression with bad syntax or an unknown name, naming its key.
void check_expressions(const KernelSpec& spec);

Role role_of(std::string_view argument);

// Whether an argument's expression mentions one of these.
bool passes_any(const KernelSpec& spec, std::initializer_list<const char*> names);
inline bool takes_pitch(const KernelSpec& spec) { return passes_any(spec, {"pitch", "pitch_bytes"}); }
inline bool takes_rows(const KernelSpec& spec) {
  if (spec.as_case) return spec.as_case->has_rows;
  return spec.layout != Layout::whole || !spec.rows_per_block.empty() || takes_pitch(spec) ||
         passes_any(spec, {"rows", "columns"});
}

Extent extent_of(const Workload& workload);

}  // namespace redtune::harness
