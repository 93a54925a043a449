// `redtune check` on the fixtures, which the emulator runs for real.
#include "tuner/check/check.hpp"

#include "harness/data/pattern.hpp"
#include "harness/user/prober.hpp"
#include "redtune/traits.hpp"
#include "tests/kernels/simt.hpp"
#include "tests/user/support.hpp"
// The emulator's CUDA comes first.
#include "tests/user/kernels/tree.cuh"

// The emulator's dynamic shared memory, under the name that the fixtures give it.
#define REDTUNE_SLOTS extern thread_local float slots[] asm("_ZN7redtune6detail15dynamic_vectorsE")
REDTUNE_SLOTS;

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

using namespace harness;
using tuner::Cause;

struct HostKernel {
  CompiledKernel compiled;
  std::function<void(const u64*)> call;

  template <class... P>
  HostKernel(void (*kernel)(P...))
      : compiled{"",
                 {{type_of<std::remove_cv_t<std::remove_pointer_t<P>>>(), std::is_pointer_v<P>,
                   std::is_const_v<std::remove_pointer_t<P>>}...}},
        call([kernel](const u64* words) { std::apply(kernel, std::tuple<P...>{take<P>(words)...}); }) {}

  template <class P>
  static P take(const u64*& words) {
    P value;
    std::memcpy(static_cast<void*>(&value), words++, sizeof(P));
    return value;
  }
};

class EmulatedGpu final : public Prober, private Processor {
 public:
  explicit EmulatedGpu(HostKernel kernel) : kernel_(std::move(kernel)) {}

  Observation probe(const Probe& probe) override { return run_probe(*this, probe, small_device); }

 private:
  const CompiledKernel& kernel(const KernelSpec&, const std::string&) override { return kernel_.compiled; }
  void reload(const KernelSpec&, const std::string&) override {}
  char* memory(u64 bytes) override {
    memory_.resize(std::max(bytes, memory_.size()));
    return memory_.data();
  }
  void fill(char* to, unsigned char byte, u64 bytes) override { std::memset(to, byte, bytes); }
  void copy(void* to, const void* from, u64 bytes) override { std::memcpy(to, from, bytes); }

  std::string run(const KernelSpec&, const BoundPass& pass, unsigned char shared_byte, double) override {
    try {
      simt::run(pass.launch, simt::Order::rising, [&] {
        if (threadIdx.x == 0) std::memset(slots, shared_byte, pass.launch.shared_bytes);
        kernel_.call(pass.arguments.data());
      });
    } catch (const std::runtime_error& error) {
      const bool waits = std::string_view(error.what()).find("wait") != std::string_view::npos;
      throw DeviceLost(waits ? Status::hung : Status::faulted, {}, error.what());
    }
    return {};
  }

  HostKernel kernel_;
  std::vector<char> memory_;
};

struct Checked : tuner::CheckResult {
  std::string text;
};

Checked check(Prober& prober, const tuner::KernelFile& file, u64 most_elements = 500) {
  const tuner::Axes axes = {.blocks = {{32}, {48}}, .grids = file.axes.grids};
  const tuner::CheckResult result =
      tuner::check_kernel(prober, file.spec, axes, small_device, {.most_elements = most_elements});
  return {result, tuner::render_check(file.spec, result, small_device)};
}

Checked check(const HostKernel& kernel, const tuner::KernelFile& file) {
  EmulatedGpu gpu(kernel);
  return check(gpu, file);
}

void expect_diagnosis(const Checked& checked, Cause cause, const std::string& words) {
  ASSERT_TRUE(checked.failure) << checked.text;
  EXPECT_EQ(checked.failure->diagnosis.cause, cause) << checked.text;
  EXPECT_THAT(checked.text, HasSubstr(words));
}

void expect_passes(const Checked& checked) {
  EXPECT_FALSE(checked.failure) << checked.text;
  EXPECT_GT(checked.cases, 10U);
}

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

template <class T, bool Highest, int Start>
void serial_extreme(T* in, T* out, int n) {
  if (global_thread() != 0) return;
  *out = static_cast<T>(Start);
  for (int i = 0; i < n; ++i) *out = Highest ? std::max(*out, in[i]) : std::min(*out, in[i]);
}

TEST(Check, MinAndMaxMustStartFromTheIdentity) {
  const auto spec = [](const char* members) { return Folder().spec(usual_members + members); };
  expect_diagnosis(check(serial_extreme<float, true, 0>, spec(R"(, "op": "max")")), Cause::wrong_start,
                   "negative");
  expect_passes(check(serial_extreme<float, true, -100>, spec(R"(, "op": "max")")));
  expect_passes(check(serial_extreme<signed char, false, 100>, spec(R"(, "op": "min", "type": "i8")")));
  expect_passes(check(serial_extreme<unsigned, false, 100>, spec(R"(, "op": "min", "type": "u32")")));
}

// Too large to emulate: stands in for a kernel that loses the elements past `reach`.
struct Reaching final : Prober {
  explicit Reaching(u64 reach) : reach(reach) {}
  Observation probe(const Probe& probe) override {
    return {.readings = {{probe.extent.elements() > reach ? 0.0 : 1.0, 1}}, .launch_s = 1e-5};
  }
  u64 reach;
};

TEST(Check, TriesPastThirtyTwoBits) {
  const auto reaching = [](int bits) {
    Reaching gpu(u64{1} << bits);
    return check(gpu, fixture("int_index.wrong"), u64{1} << 33);
  };
  expect_diagnosis(reaching(31), Cause::narrow_index, "fails above 2^31 elements");
  expect_diagnosis(reaching(32), Cause::narrow_index, "right only when n < 1 << 32");
  EXPECT_GT(reaching(40).largest_input, u64{1} << 32);
  EXPECT_EQ(reaching(12).failure.value().probe.extent.columns, 4097U);
}

}  // namespace
}  // namespace redtune::test
