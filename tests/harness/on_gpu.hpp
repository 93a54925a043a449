// What the tests that measure on a real GPU share.
#pragma once

#include <gtest/gtest.h>

#include "harness/catalog.hpp"
#include "harness/gpu.hpp"
#include "redtune/plan.hpp"
#include "runtime/errors.hpp"
#include "runtime/gpu/devices.hpp"
#include "tests/report/scratch.hpp"
#include "tuner/input/request.hpp"
#include "tuner/report/describe.hpp"

namespace redtune::harness::testing {

// Skips the test where there is no GPU.
class OnGpu : public tuner::testing::InScratchFolder {
 protected:
  void SetUp() override {
    InScratchFolder::SetUp();
    try {
      device = list_devices().at(0);
    } catch (const CannotMeasure& error) {
      GTEST_SKIP() << error.what();
    }
  }

  // A folder for Settings::kernel_dirs, in which the kernel starts with `code`.
  std::string kernels_with(const std::string& code) {
    const std::string first_line = "  const detail::Block block = detail::this_block();\n";
    std::string text = tuner::read_file(REDTUNE_SOURCE_DIR "/kernels/redtune/kernel.cuh");
    text.insert(text.find(first_line) + first_line.size(), code);
    std::filesystem::create_directories(folder / "redtune");
    file_with("redtune/kernel.cuh", text);
    return folder;
  }

  Device device;
};

inline std::vector<std::string> variants_serving(Layout layout) {
  std::vector<std::string> names;
  for (const VariantInfo& variant : variants) {
    if (serves(variant, layout)) names.emplace_back(variant.name);
  }
  return names;
}

// With the least Ns that it needs, and `spare_bytes` more.
inline Subject subject_of(const std::string& variant, Dim3 block, Grid grid, u32 streams,
                          const Problem& problem, u32 spare_bytes = 0) {
  const VariantInfo& row = info(config_of({variant})->variant);
  const auto bytes =
      static_cast<u32>(std::min<u64>(needed_shared_bytes(row, block, problem), 1 << 30)) + spare_bytes;
  return {Subject::Kind::candidate,
          {variant, block, row.load == Load::element ? Grid::cover() : grid, bytes, streams}};
}

}  // namespace redtune::harness::testing
