// A case for a library's call, which is then timed beside redtune's own kernels:
// redtune tune --kernel examples/cases/cub_sum.cu --shape 16Mi
#include <cub/device/device_reduce.cuh>
#include <redtune/case.cuh>

REDTUNE_CASE(cub_sum, c) {
  const auto in = c.input<float>(c.n);
  const auto out = c.output<float>(1);
  size_t bytes = 0;
  cub::DeviceReduce::Sum(nullptr, bytes, in.data(), out.data(), c.n);
  const auto scratch = c.scratch(bytes);
  c.expect(out, redtune::Sum{}, in);
  c.launch([&](cudaStream_t stream) {
    return cub::DeviceReduce::Sum(scratch.data(), bytes, in.data(), out.data(), c.n, stream);
  });
}
