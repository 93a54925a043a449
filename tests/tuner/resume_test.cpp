#include "tests/report/scratch.hpp"
#include "tests/tuner/support.hpp"
#include "tuner/storage/report_json.hpp"

namespace redtune::tuner {
namespace {

class Resume : public testing::InScratchFolder {
 protected:
  Report run(Gpu& gpu) const {
    Journal journal(gpu, folder / "journal", true, "");
    Progress silent;
    return run_job(job, std::array<harness::Measurer*, 1>{&journal}, Budget(), silent, std::array{&journal})
        .report;
  }

  // Finishes the first workload, and gets as far as the audit of the second.
  Report run_until_lost() const {
    Gpu gpu;
    gpu.tamper = [&gpu](const harness::Batch& batch, const harness::Subject&, harness::Outcome&) {
      if (batch.audit && gpu.problem.columns == 2 << 20) throw CannotMeasure("the node is lost");
    };
    return run(gpu);
  }

  Job job = job_of({"1Mi", "2Mi"}, small_space());
};

std::string text_of(const WorkloadResult& result) { return render_report({.workloads = {result}}); }

TEST_F(Resume, AnotherCardKeepsWhatIsFinishedAndRedoesAllOfTheRest) {
  const Report before = run_until_lost();
  ASSERT_TRUE(before.workloads.at(0).best && !before.workloads.at(1).best);
  Gpu second(7, 1);
  Report after = run(second);
  EXPECT_EQ(text_of(after.workloads.at(0)), text_of(before.workloads[0]));

  Gpu fresh(7, 1);
  const WorkloadResult alone = tune(fresh, "2Mi", small_space());
  after.workloads.at(1).tuning_s = alone.tuning_s;
  EXPECT_EQ(text_of(after.workloads[1]), text_of(alone));

  Gpu third(8, 2);
  EXPECT_TRUE(run(third).workloads.at(1).best);
  EXPECT_TRUE(third.batches.empty());
}

TEST_F(Resume, AResultOfAnotherSpaceIsNotKept) {
  run_until_lost();
  job.axes.blocks = parse_blocks("64");
  Gpu gpu;
  for (const WorkloadResult& result : run(gpu).workloads) EXPECT_EQ(result.best.value().config.block.x, 64);
}

}  // namespace
}  // namespace redtune::tuner
