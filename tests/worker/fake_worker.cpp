// A worker with no GPU: fake_worker FOLDER. A config's variant says how it misbehaves, and its time is its
// block's x. Files in FOLDER stand for the state of the machine, which outlasts a worker.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "runtime/errors.hpp"
#include "runtime/heartbeat.hpp"
#include "tuner/worker/serve.hpp"

namespace redtune::harness {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

class FakeGpu final : public Measurer {
 public:
  FakeGpu(fs::path folder, Settings settings) : folder_(std::move(folder)), settings_(std::move(settings)) {
    std::ofstream(folder_ / "workers", std::ios::app) << getpid() << '\n';
    if (holds("no_gpu")) throw CannotMeasure("there is no GPU");
  }

  Machine machine() override {
    return {.device = {.name = holds("swapped") ? "Other" : "Fake"}, .source_hashes = settings_.kernel_dirs};
  }

  Prepared prepare(const Workload& workload, const std::vector<std::string>& variants) override {
    if (workload.op == "unknown") throw InputError("there is no operator 'unknown'");
    if (workload.op == "crash" || fs::remove(folder_ / "crash_once_in_prepare")) std::raise(SIGKILL);
    op_ = workload.op;
    Prepared prepared = {.problem = {.columns = workload.shape.at(0)}, .peers = expected_};
    for (const std::string& variant : variants) prepared.variants[variant].limits.registers = 32;
    return prepared;
  }

  // prepare() hands these back as its peers, so that a test can see them.
  void expect(const Workload& workload, const std::vector<std::string>& /*variants*/) override {
    expected_.push_back(workload.op);
  }

  std::vector<Outcome> measure(const Batch& batch) override {
    if (holds("dead_gpu")) throw DeviceLost(Status::faulted, 0, "the GPU fell off the bus");
    std::vector<Outcome> outcomes;
    for (const Subject& subject : batch.subjects) {
      // A workload other than sum shows that verdicts are kept apart.
      if (op_ == "sum") misbehave(subject.candidate.variant, outcomes.size(), batch);
      const u32 samples = batch.samples + (subject.candidate.variant == "garble" ? 1 : 0);
      outcomes.push_back({.samples_us = std::vector<double>(samples, subject.candidate.block.x)});
    }
    return outcomes;
  }

 private:
  bool holds(const char* name) const { return fs::exists(folder_ / name); }

  void misbehave(const std::string& how, size_t index, const Batch& batch) {
    const size_t next = (index + 1) % batch.subjects.size();
    if (how == "fault") throw DeviceLost(Status::faulted, index, "illegal address");
    if (how == "frame_neighbour") throw DeviceLost(Status::faulted, next, "illegal address");
    if (how == "wild_suspect") throw DeviceLost(Status::faulted, batch.subjects.size(), "illegal address");
    if (how == "timeout") throw DeviceLost(Status::hung, index, "launch timed out");
    if (how == "crash") std::raise(SIGKILL);
    if (how == "exit") _exit(7);
    if (how == "babble" && write(3, "nonsense", 8) < 0) _exit(1);
    if (how == "flake" && fs::remove(folder_ / "flake")) throw DeviceLost(Status::faulted, index, "a flake");
    if (how == "race" && (batch.subjects.size() > 3 || batch.samples > 100)) std::raise(SIGKILL);
    if (how == "scribble") scribbled_ = true;
    if (how == "victim" && scribbled_) throw DeviceLost(Status::faulted, index, "illegal address");
    if (how == "hang") {
      std::ofstream(folder_ / "hanging") << '\n';
      std::this_thread::sleep_for(10s);
    }
    for (int step = 0; how == "slow" && step < 150; ++step, ++heartbeat) std::this_thread::sleep_for(20ms);
  }

  fs::path folder_;
  Settings settings_;
  std::string op_;
  std::vector<std::string> expected_;
  bool scribbled_ = false;
};

}  // namespace
}  // namespace redtune::harness

int main(int argc, char** argv) {
  using namespace redtune;
  if (argc != 2) return 2;
  tuner::serve([&](const harness::Settings& settings) {
    return std::make_unique<harness::FakeGpu>(argv[1], settings);
  });
}
