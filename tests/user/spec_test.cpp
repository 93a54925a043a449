#include "harness/user/binding.hpp"
#include "tests/user/support.hpp"
#include "tuner/input/request.hpp"

namespace redtune::test {
namespace {

using namespace harness;

TEST(Expression, FollowsC) {
  const Variables variables = {{"n", 10}, {"block", 0}};
  for (const auto& [text, value] : std::map<std::string, i64>{{"1 + 2 * 3 - 4", 3},
                                                              {"100 / n / 5", 2},
                                                              {"n < 1 << 31", 1},
                                                              {"(n & n - 1) == 0", 0},
                                                              {"!block && n >= 10", 1},
                                                              {"block != 0 && n / block", 0},
                                                              {"block ? n % block : -n", -10},
                                                              {"ceil_div(n, 3) + min(n, 2) * max(1, 3)", 10},
                                                              {"is_power_of_two(n - 2)", 1}}) {
    EXPECT_EQ(evaluate(text, variables), value) << text;
  }
}

TEST(Expression, NamesWhatIsWrong) {
  for (const auto& [text, complaint] :
       std::map<std::string, std::string>{{"2 *", "ends where a number"},
                                          {"(1", "')'"},
                                          {"1 2", "an operator"},
                                          {"blok", "uses 'blok'; the names here are n"},
                                          {"sizeof(float)", "calls 'sizeof'"},
                                          {"4k", "not a decimal number"},
                                          {"n / 0", "divides by zero"},
                                          {"n << 62", "overflows"},
                                          {std::string(5000, '('), "at most"}}) {
    EXPECT_THAT(complaint_of([text = text] { evaluate(text, {{"n", 4}}); }), HasSubstr(complaint));
  }
}

TEST(Spec, NamesEachMistake) {
  const Folder folder;
  for (const auto& [members, complaint] : std::map<std::string, std::string>{
           {R"("blocks": 256)", "unknown key"},
           {R"("op": "median")", "op: "},
           {R"("op": "argmax", "finish": "host")", "cannot be joined"},
           {R"("layout": "rows", "finish": "host")", "it must be result"},
           {R"("layout": "segments")", "layout: "},
           {R"("require": "speed")", "require: "},
           {R"("max_error": 0)", "max_error: must be a number above 0"},
           {R"("include": "nowhere")", "include: there is no folder"},
           {R"("shared_bytes": "4 * threads")", "shared_bytes: '4 * threads' uses 'threads'"},
           {R"("elements_per_block": "n / grid")", "uses 'grid'"},
           {R"("parameters": {"block": [1]})", "the name block is taken"},
           {R"("parameters": {"A": []})", "A: needs at least one value"},
           {R"("parameters": {"A": ["1; int x"]})", "not a number or a single name"},
           {R"("current": {})", "current: block: is missing, and the spec sweeps it"},
           {R"("current": {"block": 48})", "block: 48 is not among the values"},
           {R"("current": {"block": "32,64"})", "block: must be one value"},
           {R"("current": {"block": 32, "parameters": {"A": 1}})", "the spec sweeps no 'A'"},
           {R"("current": {"block": 32}, "parameters": {"A": [1, 2]})", "current: A: is missing"},
           {R"("op": "count", "finish": "relaunch")", "cannot be relaunched"}}) {
    EXPECT_THAT(complaint_of([&, more = ", " + members] { folder.spec(usual_members + more); }),
                HasSubstr(complaint));
  }
  EXPECT_THAT(complaint_of([&] { folder.spec(R"("kernel": "k")"); }), HasSubstr("'arguments' is missing"));
  EXPECT_THAT(complaint_of([&] { folder.spec(R"("kernel": "k", "arguments": ["input", "n"])"); }),
              HasSubstr("one \"output\""));
  const std::string lost = folder.write("lost.json", R"({"source": "lost.cu", )" + usual_members + "}");
  EXPECT_THAT(complaint_of([&] { tuner::read_kernel_file(lost); }), HasSubstr("source: there is no file"));
}

TEST(Spec, TakesAnyLetterCaseAndSingleValues) {
  const tuner::KernelFile file = Folder().spec(
      "\"Kernel\": \" k \",\r\n\"ARGUMENTS\": [\"Input\", \"OUTPUT \", \"n\"], \"Shared-Bytes\": 128, "
      "\"type\": \"F64\", \"block\": 64");
  EXPECT_THAT(file.spec.arguments, testing::ElementsAre("input", "output", "n"));
  EXPECT_EQ(file.spec.shared_bytes, "128");
  EXPECT_EQ(file.spec.type, Type::f64);
  ASSERT_EQ(file.axes.blocks.size(), 1U);
}

TEST(Spec, TheCurrentLaunchNeedsOnlyWhatIsSwept) {
  const tuner::KernelFile file = Folder().spec(
      usual_members +
      R"(, "parameters": {"A": [1, 2], "B": ["x"]}, "Current": {"Block": 64, "parameters": {"A": 2}})");
  EXPECT_TRUE((file.spec.current == CurrentLaunch{{64}, Grid::cover(), "A=2 B=x"}));
}

TEST(Spec, MustFitTheWorkload) {
  const auto request = [](const char* key, const char* value) {
    tuner::WorkloadFields fields = {{key, value}};
    fields.insert({{"kernel", source_path("examples/kernels/block_sum.json")}, {"shape", "4x4"}});
    return complaint_of([&] { tuner::parse_request(fields); });
  };
  EXPECT_THAT(request("type", "i32"), HasSubstr("a sum of f32, not a sum of i32"));
  EXPECT_THAT(request("layout", "rows"), HasSubstr("layout whole"));
  EXPECT_THAT(request("pitch", "8"), HasSubstr("no argument takes the pitch"));
}

TEST(KernelPlan, RelaunchesWithEachPassItsOwnParameters) {
  const KernelSpec spec = Folder()
                              .spec(usual_members + R"json(, "finish": "relaunch", "shared_bytes": "4 * B",
      "parameters": {"U": [2, 4], "B": "block", "EVEN": "n % 2 == 0", "G": "grid"}, "elements_per_block": "U * B")json")
                              .spec;
  const KernelPlan plan = plan_kernel(spec, {"", {32}, Grid::cover(), 0, 1, "U=2"}, {1, 4160, 4160}, sm_90);
  ASSERT_EQ(plan.passes.size(), 3U) << plan.refusal;
  EXPECT_EQ(plan.passes[0].definitions, "B=32 EVEN=1 G=65 U=2");
  EXPECT_EQ(plan.passes[1].definitions, "B=32 EVEN=0 G=2 U=2");
  EXPECT_EQ(plan.passes[2].launch.shared_bytes, 128U);
}

TEST(KernelPlan, RefusesWithAReason) {
  const auto refusal = [](const std::string& members, Dim3 block) {
    return plan_kernel(Folder().spec(usual_members + ", " + members).spec, {"", block}, {1, 1000, 1000},
                       sm_90)
        .refusal;
  };
  EXPECT_THAT(refusal(R"("constraints": "n % block == 0")", {64}),
              HasSubstr("breaks the constraint n % block == 0"));
  EXPECT_THAT(refusal(R"("finish": "relaunch")", {1}), HasSubstr("as many partials"));
  EXPECT_THAT(refusal(R"("shared_bytes": "block * n")", {1024}), HasSubstr("needs 1024000 bytes of Ns"));
  const KernelSpec usual = Folder().spec(usual_members).spec;
  EXPECT_THAT(plan_kernel(usual, {"", {64}, Grid::resident()}, {1, 1000, 1000}, sm_90).refusal,
              HasSubstr("'resident' is for the built-in variants"));
}

TEST(Binding, ChecksArgumentsAgainstTheKernel) {
  const KernelSpec spec = Folder().spec(usual_members).spec;
  const Parameter floats{Type::f32, true};
  const auto complaint = [&](const Signature& signature) {
    return complaint_of([&] { check_signature(spec, signature); });
  };
  EXPECT_THAT(complaint({floats, floats}), HasSubstr("arguments has 3 entries, but k takes 2"));
  EXPECT_THAT(complaint({{Type::f64, true}, floats, {Type::i32}}),
              HasSubstr("is a pointer to f32, but k takes a pointer to f64"));
  EXPECT_THAT(complaint({floats, floats, floats}), HasSubstr("argument 3, 'n', is a number"));
  const u64 n = u64{1} << 31;
  const Binding binding(spec, plan_kernel(spec, {"", {256}}, {1, n, n}, sm_90),
                        {floats, floats, {Type::i32}});
  EXPECT_THAT(binding.refusal(), HasSubstr("i32 parameter cannot hold"));
}

}  // namespace
}  // namespace redtune::test
