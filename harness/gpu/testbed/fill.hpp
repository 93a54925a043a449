// Writes a pattern into device memory.
#pragma once

#include <cuda_runtime_api.h>

#include "harness/data/pattern.hpp"
#include "harness/data/strided_view.hpp"
#include "redtune/problem.hpp"

namespace redtune::harness {

// The padding, and `margin` elements before and after the input, get values that spoil any result: NaNs, or
// an integer type's two ends in turn.
void fill_input(void* input, u64 margin, const Problem& problem, const void* offsets, const Pattern& pattern,
                cudaStream_t stream);

// Only the elements, and nothing round or between them.
void fill_elements(void* input, const Problem& problem, const Pattern& pattern, cudaStream_t stream);

// As fill_input, for a tensor whose element 0 is at `input`. Of the offsets in [-before, after), all that it
// does not address are spoilt.
void fill_tensor(void* input, u32 element_bytes, u64 before, u64 after, const StridedView& view,
                 const Pattern& pattern, cudaStream_t stream);

}  // namespace redtune::harness
