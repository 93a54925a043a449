// A libnvidia-ml.so.1 that shows no process, as in a container or on MIG, on a card that is always at its
// power cap, as a T4 is. scripts/measure/gate_rates.py puts it on LD_LIBRARY_PATH.

// NOLINTBEGIN(readability-identifier-naming): the names are NVML's.
extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetHandleByUUID(const char* /*uuid*/, void** device) {
  *device = nullptr;
  return 0;
}

int nvmlDeviceGetCurrentClocksEventReasons(void* /*device*/, unsigned long long* reasons) {
  constexpr unsigned long long power_cap = 0x04;
  *reasons = power_cap;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
