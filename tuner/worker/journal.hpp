// Keeps a run's measurements on disk as they come, so that an interrupted run can be resumed.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "harness/measurer.hpp"
#include "runtime/errors.hpp"
#include "tuner/report/report.hpp"

namespace redtune::tuner {

// The journal is of a run with another identity, toolkit or kernel source.
struct StaleJournal : InputError {
  using InputError::InputError;
};

// With `resume`, an outcome that the file holds is served once, in place of measuring it; a missing file
// starts a new journal. Without, a journal already there is renamed, and a message says where to. Another
// card of the same model gets the results of finished tasks but no outcome, so that each winner is chosen on
// one card.
//
// `run_identity` is whatever changes measurements but is not in Machine: RunIdentity::conditions.
// Throws StaleJournal, or InputError if the file is in use, not a journal, or from another GPU model.
// Throws CannotMeasure if it cannot be written; what it holds can still be resumed.
class Journal final : public harness::Measurer {
 public:
  Journal(harness::Measurer& inner, const std::filesystem::path& path, bool resume,
          const std::string& run_identity);
  ~Journal() override;

  harness::Machine machine() override;
  harness::Prepared prepare(const harness::Workload& workload,
                            const std::vector<std::string>& variants) override;
  void expect(const harness::Workload& workload, const std::vector<std::string>& variants) override;
  std::vector<harness::Outcome> measure(const harness::Batch& batch) override;

  // From now on, only outcomes that were measured under the same `identity` are served: that of the next
  // workloads' files, whose paths say nothing of their content.
  void begin(const std::string& identity);

  // `task` is any text that stands for a piece of the run and all that its results depend on.
  void keep_finished(const std::string& task, const std::vector<WorkloadResult>& results);
  // What an earlier run kept, once; empty if it did not finish the task.
  std::vector<WorkloadResult> take_finished(const std::string& task);

  // Deletes the file. Call it once the run's outputs are written. A journal that holds no outcome is deleted
  // anyway.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace redtune::tuner
