// The process that compute-sanitizer watches; see tuner/check/sanitizer.hpp.
#include <fmt/format.h>
#include <unistd.h>

#include "harness/gpu.hpp"
#include "runtime/errors.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/storage/files.hpp"
#include "tuner/worker/wire.hpp"

namespace redtune::cli {
namespace {

class ProbeFile {
 public:
  explicit ProbeFile(CLI::App& app) { app.add_option("file", file_)->required(); }

  [[nodiscard]] int run() const {
    harness::Settings settings;
    std::vector<harness::Probe> probes;
    tuner::worker::decode(tuner::read_file(file_), settings, probes);
    const std::unique_ptr<harness::Measurer> gpu = harness::open_gpu(settings);
    try {
      for (const harness::Probe& probe : probes) {
        const harness::Observation seen = harness::prober_of(*gpu).probe(probe);
        if (seen.status != harness::Status::ok) throw CannotMeasure(seen.reason);
      }
    } catch (const harness::DeviceLost& lost) {
      fmt::print(stderr, "{}\n", lost.what());
      _exit(1);  // Destructors would call into a GPU that may be hung.
    }
    return 0;
  }

 private:
  std::string file_;
};

const Registration<ProbeFile> registration("probe", "");

}  // namespace
}  // namespace redtune::cli
