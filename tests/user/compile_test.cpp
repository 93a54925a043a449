// Users' files go through NVRTC or nvcc as they are. None of this needs a GPU.
#include <algorithm>
#include <cstdlib>
#include <optional>

#include "harness/compile/own_units.hpp"
#include "runtime/compile/cache.hpp"
#include "runtime/files/workspace.hpp"
#include "runtime/heartbeat.hpp"
#include "tests/user/support.hpp"
#include "tuner/search/kernel_configs.hpp"

namespace redtune::test {
namespace {

using namespace harness;

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

// Why the last of the kernel's configs does not compile or fit its spec; empty if it does.
std::string error_of(const tuner::KernelFile& file) {
  const KernelPlan plan =
      plan_kernel(file.spec, tuner::kernel_configs(file.spec, file.axes).back(), {1, 4096, 4096}, sm_90);
  const KernelSource source(file.spec);
  const Binary binary = compile_cached(source.unit(plan.passes.at(0).definitions, 90), {});
  if (binary.error.empty()) check_signature(file.spec, signature_of(binary));
  return source.explain(binary.error);
}

TEST(OwnCompile, EveryFixtureSampleAndExample) {
  int count = 0;
  for (const char* folder : {"tests/user/kernels", "tests/user/samples", "examples/kernels"}) {
    for (const auto& entry : std::filesystem::directory_iterator(source_path(folder))) {
      if (entry.path().extension() != ".json") continue;
      // The others must not come to need nvcc, which is slow and may be absent.
      std::optional<ScopedVariable> no_nvcc;
      if (entry.path().stem() != "host_library") no_nvcc.emplace("REDTUNE_NVCC", "/no/nvcc");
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
  const ScopedVariable no_nvcc("REDTUNE_NVCC", "/no/nvcc");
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

TEST(OwnCompile, SaysWhetherAKernelMayUseAtomics) {
  const Folder folder;
  const auto may_use = [&](const std::string& before, const std::string& body) {
    folder.write("k.cu", before + "\n__global__ void k(int*, int* out, int) { " + body + "; }");
    return KernelSource(folder.spec(usual_members).spec).may_use_atomics();
  };
  const std::string helper = "#include <cuda_fp16.h>\n__device__ void add(int* to) { atomicAdd(to, 1); }";
  EXPECT_FALSE(may_use(helper, "*out += 1 /* not atomic */"));
  EXPECT_TRUE(may_use(helper, "add(out)"));
  EXPECT_TRUE(may_use("#define UPDATE(how) atomic##how(out, 1)", "UPDATE(Max)"));
  EXPECT_TRUE(may_use("", R"(asm("red.add.s32 [%0], 1;" ::"l"(out)))"));
  EXPECT_TRUE(may_use("namespace cg = cooperative_groups;", "cg::this_grid().sync()"));
  EXPECT_TRUE(may_use("#include <vendor/sums.h>", "vendor_add(out)"));
}

TEST(OwnCompile, IsCheckedWithoutAGpu) {
  const Folder folder;
  const ScopedVariable cache("REDTUNE_CACHE_DIR", folder.write("not a folder", ""));
  const ScopedVariable no_nvcc("REDTUNE_NVCC", "/no/nvcc");
  const auto complaint = [&](const std::string& source) {
    folder.write("k.cu", source);
    return complaint_of([&] { check_compiles(folder.spec(usual_members).spec, ""); });
  };
  EXPECT_EQ(complaint("__global__ void k(float*, float*, int) {}"), "no complaint");
  EXPECT_THAT(complaint("__global__ void k(float*, float*) {}"), HasSubstr("arguments has 3 entries"));
  EXPECT_THAT(complaint("\n__global__ void k(float*, float* out, int) { *out = M_PI; }"),
              testing::AllOf(HasSubstr("k.cu(2)"), HasSubstr("cannot start /no/nvcc"), HasSubstr("Install")));
}

TEST(OwnNvcc, GetsBf16ThroughCublas) {
  if (!std::filesystem::exists(toolkit_include() + "/cublas_v2.h"))
    GTEST_SKIP() << "the toolkit has no cuBLAS";
  const Folder folder;
  folder.write(
      "k.cu",
      "#include <cublas_v2.h>\n__global__ void k(__nv_bfloat16* in, float* out, int) { *out = *in; }");
  EXPECT_EQ(error_of(folder.spec(usual_members + R"(, "type": "bf16")")), "");
}

// M_PI sends this kernel, and the next, to nvcc.
TEST(OwnNvcc, ParametersReplaceDefinitionsWhereTheyStand) {
  const Folder folder;
  folder.write("a, `b` $c/sizes.h", "#pragma once\n#define A \\\n  1\nconstexpr int N{1}, twice = 2 * N;\n");
  folder.write("a, `b` $c/chosen.h", "constexpr int chosen = 9;");
  folder.write("k.cu", R"(#include <sizes.h>
    #define CHOSEN <chosen.h>
    #include CHOSEN
    #if 0
    #define FLAG 0
    #endif
    typedef char Vector;
    enum { E = 1 };
    int host(int N) { return N; }
    namespace app { namespace {
    template <int T> static __global__ void k(const float*, double* out, int) {
    #if FLAG
      static_assert(A == 2 && twice == 6 && sizeof(Vector) == 16 && E == 4 && T == 5 && FREE == 6 && chosen == 9);
      *out = M_PI;
    #else
    #error
    #endif
    }}}
    __global__ void bystander() {})");
  const KernelSource source(folder
                                .spec(R"("kernel": "app::k<T>", "arguments": ["input", "output", "n"],
    "include": "a, `b` $c", "parameters": {"A": [2], "N": [3], "Vector": ["float4"], "E": [4], "T": [5],
    "FREE": [6], "FLAG": [1]})")
                                .spec);
  const Binary binary = compile_cached(source.unit("A=2 N=3 Vector=float4 E=4 T=5 FREE=6 FLAG=1", 90), {});
  ASSERT_EQ(binary.error, "");
  EXPECT_THAT(binary.symbols[0], HasSubstr("1kILi5E"));
  EXPECT_THAT(binary.cubin, HasSubstr(".text." + binary.symbols[0]));
  EXPECT_THAT(binary.cubin, testing::Not(HasSubstr("bystander")));
  using testing::FieldsAre;
  EXPECT_THAT(signature_of(binary),
              testing::ElementsAre(FieldsAre(Type::f32, true, true), FieldsAre(Type::f64, true, false),
                                   FieldsAre(Type::i32, false, false)));
}

TEST(OwnNvcc, ReportsOnlyTheRealErrorAndIsAskedOnce) {
  const Folder folder;
  folder.write("k.cu",
               "__global__ void k(float*, float* out, int) {\n  static_assert(A < 2);\n  *out = M_PI;\n}");
  const KernelSource source(folder.spec(usual_members + R"(, "parameters": {"A": [2, 3]})").spec);
  const auto is_real = testing::AllOf(HasSubstr("k.cu(2): error"), testing::Not(HasSubstr("M_PI")));
  EXPECT_THAT(compile_cached(source.unit("A=2", 90), {}).error, is_real);
  const ScopedVariable broken("NVCC_APPEND_FLAGS", "--no-such-flag");
  EXPECT_THAT(compile_cached(source.unit("A=3", 90), {}).error, is_real);
}

TEST(OwnNvcc, IsCachedUntilAHeaderOnTheHostCompilersPathChanges) {
  const Folder folder;
  const std::filesystem::path header = folder.write("system/scale.h", "#define SCALE 2");
  const std::filesystem::path cache = header.parent_path() / "cache";
  const ScopedVariable path("CPATH", header.parent_path());
  folder.write("k.cu", "#include <scale.h>\n__global__ void k(float*, float* out, int) { *out = SCALE; }");
  const auto entries_after_compile = [&] {
    const Unit unit = KernelSource(folder.spec(usual_members).spec).unit("", 90);
    const Binary binary = compile_cached(unit, cache);
    EXPECT_EQ(binary.error, "");
    const ScopedVariable broken("NVCC_APPEND_FLAGS", "--no-such-flag");
    EXPECT_EQ(compile_cached(unit, cache).symbols, binary.symbols);
    return std::distance(std::filesystem::directory_iterator(cache), {});
  };
  EXPECT_EQ(entries_after_compile(), 1);
  EXPECT_EQ(entries_after_compile(), 1);
  folder.write("system/scale.h", "#define SCALE 3");
  EXPECT_EQ(entries_after_compile(), 2);
}

TEST(Workspace, BeatsWhileAProgramRunsAndStopsItInTime) {
  const u64 before = heartbeat;
  const Workspace::Run run = Workspace().run({"sleep", "60"}, std::chrono::milliseconds(200));
  EXPECT_FALSE(run.succeeded);
  EXPECT_EQ(run.output, "sleep was stopped after 0.2 s");
  EXPECT_GT(heartbeat, before);
}

TEST(Workspace, RemovesItselfAndThoseOfKilledProcesses) {
  namespace fs = std::filesystem;
  const Folder folder;
  const fs::path abandoned = fs::path(folder.write("redtune-compile-old/file", "")).parent_path();
  const fs::path in_use = folder.write("redtune-compile-new/file", "");
  fs::last_write_time(abandoned, fs::file_time_type::clock::now() - std::chrono::hours(1));
  const ScopedVariable parent("TMPDIR", abandoned.parent_path());
  const fs::path own = fs::path(Workspace().write("file", "")).parent_path();
  EXPECT_FALSE(fs::exists(own));
  EXPECT_FALSE(fs::exists(abandoned));
  EXPECT_TRUE(fs::exists(in_use));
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
