#include <gmock/gmock.h>

#include "runtime/compile/cache.hpp"
#include "runtime/compile/toolkit.hpp"
#include "tests/report/scratch.hpp"

namespace redtune::harness {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using Toolchain = tuner::testing::InScratchFolder;

TEST_F(Toolchain, HasTheCompilersFullVersion) {
  const Unit unit = {
      std::make_shared<SourceTree>(),
      "#define TEXT(x) #x\n#define OF(x) TEXT(x)\nstatic_assert(false, \"<\" OF(__CUDACC_VER_MAJOR__) "
      "\".\" OF(__CUDACC_VER_MINOR__) \".\" OF(__CUDACC_VER_BUILD__) \">\");",
      {},
      usual_options(75)};
  EXPECT_THAT(compile(unit).error, HasSubstr("<" + compiler_version() + ">"));
  EXPECT_THAT(toolchain_of(*unit.tree), HasSubstr(compiler_version()));
}

TEST_F(Toolchain, HasTheToolkitsHeadersThatTheKernelsInclude) {
  EXPECT_THAT(load_sources("").files, ::testing::Contains(toolkit_include() + "/cuda_fp16.hpp"));
}

TEST_F(Toolchain, AChangedHeaderOnDiskIsCompiledAgain) {
  const auto cubin_with = [&](const std::string& value) {
    auto tree = std::make_shared<SourceTree>();
    tree->headers["first.h"] = "#include \"" + file_with("value.h", "#define VALUE " + value) + "\"\n";
    seal(*tree);
    const std::string text = "#include \"first.h\"\n__global__ void mark(int* out) { *out = VALUE; }";
    return compile_cached({tree, text, {"mark"}, usual_options(75)}, folder).cubin;
  };
  EXPECT_NE(cubin_with("1"), cubin_with("2"));
}

TEST_F(Toolchain, SaysWhichWayToGoForAGpuThatItDoesNotKnow) {
  EXPECT_THAT([] { usual_options(990); }, ThrowsMessage<CannotMeasure>(HasSubstr("sm_990; upgrade")));
  EXPECT_THAT([] { usual_options(20); }, ThrowsMessage<CannotMeasure>(HasSubstr("use an older CUDA")));
}

}  // namespace
}  // namespace redtune::harness
