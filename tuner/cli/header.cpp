// redtune header
#include "tuner/output/header.hpp"

#include <fmt/format.h>

#include "runtime/errors.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/cli/flags.hpp"
#include "tuner/storage/completeness.hpp"
#include "tuner/storage/files.hpp"
#include "tuner/storage/outputs.hpp"
#include "tuner/storage/report_json.hpp"

namespace redtune::cli {
namespace {

class Header {
 public:
  explicit Header(CLI::App& app) {
    app.add_option("reports", files_, "Reports, from one GPU or several")->type_name("REPORT")->required();
    app.add_option("-o,--output", output_, "The header (default: standard output)")->type_name("FILE");
    add_namespace_flag(app, namespace_);
    app.add_flag("--partial", partial_, "Write it even if a workload has no winner or a shard is missing");
  }

  [[nodiscard]] int run() const {
    tuner::check_outputs({{"-o", output_}}, files_);
    std::vector<tuner::Report> reports;
    for (const std::string& file : files_) {
      for (tuner::WorkloadResult& result : reports.emplace_back(tuner::read_report(file)).workloads) {
        result.candidates = std::vector<tuner::CandidateResult>();  // Most of a report's memory.
      }
    }
    const std::string text = tuner::render_header(reports, namespace_);
    if (const std::string gaps = tuner::gaps_in(reports); !gaps.empty() && !partial_) {
      throw InputError(
          fmt::format("the header would be incomplete: {}; --partial writes it all the same", gaps));
    }
    tuner::write_file_atomically(output_, text);
    return 0;
  }

 private:
  std::vector<std::string> files_;
  std::string output_ = "/dev/stdout";
  std::string namespace_;
  bool partial_ = false;
};

const Registration<Header> registration("header", "Write the winners of reports as a C++ header");

}  // namespace
}  // namespace redtune::cli
