"""Rules of the PTX memory model that no run can be relied on to show, checked in what nvcc emits."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCE = """#include <redtune/kernel.cuh>
using namespace redtune;
const void* kernel() { return (const void*)&reduce_kernel<Variant::VARIANT, Stage::main, Sum, float>; }
"""


def ptx_of(variant: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "kernel.cu"
        source.write_text(SOURCE.replace("VARIANT", variant))
        flags = ["-std=c++17", "-arch=sm_90", f"-I{ROOT}/kernels", "--ptx"]
        subprocess.run([os.environ["CUDACXX"], *flags, source.name], cwd=folder, check=True)
        return source.with_suffix(".ptx").read_text()


class Ptx(unittest.TestCase):
    def test_bulk_copies_follow_a_proxy_fence_and_stay_in_the_block(self) -> None:
        ptx = ptx_of("bulk")
        steps = re.findall(r"bar\.sync|ld\.shared|mbarrier\.init|fence\.proxy\.async|cp\.async\.bulk", ptx)
        before_copies = [steps[i - 1] for i, step in enumerate(steps) if step == "cp.async.bulk"]
        self.assertGreaterEqual(len(before_copies), 2)  # The first fill and the refill.
        self.assertEqual(set(before_copies), {"fence.proxy.async"})
        version = tuple(map(int, re.findall(r"\.version (\d+)\.(\d+)", ptx)[0]))
        spaces = set(re.findall(r"cp\.async\.bulk\.shared::(\w+)", ptx))
        self.assertEqual(spaces, {"cta" if version >= (8, 7) else "cluster"})

    def test_the_grid_barrier_is_polled_at_the_size_of_its_increment(self) -> None:
        ptx = ptx_of("cooperative")
        self.assertEqual(set(re.findall(r"(?:atom|red)\.\S*inc\.u(\d+)", ptx)), {"32"})
        self.assertEqual(set(re.findall(r"ld\.relaxed\S*\.u(\d+)", ptx)), {"32"})


if __name__ == "__main__":
    unittest.main(verbosity=2)
