// What the tests of the worker, the journal and the array files share.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "harness/measurer.hpp"
#include "tests/report/scratch.hpp"

namespace redtune::worker_test {

class InFolder : public tuner::testing::InScratchFolder {
 protected:
  // In place and unsynced, since some tests write a file thousands of times.
  std::filesystem::path put(const std::string& name, std::string_view contents = "") const {
    std::ofstream(folder / name, std::ios::binary) << contents;
    return folder / name;
  }
};

template <class Error>
auto throws(const std::string& words) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
}

// Configs of one variant whose blocks are 1, 2, 3 and so on.
inline harness::Batch batch_of(u32 count, u32 samples = 1, const std::string& variant = "good") {
  harness::Batch batch = {.samples = samples};
  for (u32 x = 1; x <= count; ++x)
    batch.subjects.push_back({.candidate = {.variant = variant, .block = {x}}});
  return batch;
}

}  // namespace redtune::worker_test
