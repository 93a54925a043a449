#include "runtime/gpu/devices.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "redtune/device.hpp"
#include "runtime/errors.hpp"
#include "runtime/gpu/cuda.hpp"

namespace redtune {
namespace {

int count_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw CannotMeasure(
        fmt::format("no usable GPU: found no NVIDIA driver for CUDA {}", CUDART_VERSION / 1000));
  }
  if (status != cudaSuccess)
    throw CannotMeasure(fmt::format("no usable GPU: {}", cudaGetErrorString(status)));
  return count;
}

// As NVML and nvidia-smi spell it.
std::string uuid_text(const cudaUUID_t& uuid) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(uuid.bytes);
  const auto part = [&](int first, int end) {
    return fmt::format("{:02x}", fmt::join(bytes + first, bytes + end, ""));
  };
  return fmt::format("GPU-{}-{}-{}-{}-{}", part(0, 4), part(4, 6), part(6, 8), part(8, 10), part(10, 16));
}

}  // namespace

Device describe_device(int ordinal) {
  if (const int count = count_devices(); ordinal < 0 || ordinal >= count) {
    throw CannotMeasure(
        fmt::format("there is no GPU {}; this machine has {}, counted from 0", ordinal, count));
  }
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal));
  const auto attribute = [&](cudaDeviceAttr name) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, name, ordinal));
    return static_cast<u32>(value);
  };
  Device device{.name = properties.name,
                .uuid = uuid_text(properties.uuid),
                .limits = limits_of(properties),
                .memory_bytes = properties.totalGlobalMem,
                .l2_bytes = static_cast<u64>(properties.l2CacheSize),
                .clock_khz = attribute(cudaDevAttrClockRate),
                .memory_clock_khz = attribute(cudaDevAttrMemoryClockRate),
                .memory_bus_bits = static_cast<u32>(properties.memoryBusWidth)};
  device.peak_gb_per_s = 2.0 * device.memory_clock_khz * device.memory_bus_bits / 8 / 1e6;
  return device;
}

std::vector<Device> list_devices() {
  std::vector<Device> devices(count_devices());
  for (size_t i = 0; i < devices.size(); ++i) devices[i] = describe_device(static_cast<int>(i));
  return devices;
}

}  // namespace redtune
