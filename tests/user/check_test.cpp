// `redtune check` on the fixtures, which the emulator runs for real.
#include <numeric>

#include "tests/user/emulated_gpu.hpp"
// The emulator's CUDA comes first.
#include "tests/user/kernels/tree.cuh"

// NOLINTBEGIN(bugprone-suspicious-include)
namespace block_index {
REDTUNE_SLOTS;
#include "tests/user/kernels/block_index.cu"
}  // namespace block_index
namespace by_value {
REDTUNE_SLOTS;
#include "tests/user/kernels/by_value.cu"
}  // namespace by_value
namespace hang {
REDTUNE_SLOTS;
#include "tests/user/kernels/hang.cu"
}  // namespace hang
namespace ignored_pitch {
REDTUNE_SLOTS;
#include "tests/user/kernels/ignored_pitch.cu"
}  // namespace ignored_pitch
namespace int_index {
REDTUNE_SLOTS;
#include "tests/user/kernels/int_index.cu"
}  // namespace int_index
namespace multiple {
REDTUNE_SLOTS;
#include "tests/user/kernels/multiple.cu"
}  // namespace multiple
namespace past_partials {
REDTUNE_SLOTS;
#include "tests/user/kernels/past_partials.cu"
}  // namespace past_partials
namespace plain_add {
REDTUNE_SLOTS;
#include "tests/user/kernels/plain_add.cu"
}  // namespace plain_add
namespace power_of_two {
REDTUNE_SLOTS;
#include "tests/user/kernels/power_of_two.cu"
}  // namespace power_of_two
namespace self_add {
REDTUNE_SLOTS;
#include "tests/user/kernels/self_add.cu"
}  // namespace self_add
namespace short_shared {
REDTUNE_SLOTS;
#include "tests/user/kernels/short_shared.cu"
}  // namespace short_shared
namespace stale_counter {
REDTUNE_SLOTS;
#include "tests/user/kernels/stale_counter.cu"
}  // namespace stale_counter
namespace two_d_index {
REDTUNE_SLOTS;
#include "tests/user/kernels/two_d_index.cu"
}  // namespace two_d_index
namespace unset_shared {
REDTUNE_SLOTS;
#include "tests/user/kernels/unset_shared.cu"
}  // namespace unset_shared
// NOLINTEND(bugprone-suspicious-include)

