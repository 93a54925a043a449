// What the tests of users' kernels share.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "tests/complaint.hpp"
#include "tests/kernels/devices.hpp"
#include "tuner/input/spec_file.hpp"

namespace redtune::test {

using testing::HasSubstr;

inline std::string source_path(const std::string& relative) { return REDTUNE_SOURCE_DIR "/" + relative; }

inline tuner::KernelFile fixture(const std::string& name) {
  return tuner::read_kernel_file(source_path("tests/user/kernels/" + name + ".json"));
}

class Folder {
 public:
  Folder() {
    std::string name = testing::TempDir() + "own kernels XXXXXX";
    path_ = mkdtemp(name.data());
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path_); }

  // Returns the file's path.
  std::string write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name) << text;
    return path_ / name;
  }

  // A spec of the kernel in k.cu, with these members.
  tuner::KernelFile spec(const std::string& members) const {
    if (!std::filesystem::exists(path_ / "k.cu")) write("k.cu", "");
    return tuner::read_kernel_file(write("k.json", R"({"source": "k.cu", )" + members + "}"));
  }

 private:
  std::filesystem::path path_;
};

inline const std::string usual_members = R"("kernel": "k", "arguments": ["input", "output", "n"])";

}  // namespace redtune::test
