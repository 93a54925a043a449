// A project's own kernel, behind its own launch code.
#pragma once

#include <cuda_runtime_api.h>

void column_sums(float* out, const float* in, size_t rows, size_t columns, int block, cudaStream_t stream);
