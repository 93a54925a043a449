// redtune merge
#include "tuner/report/merge.hpp"

#include <fmt/format.h>

#include "tuner/cli/command.hpp"
#include "tuner/output/table.hpp"
#include "tuner/storage/completeness.hpp"
#include "tuner/storage/files.hpp"
#include "tuner/storage/outputs.hpp"
#include "tuner/storage/report_json.hpp"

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
    tuner::check_outputs({{"-o", output_, true}}, files_);
    tuner::check_not_an_input(tuner::spare_path(output_), files_);
    std::vector<tuner::Part> parts;
    parts.reserve(files_.size());
    for (const std::string& file : files_) parts.push_back({file, tuner::read_report(file)});
    const bool whole_run = parts.front().report.shard.has_value();
    const tuner::Report merged = tuner::merge_reports(std::move(parts));
    // Only shards prove that nothing is left out, as the first match of `-o *.json` would be.
    if (!whole_run) tuner::check_no_loss(output_, merged, false);
    const bool written = tuner::write_unless_worse(merged, output_);
    fmt::print("{}", tuner::render_table(merged));
    const tuner::Trouble trouble = tuner::trouble_of(merged);
    if (trouble != tuner::Trouble::none)
      fmt::print(stderr, "redtune: the merged report is incomplete: {}\n", tuner::gaps_in({&merged, 1}));
    return tuner::exit_status(trouble, written);
  }

 private:
  std::vector<std::string> files_;
  std::string output_;
};

const Registration<Merge> registration("merge", "Join the shards of a run into one report");

}  // namespace
}  // namespace redtune::cli
