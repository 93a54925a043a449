#include "tuner/storage/report_json.hpp"

#include <nlohmann/json.hpp>

#include "tests/report/sample_report.hpp"
#include "tests/report/scratch.hpp"

namespace redtune::tuner {
namespace {

using nlohmann::json;
using testing::contains;

class ReportJson : public testing::InScratchFolder {
 protected:
  std::string complaint_about(const std::string& text) {
    return complaint_of([&] { read_report(file_with("r.json", text)); });
  }

  std::string complaint_with(const char* pointer, const json& value) {
    json edited = json::parse(good);
    edited[json::json_pointer(pointer)] = value;
    return complaint_about(edited.dump());
  }

  std::string good = render_report(testing::sample_report());
};

TEST_F(ReportJson, WhatIsWrittenReadsBackTheSame) {
  const std::string text = render_report(testing::hostile_report());
  const Report report = read_report(file_with("r.json", text));
  EXPECT_EQ(report.workloads[0].name, testing::hostile_name);
  EXPECT_EQ(render_report(report), text);
}

// The file was written by the first release, from made-up times. Never edit it.
TEST_F(ReportJson, VersionOneStillOpens) {
  const Report report = read_report(REDTUNE_SOURCE_DIR "/tests/report/version1.json");
  EXPECT_EQ(report.device.name, "Made-up GPU");
  ASSERT_EQ(report.workloads.size(), 1);
  const WorkloadResult& result = report.workloads[0];
  EXPECT_EQ(result.name, "whole/sum/f32/16777216");
  EXPECT_EQ(result.best.value().timing.time_us, 26);
  EXPECT_EQ(result.best.value().config.grid.rule, Grid::Rule::per_multiprocessor);
  EXPECT_EQ(result.peers.at("cub").time_us, 32.5);
  EXPECT_EQ(result.candidates.back().verdict, Verdict::wrong);
}

TEST_F(ReportJson, ATruncatedFileIsNamed) {
  for (const size_t length : {size_t{0}, size_t{1}, good.size() / 2, good.size() - 2}) {
    EXPECT_TRUE(
        contains(complaint_about(good.substr(0, length)), "r.json is not valid JSON: parse error at line"));
  }
}

TEST_F(ReportJson, AnUnrelatedOrNewerFileIsNamedWithItsField) {
  EXPECT_TRUE(contains(complaint_about(R"({"name": "package"})"), "r.json: format is not"));
  EXPECT_TRUE(contains(complaint_about("[1, 2]"), "r.json: the top level is an array of 2"));
  EXPECT_TRUE(contains(complaint_with("/version", 2), "r.json: version is 2; this redtune reads version 1"));
}

TEST_F(ReportJson, AnEditIsNamedWithItsField) {
  EXPECT_TRUE(contains(complaint_with("/workloads/1/best/time_us", "fast"),
                       R"(r.json: workloads[1].best.time_us is "fast")"));
  EXPECT_TRUE(contains(complaint_with("/workloads/1/best/samples_us/3", -1),
                       "workloads[1].best.samples_us[3] is -1"));
  EXPECT_TRUE(contains(complaint_with("/workloads/0/best/config/block", {256}), "block is an array of 1"));
  EXPECT_TRUE(contains(complaint_with("/workloads/0/best/config/block/0", 0), "best.config.block is 0"));
  EXPECT_TRUE(contains(complaint_with("/workloads/0/candidates/2/config/grid_rule", "2 sm"),
                       "candidates[2].config.grid_rule"));
  EXPECT_TRUE(contains(complaint_with("/workloads/0/workload/type", "f128"), "expected one of f16"));
  EXPECT_TRUE(contains(complaint_with("/workloads/0/processes", 0), "workloads[0].processes is 0"));
  EXPECT_TRUE(contains(complaint_with("/device", json::object()), "device.name is missing"));
}

TEST_F(ReportJson, ANewerVersionIsNamedBeforeItsCandidates) {
  json newer = json::parse(good);
  newer["version"] = 2;
  newer["workloads"][0]["candidates"][0] = "another form";
  EXPECT_TRUE(contains(complaint_about(newer.dump()), "r.json: version is 2"));
}

TEST_F(ReportJson, CandidatesAreNotHeldAsJson) {
  CandidateLists lists;
  const json document = parse_document(good, "r.json", lists);
  for (const json& workload : document.at("workloads")) EXPECT_TRUE(workload.at("candidates").empty());
  EXPECT_EQ(render_report(parse_report(document, "r.json", lists)), good);
}

TEST_F(ReportJson, AReportMayHaveNoWorkloads) {
  Report report = testing::sample_report();
  report.workloads.clear();
  EXPECT_TRUE(read_report(file_with("r.json", render_report(report))).workloads.empty());
}

TEST_F(ReportJson, AFieldFromALaterReleaseIsIgnored) {
  EXPECT_EQ(complaint_with("/workloads/0/later", {1, 2}), "no complaint");
}

}  // namespace
}  // namespace redtune::tuner
