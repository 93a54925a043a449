// Compiles and runs the header of a user's kernel, and holds it to the passes that the tuner plans.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <random>
#include <sstream>

#include "harness/user/binding.hpp"
#include "tests/report/sample_report.hpp"
#include "tests/report/scratch.hpp"
#include "tuner/output/header.hpp"

namespace redtune::tuner {
namespace {

using harness::Extent;
using harness::KernelFinish;
using harness::KernelSpec;
using testing::contains;

const Device gpu = testing::sample_device();

KernelSpec spec_of(const std::string& kernel, KernelFinish finish = KernelFinish::relaunch) {
  return {.kernel = kernel,
          .arguments = {"input", "output", "n"},
          .finish = finish,
          .elements_per_block = "ITEMS * block",
          .shared_bytes = "4 * block",
          .swept = {{"ITEMS", {"4"}}}};
}

// As the search stores it, with the first pass's parameters and Ns.
WorkloadResult winner(const KernelSpec& spec, Grid grid = Grid::cover(), Dim3 block = {256},
                      u64 size = 1 << 20) {
  WorkloadResult result = testing::sample_workload(size, 10);
  result.workload.kernel = spec;
  result.name = workload_name(result.workload);
  harness::Candidate& config = result.best->config = {harness::variant_name(spec), block, grid};
  const auto plan = harness::plan_kernel(spec, config, harness::extent_of(result.workload), gpu.limits);
  if (plan.passes.empty()) {
    result.best.reset();
  } else {
    config.parameters = plan.passes.front().definitions;
    config.shared_bytes = plan.passes.front().launch.shared_bytes;
  }
  return result;
}

std::string header_of(const std::vector<WorkloadResult>& winners, const std::string& name_space = "tuned") {
  const Report report = {.device = gpu, .workloads = winners};
  return render_header({&report, 1}, name_space);
}

class LaunchHeader : public testing::InScratchFolder {
 protected:
  bool succeeds(const std::string& command) {
    const std::string line =
        fmt::format("cd '{}' && ulimit -c 0 && {} >output 2>&1", folder.string(), command);
    const int status = std::system(line.c_str());  // NOLINT(concurrency-mt-unsafe): there is one thread.
    output = read_file(folder / "output");
    return status == 0;
  }

  bool compiles(const std::vector<WorkloadResult>& winners, const std::string& program) {
    file_with("tuned.hpp", header_of(winners));
    file_with("main.cpp", "#include \"tuned.hpp\"\nvoid kernel(const float*, float*, int) {}\n" + program);
    return succeeds(
        fmt::format("'{}' -std=c++17 -pedantic -Wall -Wextra -Wconversion -Werror -isystem '{}' main.cpp",
                    REDTUNE_CXX, REDTUNE_CUDA_INCLUDE));
  }

  std::string output;
};

class RandomSpecs {
 public:
  // Each takes an int, a long long and an unsigned after its two pointers.
  WorkloadResult draw_winner(const std::string& kernel) {
    for (;;) {
      const bool flat = below(3) != 0;
      KernelSpec spec = spec_of(kernel, flat && below(3) != 0 ? KernelFinish::relaunch : KernelFinish::host);
      std::vector<std::string> names = {"n",           "rows",          "columns",        "pitch",
                                        "pitch_bytes", "element_bytes", "block",          "block_x",
                                        "block_y",     "ITEMS",         "multiprocessors"};
      spec.tied["EARLY"] = one_of<std::string>({"block", "n % 2 == 0", expression(names, 2)});
      names.emplace_back("EARLY");
      spec.elements_per_block =
          one_of<std::string>({"ITEMS * block", "2", "n > 5000 ? block : 1", expression(names, 2)});
      if (!flat) spec.rows_per_block = one_of<std::string>({"block_y", expression(names, 1)});
      names.insert(names.end(), {"grid", "grid_x", "grid_y", "elements_per_block"});
      spec.tied["LATE"] = one_of<std::string>({"grid", "grid > 0", "grid_y + " + expression(names, 2)});
      names.emplace_back("LATE");
      if (below(2) == 0) spec.shared_bytes = expression(names, 2);
      if (below(2) == 0) spec.constraints = {expression(names, 3)};
      spec.arguments = {"input", "output", one_of<std::string>({"n", "grid"}), expression(names, 4),
                        one_of<std::string>({"pitch", "1", "n - 3"})};
      const WorkloadResult result =
          winner(spec, one_of({Grid::cover(), Grid::blocks(7), Grid::per_multiprocessor(4)}),
                 one_of<Dim3>({{32}, {100}, {256}, {32, 8}}));
      if (result.best) return result;
    }
  }

