#include "tuner/worker/journal.hpp"

#include <sys/resource.h>

#include <csignal>

#include "runtime/errors.hpp"
#include "tests/worker/support.hpp"
#include "tuner/storage/files.hpp"

namespace redtune::worker_test {
namespace {

namespace fs = std::filesystem;
using namespace harness;
using testing::ElementsAre;
using tuner::read_file;

// Each outcome's time is its serial number, so a served outcome can be told from a measured one.
struct CountingGpu final : Measurer {
  Machine machine() override { return identity; }
  Prepared prepare(const Workload& /*workload*/, const std::vector<std::string>& /*variants*/) override {
    return {};
  }
  std::vector<Outcome> measure(const Batch& batch) override {
    std::vector<Outcome> outcomes(batch.subjects.size(),
                                  {.status = status, .reason = "why", .disturbance = "hot"});
    for (Outcome& outcome : outcomes) outcome.samples_us.assign(batch.samples, ++measured);
    return outcomes;
  }

  Machine identity = {.device = {.name = "Fake", .uuid = "1"}, .toolkit = "13.0", .source_hashes = {"abc"}};
  Status status = Status::ok;
  double measured = 0;
};

class Journal : public InFolder {
 protected:
  fs::path path() const { return folder / "run.journal"; }

  // A run that is cut off before its end. Gives the times of all its batches.
  std::vector<double> run(const std::vector<Batch>& batches, bool resume = true,
                          const std::string& op = "sum") {
    tuner::Journal journal(gpu, path(), resume, identity);
    journal.prepare({.op = op}, {});
    std::vector<double> times;
    for (const Batch& batch : batches) {
      for (const Outcome& outcome : journal.measure(batch)) times.push_back(outcome.samples_us.at(0));
    }
    return times;
  }

  CountingGpu gpu;
  std::string identity = "seed 1";
};

TEST_F(Journal, ServesEachOutcomeOnceAndInOrder) {
  const Batch two = batch_of(2);
  EXPECT_THAT(run({two, two}), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(run({two, two, two}), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_EQ(gpu.measured, 6);
}

TEST_F(Journal, KeepsAllOfAnOutcome) {
  gpu.status = Status::hung;
  run({batch_of(1, 3)});
  gpu.status = Status::ok;
  tuner::Journal journal(gpu, path(), true, identity);
  journal.prepare({}, {});
  EXPECT_THAT(journal.measure(batch_of(1, 3)),
              ElementsAre(testing::FieldsAre(Status::hung, "why", ElementsAre(1, 1, 1), "hot", false)));
}

TEST_F(Journal, ServesOnlyTheSameMeasurement) {
  Batch audited = batch_of(1);
  audited.audit = true;
  run({batch_of(1)});
  EXPECT_THAT(run({batch_of(1)}, true, "max"), ElementsAre(2));
  EXPECT_THAT(run({audited, batch_of(1, 2), batch_of(1, 1, "other"), batch_of(1)}), ElementsAre(3, 4, 5, 1));
}

TEST_F(Journal, CompletesAScreeningButRepeatsARace) {
  run({batch_of(2), batch_of(2, 5)});
  EXPECT_THAT(run({batch_of(3), batch_of(3, 5)}), ElementsAre(1, 2, 5, 6, 7, 8));
}

// Cut or spoilt at one byte, a journal must keep every batch that ends before it.
TEST_F(Journal, ResumesFromDamageAtAnyByte) {
  std::vector<Batch> batches;
  std::vector<size_t> ends;
  for (const char* variant : {"a", "b", "c"}) {
    batches.push_back(batch_of(2, 2, variant));
    run(batches);
    ends.push_back(fs::file_size(path()));
  }
  const std::string whole = read_file(path());
  const auto expect_resumes = [&](std::string_view contents, size_t sound_bytes) {
    put("run.journal", contents);
    gpu.measured = 2 * static_cast<double>(std::ranges::upper_bound(ends, sound_bytes) - ends.begin());
    for (int repeat = 0; repeat < 2; ++repeat) {
      EXPECT_THAT(run(batches), ElementsAre(1, 2, 3, 4, 5, 6)) << sound_bytes;
      EXPECT_EQ(gpu.measured, 6) << sound_bytes;
    }
  };
  for (size_t size = 0; size <= whole.size(); ++size) expect_resumes(whole.substr(0, size), size);
  for (size_t at = ends.front(); at < whole.size(); ++at) {
    std::string spoilt = whole;
    spoilt[at] ^= 0x10;
    expect_resumes(spoilt, at);
  }
}

TEST_F(Journal, ResumesAfterAFullDisk) {
  const std::vector batches = {batch_of(2), batch_of(2, 1, "other")};
  run({batches[0]});
  rlimit usual = {};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit full = {.rlim_cur = fs::file_size(path()) + 50, .rlim_max = usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &full), 0);
  EXPECT_THAT([&] { run(batches); }, throws<CannotMeasure>("--resume will continue"));
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &usual), 0);
  EXPECT_THAT(run(batches), ElementsAre(1, 2, 5, 6));
}

TEST_F(Journal, RefusesAForeignJournalAndKeepsIt) {
  run({batch_of(1)});
  const std::string before = read_file(path());
  const std::map<std::string, std::string*> origins = {
      {"other settings", &identity},
      {"another GPU model", &gpu.identity.device.name},
      {"another toolkit", &gpu.identity.toolkit},
      {"other kernel sources", &gpu.identity.source_hashes.at(0)}};
  for (const auto& [complaint, origin] : origins) {
    origin->push_back('x');
    EXPECT_THAT([&] { run({}); }, throws<InputError>(complaint));
    origin->pop_back();
    EXPECT_EQ(read_file(path()), before);
  }
}

TEST_F(Journal, ServesNoOutcomeOfAnotherCard) {
  const Batch one = batch_of(1);
  run({one, one});
  gpu.identity.device.uuid = "2";
  EXPECT_THAT(run({one}), ElementsAre(3));
  EXPECT_THAT(run({one, one}), ElementsAre(3, 4));
  gpu.identity.device.uuid = "1";
  EXPECT_THAT(run({one}), ElementsAre(5));
}

TEST_F(Journal, LeavesOtherFilesAlone) {
  put("run.journal", "Dear diary");
  for (const bool resume : {false, true}) {
    EXPECT_THAT([&] { run({}, resume); }, throws<InputError>("not a redtune journal"));
  }
  EXPECT_EQ(read_file(path()), "Dear diary");
}

TEST_F(Journal, SetsAnOldJournalAsideWithoutResume) {
  run({batch_of(1)});
  const std::string before = read_file(path());
  EXPECT_THAT(run({batch_of(1)}, false), ElementsAre(2));
  EXPECT_EQ(read_file(folder / "run.journal.old"), before);
}

TEST_F(Journal, BelongsToOneRun) {
  const tuner::Journal first(gpu, path(), false, identity);
  EXPECT_THAT([&] { run({}); }, throws<InputError>("another run"));
}

TEST_F(Journal, GoesWhenFinishedOrEmpty) {
  run({});
  EXPECT_FALSE(fs::exists(path()));
  run({batch_of(1)});
  EXPECT_TRUE(fs::exists(path()));
  tuner::Journal(gpu, path(), true, identity).finish();
  EXPECT_FALSE(fs::exists(path()));
}

TEST_F(Journal, NamesAPathThatCannotBeWritten) {
  EXPECT_THAT([&] { tuner::Journal(gpu, folder / "missing/j", true, identity); },
              throws<CannotMeasure>("missing/j: No such file"));
}

}  // namespace
}  // namespace redtune::worker_test
