// The emulator has to catch the faults that it is there for.
#include <gmock/gmock.h>

#include "tests/kernels/devices.hpp"
#include "tests/kernels/instances.hpp"

namespace redtune::test {
namespace {

using testing::HasSubstr;

void right_sum(const Args& args) { reduce_kernel<Variant::tagged, Stage::main, Sum, float>(args, {}); }

std::string fault_of(void (*kernel)(const Args&)) {
  const Subject& subject = subject_of("sum", Type::f32);
  const Problem problem{.columns = 5000, .pitch = 5000, .traits = subject.traits};
  Random random(1);
  const Case test = random_case(random, subject, problem, Values::small_integers);
  const Config config{Variant::tagged, {64}, Grid::blocks(3), 256};
  return emulate({.main = kernel}, config, test, sm_90, simt::Order::rising);
}

TEST(Emulator, PassesARightKernel) { EXPECT_EQ(fault_of(right_sum), ""); }

TEST(Emulator, SeesOneLostElement) {
  const auto kernel = [](const Args& args) {
    Args fewer = args;
    --fewer.columns;
    right_sum(fewer);
  };
  EXPECT_THAT(fault_of(kernel), HasSubstr("output 0"));
}

TEST(Emulator, GivesUpOnASlotThatIsNeverWritten) {
  const auto kernel = [](const Args& args) {
    if (blockIdx.x != 1) right_sum(args);
  };
  EXPECT_THAT(fault_of(kernel), HasSubstr("never comes"));
  EXPECT_EQ(fault_of(right_sum), "");
}

TEST(Emulator, SeesADeadlock) {
  const auto kernel = [](const Args&) { threadIdx.x == 0 ? __syncwarp() : __syncthreads(); };
  EXPECT_THAT(fault_of(kernel), HasSubstr("different barriers"));
}

TEST(Emulator, SeesStrayWrites) {
  EXPECT_THAT(fault_of([](const Args& args) { static_cast<float*>(args.output)[1] = 0; }),
              HasSubstr("guard"));
  EXPECT_THAT(fault_of([](const Args&) { detail::dynamic_shared<char>()[256] = 0; }), HasSubstr("past Ns"));
  EXPECT_THAT(fault_of([](const Args& args) { *args.zeroed = 1; }), HasSubstr("not left zero"));
}

TEST(Emulator, PoisonsSharedMemoryForEachBlock) {
  const auto kernel = [](const Args& args) {
    for (auto* byte : {detail::dynamic_shared<unsigned char>(), detail::static_shared<unsigned char, 1>()}) {
      if (threadIdx.x == 0) {
        EXPECT_EQ(std::exchange(*byte, 0), simt::poison);
      }
    }
    right_sum(args);
  };
  EXPECT_EQ(fault_of(kernel), "");
}

}  // namespace
}  // namespace redtune::test
