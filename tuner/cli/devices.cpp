// redtune devices
#include "tuner/output/devices.hpp"

#include <fmt/format.h>

#include "runtime/gpu/devices.hpp"
#include "tuner/cli/command.hpp"

namespace redtune::cli {
namespace {

struct Devices {
  explicit Devices(CLI::App& app) { app.add_flag("--json", json, "Print JSON"); }

  [[nodiscard]] int run() const {
    fmt::print("{}", (json ? tuner::render_devices_json : tuner::render_devices)(list_devices()));
    return 0;
  }

  bool json = false;
};

const Registration<Devices> registration("devices", "Show each GPU's limits and peak bandwidth");

}  // namespace
}  // namespace redtune::cli