  Extent draw_extent() {
    const u64 columns = below(2) == 0 ? below(u64{2} << below(36)) : (u64{1} << below(33)) + below(3) - 1;
    const u64 rows = below(2) == 0 ? 1 : below(u64{2} << below(20));
    return {rows, columns, columns + (below(4) == 0 ? below(64) : 0)};
  }

  // Not all in brackets, so that precedence counts too.
  std::string expression(const std::vector<std::string>& names, int depth) {
    if (depth == 0) {
      if (below(2) == 0) return names[below(names.size())];
      return one_of<std::string>(
          {"0", "1", "2", "3", "32", "62", "63", "1000", "4294967296", "9223372036854775807"});
    }
    const std::string a = expression(names, depth - 1);
    const std::string b = expression(names, static_cast<int>(below(depth)));
    switch (below(8)) {
      case 0: return fmt::format("{}({})", one_of({"-", "!", "is_power_of_two"}), a);
      case 1: return fmt::format("{}({}, {})", one_of({"min", "max", "ceil_div"}), a, b);
      case 2: return fmt::format("({} ? {} : {})", a, b, expression(names, depth - 1));
      case 3: return fmt::format("{} {} {}", a, one_of(operators), b);
      default: return fmt::format("({} {} {})", a, one_of(operators), b);
    }
  }

  static inline const std::vector<std::string> operators = {
      "||", "&&", "==", "!=", "<=", ">=", "<<", ">>", "|", "&", "<", ">", "+", "-", "*", "/", "%"};

 private:
  u64 below(u64 end) { return random_() % end; }
  template <class T>
  T one_of(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return one_of(std::vector<T>(choices));
  }

