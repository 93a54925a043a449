// The default kernels on values from each type's whole range, against exact arithmetic. NVRTC compiles them,
// since every operator and type would take nvcc too long.
#include <gtest/gtest.h>

#include <cstring>

#include "harness/catalog.hpp"
#include "redtune/defaults.hpp"
#include "redtune/launch.hpp"
#include "runtime/errors.hpp"
#include "runtime/gpu/devices.hpp"
#include "runtime/gpu/modules.hpp"
#include "tests/kernels/reference.hpp"

namespace redtune::test {
namespace {

struct Build {
  const Subject* subject;
  bool fast_math;
};

class WholeRange : public testing::TestWithParam<Build> {
 protected:
  void SetUp() override {
    try {
      device_ = list_devices().at(0).limits;
    } catch (const CannotMeasure& error) {
      GTEST_SKIP() << error.what();
    }
    modules_.emplace(device_);
  }

  std::string fault(const Case& test) {
    const Problem& problem = test.problem;
    if (output_count(problem) == 0) return {};
    Config config = default_config(problem, device_);
    const Kernels& kernels = kernels_for(config.variant, problem.layout);
    config = fitted_to(kernels.limits, config);
    const Plan sizes = make_plan(config, problem, device_, kernels.limits);
    if (!sizes.refusal.empty()) return sizes.refusal;

    Bytes input(problem.misalignment_bytes);
    input.insert(input.end(), test.input.begin(), test.input.end());
    Bytes output(written_bytes(problem), std::byte{0x7b});
    const Buffers buffers{place(0, input) + problem.misalignment_bytes, place(1, offset_bytes(test)),
                          place(2, output), place(3, Bytes(sizes.partials_bytes)),
                          reinterpret_cast<u64*>(place(4, Bytes(sizes.zeroed_bytes)))};
    const char op = 0;
    SideStreams side;
    check(enqueue(make_plan(config, problem, device_, kernels.limits, buffers), kernels, &op, side, nullptr));
    check(cudaMemcpy(output.data(), buffers.output, output.size(), cudaMemcpyDeviceToHost));
    return mismatch(test, output);
  }

 private:
  char* place(size_t buffer, const Bytes& bytes) {
    memory_.at(buffer).reserve(bytes.size() + vector_bytes);
    if (!bytes.empty())
      check(cudaMemcpy(memory_[buffer].data(), bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
    return memory_[buffer].data();
  }

  const Kernels& kernels_for(Variant variant, Layout layout) {
    if (!loaded_.contains(variant)) {
      const Subject& subject = *GetParam().subject;
      Unit unit = variant_unit(sources_, variant, {subject.op, subject.type, {layout}}, device_.architecture);
      unit.kernels.resize(1);
      if (GetParam().fast_math) unit.options.emplace_back("--use_fast_math");
      loaded_[variant] = load_module(modules_->compile(unit).get(), 1, device_);
    }
    if (!loaded_[variant].error.empty()) throw std::runtime_error(loaded_[variant].error);
    return loaded_[variant].kernels;
  }

  DeviceLimits device_;
  Sources sources_ = std::make_shared<SourceTree>(load_sources(""));
  std::optional<Modules> modules_;
  std::map<Variant, Module> loaded_;
  std::array<DeviceBuffer, 5> memory_;
};

TEST_P(WholeRange, AgreesWithExactArithmeticInEveryLayout) {
  const Subject& subject = *GetParam().subject;
  Random random(1400 + (&subject - all_subjects().data()));
  for (u64 i = 0; i < rounds(160); ++i) {
    const Problem problem =
        random_problem(random, static_cast<Layout>(i % 4), subject.traits, i < 16 ? 1000000 : 20000);
    const Values values = random.among({Values::one_magnitude, Values::one_magnitude, Values::many_magnitudes,
                                        Values::last_bits, Values::last_bits, Values::sprinkled});
    const Case test = random_case(random, subject, problem, values);
    ASSERT_EQ(fault(test), "") << describe(test);
  }
}

// --use_fast_math changes only f32 arithmetic, which bf16 shares.
std::vector<Build> builds() {
  std::vector<Build> all;
  for (const Subject& subject : all_subjects()) {
    if (subject.op == "mean" || subject.op == "var" || subject.op == "norm") all.push_back({&subject, false});
    if ((subject.type == Type::f32 || subject.type == Type::bf16) && subject.op != "min" &&
        subject.op != "max")
      all.push_back({&subject, true});
  }
  return all;
}

std::string name_of(const Build& build) {
  return build.subject->op + "_" + std::string(name_of(build.subject->type)) +
         (build.fast_math ? "_fast_math" : "");
}

std::ostream& operator<<(std::ostream& out, const Build& build) { return out << name_of(build); }

INSTANTIATE_TEST_SUITE_P(Of, WholeRange, testing::ValuesIn(builds()),
                         [](const auto& info) { return name_of(info.param); });

}  // namespace
}  // namespace redtune::test
