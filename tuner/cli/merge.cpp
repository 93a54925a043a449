// redtune merge
#include "tuner/merge.hpp"

#include <fmt/format.h>

#include "tuner/cli/command.hpp"
#include "tuner/files.hpp"
#include "tuner/output/table.hpp"
#include "tuner/report_json.hpp"

namespace redtune::cli {
namespace {

class Merge {
 public:
  explicit Merge(CLI::App& app) {
    app.add_option("reports", files_, "Every shard of one run, or reports of different workloads")
        ->type_name("REPORT")
        ->required();
    app.add_option("-o,--output", output_, "The merged report")->type_name("FILE")->required();
  }

  [[nodiscard]] int run() const {
    tuner::check_writable(output_);
    std::vector<tuner::Part> parts;
    parts.reserve(files_.size());
    for (const std::string& file : files_) parts.push_back({file, tuner::read_report(file)});
    const tuner::Report merged = tuner::merge_reports(std::move(parts));
    tuner::write_report(merged, output_);
    fmt::print("{}", tuner::render_table(merged));
    return 0;
  }

 private:
  std::vector<std::string> files_;
  std::string output_;
};

const Registration<Merge> registration("merge", "Join the shards of a run into one report");

}  // namespace
}  // namespace redtune::cli
