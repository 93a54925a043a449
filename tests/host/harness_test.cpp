// The harness's side of host data, batches and input files, as far as it needs no GPU.
#include <gtest/gtest.h>

#include "harness/catalog.hpp"
#include "harness/data/reference.hpp"
#include "redtune/operators.hpp"
#include "runtime/compile/nvrtc.hpp"

namespace redtune::harness {
namespace {

TEST(Nvrtc, CompilesChunksAndBatches) {
  const auto tree = std::make_shared<const SourceTree>(load_sources(""));
  const auto error = [&](Variant variant, Layout layout, const char* op, Type type, Memory memory) {
    return compile(variant_unit(tree, variant, {op, type, {layout}, memory, memory == Memory::device}, 90))
        .error;
  };
  EXPECT_EQ(error(Variant::tagged, Layout::whole, "minmax", Type::bf16, Memory::pageable), "");
  EXPECT_EQ(error(Variant::rows_staged, Layout::rows, "norm", Type::u8, Memory::pinned), "");
  EXPECT_EQ(error(Variant::columns_vector, Layout::columns, "argmin", Type::i16, Memory::pinned), "");
  EXPECT_EQ(error(Variant::segments_words, Layout::segments, "var", Type::f32, Memory::pinned), "");
  EXPECT_EQ(error(Variant::tagged, Layout::whole, "argmax", Type::f32, Memory::device), "");
  EXPECT_EQ(error(Variant::bulk, Layout::whole, "count", Type::u64, Memory::device), "");
}

TEST(Reference, TakesAFilesElements) {
  const std::vector<short> elements = {1, -7, 3, 9, -8, 3};
  const Problem problem = problem_of({Layout::columns, "argmax", Type::i16, {2, 3}});
  const Expected expected =
      reference("argmax", problem, {}, {Pattern::Kind::wide, Type::i16}, elements.data());
  const auto* results = reinterpret_cast<const ArgResult<short>*>(expected.results.data());
  const auto result = [&](int i) { return std::pair<int, int>(results[i].value, results[i].index); };
  EXPECT_EQ(result(0), std::pair(9, 1));
  EXPECT_EQ(result(1), std::pair(-7, 0));
  EXPECT_EQ(result(2), std::pair(3, 0));
}

}  // namespace
}  // namespace redtune::harness
