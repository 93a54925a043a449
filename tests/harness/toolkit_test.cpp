#include "runtime/compile/toolkit.hpp"

#include <gmock/gmock.h>

#include "runtime/errors.hpp"
#include "tests/report/scratch.hpp"

namespace redtune::harness {
namespace {

namespace fs = std::filesystem;

class Toolkit : public tuner::testing::InScratchFolder {
 protected:
  fs::path touch(const fs::path& file) {
    fs::create_directories(folder / file.parent_path());
    return fs::canonical(file_with(file.string(), ""));
  }
};

TEST_F(Toolkit, TheNearestHeadersAboveNvrtcAreTaken) {
  const fs::path system = touch("usr/include/cuda_fp16.h").parent_path();
  const fs::path local = touch("usr/local/cuda/include/cuda_fp16.h").parent_path();
  EXPECT_EQ(include_folder_of(touch("usr/local/cuda/lib64/libnvrtc.so")), local);
  EXPECT_EQ(include_folder_of(touch("usr/lib/x86_64-linux-gnu/libnvrtc.so")), system);
}

TEST_F(Toolkit, ALinkToNvrtcIsFollowed) {
  const fs::path headers = touch("targets/linux/include/cuda_fp16.h").parent_path();
  fs::create_symlink(touch("targets/linux/lib/libnvrtc.so"), folder / "libnvrtc.so");
  EXPECT_EQ(include_folder_of(folder / "libnvrtc.so"), headers);
}

TEST_F(Toolkit, MissingHeadersAreNamedWithTheLibrary) {
  const fs::path library = touch("lib/libnvrtc.so");
  EXPECT_THAT([&] { include_folder_of(library); },
              ::testing::ThrowsMessage<CannotMeasure>(
                  ::testing::HasSubstr(library.string() + " has include/cuda_fp16.h")));
}

}  // namespace
}  // namespace redtune::harness
