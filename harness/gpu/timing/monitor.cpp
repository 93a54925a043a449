#include "harness/gpu/timing/monitor.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <set>
#include <span>

#include "redtune/base.hpp"

namespace redtune::harness {
namespace {

// NVML's binary interface. Its header is not in every toolkit package.
struct ProcessInfo {
  u32 pid;
  u64 memory_bytes;
  u32 gpu_instance;
  u32 compute_instance;
};

struct ProcessUse {
  u32 pid;
  u64 time_us;
  u32 multiprocessor_percent;
  u32 other_percents[3];
};

// Not the power cap: some cards, such as the T4, always run at theirs. The floor shows what it costs.
constexpr std::array<std::pair<u64, const char*>, 4> throttles = {
    {{0x08, "a hardware slowdown"}, {0x20, "heat"}, {0x40, "heat"}, {0x80, "its power brake"}}};

constexpr u32 max_processes = 256;

}  // namespace

template <class... Arguments>
bool Monitor::Nvml::call(const char* name, Arguments... arguments) const {
  void* function = library == nullptr ? nullptr : dlsym(library, name);
  return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

Monitor::Monitor(const std::string& uuid)
    : nvml_(std::async(std::launch::async, [uuid] {
        Nvml nvml{dlopen("libnvidia-ml.so.1", RTLD_NOW)};
        const bool found =
            nvml.call("nvmlInit_v2") && nvml.call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &nvml.device);
        return found ? nvml : Nvml{};
      })) {}

// A process that only holds a context, as a desktop or a notebook does, disturbs nothing. Ours cannot be
// told by its number inside a container, so this looks for two that are both busy.
bool Monitor::is_shared() const {
  const Nvml& nvml = nvml_.get();
  std::set<u32> present;
  for (const char* query :
       {"nvmlDeviceGetComputeRunningProcesses_v3", "nvmlDeviceGetGraphicsRunningProcesses_v3"}) {
    std::array<ProcessInfo, max_processes> processes{};
    u32 count = max_processes;
    if (!nvml.call(query, nvml.device, &count, processes.data())) continue;
    for (const ProcessInfo& process : std::span(processes).first(count)) present.insert(process.pid);
  }
  if (present.size() < 2) return false;

  const auto recent = std::chrono::system_clock::now().time_since_epoch() - std::chrono::seconds(1);
  const auto since_us =
      static_cast<u64>(std::chrono::duration_cast<std::chrono::microseconds>(recent).count());
  std::array<ProcessUse, max_processes> uses{};
  u32 count = max_processes;
  if (!nvml.call("nvmlDeviceGetProcessUtilization", nvml.device, uses.data(), &count, since_us)) return false;
  std::set<u32> busy;
  for (const ProcessUse& use : std::span(uses).first(count)) {
    if (use.multiprocessor_percent > 0 && present.contains(use.pid)) busy.insert(use.pid);
  }
  return busy.size() > 1;
}

std::string Monitor::disturbance() const {
  const Nvml& nvml = nvml_.get();
  u64 reasons = 0;
  nvml.call("nvmlDeviceGetCurrentClocksEventReasons", nvml.device, &reasons);
  for (const auto& [bit, cause] : throttles) {
    if ((reasons & bit) != 0) return std::string("the GPU was throttled by ") + cause;
  }
  return is_shared() ? "another process was using the GPU" : "";
}

std::string Monitor::driver_version() const {
  std::array<char, 96> version{};
  nvml_.get().call("nvmlSystemGetDriverVersion", version.data(), u32{version.size()});
  return version.data();
}

}  // namespace redtune::harness
