"""Checks, tunes and gates the example cases on a GPU. $REDTUNE is the real program."""

import subprocess
import sys
import unittest

from program import REDTUNE, ROOT, ProgramTest

EXAMPLES = ROOT / "examples/cases"


class OnGpu(ProgramTest):
    def edited(self, name: str, old: str = "", new: str = "") -> str:
        source = (EXAMPLES / name).read_text()
        self.assertIn(old, source)
        self.write(name, source.replace(old, new))
        return name

    def test_the_examples_are_right(self) -> None:
        for case in EXAMPLES.glob("*.cu"):
            self.assertIn("is right on all", self.redtune("check", str(case)).stdout)

    def test_the_gate_fails_a_case_that_has_become_wrong(self) -> None:
        case = self.edited("row_dot.cu")
        table = self.redtune("tune", "--kernel", case, "--shape", "4096x4096", "-o", "r.json").stdout
        self.assertRegex(table, r"case:row_dot block=\d+ width=\d +\d+\.\d\dx")
        self.assertEqual(self.read("r.json")["workloads"][0]["bytes"], 4096 * (4096 * 4 + 4))
        self.redtune("gate", "r.json")
        self.edited(case, "x.x * y.x + x.y * y.y", "x.x * y.x")
        self.redtune("gate", "r.json", status=1)

    def test_a_range_passes_over_sizes_that_the_case_refuses(self) -> None:
        flags = ["tune", "--kernel", self.edited("row_dot.cu"), "--shape"]
        self.assertIn("1024x128/kernel=row_dot", self.redtune(*flags, "1024x32..128").stdout)
        self.assertIn("breaks the c.require", self.refusal(*flags, "1024x33"))

    def test_launch_code_that_waits_for_the_gpu_is_timed(self) -> None:
        call = "(out, in, rows, columns);\n}"
        case = self.edited("softmax.cu", call, call.replace("}", "cudaDeviceSynchronize();\n}"))
        self.redtune("tune", "--kernel", case, "--shape", "1024x1024", "-o", "r.json")
        self.assertLess(self.read("r.json")["workloads"][0]["best"]["time_us"], 1000)


if __name__ == "__main__":
    if subprocess.run([REDTUNE, "devices"], capture_output=True, check=False).returncode != 0:
        print("skipped: there is no GPU")
        sys.exit(77)
    unittest.main(verbosity=2)
