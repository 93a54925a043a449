#include "tuner/output/devices.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tuner/base/text.hpp"
#include "tuner/json/dump.hpp"
#include "tuner/report/describe.hpp"
#include "tuner/storage/report_json.hpp"

namespace redtune::tuner {
namespace {

Table table_of(const Device& device) {
  constexpr double mebibyte = 1 << 20;
  const DeviceLimits& limits = device.limits;
  const auto yes_or_no = [](bool value) { return value ? "yes" : "no"; };
  return {{{"property"}, {"value"}},
          {{"architecture", fmt::format("sm_{}", limits.architecture)},
           {"peak bandwidth", fmt::format("{:.0f} GB/s (2 x {} MHz x {} bits)", device.peak_gb_per_s,
                                          device.memory_clock_khz / 1000, device.memory_bus_bits)},
           {"memory", fmt::format("{:.0f} MiB", static_cast<double>(device.memory_bytes) / mebibyte)},
           {"L2 cache", fmt::format("{:g} MiB", static_cast<double>(device.l2_bytes) / mebibyte)},
           {"multiprocessors", fmt::format("{} at {} MHz", limits.multiprocessors, device.clock_khz / 1000)},
           {"a multiprocessor holds",
            fmt::format("{} threads, {} blocks, {} registers, {} shared bytes", limits.multiprocessor_threads,
                        limits.multiprocessor_blocks, limits.multiprocessor_registers,
                        limits.multiprocessor_shared_bytes)},
           {"largest block",
            fmt::format("{} threads, within {}", limits.max_block_threads, describe(limits.max_block))},
           {"largest grid", describe(limits.max_grid)},
           {"shared bytes a block", std::to_string(limits.max_block_shared_bytes)},
           {"cooperative launch", yes_or_no(limits.cooperative_launch)},
           {"cluster launch", yes_or_no(limits.cluster_launch)},
           {"UUID", device.uuid}}};
}

}  // namespace

std::string render_devices(const std::vector<Device>& devices) {
  std::string text;
  for (size_t index = 0; index < devices.size(); ++index) {
    if (index > 0) text += '\n';
    text += as_text({fmt::format("Device {}: {}", index, devices[index].name), table_of(devices[index]), {}});
  }
  return text;
}

std::string render_devices_json(const std::vector<Device>& devices) {
  return json::dump_document(nlohmann::json(devices));
}

}  // namespace redtune::tuner
