// Kernels that are broken on purpose must be caught, and must harm no other config.
#include <fmt/format.h>

#include <cstdlib>

#include "tests/harness/on_gpu.hpp"
#include "tests/kernels/cases.hpp"
#include "tuner/storage/report_json.hpp"

namespace redtune::harness::testing {
namespace {

using tuner::testing::contains;
using Verdicts = OnGpu;
using TimedVerdicts = OnGpu;

TEST_F(Verdicts, NameWhatAWrongKernelDid) {
  // The block's size chooses the fault.
  const std::unique_ptr<Measurer> gpu = open_gpu({.kernel_dirs = {kernels_with(R"(
    const bool one = blockIdx.x == 0 && block.rank == 0;
    if (block.threads == 32) --args.columns;
    if (block.threads == 64) return;
    if (block.threads == 96 && one) static_cast<float*>(args.output)[1] = 1;
    if (block.threads == 128 && one) args.zeroed[100] = 1;
    if (block.threads == 160 && one) static_cast<float*>(args.partials)[gridDim.x + 3] = 1;
    if (block.threads == 192 && one && *detail::dynamic_shared<int>() != 0) static_cast<float*>(args.output)[-1] = 1;
  )")}});
  const Problem problem = gpu->prepare({.shape = {1 << 20}}, {"ticket"}).problem;
  Batch batch{.audit = true};
  for (u32 threads = 32; threads <= 224; threads += 32) {
    batch.subjects.push_back(subject_of("ticket", {threads}, Grid::blocks(8), 1, problem, 64));
  }
  const std::vector<Outcome> outcomes = gpu->measure(batch);
  const std::vector<std::string> reasons = {"the result is ", "never written",     "past its output",
                                            "zeroed scratch", "past its partials", "before its output"};
  for (size_t i = 0; i < reasons.size(); ++i) {
    EXPECT_TRUE(outcomes[i].status == Status::wrong && outcomes[i].samples_us.empty()) << reasons[i];
    EXPECT_TRUE(contains(outcomes[i].reason, reasons[i]));
  }
  EXPECT_EQ(outcomes.back().reason, "");
  EXPECT_EQ(outcomes.back().samples_us.size(), 1U);
}

TEST_F(Verdicts, PeersAreRightAndTheFloorRuns) {
  const std::unique_ptr<Measurer> gpu = open_gpu({});
  const LengthLaw law{LengthLaw::Kind::uniform, 0, 40};
  for (const test::Subject& subject : test::all_subjects()) {
    for (const Layout layout : {Layout::whole, Layout::rows, Layout::segments}) {
      Workload workload{.layout = layout, .op = subject.op, .type = subject.type, .shape = {77, 301}};
      if (layout == Layout::segments)
        workload = {
            .layout = layout, .op = subject.op, .type = subject.type, .shape = {9001}, .lengths = law};
      Batch batch{{{Subject::Kind::empty}}};
      for (const std::string& peer : gpu->prepare(workload, {}).peers)
        batch.subjects.push_back({Subject::Kind::peer, {peer}});
      if (subject.op == "sum") batch.subjects.push_back({Subject::Kind::floor});
      EXPECT_TRUE(subject.op != "sum" || batch.subjects.size() > 2);
      for (const Outcome& outcome : gpu->measure(batch)) {
        EXPECT_EQ(outcome.samples_us.size(), 1U) << tuner::workload_name(workload) << ": " << outcome.reason;
      }
    }
  }
}

TEST_F(Verdicts, AWorkloadTooLargeForTheCardIsRefused) {
  const auto prepare = [] { open_gpu({})->prepare({.shape = {u64{1} << 44}}, {}); };
  EXPECT_TRUE(contains(complaint_of(prepare), "17592186044416 elements"));
}

// The wrong config would be the fastest by far, and `interleaved` is by far the slowest.
TEST_F(TimedVerdicts, WrongFaultingAndHangingConfigsLeaveTheWinnerAlone) {
  const std::string kernels = kernels_with(R"(
    if (block.threads == 64) args.columns /= 2;
    if (block.threads == 96) *reinterpret_cast<volatile int*>(8) = 1;
    if (block.threads == 160 && blockIdx.x == 0) {
      for (const long long start = clock64(); clock64() - start < 4'000'000'000LL;) {}
    }
  )");
  const std::vector<std::pair<std::string, tuner::Verdict>> configs = {
      {"interleaved block 128 grid cover smem 512", tuner::Verdict::ok},
      {"tagged block 64 grid 16sm", tuner::Verdict::wrong},
      {"tagged block 96 grid 8sm", tuner::Verdict::faulted},
      {"tagged block 256 grid 4sm", tuner::Verdict::ok},
      {"tagged block 160 grid 4sm", tuner::Verdict::hung},
      {"interleaved block 1024 grid cover smem 4Ki", tuner::Verdict::ok}};
  const std::string report_file = folder / "report.json";
  std::string command = fmt::format("'{}' sweep --shape 16Mi --launch-timeout 0.3s --kernel-dir '{}' -o '{}'",
                                    REDTUNE_PROGRAM, kernels, report_file);
  for (const auto& [config, verdict] : configs) command += fmt::format(" --config '{}'", config);
  ASSERT_EQ(std::system(command.c_str()), 0);

  const tuner::WorkloadResult result = tuner::read_report(report_file).workloads.at(0);
  ASSERT_TRUE(result.best.has_value());
  EXPECT_EQ(tuner::describe(result.best->config), "tagged block 256 grid 4sm");
  std::map<std::string, std::string_view> verdicts;
  for (const auto& candidate : result.candidates)
    verdicts[tuner::describe(candidate.config)] = tuner::name_of(candidate.verdict);
  for (const auto& [config, verdict] : configs)
    EXPECT_EQ(verdicts[config], tuner::name_of(verdict)) << config;
}

}  // namespace
}  // namespace redtune::harness::testing
