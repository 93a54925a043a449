"""What nvcc prints for an operator with a slip. $NVCC is the compiler."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

KERNELS = Path(__file__).resolve().parents[2] / "kernels"
PROGRAM = """
#include <redtune/host.cuh>
#define BOTH __host__ __device__
struct Plain {{
  BOTH float identity() const {{ return 0; }}
  BOTH float lift(float x) const {{ return x; }}
  BOTH float combine(float a, float b) const {{ return a + b; }}
}};
struct Mine : {operator};
cudaError_t call(const float* in, float* out, redtune::Workspace& workspace) {{
  return redtune::{call}(Mine{{}}, redtune::whole(in, 99), out, workspace);
}}
"""


class NearMiss(unittest.TestCase):
    def expect(self, operator: str, cause: str, call: str = "reduce") -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "mine.cu").write_text(PROGRAM.format(operator=operator, call=call))
            command = [os.environ["NVCC"], "-std=c++17", "-arch=sm_80", f"-I{KERNELS}", "-c", "mine.cu"]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        lines = [line for line in done.stderr.splitlines() if line.strip()]
        self.assertNotEqual(done.returncode, 0)
        self.assertIn(cause, lines[0], done.stderr)
        self.assertLessEqual(len(lines), 12, done.stderr)

    def test_finish_without_the_count(self) -> None:
        operator = "Plain { BOTH float finish(float s) const { return s; } }"
        self.expect(operator, "finish(State, u64 count) const")

    def test_identity_of_another_type(self) -> None:
        self.expect("Plain { BOTH auto identity() const { return 0; } }", "identity() returns")

    def test_lift_that_hides_a_built_in_one(self) -> None:
        operator = "redtune::Max { BOTH float lift(float x) const { return -x; } }"
        self.expect(operator, "would be ignored", "reduce_from_host")

    def test_data_beside_for(self) -> None:
        self.expect("redtune::Max { float limit; }", "data would not reach", "reduce_to_host")

    def test_finish_that_is_only_for_the_host(self) -> None:
        self.expect("Plain { float finish(float s, redtune::u64) const { return s; } }", "__host__ function")


if __name__ == "__main__":
    unittest.main(verbosity=2)
