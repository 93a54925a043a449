// What a run measures with: a worker on each chosen GPU or a recording, each perhaps behind a journal.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tuner/report/report.hpp"
#include "tuner/worker/journal.hpp"

namespace redtune::cli {

class Gpus {
 public:
  // What becomes of a journal that is already there. A stale one is refused by `always`.
  enum class Resume { never, always, unless_stale };

  Gpus(harness::Settings settings, bool all_devices);
  explicit Gpus(const tuner::Report& recording);

  // The first GPU's journal is `path`; the others' have their number appended. From now on Ctrl-C says how
  // to resume.
  void keep_journals(const std::string& path, Resume resume, const std::string& identity);

  [[nodiscard]] std::vector<harness::Measurer*> measurers() const;
  [[nodiscard]] std::vector<tuner::Journal*> journals() const;

  // Deletes the journals. Call it once the outputs are written.
  void finish();

 private:
  std::vector<std::unique_ptr<harness::Measurer>> sources_;
  std::vector<std::unique_ptr<tuner::Journal>> journals_;
};

}  // namespace redtune::cli
