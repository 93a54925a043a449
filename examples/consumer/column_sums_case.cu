#include <redtune/case.cuh>

#include "column_sums.hpp"

REDTUNE_CASE(column_sums, c) {
  const auto in = c.input<float>(c.rows, c.columns);
  const auto out = c.output<float>(c.columns);
  const int block = c.axis("block", {64, 128, 256}, 256);
  c.expect(out, redtune::Sum{}, in);
  c.launch([&](cudaStream_t stream) { column_sums(out, in, c.rows, c.columns, block, stream); });
}
