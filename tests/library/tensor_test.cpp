// redtune::reduce on random views.
#include "tests/kernels/views.hpp"
#include "tests/library/gpu.hpp"

namespace redtune::test {
namespace {

using Tensors = GpuTest;

TEST_F(Tensors, AgreeWithTheReference) {
  for (u64 i = 0; i < rounds(300); ++i) {
    const Subject& subject = subject_of(i % 2 == 0 ? "sum" : "argmax", Type::f32);
    const View view = random_view(random, i % 20 < 2 ? 1000000 : 20000);
    const DeviceCase test(random_case(random, subject, view));
    check(reduce_view(subject.op, view, test.buffers(), workspace));
    ASSERT_EQ(test.fault(), "");
  }
}

TEST_F(Tensors, WithAFlawAreRefused) {
  const DeviceBytes memory(256);
  const Buffers buffers{memory.data(), nullptr, memory.data() + 128};
  EXPECT_EQ(reduce_view("sum", {{4, 5}, {}, {2}}, buffers, workspace), cudaErrorInvalidValue);
  EXPECT_EQ(reduce_view("sum", {{4, 5}, {1}, {0}}, buffers, workspace), cudaErrorInvalidValue);
}

}  // namespace
}  // namespace redtune::test
