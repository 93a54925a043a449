// What tests of files share.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <string>

#include "tests/complaint.hpp"
#include "tuner/storage/files.hpp"

namespace redtune::tuner::testing {

// A folder that lasts for one test.
class InScratchFolder : public ::testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(folder); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::string file_with(const std::string& name, const std::string& text) {
    write_file_atomically(folder / name, text);
    return folder / name;
  }

  std::filesystem::path folder =
      std::filesystem::path(::testing::TempDir()) / ("redtune test " + std::to_string(getpid()));
};

inline ::testing::AssertionResult contains(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << '"' << part << "\" is not in:\n" << text;
}

}  // namespace redtune::tuner::testing
