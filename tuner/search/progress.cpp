#include "tuner/search/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <string>

#include "tuner/base/text.hpp"

namespace redtune::tuner {

Progress::Progress(std::FILE* stream)
    : stream_(stream), terminal_(stream != nullptr && isatty(fileno(stream)) != 0) {}

Progress::~Progress() { write(""); }

void Progress::step(std::string_view workload, std::string_view phase, size_t done, size_t total) {
  constexpr size_t bar_cells = 20;
  const std::scoped_lock lock(mutex_);
  const double pause_s = terminal_ ? 0.05 : 5;
  if (done > 0 || !terminal_) {
    if (steady_now_s() - shown_s_ < pause_s) return;
  }
  if (terminal_) {
    const std::string bar(bar_cells * done / std::max<size_t>(total, 1), '#');
    // With wrapping off, a bar that is wider than the window can still be erased.
    write(fmt::format("\x1b[?7l[{:.<{}}] {} {}\x1b[?7h\r", bar, bar_cells, phase, printable(workload)));
  } else {
    write(fmt::format("{}: {} {}/{}\n", printable(workload), phase, done, total));
  }
}

void Progress::say(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  write(printable(line) + "\n");
}

// A closed or full stream must not end the run, so errors are ignored.
void Progress::write(std::string_view text) {
  shown_s_ = steady_now_s();
  if (stream_ == nullptr) return;
  if (terminal_) (void)std::fputs("\x1b[K", stream_);
  (void)std::fwrite(text.data(), 1, text.size(), stream_);
  (void)std::fflush(stream_);
}

}  // namespace redtune::tuner
