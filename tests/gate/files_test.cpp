// How the gate finds a user's files: today's from the baseline, and the old ones in the old tree.
#include <nlohmann/json.hpp>

#include "tests/report/sample_report.hpp"
#include "tests/report/scratch.hpp"
#include "tuner/gate/old_tree.hpp"
#include "tuner/gate/stored.hpp"
#include "tuner/input/spec_file.hpp"
#include "tuner/storage/report_json.hpp"

namespace redtune::tuner::gate {
namespace {

namespace fs = std::filesystem;
using testing::contains;

// A project with an operator, a kernel and offsets, whose root is the working directory.
class UsersFiles : public testing::InScratchFolder {
 protected:
  void SetUp() override {
    InScratchFolder::SetUp();
    folder = fs::canonical(folder);
    check_out(folder / "project");
    fs::current_path(folder / "project");
    report.workloads[0].workload.own_operator = {"src/op.hpp", "Op"};
    report.workloads[1].workload.kernel = read_kernel_file("src/sum.json").spec;
    report.workloads[2].workload.offsets_file = "data/offsets.npy";
    report.workloads[3].workload.input_file = folder / "shared.npy";
  }

  void TearDown() override {
    fs::current_path(start);
    InScratchFolder::TearDown();
  }

  static void check_out(const fs::path& root, const std::string& source = "sum.cu") {
    for (const char* name : {"src", "include", "data", "ci"}) fs::create_directories(root / name);
    for (const char* name : {"src/op.hpp", "src/sum.cu", "data/offsets.npy"})
      write_file_atomically(root / name, "");
    const nlohmann::json spec = {{"source", source},
                                 {"include", "../include"},
                                 {"kernel", "sum"},
                                 {"arguments", {"input", "output", "n"}}};
    write_file_atomically(root / "src/sum.json", spec.dump());
  }

  static void expect_files_in(const Report& read, const fs::path& root) {
    const harness::KernelSpec& kernel = read.workloads[1].workload.kernel.value();
    EXPECT_EQ(fs::canonical(read.workloads[0].workload.own_operator.value().file), root / "src/op.hpp");
    EXPECT_EQ(fs::canonical(kernel.file), root / "src/sum.json");
    EXPECT_EQ(fs::canonical(kernel.include.at(0)), root / "include");
    EXPECT_EQ(fs::canonical(read.workloads[2].workload.offsets_file), root / "data/offsets.npy");
  }

  void expect_old_code_in(const std::string& given, const fs::path& root) {
    find_old_code(report, given);
    const harness::KernelSpec& kernel = report.workloads[1].workload.kernel.value().old_spec.at(0);
    EXPECT_EQ(fs::canonical(report.workloads[0].workload.own_operator.value().old_file), root / "src/op.hpp");
    EXPECT_EQ(fs::canonical(kernel.source), root / "src/sum.cu");
    EXPECT_EQ(fs::canonical(kernel.include.at(0)), root / "include");
  }

  std::string complaint_about(const std::string& old_tree) {
    return complaint_of([&] { find_old_code(report, old_tree); });
  }

  fs::path start = fs::current_path();
  Report report = testing::sample_report();
};

TEST_F(UsersFiles, AreFoundFromAnyFolderAndInAnotherCheckout) {
  report.workloads[0].workload.own_operator.value().file = folder / "project/src/op.hpp";
  write_report(report, "ci/baseline.json");
  EXPECT_TRUE(contains(read_file("ci/baseline.json"), "\"../src/op.hpp\""));
  fs::create_directories(folder / "deeper");
  fs::copy(folder / "project", folder / "deeper/clone", fs::copy_options::recursive);
  for (const fs::path& here : {folder / "project", folder / "deeper/clone/src", fs::path("/")}) {
    fs::current_path(here);
    const Report read = read_baseline(fs::relative(folder / "deeper/clone/ci/baseline.json")).report;
    expect_files_in(read, folder / "deeper/clone");
    EXPECT_EQ(read.workloads[3].workload.input_file, folder / "shared.npy");
  }
}

TEST_F(UsersFiles, FollowAReportThatIsWrittenAgainElsewhere) {
  write_report(report, "ci/baseline.json");
  write_report(read_report("ci/baseline.json"), "../merged.json");
  fs::current_path("/");
  expect_files_in(read_report(folder / "merged.json"), folder / "project");
}

TEST_F(UsersFiles, OfAnEarlierReportStartWhereItWasTuned) {
  write_file_atomically("ci/baseline.json", render_report(report));
  fs::current_path("/");
  expect_files_in(read_report(folder / "project/ci/baseline.json"), folder / "project");
  check_out(folder / "project/ci");
  fs::current_path(folder / "project");
  expect_files_in(read_report("ci/baseline.json"), folder / "project");
}

TEST_F(UsersFiles, HaveTheirOldCopiesInTheOldTree) {
  check_out("base");
  write_file_atomically("base/op.hpp", "another file of that name");
  expect_old_code_in("base", folder / "project/base");
  fs::create_directories("base/kernels");
  expect_old_code_in("base/kernels/", folder / "project/base");
  check_out("../old", folder / "project/src/sum.cu");
  expect_old_code_in("../old", folder / "old");
  expect_old_code_in(".", folder / "project");
}

TEST_F(UsersFiles, AreNeverTakenForTheirOwnOldCopies) {
  EXPECT_TRUE(contains(complaint_about(".."), "no other copy of src/op.hpp"));
  EXPECT_TRUE(contains(complaint_about("absent"), "no other copy of src/op.hpp"));
  fs::create_directories("kernels/redtune/plan");
  EXPECT_TRUE(contains(complaint_about("kernels"), "no other copy of src/op.hpp"));
  check_out("base");
  fs::remove("base/src/sum.json");
  EXPECT_TRUE(contains(complaint_about("base"), "no other copy of src/sum.json"));
  write_report(report, "ci/baseline.json");
  fs::copy("ci/baseline.json", "base/ci");
  report = read_report("base/ci/baseline.json");
  EXPECT_TRUE(contains(complaint_about("base"), "no other copy of base/src/op.hpp"));
}

}  // namespace
}  // namespace redtune::tuner::gate
