// Users' files go through NVRTC as they are. None of this needs a GPU.
#include "harness/compile/own_units.hpp"
#include "tests/user/support.hpp"
#include "tuner/search/kernel_configs.hpp"

namespace redtune::test {
namespace {

using namespace harness;

// Why the last of the kernel's configs does not compile or fit its spec; empty if it does.
std::string error_of(const tuner::KernelFile& file) {
  const KernelPlan plan =
      plan_kernel(file.spec, tuner::kernel_configs(file.spec, file.axes).back(), {1, 4096, 4096}, sm_90);
  const KernelSource source(file.spec);
  const Binary binary = compile(source.unit(plan.passes.at(0).definitions, 90));
  if (binary.error.empty()) check_signature(file.spec, signature_of(binary));
  return source.explain(binary.error);
}

TEST(OwnCompile, EveryFixtureSampleAndExample) {
  int count = 0;
  for (const char* folder : {"tests/user/kernels", "tests/user/samples", "examples/kernels"}) {
    for (const auto& entry : std::filesystem::directory_iterator(source_path(folder))) {
      if (entry.path().extension() != ".json") continue;
      EXPECT_EQ(error_of(tuner::read_kernel_file(entry.path())), "") << entry.path();
      ++count;
    }
  }
  EXPECT_GT(count, 30);
}

TEST(OwnCompile, ReadsTheSignature) {
  const Folder folder;
  folder.write("k.cu",
               "#include <cuda_fp16.h>\n__global__ void k(const half* __restrict__, volatile long long&, "
               "unsigned short, const float4*, int**) {}");
  const Signature signature =
      signature_of(compile(KernelSource(folder.spec(usual_members).spec).unit("", 90)));
  using testing::FieldsAre;
  EXPECT_THAT(signature,
              testing::ElementsAre(FieldsAre(Type::f16, true, true), FieldsAre(Type::i64, true, false),
                                   FieldsAre(Type::u16, false, false), FieldsAre(Type::other, true, true),
                                   FieldsAre(Type::other, true, false)));
}

TEST(OwnCompile, ErrorsPointAtTheUsersFileAndLine) {
  const Folder folder;
  folder.write("sub/part.cuh",
               "\xef\xbb\xbf/* two\r\nlines */\r\n__device__ int part() { return oops; }\r\n");
  folder.write("k.cu",
               "#include \"sub/part.cuh\"\n#include \"gone.h\"\nint main() {\n}\n__global__ void k(int*, "
               "int* out, int) { *out = part() + typo; }");
  const std::string error = error_of(folder.spec(usual_members));
  EXPECT_THAT(error, HasSubstr("sub/part.cuh(3)"));
  EXPECT_THAT(error, HasSubstr("k.cu(5)"));
  EXPECT_THAT(error, HasSubstr("Not found, and left out: gone.h"));
}

TEST(OwnCompile, ParametersReplaceTheFilesOwnDefinitions) {
  const Folder folder;
  folder.write("k.cu",
               "#define A 1\nconst int B = 1;\n__global__ void k(float*, float*, int) { static_assert(A == 7 "
               "&& B == 1024); }");
  EXPECT_EQ(error_of(folder.spec(usual_members + R"(, "parameters": {"A": [7], "B": "block"})")), "");
  EXPECT_THAT(complaint_of([&] { error_of(folder.spec(usual_members + R"(, "parameters": {"C": [7]})")); }),
              HasSubstr("the parameter C appears neither"));
}

TEST(OwnCompile, SearchesTheSpecsFolders) {
  const Folder folder;
  folder.write("far/a.h", "#pragma once\n#include \"a.h\"\nusing Real = float;");
  folder.write("k.cu", "#include <a.h>\n__global__ void k(Real*, Real*, int) {}");
  EXPECT_EQ(error_of(folder.spec(usual_members + R"(, "include": "far")")), "");
}

TEST(OwnCompile, AnEditToAnIncludeChangesTheCacheKey) {
  const Folder folder;
  folder.write("k.cu", "#include \"a.h\"\n__global__ void k(float*, float* out, int) { *out = A; }");
  const auto hash = [&](const char* text) {
    folder.write("a.h", text);
    return KernelSource(folder.spec(usual_members).spec).unit("", 90).tree->hash;
  };
  EXPECT_NE(hash("#define A 1"), hash("#define A 2"));
}

TEST(OwnCompile, OperatorsInEachLayout) {
  using enum Variant;
  const SourceTree library = load_sources("");
  for (const auto& [file, expression, type, variant, layout] :
       {std::tuple{"examples/operators/count_equal.hpp", "CountEqual<int>{3}", Type::i32, tagged,
                   Layout::whole},
        {"examples/operators/histogram4.hpp", "Histogram4", Type::u8, segments_vectors, Layout::segments},
        {"examples/operators/log_sum_exp.hpp", "LogSumExp", Type::f16, rows_lanes, Layout::rows},
        {"tests/user/lawless.hpp", "Difference", Type::i32, columns_vector, Layout::columns}}) {
    const OperatorSpec spec = tuner::parse_operator_spec(source_path(file), expression);
    const auto tree = tree_with_operator(library, spec);
    EXPECT_EQ(compile(serial_unit(tree, spec, type, 90)).error, "") << expression;
    EXPECT_EQ(compile(variant_unit(tree, variant, {plain_name(expression), type, {layout}}, 90)).error, "")
        << expression;
  }
}

// Or the tuner would verify the operator against itself, with the member ignored on both sides.
TEST(OwnOperator, WithASlipIsRefusedByNvrtcToo) {
  const OperatorSpec spec =
      tuner::parse_operator_spec(source_path("tests/user/lawless.hpp"), "FinishWithoutCount");
  const std::string error =
      compile(serial_unit(tree_with_operator(load_sources(""), spec), spec, Type::i32, 90)).error;
  EXPECT_NE(error.find("finish(State, u64 count) const"), std::string::npos) << error;
}

}  // namespace
}  // namespace redtune::test
