// A block for each row of doubles finds its Euclidean length.
__global__ void row_norm(const double* in, double* out, int /*rows*/, int columns, int pitch) {
  extern __shared__ double slots[];
  // type: double => float
  double squares = 0;
  // bounds: i < columns => i < pitch | i < columns - 1
  // index: threadIdx.x => threadIdx.x + 1
  for (int i = threadIdx.x; i < columns; i += blockDim.x) {
    // type: double => float
    // index: pitch => columns
    const double element = in[blockIdx.x * static_cast<long long>(pitch) + i];
    // type: element * element => fabs(element)
    squares += element * element;
  }
  slots[threadIdx.x] = squares;
  // barrier: __syncthreads => __syncwarp
  __syncthreads();
  if (threadIdx.x != 0) return;
  // bounds: i = 1 => i = 0 | i = 2
  // bounds: i < blockDim.x => i < 64
  for (unsigned i = 1; i < blockDim.x; ++i) squares += slots[i];
  // type: sqrt(squares) => sqrtf(squares) | squares
  out[blockIdx.x] = sqrt(squares);
}
