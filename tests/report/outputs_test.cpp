#include "tests/report/sample_report.hpp"
#include "tests/report/scratch.hpp"
#include "tuner/output/page/chart.hpp"
#include "tuner/output/page/sections.hpp"
#include "tuner/output/selection.hpp"
#include "tuner/output/table.hpp"

namespace redtune::tuner {
namespace {

using testing::contains;

TEST(Table, ShowsTheDerivedFigures) {
  // 64 MiB and 4 bytes in 26 µs, of a peak of 4000 GB/s.
  EXPECT_TRUE(contains(render_markdown(testing::sample_report()),
                       " 26.00 | 2581 |      64.5 |         1.05 |           1.25x |"));
}

TEST(Text, NamesStayText) {
  EXPECT_EQ(printable("µ\x1b[0m\n\xff"), R"(µ\x1b[0m\n\xff)");
  EXPECT_EQ(escape_markdown("a|b *c* <i> grid_stride _d_"), R"(a\|b \*c\* &lt;i&gt; grid_stride \_d\_)");
  EXPECT_EQ(escape_csv(R"( =1+"a",b)"), R"("' =1+""a"",b")");
  EXPECT_EQ(page::markup("<p title=\"{}\">{}</p>", "\"", "</script>").source(),
            "<p title=\"&quot;\">&lt;/script&gt;</p>");
}

TEST(Trimming, KeepsTheLadderTheFailuresAndTheCounts) {
  Report report = testing::sample_report();
  const auto counts = count_verdicts(report);
  keep_fastest(report, 2);
  EXPECT_EQ(report.workloads[0].candidates.size(), 5);
  keep_fastest(report, 0);
  EXPECT_EQ(report.workloads[0].candidates.size(), 4);
  EXPECT_EQ(report.workloads[0].omitted.at("ok"), 2);
  EXPECT_EQ(count_verdicts(report), counts);
}

TEST(Page, TheLadderRunsFromTheSlowestToTheWinner) {
  const Report report = testing::sample_report();
  const std::string ladder = page::ladder_section(report, report.workloads[2]).source();
  EXPECT_LT(ladder.find("208.00"), ladder.find(R"(<tr class="winner">)"));
  EXPECT_LT(ladder.find(R"(<tr class="winner">)"), ladder.find("26.00"));
  EXPECT_TRUE(contains(ladder, "The naive tree"));
}

TEST(Page, AnAxisIsJudgedWithTheOthersHeldStill) {
  WorkloadResult result;
  for (const u32 threads : {128, 256}) {
    for (const u32 streams : {1, 2}) {
      const double time_us = (threads == 128 ? 30 : 10) * (streams == 2 ? 1.5 : 1);
      result.candidates.push_back(
          {.config = {"tagged", {threads, 1, 1}, Grid::cover(), 0, streams}, .time_us = time_us});
    }
  }
  const std::string axes = page::axes_section(result).source();
  EXPECT_LT(axes.find(">block<"), axes.find(" 3.00x"));
  EXPECT_LT(axes.find(" 3.00x"), axes.find(">grid<"));
  EXPECT_TRUE(contains(axes.substr(axes.find(">streams<")), " 1.50x"));
}

TEST(Page, AHeatMapCellIsTheBestOverTheOtherAxes) {
  WorkloadResult result = testing::sample_workload(1024, 10);
  result.candidates.push_back(result.candidates[1]);
  result.candidates.back().config.streams = 4;
  result.candidates.back().time_us = 12;
  const std::string maps = page::heat_map_section(result).source();
  EXPECT_TRUE(contains(maps, R"(<td class="band2" title="smem 0, streams 4, occupancy 50%">12.0</td>)"));
  EXPECT_FALSE(contains(maps, ">20.0<"));
}

TEST(Page, ReasonsThatDifferOnlyInNumbersShareARow) {
  WorkloadResult result = testing::sample_workload(1024, 10);
  result.candidates.push_back({.verdict = Verdict::refused, .reason = "needs 2048 shared bytes"});
  EXPECT_TRUE(contains(page::rejected_section(result).source(), R"(>2</td><td class="text">refused<)"));
}

TEST(Page, OnlyWorkloadsThatDifferInSizeAloneAreJoined) {
  Report report = testing::sample_report();
  report.workloads[1].workload.op = "max";
  const std::vector<page::Markup> charts = page::bandwidth_charts(report);
  ASSERT_EQ(charts.size(), 2);
  EXPECT_TRUE(contains(charts[0].source(), ">whole/sum/f32/n<"));
  EXPECT_TRUE(contains(charts[0].source(), "16777216, redtune: 2581 GB/s"));
  EXPECT_TRUE(contains(charts[1].source(), R"(points="")"));
}

}  // namespace
}  // namespace redtune::tuner
