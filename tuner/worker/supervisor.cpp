#include "tuner/worker/supervisor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "runtime/errors.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/worker/batches.hpp"
#include "tuner/worker/session.hpp"

namespace redtune::tuner {
namespace {

using harness::Batch;
using harness::DeviceLost;
using harness::Outcome;
using harness::Subject;
using worker::encode;
using worker::with_subjects;

constexpr u32 max_unexplained_failures = 3;

// A race may show in only some launches, so each failure that goes unexplained lengthens the next run alone.
constexpr u32 samples_per_unexplained_failure = 200;

// Each config that fails alone costs a restart, and a broken variant may have thousands of configs.
constexpr u32 failures_to_drop_a_variant = 8;

std::string name_of(const Subject& subject) {
  if (subject.kind == Subject::Kind::floor) return "the floor kernel";
  if (subject.kind == Subject::Kind::empty) return "an empty kernel";
  return subject.kind == Subject::Kind::peer ? subject.candidate.variant : describe(subject.candidate);
}

std::string variant_key(const Subject& subject) {
  return encode(subject.kind, subject.candidate.variant, subject.tree);
}

// A config that failed as a candidate is not run again as the library's default.
std::string subject_key(const Subject& subject) {
  return encode(subject.kind, subject.candidate, subject.tree);
}

// What running subjects alone has shown on one workload.
struct Findings {
  std::map<std::string, Outcome> culprits;          // By subject_key().
  std::map<std::string, Outcome> dropped_variants;  // By variant_key().
  std::set<std::string> variants_that_passed;

  std::optional<Outcome> known_failure(const Subject& subject) const {
    if (culprits.empty()) return std::nullopt;
    if (const auto found = culprits.find(subject_key(subject)); found != culprits.end()) return found->second;
    const auto found = dropped_variants.find(variant_key(subject));
    return found == dropped_variants.end() ? std::nullopt : std::optional(found->second);
  }
};

class Supervisor final : public harness::Measurer {
 public:
  Supervisor(const harness::Settings& settings, const WorkerOptions& options) : session_(settings, options) {}

  harness::Machine machine() override { return session_.machine(); }

  void expect(const harness::Workload& workload, const std::vector<std::string>& variants) override {
    session_.expect({workload, variants});
  }

  harness::Prepared prepare(const harness::Workload& workload,
                            const std::vector<std::string>& variants) override {
    workload_key_ = encode(workload);
    return session_.prepare({workload, variants});
  }

  // The samples all come from one run of the batch less its culprits, so they stay interleaved.
  std::vector<Outcome> measure(const Batch& batch) override {
    for (u32 unexplained = 0;;) {
      try {
        return measure_without_culprits(batch);
      } catch (const DeviceLost& lost) {
        Batch failed = batch;
        std::erase_if(failed.subjects, [&](const Subject& subject) { return is_ruled_out(subject); });
        if (find_culprit(failed, lost.suspect, unexplained * samples_per_unexplained_failure)) continue;
        if (++unexplained == max_unexplained_failures) return measure_in_halves(batch, lost);
        fmt::print(stderr, "redtune: no config is to blame, so the batch is repeated: {}\n", lost.what());
      }
    }
  }

 private:
  Findings& findings() { return findings_[workload_key_]; }
  bool is_ruled_out(const Subject& subject) { return findings().known_failure(subject).has_value(); }

  std::vector<Outcome> measure_without_culprits(const Batch& batch) {
    const Findings& found = findings();
    worker::KnownOutcomes known;
    known.reserve(batch.subjects.size());
    for (const Subject& subject : batch.subjects) known.push_back(found.known_failure(subject));
    return worker::measure_the_rest(batch, std::move(known),
                                    [&](const Batch& rest) { return session_.measure(rest); });
  }

