// A reduction made ready to enqueue: its config chosen, its kernels compiled and loaded, its launches
// planned.
#pragma once

#include <optional>

#include "redtune/batch/table.hpp"
#include "redtune/planned.hpp"
#include "runtime/gpu/modules.hpp"

namespace redtune {

class Call {
 public:
  // Without a config, it takes the default. A config that no kernel could run is refused without a compile.
  Call(Modules& modules, const Sources& sources, Reduction reduction,
       const std::optional<Config>& config = {});

  // It can be enqueued if this and the plan's refusal are empty.
  [[nodiscard]] const std::string& compile_error() const { return compile_error_; }
  [[nodiscard]] const Config& config() const { return planned_.config; }
  [[nodiscard]] const Plan& plan() const { return planned_.plan; }

  // For data on the device. `buffers` has the scratch that the plan asks for. `op` points to a
  // user's operator, and is null for a built-in one. Throws CudaError.
  void enqueue(const Buffers& buffers, const void* op, SideStreams& side, cudaStream_t stream) const;

 private:
  Reduction reduction_;
  DeviceLimits device_;
  detail::Planned planned_;
  std::string compile_error_;
};

// The arrays of a batch that lies as the rows of `input`.
std::vector<ArrayEntry> arrays_of(const Problem& rows, const void* input);

}  // namespace redtune
