"""redtune gate on a real GPU. $REDTUNE is the program, with redtune-neighbour and blind-nvml/ beside it."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "scripts/measure"))
from gate_rates import neighbour  # noqa: E402

REDTUNE = Path(os.environ["REDTUNE"])
SPACE = ["--variant", "tagged", "--block", "256", "--grid", "4sm", "--shape", "16Mi"]

OPERATOR = """
#include <redtune/operator.hpp>
#include "cost.hpp"
struct Odd {
  static constexpr const char* name = "Odd";
  REDTUNE_INLINE redtune::u64 identity() const { return 0; }
  REDTUNE_INLINE redtune::u64 lift(unsigned x) const { return mixed(x) & 1; }
  REDTUNE_INLINE redtune::u64 combine(redtune::u64 a, redtune::u64 b) const { return a + b; }
};
"""
# The result depends on every round, so the compiler can drop none.
COST = """
REDTUNE_INLINE unsigned mixed(unsigned x) {{
  unsigned y = x;
  for (int i = 0; i < {rounds}; ++i) y = y * y * 2654435761U + (y >> 7);
  return x ^ (y >> 31);
}}
"""


class OnGpu(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="redtune test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        for name in ["src", "ci"]:
            (self.folder / name).mkdir()

    def redtune(self, *words: str, statuses: tuple[int, ...] = (0,), folder: str = ".") -> str:
        libraries = [str(REDTUNE.with_name("blind-nvml")), os.environ.get("LD_LIBRARY_PATH")]
        environment = os.environ | {"LD_LIBRARY_PATH": os.pathsep.join(filter(None, libraries))}
        done = subprocess.run(
            [REDTUNE, *words], cwd=self.folder / folder, env=environment, capture_output=True, text=True
        )
        self.assertIn(done.returncode, statuses, f"{words}\n{done.stdout}{done.stderr}")
        return done.stdout + done.stderr

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text, encoding="utf-8")

    def tune_operator(self, rounds: int) -> None:
        self.write("src/odd.hpp", OPERATOR)
        self.write("src/cost.hpp", COST.format(rounds=rounds))
        operator = ["--operator", "src/odd.hpp", "--op", "Odd", "--type", "u32"]
        self.redtune("tune", *operator, *SPACE, "-o", "ci/baseline.json")

    def test_an_operator_is_timed_against_its_old_copy(self) -> None:
        self.tune_operator(rounds=1)
        shutil.copytree(self.folder / "src", self.folder / "base/src")
        self.redtune("gate", "baseline.json", "--against", "../base", folder="ci")
        self.write("src/cost.hpp", COST.format(rounds=100))
        self.assertIn(
            "REGRESSION", self.redtune("gate", "ci/baseline.json", "--against", "base", statuses=(1,))
        )

    def test_a_kernel_is_timed_against_its_old_copy(self) -> None:
        source = (ROOT / "examples/kernels/block_sum.cu").read_text(encoding="utf-8")
        spec = json.loads((ROOT / "examples/kernels/block_sum.json").read_text(encoding="utf-8"))
        self.write("src/block_sum.cu", source)
        self.write("src/sum.json", json.dumps(spec | {"parameters": {"ITEMS": [4]}, "block": 256}))
        space = ["--variant", "tagged", "--shape", "16Mi"]
        self.redtune("tune", "--kernel", "src/sum.json", *space, "-o", "ci/baseline.json")
        shutil.copytree(self.folder / "src", self.folder / "base/src")
        self.redtune("gate", "baseline.json", "--against", "../base", folder="ci")
        spin = "for (const long long start = clock64(); clock64() - start < 20000;) {}"
        self.write("src/block_sum.cu", source.replace("float sum = 0;", f"float sum = 0; {spin}"))
        self.assertIn(
            "REGRESSION", self.redtune("gate", "ci/baseline.json", "--against", "base", statuses=(1,))
        )

    def test_a_neighbour_is_neither_a_regression_nor_a_baseline(self) -> None:
        # The operator takes more than a time slice and its floor far less. NVML shows only a power cap.
        self.tune_operator(rounds=1000)
        self.redtune("gate", "ci/baseline.json")
        stored = (self.folder / "ci/baseline.json").read_bytes()
        with neighbour(REDTUNE.with_name("redtune-neighbour"), "steady", runs=4):
            self.assertIn("disturbed", self.redtune("gate", "ci/baseline.json", statuses=(3,)))
            self.redtune("gate", "ci/baseline.json", "--update", statuses=(3,))
            self.redtune("tune", *SPACE, "-o", "marked.json")
        self.assertEqual((self.folder / "ci/baseline.json").read_bytes(), stored)
        self.assertIn("the baseline was disturbed", self.redtune("gate", "marked.json", statuses=(3,)))


if __name__ == "__main__":
    if subprocess.run([REDTUNE, "devices"], capture_output=True).returncode != 0:
        print("skipped: there is no GPU")
        sys.exit(77)
    unittest.main()
