// The process in which other commands measure; see tuner/worker/supervisor.hpp.
#include "harness/gpu.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/worker/serve.hpp"

namespace redtune::cli {
namespace {

struct Worker {
  explicit Worker(CLI::App& /*app*/) {}
  static int run() { tuner::serve(harness::open_gpu); }
};

const Registration<Worker> registration("worker", "");

}  // namespace
}  // namespace redtune::cli