  std::mt19937_64 random_{16};
};

constexpr const char* prints_plans = R"(
  void five(const float*, float*, int, long long, unsigned) {}
  template <class Plan> void print(const Plan& plan) {
    if (!plan) std::printf("refused");
    for (int i = 0; i < plan.size(); ++i) {
      const auto& p = plan[i];
      std::printf("%u,%u,%u %u,%u,%u %u n=%lld %lld %lld %lld %lld; ", p.grid.x, p.grid.y, p.grid.z, p.block.x,
                  p.block.y, p.block.z, p.shared_bytes, p.n, p.elements_per_block, p.EARLY_value, p.LATE_value,
                  p.arguments[3]);
    }
    std::puts("");
  }
  template <class L> void answer() {
    for (long long rows, columns, pitch; std::scanf("%lld %lld %lld", &rows, &columns, &pitch) == 3 && rows >= 0;) {
      print(L::plan_any_parameters(five, rows, columns, pitch));
      print(L::plan(five, rows, columns, pitch));
    }
  })";

// What `prints_plans` should print.
std::string planned(const WorkloadResult& result, Extent extent, bool compiled_once) {
  const KernelSpec& spec = *result.workload.kernel;
  const harness::KernelPlan plan = harness::plan_kernel(spec, result.best->config, extent, gpu.limits);
  const harness::Signature five = {
      {Type::f32, true, true}, {Type::f32, true}, {Type::i32}, {Type::i64}, {Type::u32}};
  if (!harness::Binding(spec, plan, five).refusal().empty()) return "refused";
  if (extent.pitch != extent.columns && !harness::takes_pitch(spec)) return "refused";
  std::string text;
  for (const auto& [launch, definitions, names] : plan.passes) {
    if (compiled_once && definitions != result.best->config.parameters) return "refused";
    text += fmt::format("{},{},{} {},{},{} {} n={} {} {} {} {}; ", launch.grid.x, launch.grid.y,
                        launch.grid.z, launch.block.x, launch.block.y, launch.block.z, launch.shared_bytes,
                        names.at("n"), names.at("elements_per_block"), names.at("EARLY"), names.at("LATE"),
                        harness::evaluate(spec.arguments[3], names));
  }
  return text;
}

TEST_F(LaunchHeader, PlansWhatTheTunerPlansOnRandomSpecsAndSizes) {
  RandomSpecs random;
  std::vector<WorkloadResult> winners;
  std::string calls;
  std::string input;
  std::vector<std::pair<std::string, std::string>> expected;  // Each line, and its case.
  for (int i = 0; i < 60; ++i) {
    const WorkloadResult& result = winners.emplace_back(random.draw_winner(fmt::format("k{}", i)));
    calls += fmt::format("answer<tuned::k{}_launch>();\n", i);
    for (int j = 0; j < 100; ++j) {
      const Extent extent = random.draw_extent();
      const std::string sizes = fmt::format("{} {} {}\n", extent.rows, extent.columns, extent.pitch);
      input += sizes;
      for (const bool compiled_once : {false, true})
        expected.emplace_back(planned(result, extent, compiled_once), fmt::format("k{} on {}", i, sizes));
    }
    input += "-1 0 0\n";
  }
  file_with("input", input);
  ASSERT_TRUE(compiles(winners, fmt::format("{}\nint main() {{ {} }}", prints_plans, calls))) << output;
  ASSERT_TRUE(succeeds("./a.out <input")) << output;
  std::istringstream lines(output);
  std::array<int, 3> by_passes = {};
  for (const auto& [line, name] : expected) {
    std::string printed;
    std::getline(lines, printed);
    ASSERT_EQ(printed, line) << name;
    ++by_passes.at(std::min<size_t>(std::ranges::count(line, ';'), 2));
  }
  EXPECT_GT(std::ranges::min(by_passes), 300) << "refusals, single passes and relaunches must all be common";
}

TEST_F(LaunchHeader, HasTheSpecsArithmeticAtTheEdgesOf64Bits) {
  constexpr i64 most = std::numeric_limits<i64>::max();
  const std::vector<i64> edges = {-most - 1, -most, -most / 2 - 1, -3,  -1, 0, 1, 2,
                                  62,        63,    most / 2 + 1,  most};
  std::vector<std::pair<std::string, std::string>> forms = {{"-a", "-a"}, {"!a", "!a"}};
  for (const std::string& op : RandomSpecs::operators) forms.emplace_back("a " + op + " b", "a " + op + " b");
  for (const std::string call : {"min(a, b)", "max(a, b)", "ceil_div(a, b)", "is_power_of_two(a)"})
    forms.emplace_back(call, "call_" + call);
  std::string program = "using namespace tuned::launch_detail;\n";
  for (size_t i = 0; i < forms.size(); ++i) {
    program += fmt::format("constexpr Number f{}(Number a, [[maybe_unused]] Number b) {{ return {}; }}\n", i,
                           forms[i].second);
    for (const i64 a : edges) {
      for (const i64 b : edges) {
        const std::string result =
            fmt::format("f{}({{static_cast<long long>({}u)}}, {{static_cast<long long>({}u)}})", i,
                        static_cast<u64>(a), static_cast<u64>(b));
        try {
          const i64 value = harness::evaluate(forms[i].first, {{"a", a}, {"b", b}});
          program += fmt::format("static_assert(!{0}.error && {0}.value == static_cast<long long>({1}u));\n",
                                 result, static_cast<u64>(value));
        } catch (const InputError&) {
          program += fmt::format("static_assert({}.error != nullptr);\n", result);
        }
      }
    }
  }
  EXPECT_TRUE(compiles({winner(spec_of("k"))}, program + "int main() {}")) << output;
}

TEST_F(LaunchHeader, RefusesASizeThatTheKernelWasNotCompiledOrMeantFor) {
  KernelSpec fixed = spec_of("fixed", KernelFinish::host);
  fixed.tied["N"] = "n";
  KernelSpec even = spec_of("even", KernelFinish::host);
  even.constraints = {"n % 2 == 0"};
  KernelSpec staged = spec_of("staged", KernelFinish::host);
  staged.shared_bytes = "4 * grid";
  ASSERT_TRUE(compiles({winner(fixed), winner(even), winner(staged)}, R"(
    using namespace tuned;
    static_assert(fixed_launch::plan(kernel, 1 << 20) && !fixed_launch::plan(kernel, 1000));
    static_assert(fixed_launch::plan_any_parameters(kernel, 1000)[0].N_value == 1000);
    static_assert(even_launch::grid_for(1000) == 1 && even_launch::grid_for(0) == 0);
    static_assert(!even_launch::plan(kernel, -2) && !even_launch::plan(kernel, 1LL << 31));
    static_assert(staged_launch::plan(kernel, 1 << 21)[0].shared_bytes == 2 * staged_launch::shared_bytes);
    int main(int, char** words) {
      if (*words[1] == 'f') fixed_launch::grid_for(1000);
      if (*words[1] == 's') staged_launch::grid_for(1 << 21);
      if (*words[1] == 'e') for (const auto& pass : even_launch::plan(kernel, 1001)) return pass.n < 0;
    })"))
      << output;
  for (const auto& [name, reason] : {std::pair{"fixed", "N, which is n, differs from the 1048576"},
                                     {"staged", "needs more shared memory"},
                                     {"even", "breaks the constraint n % 2 == 0"}}) {
    EXPECT_FALSE(succeeds(fmt::format("./a.out {}", name)));
    EXPECT_TRUE(contains(output, reason));
  }
}

TEST_F(LaunchHeader, ALoopOverGridForEndsWithACountedGrid) {
  EXPECT_TRUE(compiles({winner(spec_of("k"), Grid::blocks(2000))}, R"(
    using L = tuned::k_launch;
    static_assert(L::grid_for(1 << 20) == 2000 && L::grid_for(2000) == 2 && L::grid_for(2) == 1);
    static_assert(L::plan(kernel, 1 << 20).size() == 3 && L::plan(kernel, 1 << 20)[1].grid.x == 2);
    int main() {})"))
      << output;
}

TEST_F(LaunchHeader, PicksBySizeAmongTheWinnersOfOneBuild) {
  KernelSpec spec = spec_of("k", KernelFinish::host);
  spec.constraints = {"n % block == 0"};
  spec.tied["WIDE"] = "block > 512";
  WorkloadResult small = winner(spec, Grid::cover(), {64}, 1024);
  small.coverage.columns.max = 1 << 18;
  EXPECT_TRUE(compiles({small, winner(spec, Grid::cover(), {1024}, 4096),
                        winner(spec, Grid::blocks(9), {128}, 1 << 16), winner(spec)},
                       R"(
    using L = tuned::k_launch;
    constexpr unsigned block_at(int n) { return L::plan(kernel, n)[0].block.x; }
    static_assert(L::WIDE_value == 0 && tuned_k_launch_ITEMS == 4);
    static_assert(block_at(256) == 64 && block_at(4096) == 64 && block_at(1 << 16) == 128 && block_at(1 << 30) == 256);
    static_assert(L::plan(kernel, 1 << 16)[0].grid.x == 9 && L::plan(kernel, 1 << 16)[0].shared_bytes == 512);
    static_assert(block_at((1 << 20) + 64) == 64 && !L::plan(kernel, 1001));
    static_assert(tuned::k_sum_f32_4096_launch::block.x == 1024);
    int main() {})"))
      << output;
}

TEST_F(LaunchHeader, GridForIsACompileErrorWhereTheShapeMatters) {
  KernelSpec spec = spec_of("k", KernelFinish::host);
  spec.arguments.back() = "columns";
  spec.constraints = {"columns % 4 == 0"};
  EXPECT_FALSE(compiles({winner(spec)}, "int main() { tuned::k_launch::grid_for(12); }"));
  EXPECT_TRUE(contains(output, "deleted"));
}

TEST_F(LaunchHeader, ServesThePreprocessorAndNvccBesideAnotherHeader) {
  KernelSpec spec = spec_of("k");
  spec.swept["VECTOR"] = {"float4"};
  spec.tied["BLOCK"] = "block";
  file_with("a.hpp", header_of({winner(spec)}));
  file_with("b.hpp", header_of({winner(spec_of("other"))}));
  file_with("c.hpp", header_of({winner(spec, Grid::cover(), {64})}, "app::tuned"));
  file_with("main.cu", R"(
    #define ITEMS tuned_k_launch_ITEMS
    #define BLOCK tuned::k_launch::BLOCK_value
    #include "a.hpp"
    #include "b.hpp"
    #include "c.hpp"
    #if ITEMS != 4 || app_tuned_k_launch_BLOCK != 64
    #error
    #endif
    __global__ void k(const float* input, float* output, int n) {
      __shared__ tuned_k_launch_VECTOR slots[BLOCK];
      slots[threadIdx.x].w = input[n - 1];
      *output = slots[0].w;
    }
    static_assert(tuned::other_launch::plan(k, 5000).size() == 2 && app::tuned::k_launch::grid_for(257) == 2);
    void sum(const float* input, float* partials, int n) {
      using L = tuned::k_launch;
      k<<<L::grid_for(n), L::block, L::shared_bytes>>>(input, partials, n);
      for (const auto& pass : L::plan(k, n)) k<<<pass.grid, pass.block, pass.shared_bytes>>>(input, partials, pass.n);
    })");
  EXPECT_TRUE(
      succeeds(fmt::format("'{}' -std=c++17 -arch=sm_75 -Werror all-warnings -c main.cu", REDTUNE_NVCC)))
      << output;
}

TEST_F(LaunchHeader, TextFromAnEditedReportStaysText) {
  KernelSpec spec = spec_of("k<\"*/\\\n#error\n>");
  spec.swept["TYPE"] = {"int;static_assert(false)"};
  spec.tied["\"\\?*/"] = "n";
  EXPECT_TRUE(compiles({winner(spec)}, "#ifndef tuned_k_launch_TYPE\nint main() {}\n#endif")) << output;
  spec.arguments.back() = "n); std::abort(";
  EXPECT_TRUE(contains(complaint_of([&] { header_of({winner(spec)}); }), "where an operator is expected"));
}

TEST_F(LaunchHeader, TwoKernelsNeverShareAName) {
  EXPECT_TRUE(contains(complaint_of([] { header_of({winner(spec_of("a::k")), winner(spec_of("b::k"))}); }),
                       "would get one name"));
}

}  // namespace
}  // namespace redtune::tuner
