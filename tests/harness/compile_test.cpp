#include <nvrtc.h>

#include <fstream>

#include "redtune/plan.hpp"
#include "runtime/compile/cache.hpp"
#include "runtime/compile/pool.hpp"
#include "tests/kernels/cases.hpp"
#include "tests/report/scratch.hpp"

namespace redtune::harness {
namespace {

using tuner::testing::contains;

class Compile : public tuner::testing::InScratchFolder {
 protected:
  Unit small_unit(const std::string& body = "*out = 1;") const {
    return {tree,
            "extern \"C\" __global__ void mark(int* out) { " + body + " }",
            {"mark"},
            {"--gpu-architecture=sm_75"}};
  }
  std::filesystem::path entry_of(const Unit& unit) const { return folder / (cache_key(unit) + ".kernel"); }

  Sources tree = std::make_shared<SourceTree>(load_sources(""));
};

// Operators and types take turns.
TEST_F(Compile, EveryVariantForTheOldestGpuForHopperAndForTheNewest) {
  int count = 0;
  ASSERT_EQ(nvrtcGetNumSupportedArchs(&count), NVRTC_SUCCESS);
  std::vector<int> architectures(count);
  ASSERT_EQ(nvrtcGetSupportedArchs(architectures.data()), NVRTC_SUCCESS);
  CompilePool pool({});
  std::vector<std::pair<Unit, std::shared_future<Binary>>> compiles;
  for (const int architecture : {75, 90, architectures.back()}) {
    for (const VariantInfo& variant : variants) {
      const test::Subject& subject = test::all_subjects()[compiles.size() * 7 % test::all_subjects().size()];
      const Layout layout = serves(variant, Layout::whole) ? Layout::whole : Layout::rows;
      const Unit unit = variant_unit(tree, variant.id, {subject.op, subject.type, {layout}}, architecture);
      compiles.emplace_back(unit, pool.submit(unit, CompilePool::Urgency::now));
    }
  }
  for (const auto& [unit, binary] : compiles) {
    EXPECT_EQ(binary.get().error, "") << unit.kernels[0] << ' ' << unit.options[0];
    EXPECT_EQ(binary.get().symbols.size(), unit.kernels.size());
  }
}

TEST_F(Compile, AnErrorNamesItsLineAndIsNotCached) {
  const Unit unit = small_unit("\n nonsense;");
  EXPECT_TRUE(contains(compile_cached(unit, folder).error, "(2): error"));
  EXPECT_FALSE(std::filesystem::exists(entry_of(unit)));
}

TEST_F(Compile, TheCacheServesAnEntryAndRebuildsADamagedOne) {
  const Unit unit = small_unit();
  const Binary fresh = compile_cached(unit, folder);
  const std::string entry = tuner::read_file(entry_of(unit));

  // An entry under another unit's key shows that it is read, and not compiled.
  const Unit other = small_unit("nonsense;");
  std::filesystem::copy_file(entry_of(unit), entry_of(other));
  EXPECT_EQ(compile_cached(other, folder).cubin, fresh.cubin);
  EXPECT_EQ(compile_cached(other, folder).symbols, fresh.symbols);

  std::string flipped = entry;
  flipped[entry.size() / 2] ^= 1;
  for (const std::string& damaged :
       {std::string(), entry.substr(0, 33), entry.substr(0, entry.size() - 1), flipped}) {
    std::ofstream(entry_of(unit), std::ios::binary) << damaged;
    EXPECT_EQ(compile_cached(unit, folder).cubin, fresh.cubin);
    EXPECT_EQ(tuner::read_file(entry_of(unit)), entry);
  }
  EXPECT_EQ(compile_cached(unit, file_with("not a folder", "")).cubin, fresh.cubin);
}

TEST_F(Compile, AFolderReplacesSingleHeaders) {
  EXPECT_TRUE(contains(complaint_of([&] { load_sources(folder); }), "no folder redtune/"));
  std::filesystem::create_directory(folder / "redtune");
  std::string windows = "\xef\xbb\xbf";
  for (const char c : tree->headers.at("redtune/args.hpp")) windows += c == '\n' ? "\r\n" : std::string(1, c);
  file_with("redtune/args.hpp", windows);
  EXPECT_EQ(load_sources(folder).hash, tree->hash);

  file_with("redtune/args.hpp", windows + "// changed");
  Unit unit = small_unit();
  unit.tree = std::make_shared<SourceTree>(load_sources(folder));
  EXPECT_EQ(unit.tree->headers.size(), tree->headers.size());
  EXPECT_NE(cache_key(unit), cache_key(small_unit()));
}

}  // namespace
}  // namespace redtune::harness
