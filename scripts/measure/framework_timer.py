"""redtune's way of timing, for calls made from Python on the default stream."""

import random
import statistics
from collections.abc import Callable
from typing import Any

import cupy
import numpy as np

SOURCE = """
extern "C" __global__ void empty() {}

// Reading leaves no dirty line whose write-back would be charged to the next kernel.
extern "C" __global__ void evict(uint4* data, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const uint4 words = data[i];
  if ((words.x | words.y | words.z | words.w) != 0) data[i].x = 0;
}

extern "C" __global__ void hold(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {}
}
"""

HOLD_CYCLES = 2_000_000  # About a millisecond, in which Python queues the call and both events.
MIN_SAMPLES = 3
MAX_SAMPLES = 31
BUDGET_US = 50_000


class Timer:
    def __init__(self) -> None:
        self.module = cupy.RawModule(code=SOURCE)
        self.empty, self.evict, self.hold = map(self.module.get_function, ("empty", "evict", "hold"))
        self.ballast = cupy.zeros(2 * cupy.cuda.Device().attributes["L2CacheSize"], cupy.uint8)
        self.start, self.stop = cupy.cuda.Event(), cupy.cuda.Event()

    def launch_empty(self) -> None:
        self.empty((1,), (1,), ())

    def sample(self, call: Callable[[], object]) -> tuple[float, bool]:
        """The time in microseconds, and whether the stream was held until all was queued."""
        for _ in range(random.randrange(8)):  # A fixed pattern of launches aliases.
            self.launch_empty()
        vectors = self.ballast.size // 16
        self.evict((vectors // 256 + 1,), (256,), (self.ballast, np.uint32(vectors)))
        self.hold((1,), (1,), (np.int64(HOLD_CYCLES),))
        self.start.record()
        call()
        self.stop.record()
        held = not self.start.done
        self.stop.synchronize()
        return 1000 * cupy.cuda.get_elapsed_time(self.start, self.stop), held

    def time(self, call: Callable[[], object]) -> dict[str, Any]:
        warm_up_us, _ = self.sample(call)
        count = min(max(int(BUDGET_US / warm_up_us), MIN_SAMPLES), MAX_SAMPLES)
        times, held = zip(*(self.sample(call) for _ in range(count)), strict=True)
        return {
            "time_us": round(statistics.median(times), 3),
            "samples": count,
            "includes_host_time": 2 * sum(held) < count,
        }
