#include "tuner/worker/supervisor.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <iterator>
#include <thread>

#include "runtime/errors.hpp"
#include "tests/worker/support.hpp"

namespace redtune::worker_test {
namespace {

using namespace harness;
using namespace std::chrono_literals;
using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;

bool eventually(const auto& condition) {
  for (int tries = 0; tries < 1000; ++tries, std::this_thread::sleep_for(10ms)) {
    if (condition()) return true;
  }
  return false;
}

class Supervisor : public InFolder {
 protected:
  std::unique_ptr<Measurer> open(std::chrono::milliseconds silence_limit = 1min) const {
    return tuner::open_worker({.kernel_dirs = {"", "other"}},
                              {.command = {REDTUNE_FAKE_WORKER, folder}, .silence_limit = silence_limit});
  }

  std::unique_ptr<Measurer> prepared(std::chrono::milliseconds silence_limit = 1min) const {
    auto gpu = open(silence_limit);
    gpu->prepare(sum, {});
    return gpu;
  }

  // Every worker so far.
  std::vector<pid_t> workers() const {
    std::ifstream file(folder / "workers");
    return {std::istream_iterator<pid_t>(file), {}};
  }

  static Batch batch_with(u32 count, const std::map<size_t, std::string>& variants) {
    Batch batch = batch_of(count, 2);
    for (const auto& [index, variant] : variants) batch.subjects.at(index).candidate.variant = variant;
    return batch;
  }

  // The subjects without a time. All the others must have their own.
  static std::vector<size_t> blamed(const std::vector<Outcome>& outcomes) {
    std::vector<size_t> indices;
    for (size_t i = 0; i < outcomes.size(); ++i) {
      if (outcomes[i].status != Status::ok) indices.push_back(i);
      if (outcomes[i].status == Status::ok) {
        EXPECT_THAT(outcomes[i].samples_us, ElementsAre(i + 1, i + 1));
      }
    }
    return indices;
  }

