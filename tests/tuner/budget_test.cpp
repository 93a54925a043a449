#include "tests/tuner/support.hpp"
#include "tuner/search/screen.hpp"

namespace redtune::tuner {
namespace {

// Its first workload waits for the compiler, as with an empty cache.
class ColdGpu final : public harness::Measurer {
 public:
  explicit ColdGpu(double compile_s) : compile_s_(compile_s) {}

  harness::Machine machine() override { return gpu.machine(); }
  std::vector<harness::Outcome> measure(const harness::Batch& batch) override { return gpu.measure(batch); }
  harness::Prepared prepare(const harness::Workload& workload,
                            const std::vector<std::string>& variants) override {
    gpu.busy_s += std::exchange(compile_s_, 0);
    return gpu.prepare(workload, variants);
  }

  Gpu gpu;

 private:
  double compile_s_;
};

struct Use {
  double spent_s = 0;
  size_t unseen = 0;
};

Use use_of(const std::vector<std::string>& shapes, double budget_s, double compile_s) {
  ColdGpu cold(compile_s);
  const RunResult run = run_on(cold, job_of(shapes), Budget(budget_s, [&] { return cold.gpu.busy_s; }));
  EXPECT_EQ(run.trouble, Trouble::none);
  Use use = {cold.gpu.busy_s};
  for (const WorkloadResult& result : run.report.workloads) {
    const auto unseen = std::ranges::count(result.candidates, budget_ran_out, &CandidateResult::reason);
    use.unseen += unseen;
    EXPECT_THAT(result.warnings, ::testing::Contains(HasSubstr("unseen")).Times(unseen > 0 ? 1 : 0));
  }
  return use;
}

TEST(Budgets, CompilingDoesNotStarveARangesFirstSize) {
  const Use use = use_of({"1Mi..16Mi", "1Ki..16Ki"}, 22, 4);
  EXPECT_EQ(use.unseen, 0);
  EXPECT_LE(use.spent_s, 22);
}

TEST(Budgets, ARangeGetsWhatALaterOneLeaves) {
  const Use use = use_of({"1Mi..16Mi", "1Ki..16Ki"}, 22, 12);
  EXPECT_EQ(use.unseen, 0);
  EXPECT_LE(use.spent_s, 22);
}

TEST(Budgets, ASingleSizeGetsWhatLaterOnesLeave) {
  const Use use = use_of({"16Mi", "8Mi", "4Mi", "2Mi"}, 8, 2);
  EXPECT_EQ(use.unseen, 0);
  EXPECT_LE(use.spent_s, 8);
}

TEST(Budgets, ThatAreTooShortForEveryConfigAreSpent) {
  const Use use = use_of({"128Mi..1Gi", "1Ki..16Ki"}, 7, 3);
  EXPECT_GT(use.unseen, 0);
  EXPECT_GE(use.spent_s, 0.8 * 7);
  EXPECT_LE(use.spent_s, 1.05 * 7);
}

}  // namespace
}  // namespace redtune::tuner
