#include <sched.h>

#include <thread>

#include "redtune/host/cores.hpp"
#include "tests/report/scratch.hpp"
#include "tests/tuner/support.hpp"
#include "tuner/storage/report_json.hpp"

namespace redtune::tuner {
namespace {

namespace fs = std::filesystem;

class IdentityOfAKernel : public testing::InScratchFolder {
 protected:
  void SetUp() override {
    for (const char* name : {"a/inc/deep", "toolkit"}) fs::create_directories(folder / name);
    write_spec("[1, 2]");
    file_with("a/sum.cu", "\xef\xbb\xbf#include \"near.h\"\n  #  include <far.h>\n#include <cub.h>\n");
    file_with("a/near.h",
              "#include \"sum.cu\"\n#define STEP \"step.inl\"\n#include STEP\n#define OUT \"r.json\"");
    file_with("a/inc/far.h", "#if 0\n#include \"deep/deep.h\"\n#endif");
    for (const char* name : {"a/step.inl", "a/inc/deep/deep.h", "toolkit/cub.h", "a/r.json"})
      file_with(name, "");
  }

  void write_spec(const std::string& values) {
    file_with("a/spec.json", R"({"source": "sum.cu", "kernel": "sum<N>", "include": "inc",
      "arguments": ["input", "output", "n"], "parameters": {"N": )" +
                                 values + "}}");
  }

  [[nodiscard]] std::string hash(const std::string& checkout = "a") const {
    const Job job = {
        .requests = {parse_request({{"kernel", folder / checkout / "spec.json"}, {"shape", "1Mi"}})}};
    return identify(job, {.include = {folder / "toolkit"}}).whole;
  }
};

TEST_F(IdentityOfAKernel, ChangesWithItsSpecAndEveryFileThatItIncludes) {
  std::set<std::string> hashes = {hash()};
  for (const char* name :
       {"a/sum.cu", "a/near.h", "a/step.inl", "a/inc/far.h", "a/inc/deep/deep.h", "toolkit/cub.h"}) {
    file_with(name, read_file(folder / name) + "\n// edited");
    EXPECT_TRUE(hashes.insert(hash()).second) << name;
  }
  write_spec("[1, 4]");
  EXPECT_TRUE(hashes.insert(hash()).second);
}

TEST_F(IdentityOfAKernel, IsTheSameInAnotherFolderAndBesideOtherFiles) {
  fs::copy(folder / "a", folder / "b", fs::copy_options::recursive);
  file_with("b/r.json", "{}");
  file_with("b/inc/far.h", "#if 0\r\n#include \"deep/deep.h\"\r\n#endif");
  EXPECT_EQ(hash("b"), hash("a"));
}

using Replacing = testing::InScratchFolder;

TEST_F(Replacing, DisturbedTimesLeaveUndisturbedOnes) {
  Gpu gpu;
  const Job job = job_of({"1Mi"}, small_space());
  const std::string path = folder / "base.json";
  ASSERT_TRUE(write_unless_worse(run_on(gpu, job).report, path));
  const std::string before = read_file(path);
  gpu.tamper = [](const auto&, const auto&, harness::Outcome& outcome) {
    outcome.disturbance = "a neighbour";
  };
  EXPECT_FALSE(write_unless_worse(run_on(gpu, job).report, path));
  EXPECT_EQ(read_file(path), before);
  EXPECT_TRUE(read_report(path + ".new").workloads.at(0).best);
}

TEST(UsableCores, FollowTheAffinity) {
  std::jthread([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(usable_cores(), 1);
  }).join();
}

}  // namespace
}  // namespace redtune::tuner
