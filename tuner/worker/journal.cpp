#include "tuner/worker/journal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <list>
#include <unordered_map>

#include "harness/errors.hpp"
#include "tuner/worker/batches.hpp"
#include "tuner/worker/journal_file.hpp"
#include "tuner/worker/wire.hpp"

namespace redtune::tuner {
namespace {

using harness::Batch;
using harness::Machine;
using harness::Outcome;
using worker::encode;

// The first record is the run's identity and its Machine. Each of the others is one measured batch.
void check_origin(std::string_view record, const std::string& identity, const Machine& machine,
                  const std::filesystem::path& path) {
  const auto require_same = [&](std::string_view what, const std::string& then, const std::string& now) {
    if (then == now) return;
    throw harness::InputError(
        fmt::format("cannot resume {}: it was made with {} ({}; this run has {}); run without --resume",
                    path.string(), what, then, now));
  };
  const auto gpu_of = [](const Machine& of) { return of.device.name + " " + of.device.uuid; };
  const auto sources_of = [](const Machine& of) { return fmt::to_string(fmt::join(of.source_hashes, " ")); };
  worker::Decoder decoder{record};
  require_same("other settings", decoder.take<std::string>(), identity);
  const auto recorded = worker::decoded<Machine>(decoder.rest);
  require_same("another GPU", gpu_of(recorded), gpu_of(machine));
  require_same("another toolkit", recorded.toolkit, machine.toolkit);
  require_same("other kernel sources", sources_of(recorded), sources_of(machine));
}

// The outcomes of an earlier run, in the order that it measured them.
class Backlog {
 public:
  void add(std::string_view record) {
    std::string workload;
    Batch batch;
    std::vector<Outcome> outcomes;
    worker::decode(record, workload, batch, outcomes);
    Queues& queues = queues_[encode(workload, batch.samples, batch.audit)];
    for (size_t i = 0; i < outcomes.size(); ++i) {
      queues[encode(batch.subjects.at(i))].push_back(std::move(outcomes[i]));
    }
  }

  worker::KnownOutcomes take(const std::string& workload, const Batch& batch) {
    worker::KnownOutcomes outcomes(batch.subjects.size());
    const auto queues = queues_.find(encode(workload, batch.samples, batch.audit));
    if (queues == queues_.end()) return outcomes;
    for (size_t i = 0; i < outcomes.size(); ++i) {
      std::list<Outcome>& queue = queues->second[encode(batch.subjects[i])];
      if (queue.empty()) continue;
      outcomes[i] = std::move(queue.front());
      queue.pop_front();
    }
    // Rounds are for comparing the subjects, which is fair only if one process sampled them all.
    if (batch.samples > 1 && !std::ranges::all_of(outcomes, &std::optional<Outcome>::has_value)) {
      std::ranges::fill(outcomes, std::nullopt);
    }
    return outcomes;
  }

 private:
  using Queues = std::unordered_map<std::string, std::list<Outcome>>;  // By subject.
  std::map<std::string, Queues> queues_;                               // By workload and kind of batch.
};

}  // namespace

struct Journal::State {
  State(harness::Measurer& inner, const std::filesystem::path& path, bool resume)
      : inner(inner), machine(inner.machine()), file(path, resume) {}

  harness::Measurer& inner;
  Machine machine;  // Before the file, so that a run with no GPU leaves none.
  worker::JournalFile file;
  Backlog backlog;
  std::string workload;
  bool worth_keeping = false;
};

Journal::Journal(harness::Measurer& inner, const std::filesystem::path& path, bool resume,
                 const std::string& run_identity)
    : state_(std::make_unique<State>(inner, path, resume)) {
  size_t records = 0;
  try {
    state_->file.read([&](std::string_view record) {
      if (records++ == 0) {
        check_origin(record, run_identity, state_->machine, path);
      } else {
        state_->backlog.add(record);
      }
    });
  } catch (const worker::DamagedBytes&) {
    throw harness::InputError(fmt::format(
        "cannot resume {}: it was made by another build of redtune; run without --resume", path.string()));
  }
  if (records == 0) state_->file.append(encode(run_identity, state_->machine));
  state_->worth_keeping = records > 1;
}

Journal::~Journal() {
  if (!state_->worth_keeping) state_->file.remove();
}

Machine Journal::machine() { return state_->machine; }

harness::Prepared Journal::prepare(const harness::Workload& workload,
                                   const std::vector<std::string>& variants) {
  harness::Prepared prepared = state_->inner.prepare(workload, variants);
  state_->workload = encode(workload, prepared.problem);
  return prepared;
}

void Journal::expect(const harness::Workload& workload, const std::vector<std::string>& variants) {
  state_->inner.expect(workload, variants);
}

std::vector<Outcome> Journal::measure(const Batch& batch) {
  return worker::measure_the_rest(batch, state_->backlog.take(state_->workload, batch),
                                  [&](const Batch& rest) {
                                    std::vector<Outcome> outcomes = state_->inner.measure(rest);
                                    state_->file.append(encode(state_->workload, rest, outcomes));
                                    state_->worth_keeping = true;
                                    return outcomes;
                                  });
}

void Journal::finish() { state_->file.remove(); }

}  // namespace redtune::tuner
