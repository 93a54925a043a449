// A report as a JSON file; docs/report-format.md describes it. Reading is strict about the fields that it
// knows and ignores the rest. Every failure is a InputError that names the field.
#pragma once

#include <filesystem>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "tuner/report/report.hpp"

namespace redtune::tuner {

inline constexpr u32 report_version = 1;

Report read_report(const std::filesystem::path& path);
void write_report(const Report& report, const std::filesystem::path& path);

// The workloads' candidates, by the workload's index. They are most of a report.
using CandidateLists = std::map<size_t, std::vector<CandidateResult>>;

// Any JSON. If it is a report, its sound lists of candidates go to `lists` and are empty in the document.
nlohmann::json parse_document(const std::string& text, const std::string& file, CandidateLists& lists);

// The same as the first two, without reading or writing. `file` is for messages, and says where the paths
// of users' files start; if it is empty, or a pipe, they start at the working directory.
Report parse_report(const nlohmann::json& document, const std::string& file, CandidateLists lists = {});
std::string render_report(const Report& report, const std::filesystem::path& file = {});

}  // namespace redtune::tuner

// For nlohmann::json's conversions, which look in the namespace of the type.
namespace redtune {

void to_json(nlohmann::json& out, const Dim3& value);
void to_json(nlohmann::json& out, const Grid& value);
void to_json(nlohmann::json& out, const Problem& value);
void to_json(nlohmann::json& out, const Device& value);
void from_json(const nlohmann::json& in, Dim3& value);
void from_json(const nlohmann::json& in, Grid& value);
void from_json(const nlohmann::json& in, Problem& value);
void from_json(const nlohmann::json& in, Device& value);

}  // namespace redtune

namespace redtune::harness {

void to_json(nlohmann::json& out, const Workload& value);
void to_json(nlohmann::json& out, const Candidate& value);
void to_json(nlohmann::json& out, const CompiledVariant& value);
void from_json(const nlohmann::json& in, Workload& value);
void from_json(const nlohmann::json& in, Candidate& value);
void from_json(const nlohmann::json& in, CompiledVariant& value);

}  // namespace redtune::harness