  Workload sum = {.shape = {4096}};
};

TEST_F(Supervisor, CarriesEveryCallToOneWorker) {
  const auto gpu = open();
  EXPECT_THAT(gpu->machine().source_hashes, ElementsAre("", "other"));
  gpu->expect({.op = "max"}, {});
  const Prepared result = gpu->prepare(sum, {"tagged"});
  EXPECT_EQ(result.problem.columns, 4096U);
  EXPECT_EQ(result.variants.at("tagged").limits.registers, 32U);
  EXPECT_THAT(result.peers, ElementsAre("max"));
  const auto outcomes = gpu->measure(batch_of(20000, 2));
  EXPECT_EQ(outcomes.size(), 20000U);
  EXPECT_THAT(blamed(outcomes), ElementsAre());
  EXPECT_EQ(workers().size(), 1U);
}

TEST_F(Supervisor, StartsTheWorkerBeforeAnyCall) {
  const auto gpu = open();
  EXPECT_TRUE(eventually([&] { return !workers().empty(); }));
}

TEST_F(Supervisor, PassesOnTheWorkersErrors) {
  const auto gpu = open();
  EXPECT_THAT([&] { gpu->prepare({.op = "unknown"}, {}); }, throws<InputError>("no operator 'unknown'"));
  EXPECT_EQ(gpu->prepare(sum, {}).problem.columns, 4096U);
  put("no_gpu");
  EXPECT_THAT([&] { open()->machine(); }, throws<CannotMeasure>("there is no GPU"));
}

TEST_F(Supervisor, NamesAWorkerThatCannotServe) {
  EXPECT_THAT([] { tuner::open_worker({}, {.command = {"/no/such"}}); }, throws<CannotMeasure>("/no/such"));
  EXPECT_THAT([] { tuner::open_worker({}, {.command = {REDTUNE_FAKE_WORKER}})->machine(); },
              throws<CannotMeasure>("exited with status 2"));
}

TEST_F(Supervisor, PreparesTwiceAndNoMore) {
  const auto gpu = open();
  put("crash_once_in_prepare");
  EXPECT_EQ(gpu->prepare(sum, {}).problem.columns, 4096U);
  EXPECT_THAT([&] { gpu->prepare({.op = "crash"}, {}); },
              throws<CannotMeasure>("failed twice while preparing"));
}

TEST_F(Supervisor, BlamesOnlyTheCulpritWhereverItIs) {
  const std::map<std::string, std::string> reasons = {{"fault", "illegal address"},
                                                      {"frame_neighbour", "illegal address"},
                                                      {"wild_suspect", "illegal address"},
                                                      {"timeout", "timed out"},
                                                      {"crash", "died: Killed"},
                                                      {"exit", "status 7"},
                                                      {"babble", "damaged"},
                                                      {"garble", "do not fit"}};
  for (const auto& [variant, reason] : reasons) {
    for (const size_t index : {0, 5, 10}) {
      const auto outcomes = prepared()->measure(batch_with(11, {{index, variant}}));
      EXPECT_THAT(blamed(outcomes), ElementsAre(index)) << variant;
      EXPECT_EQ(outcomes.at(index).status, variant == "timeout" ? Status::hung : Status::faulted);
      EXPECT_THAT(outcomes.at(index).reason, HasSubstr(reason));
    }
  }
}

TEST_F(Supervisor, FindsSeveralCulprits) {
  const Batch batch =
      batch_with(1000, {{3, "crash"}, {4, "frame_neighbour"}, {700, "timeout"}, {999, "crash"}});
  EXPECT_THAT(blamed(prepared()->measure(batch)), ElementsAre(3, 4, 700, 999));
}

TEST_F(Supervisor, ATrueLeadCostsTwoRestarts) {
  EXPECT_THAT(blamed(prepared()->measure(batch_with(1000, {{321, "fault"}}))), ElementsAre(321));
  EXPECT_EQ(workers().size(), 3U);
}

TEST_F(Supervisor, TellsSilenceFromSlowProgress) {
  const auto gpu = prepared(1500ms);
  EXPECT_THAT(blamed(gpu->measure(batch_with(1, {{0, "slow"}}))), ElementsAre());
  const auto outcomes = gpu->measure(batch_with(2, {{1, "hang"}}));
  EXPECT_THAT(blamed(outcomes), ElementsAre(1));
  EXPECT_EQ(outcomes.at(1).status, Status::hung);
}

TEST_F(Supervisor, RemembersAVerdictForItsWorkloadOnly) {
  const auto gpu = prepared();
  const Batch batch = batch_with(4, {{2, "fault"}});
  gpu->measure(batch);
  const size_t started = workers().size();
  EXPECT_THAT(blamed(gpu->measure(batch)), ElementsAre(2));
  gpu->prepare({.op = "max", .shape = {1}}, {});
  EXPECT_THAT(blamed(gpu->measure(batch)), ElementsAre());
  EXPECT_EQ(workers().size(), started);
}

TEST_F(Supervisor, BlamesNobodyForAFlake) {
  put("flake");
  EXPECT_THAT(blamed(prepared()->measure(batch_with(8, {{2, "flake"}}))), ElementsAre());
}

TEST_F(Supervisor, BlamesNobodyForAKilledWorker) {
  const auto gpu = prepared();
  kill(workers().at(0), SIGKILL);
  EXPECT_THAT(blamed(gpu->measure(batch_of(8, 2))), ElementsAre());
}

TEST_F(Supervisor, CatchesARareFaultWithALongerTrial) {
  EXPECT_THAT(blamed(prepared()->measure(batch_with(8, {{3, "race"}}))), ElementsAre(3));
}

TEST_F(Supervisor, SeparatesConfigsThatFailOnlyTogether) {
  const auto outcomes = prepared()->measure(batch_with(8, {{1, "scribble"}, {6, "victim"}}));
  EXPECT_THAT(blamed(outcomes), ElementsAre());
  EXPECT_THAT(outcomes, Each(Field(&Outcome::disturbance, HasSubstr("in parts"))));
}

TEST_F(Supervisor, DropsAVariantThatAlwaysFails) {
  Batch batch = batch_of(500, 2, "fault");
  batch.subjects.front().candidate.variant = "good";
  const auto outcomes = prepared()->measure(batch);
  EXPECT_EQ(std::ranges::count(outcomes, Status::ok, &Outcome::status), 1);
  EXPECT_EQ(std::ranges::count(outcomes, Status::faulted, &Outcome::status), 8);
  EXPECT_EQ(std::ranges::count(outcomes, Status::refused, &Outcome::status), 491);
  EXPECT_EQ(workers().size(), 10U);
}

TEST_F(Supervisor, SurvivesAPeerButNotTheFloor) {
  Batch batch = batch_with(3, {{1, "fault"}});
  batch.subjects[1].kind = Subject::Kind::peer;
  EXPECT_THAT(blamed(prepared()->measure(batch)), ElementsAre(1));
  batch.subjects[1].kind = Subject::Kind::floor;
  EXPECT_THAT([&] { prepared()->measure(batch); }, throws<CannotMeasure>("the floor kernel fails alone"));
}

TEST_F(Supervisor, BlamesNobodyForADeadGpu) {
  const auto gpu = prepared();
  put("dead_gpu");
  EXPECT_THAT([&] { gpu->measure(batch_of(8)); }, throws<CannotMeasure>("cannot run an empty kernel"));
}

TEST_F(Supervisor, RefusesAnotherGpuAfterARestart) {
  const auto gpu = prepared();
  put("swapped");
  EXPECT_THAT([&] { gpu->measure(batch_with(2, {{0, "fault"}})); }, throws<CannotMeasure>("changed"));
}

TEST_F(Supervisor, AHungWorkerDiesWithAKilledProgram) {
  ASSERT_EQ(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);  // The orphan becomes ours, so its end can be seen.
  const pid_t program = fork();
  if (program == 0) {
    prepared()->measure(batch_of(1, 1, "hang"));
    _exit(0);
  }
  EXPECT_TRUE(eventually([&] { return std::filesystem::exists(folder / "hanging"); }));
  kill(program, SIGKILL);
  ASSERT_EQ(waitpid(program, nullptr, 0), program);
  int status = -1;
  ASSERT_EQ(waitpid(workers().at(0), &status, 0), workers().at(0));
  // Had it slept on, its reply would have met a closed socket, and it would have exited with 1.
  EXPECT_EQ(status, 0);
}

TEST_F(Supervisor, LeavesNoProcessAtExit) {
  const auto program = [&] {
    prepared()->measure(batch_with(4, {{1, "fault"}}));
    std::exit(0);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "");
  ASSERT_EQ(workers().size(), 3U);
  for (const pid_t pid : workers()) EXPECT_NE(kill(pid, 0), 0);
}

}  // namespace
}  // namespace redtune::worker_test
