// The library's pipeline for host data, on kernels that NVRTC compiles.
#pragma once

#include "redtune/host/pipeline.hpp"
#include "runtime/gpu/modules.hpp"

namespace redtune {

// Lacks its buffers. Nothing else may use `modules` while it runs.
detail::HostTask make_host_task(Modules& modules, const Sources& sources, const Reduction& reduction);

}  // namespace redtune