namespace redtune::test {
namespace {

using tuner::Cause;

#define REDTUNE_TWINS(Name, name, cause, words)                                         \
  TEST(Check, Name) {                                                                   \
    expect_diagnosis(check(name::wrong, fixture(#name ".wrong")), Cause::cause, words); \
    expect_passes(check(name::mended, fixture(#name ".mended")));                       \
  }

REDTUNE_TWINS(UnsetShared, unset_shared, unset_shared, "what shared memory held before")
REDTUNE_TWINS(SelfAdd, self_add, miscounted, "element 0 was counted 32 times")
REDTUNE_TWINS(ByValue, by_value, never_written, "takes its output by value")
REDTUNE_TWINS(TwoDIndex, two_d_index, miscounted, "element 1 was missed")
REDTUNE_TWINS(BlockIndex, block_index, miscounted, "element 64 was missed; elements 0-31 were counted twice")
REDTUNE_TWINS(StaleCounter, stale_counter, stale_state, "wrong on the second launch")
REDTUNE_TWINS(Multiple, multiple, read_past_end, "right only when n % elements_per_block == 0.")
REDTUNE_TWINS(PowerOfTwo, power_of_two, miscounted, "wrong with 48; right with 32")
REDTUNE_TWINS(PastPartials, past_partials, guard_zone, "124 bytes past its output")
REDTUNE_TWINS(IgnoredPitch, ignored_pitch, padding_read, "2 rows of 1, pitch 32")
REDTUNE_TWINS(Hang, hang, hang, "does not finish")

TEST(Check, ShortShared) {
  expect_diagnosis(check(short_shared::sum, fixture("short_shared.wrong")), Cause::needs_more_shared,
                   "fails with 32 bytes");
  expect_passes(check(short_shared::sum, fixture("short_shared.mended")));
}

TEST(Check, TakesADeclaredPreconditionAsGiven) {
  tuner::KernelFile file = fixture("power_of_two.wrong");
  file.spec.constraints = check(power_of_two::wrong, file).failure.value().constraints;
  expect_passes(check(power_of_two::wrong, file));
}

TEST(Check, Relaunches) {
  tuner::KernelFile file = fixture("multiple.mended");
  file.spec.finish = KernelFinish::relaunch;
  expect_passes(check(multiple::mended, file));
}

TEST(Check, SaysWhenTheOutputMustBeZeroed) {
  tuner::KernelFile file = fixture("plain_add.mended");
  expect_passes(check(plain_add::mended, file));
  file.spec.arguments[1] = "output";
  expect_diagnosis(check(plain_add::mended, file), Cause::output_not_zeroed, "zeroed_output");
}

// The emulator's threads never collide, so this loses an update now and then as a GPU would.
void racing_add(const float* in, float* out, size_t n) {
  static u64 calls = 0;
  if (global_thread() < n && (n < 40 || scramble(0, ++calls) % 8 != 0)) *out += in[global_thread()];
}

TEST(Check, Race) {
  expect_diagnosis(check(racing_add, fixture("plain_add.wrong")), Cause::race, "changes from run to run");
}

// Each warp leaves its sum in a slot, and the first thread adds the slots.
template <bool Barrier>
void warp_sums(const float* in, float* out, int n) {
  float sum = 0;
  for (int i = static_cast<int>(threadIdx.x); i < n; i += static_cast<int>(blockDim.x)) sum += in[i];
  for (int gap = 16; gap > 0; gap /= 2)
    sum += std::bit_cast<float>(__shfl_xor_sync(~0U, std::bit_cast<u32>(sum), gap));
  if (threadIdx.x % 32 == 0) slots[threadIdx.x / 32] = sum;
  if (Barrier) __syncthreads();
  if (threadIdx.x == 0) *out = std::accumulate(slots, slots + blockDim.x / 32, 0.0F);
}

TEST(Check, NamesAMissingBarrierAsARace) {
  const tuner::KernelFile file =
      Folder().spec(usual_members + R"(, "block": 64, "grid": 1, "shared_bytes": 8)");
  expect_diagnosis(check(warp_sums<false>, file), Cause::race, "__syncthreads() is missing");
  expect_passes(check(warp_sums<true>, file));
}

// As in lockstep: all threads read the output before any writes it.
void lockstep_add(const float* in, float* out, size_t n) {
  const float before = *out;
  __syncthreads();
  if (global_thread() < n) *out = before + in[global_thread()];
}

TEST(Check, NamesAPlainUpdateAsARaceThoughItNeverVaries) {
  HostKernel kernel(lockstep_add);
  kernel.compiled.may_use_atomics = false;
  expect_diagnosis(check(kernel, fixture("plain_add.wrong")), Cause::race, "plain +=");
}

// Too large to emulate: stands in for a kernel that loses the elements past `reach`.
struct Reaching final : Prober {
  explicit Reaching(u64 reach) : reach(reach) {}
  Observation probe(const Probe& probe) override {
    return {.readings = {{probe.extent.elements() > reach ? "got 0, expected 1" : ""}}, .launch_s = 1e-5};
  }
  u64 reach;
};

TEST(Check, TriesPastThirtyTwoBits) {
  const auto reaching = [](int bits) {
    Reaching gpu(u64{1} << bits);
    return check(gpu, fixture("int_index.wrong"), {});
  };
  expect_diagnosis(reaching(31), Cause::narrow_index, "fails above 2^31 elements");
  expect_diagnosis(reaching(32), Cause::narrow_index, "right only when n < 1 << 32");
  EXPECT_GT(reaching(40).largest_input, u64{1} << 32);
  EXPECT_EQ(reaching(12).failure.value().probe.extent.columns, 4097U);
}

}  // namespace
}  // namespace redtune::test
