// `redtune check` on a kernel that is compiled as C++, and run by the emulator.
#pragma once

#include "harness/data/numbers.hpp"
#include "harness/user/prober.hpp"
#include "redtune/traits.hpp"
#include "tests/kernels/simt.hpp"
#include "tests/user/support.hpp"
#include "tuner/check/check.hpp"

// The emulator's dynamic shared memory, under the name that the fixtures give it.
#define REDTUNE_SLOTS extern thread_local float slots[] asm("_ZN7redtune6detail15dynamic_vectorsE")
REDTUNE_SLOTS;

namespace redtune::test {

using namespace harness;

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

inline unsigned char shared_poison = 0;

// In place of <<<...>>>.
inline void emulate(const Launch& launch, const std::function<void()>& kernel) {
  try {
    simt::run(launch, simt::Order::rising, [&] {
      if (threadIdx.x == 0) std::memset(slots, shared_poison, launch.shared_bytes);
      kernel();
    });
  } catch (const std::runtime_error& error) {
    const bool waits = std::string_view(error.what()).contains("wait");
    throw DeviceLost(waits ? Status::hung : Status::faulted, {}, error.what());
  }
}

// `Base` is Hardware, or derives from it.
template <class Base>
class Emulated : public Base {
 public:
  char* memory(u64 bytes) override {
    memory_.resize(std::max(bytes, memory_.size()));
    return memory_.data();
  }
  void fill(char* to, unsigned char byte, u64 bytes) override { std::memset(to, byte, bytes); }
  void load(char* input, const Problem& problem, const Pattern& pattern) override {
    const auto put = [&](u64 index, long double value) {
      const u64 place = index / problem.columns * problem.pitch + index % problem.columns;
      store_number(pattern.type, value, input + place * bytes_of(pattern.type));
    };
    for (u64 index = 0; index < element_count(problem); ++index) put(index, value_at(pattern, index));
    for (u64 output = 0; pattern.kind == Pattern::Kind::spike && output < output_count(problem); ++output) {
      const Reach reach = reach_of<u64>(problem.layout, problem.rows, problem.columns, nullptr, output);
      put(reach.first + pattern.spike_place(output, reach.length) * reach.step, pattern.spike);
    }
  }
  void copy(void* to, const void* from, u64 bytes) override { std::memcpy(to, from, bytes); }
  void run(const Hardware::Enqueue& enqueue, unsigned char shared_byte, double) override {
    shared_poison = shared_byte;
    enqueue(nullptr);
  }

 private:
  std::vector<char> memory_;
};

class EmulatedGpu final : public Prober, private Emulated<Processor> {
 public:
  explicit EmulatedGpu(HostKernel kernel) : kernel_(std::move(kernel)) {}

  Observation probe(const Probe& probe) override { return run_probe(*this, probe, small_device, answers_); }

 private:
  const CompiledKernel& kernel(const KernelSpec&, const std::string&) override { return kernel_.compiled; }
  void reload(const KernelSpec&, const std::string&) override {}
  void launch(const KernelSpec&, BoundPass pass) override {
    emulate(pass.launch, [&] { kernel_.call(pass.arguments.data()); });
  }

  HostKernel kernel_;
  AnswerCache answers_;
};

struct Checked : tuner::CheckResult {
  std::string text;
};

inline Checked check(Prober& prober, const tuner::KernelFile& file,
                     const tuner::CheckOptions& options = {.most_elements = 500}) {
  // The spec's own blocks, unless they are the many default ones.
  const tuner::Axes axes = {
      .blocks = file.axes.blocks.size() <= 2 ? file.axes.blocks : std::vector<Dim3>{{32}, {48}},
      .grids = file.axes.grids};
  const tuner::CheckResult result = tuner::check_kernel(prober, file.spec, axes, small_device, options);
  return {result, tuner::render_check(file.spec, result, small_device)};
}

inline Checked check(const HostKernel& kernel, const tuner::KernelFile& file) {
  EmulatedGpu gpu(kernel);
  return check(gpu, file);
}

inline void expect_diagnosis(const Checked& checked, tuner::Cause cause, const std::string& words) {
  ASSERT_TRUE(checked.failure) << checked.text;
  EXPECT_EQ(checked.failure->diagnosis.cause, cause) << checked.text;
  EXPECT_THAT(checked.text, HasSubstr(words));
}

inline void expect_passes(const Checked& checked) {
  EXPECT_FALSE(checked.failure) << checked.text;
  EXPECT_GT(checked.cases, 10U);
}

}  // namespace redtune::test
