// The harness's entry points for redtune-simulated.
//   SIMULATED_GPUS   how many there are (default 1)
//   SIMULATED_STALL  the batch, counted from 1, at which the GPU says "stalled" and never answers
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "harness/gpu.hpp"
#include "runtime/errors.hpp"
#include "runtime/gpu/devices.hpp"
#include "tests/tuner/simulated_gpu.hpp"

namespace redtune {
namespace {

int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets the environment.
  return text == nullptr ? otherwise : std::stoi(text);
}

}  // namespace

std::vector<Device> list_devices() {
  std::vector<Device> devices(setting("SIMULATED_GPUS", 1));
  if (devices.empty()) throw CannotMeasure("no GPU was found");
  for (int index = 0; Device& device : devices) device = tuner::simulation::device(index++);
  return devices;
}

std::unique_ptr<harness::Measurer> harness::open_gpu(const Settings& settings) {
  if (settings.device >= std::ssize(list_devices())) throw InputError("there is no such device");
  auto gpu = std::make_unique<tuner::simulation::Gpu>(settings.seed, settings.device);
  gpu->tamper = [&batches = gpu->batches, stall = setting("SIMULATED_STALL", 0)](const Batch&, const Subject&,
                                                                                 Outcome&) {
    if (std::ssize(batches) != stall) return;
    std::cerr << "stalled\n";
    pause();
  };
  return gpu;
}

}  // namespace redtune
