// The kernel sources that a run compares: today's, and for `gate --against` an old checkout's.
#pragma once

#include "harness/workload.hpp"
#include "runtime/compile/sources.hpp"

namespace redtune::harness {

class Trees {
 public:
  // See Settings::kernel_dirs.
  explicit Trees(const std::vector<std::string>& kernel_dirs);

  [[nodiscard]] u32 count() const { return static_cast<u32>(trees_.size()); }
  [[nodiscard]] std::vector<std::string> hashes() const;

  // With the workload's own operator in it, if it has one: past tree 0, its old copy.
  Sources for_workload(const Workload& workload, u32 tree);

 private:
  std::vector<Sources> trees_;
  std::map<std::tuple<std::string, std::string, u32>, Sources> with_operators_;
};

}  // namespace redtune::harness
