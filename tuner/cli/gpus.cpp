#include "tuner/cli/gpus.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "runtime/gpu/devices.hpp"
#include "tuner/search/replay.hpp"
#include "tuner/worker/supervisor.hpp"

namespace redtune::cli {
namespace {

// Every batch is on disk already, and the workers die with this process, so there is nothing to clean up.
void die_with_advice(int signal) {
  constexpr std::string_view advice =
      "\nredtune: interrupted; the same command with --resume goes on from here\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, advice.data(), advice.size());
  (void)std::signal(signal, SIG_DFL);
  (void)std::raise(signal);
}

}  // namespace

Gpus::Gpus(harness::Settings settings, bool all_devices) {
  const int first = all_devices ? 0 : settings.device;
  const size_t count = all_devices ? list_devices().size() : 1;
  for (size_t i = 0; i < count; ++i) {
    settings.device = first + static_cast<int>(i);
    sources_.push_back(tuner::open_worker(settings));
  }
}

Gpus::Gpus(const tuner::Report& recording) { sources_.push_back(tuner::open_replay(recording)); }

void Gpus::keep_journals(const std::string& path, Resume resume, const std::string& identity) {
  for (const auto& source : sources_) {
    const std::string own_path = journals_.empty() ? path : fmt::format("{}.{}", path, journals_.size());
    const auto open = [&] {
      journals_.push_back(
          std::make_unique<tuner::Journal>(*source, own_path, resume != Resume::never, identity));
    };
    try {
      open();
    } catch (const tuner::StaleJournal&) {
      if (resume != Resume::unless_stale) throw;
      std::filesystem::rename(own_path, own_path + ".old");
      fmt::print(stderr, "redtune: {0} is from a run with another identity, and is now {0}.old\n", own_path);
      open();
    }
  }
  // A signal that the shell told us to ignore stays ignored.
  for (const int signal : {SIGINT, SIGTERM}) {
    if (std::signal(signal, die_with_advice) == SIG_IGN) (void)std::signal(signal, SIG_IGN);
  }
}

std::vector<harness::Measurer*> Gpus::measurers() const {
  std::vector<harness::Measurer*> outermost;
  outermost.reserve(sources_.size());
  for (size_t i = 0; i < sources_.size(); ++i)
    outermost.push_back(journals_.empty() ? sources_[i].get() : journals_[i].get());
  return outermost;
}

std::vector<tuner::Journal*> Gpus::journals() const {
  std::vector<tuner::Journal*> all(journals_.size());
  std::ranges::transform(journals_, all.begin(), [](const auto& journal) { return journal.get(); });
  return all;
}

void Gpus::finish() {
  for (const auto& journal : journals_) journal->finish();
}

}  // namespace redtune::cli
