#include "tuner/worker/journal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <list>
#include <unordered_map>
#include <utility>

#include "runtime/errors.hpp"
#include "tuner/worker/batches.hpp"
#include "tuner/worker/journal_file.hpp"
#include "tuner/worker/wire.hpp"

namespace redtune::tuner {
namespace {

using harness::Batch;
using harness::Machine;
using harness::Outcome;
using worker::encode;

// The first record is the run's identity and its Machine. Each of the others is a measured batch, which
// starts with its workload, or starts with one of these.
constexpr std::string_view finished_tag = "finished";  // Then a task and its results.
constexpr std::string_view card_tag =
    "card";  // Then the UUID of the card that the following batches are from.

// Returns the card's UUID.
std::string check_origin(std::string_view record, const std::string& identity, const Machine& machine,
                         const std::filesystem::path& path) {
  const auto complaint = [&](std::string_view what, const std::string& then, const std::string& now) {
    return fmt::format("cannot resume {}: it was made with {} ({}; this run has {}); run without --resume",
                       path.string(), what, then, now);
  };
  const auto require_same = [&](std::string_view what, const std::string& then, const std::string& now) {
    if (then != now) throw StaleJournal(complaint(what, then, now));
  };
  const auto sources_of = [](const Machine& of) { return fmt::to_string(fmt::join(of.source_hashes, " ")); };
  worker::Decoder decoder{record};
  require_same("other settings", decoder.take<std::string>(), identity);
  const auto recorded = worker::decoded<Machine>(decoder.rest);
  if (recorded.device.name != machine.device.name)
    throw InputError(complaint("another GPU model", recorded.device.name, machine.device.name));
  require_same("another toolkit", recorded.toolkit, machine.toolkit);
  require_same("other kernel sources", sources_of(recorded), sources_of(machine));
  return recorded.device.uuid;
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

  void recall(std::string_view record) {
    worker::Decoder decoder{record};
    const auto tag = decoder.take<std::string>();
    if (tag == finished_tag) {
      const auto task = decoder.take<std::string>();
      worker::decode(decoder.rest, finished[task]);
    } else if (tag == card_tag) {
      move_to(worker::decoded<std::string>(decoder.rest));
    } else {
      backlog.add(record);
    }
  }

  void move_to(std::string uuid) {
    card = std::move(uuid);
    backlog = {};
  }

  harness::Measurer& inner;
  Machine machine;  // Before the file, so that a run with no GPU leaves none.
  worker::JournalFile file;
  std::string card;  // That the backlog is from.
  Backlog backlog;
  std::map<std::string, std::vector<WorkloadResult>> finished;
  std::string identity;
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
        state_->card = check_origin(record, run_identity, state_->machine, path);
      } else {
        state_->recall(record);
      }
    });
  } catch (const worker::DamagedBytes&) {
    throw StaleJournal(fmt::format(
        "cannot resume {}: it was made by another build of redtune; run without --resume", path.string()));
  }
  state_->worth_keeping = records > 1;
  if (records == 0) {
    state_->file.append(encode(run_identity, state_->machine));
  } else if (const std::string& card = state_->machine.device.uuid; card != state_->card) {
    fmt::print(stderr, "redtune: {} is from another card, so only its finished workloads are kept\n",
               path.string());
    state_->file.append(encode(std::string(card_tag), card));
    state_->move_to(card);
  }
}

Journal::~Journal() {
  if (!state_->worth_keeping) state_->file.remove();
}

Machine Journal::machine() { return state_->machine; }

harness::Prepared Journal::prepare(const harness::Workload& workload,
                                   const std::vector<std::string>& variants) {
  harness::Prepared prepared = state_->inner.prepare(workload, variants);
  state_->workload = encode(state_->identity, workload, prepared.problem);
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

void Journal::begin(const std::string& identity) { state_->identity = identity; }

void Journal::keep_finished(const std::string& task, const std::vector<WorkloadResult>& results) {
  state_->file.append(encode(std::string(finished_tag), task, results));
}

std::vector<WorkloadResult> Journal::take_finished(const std::string& task) {
  return std::exchange(state_->finished[task], {});
}

void Journal::finish() { state_->file.remove(); }

}  // namespace redtune::tuner
