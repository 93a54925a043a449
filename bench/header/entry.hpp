// How redtune-header-bench calls redtune::reduce in a shared object that nvcc compiled with a generated
// header.
#pragma once

#include <cuda_runtime_api.h>

#include "redtune/plan/types.hpp"
#include "redtune/view.hpp"

namespace redtune::bench {

// One for each layout, operator and type. Without `use_header` it takes the library's defaults.
// Only a tensor's reads `view`.
using Entry = cudaError_t(bool use_header, const Problem& problem, const View& view, const Buffers& buffers,
                          cudaStream_t stream);

}  // namespace redtune::bench