  // For configs that fail only together, as when one writes over what another reads.
  std::vector<Outcome> measure_in_halves(const Batch& batch, const DeviceLost& lost) {
    const std::span<const Subject> subjects = batch.subjects;
    if (subjects.size() < 2) {
      throw CannotMeasure(
          fmt::format("the worker keeps failing, and no config is to blame: {}", lost.what()));
    }
    std::vector<Outcome> outcomes;
    for (const auto half : {subjects.first(subjects.size() / 2), subjects.subspan(subjects.size() / 2)}) {
      session_.refresh();
      for (Outcome& outcome : measure(with_subjects(batch, half))) {
        outcome.disturbance = fmt::format("the batch ran in parts, having failed whole: {}", lost.what());
        outcomes.push_back(std::move(outcome));
      }
    }
    return outcomes;
  }

  std::optional<DeviceLost> failure_of(const Batch& batch) {
    try {
      session_.measure(batch);
      return std::nullopt;
    } catch (const DeviceLost& lost) {
      return lost;
    }
  }

  // Runs the subject in a fresh process, and records a failure. An empty kernel first shows that the GPU
  // works; otherwise a dying card would get every config blamed in turn.
  bool fails_alone(const Batch& batch, const Subject& subject, u32 more_samples) {
    session_.refresh();
    if (const auto lost = failure_of({.subjects = {{.kind = Subject::Kind::empty}}})) {
      throw CannotMeasure(fmt::format("the GPU cannot run an empty kernel: {}", lost->what()));
    }
    Batch alone = with_subjects(batch, {&subject, 1});
    alone.samples += more_samples;
    const auto lost = failure_of(alone);
    if (!lost) {
      findings().variants_that_passed.insert(variant_key(subject));
      return false;
    }
    const std::string account = fmt::format("{} fails alone: {}", name_of(subject), lost->what());
    if (subject.kind == Subject::Kind::floor || subject.kind == Subject::Kind::empty) {
      throw CannotMeasure(account);
    }
    fmt::print(stderr, "redtune: {}\n", account);
    findings().culprits[subject_key(subject)] = {.status = lost->status, .reason = lost->what()};
    return true;
  }

  // Where a failure of the batch comes from, if one subject causes it.
  const Subject& bisect(const Batch& batch) {
    std::span<const Subject> range = batch.subjects;
    while (range.size() > 1) {
      const size_t half = range.size() / 2;
      range = failure_of(with_subjects(batch, range.first(half))) ? range.first(half) : range.subspan(half);
    }
    return range.front();
  }

  bool find_culprit(const Batch& batch, std::optional<size_t> suspect, u32 more_samples) {
    const Subject* culprit =
        suspect && *suspect < batch.subjects.size() ? &batch.subjects[*suspect] : nullptr;
    if (culprit == nullptr || !fails_alone(batch, *culprit, more_samples)) {
      culprit = &bisect(batch);
      if (!fails_alone(batch, *culprit, more_samples)) return false;
    }
    try_siblings(batch, variant_key(*culprit));
    return true;
  }

  // A bug often takes all of a variant's configs. They are drawn at random, since neighbours are alike.
  void try_siblings(const Batch& batch, const std::string& variant) {
    if (findings().variants_that_passed.contains(variant)) return;
    std::vector<Subject> siblings = batch.subjects;
    std::erase_if(siblings, [&](const Subject& other) { return variant_key(other) != variant; });
    std::ranges::shuffle(siblings, std::minstd_rand(siblings.size()));
    u32 failures = 1;
    for (const Subject& sibling : siblings) {
      if (is_ruled_out(sibling)) continue;
      if (!fails_alone(batch, sibling, 0)) return;
      if (++failures < failures_to_drop_a_variant) continue;
      findings().dropped_variants[variant] = {
          .status = harness::Status::refused,
          .reason = fmt::format("not run: all {} configs of {} that were tried alone faulted or hung",
                                failures, sibling.candidate.variant)};
      return;
    }
  }

  worker::Session session_;
  std::string workload_key_;
  std::map<std::string, Findings> findings_;  // By workload.
};

}  // namespace

std::unique_ptr<harness::Measurer> open_worker(const harness::Settings& settings,
                                               const WorkerOptions& options) {
  return std::make_unique<Supervisor>(settings, options);
}

}  // namespace redtune::tuner
