"""Cases through the commands. They are built by nvcc and loaded; the GPU's times are simulated."""

import os
import shutil
import subprocess
import tempfile
import unittest

import jsonschema
from program import ROOT, ProgramTest

TWO_CASES = """\ufeff// nvcc: "-Iinclude" -DFIRST=64\r
#include <redtune/case.cuh>\r
#include "blocks.h"\r
#ifndef ITEMS\r
#define ITEMS 2\r
#endif\r
REDTUNE_CASE(total, c) {\r
  auto in = c.input<float>(c.n);\r
  c.axis("block", {FIRST, LAST}, FIRST);\r
  c.macro("ITEMS", {1, 2}, ITEMS);\r
  c.expect(c.output<float>(1), redtune::Sum{}, in);\r
  c.launch([] {});\r
}\r
REDTUNE_CASE(crash, c) { abort(); }\r
"""


class Cases(ProgramTest):
    def compiles(self, assertions: str) -> None:
        command = [
            os.environ["CXX"],
            "-std=c++17",
            "-Wall",
            "-Wextra",
            "-Werror",
            "-fsyntax-only",
            "-xc++",
            "-",
        ]
        subprocess.run(
            command, input=f'#include "tuned.hpp"\n{assertions}', cwd=self.folder, text=True, check=True
        )

    def test_from_a_file_to_a_header_and_a_replay(self) -> None:
        shutil.copy(ROOT / "examples/cases/row_dot.cu", self.folder)
        flags = ["--kernel", "row_dot.cu", "--shape", "64x4096"]
        table = self.redtune("tune", *flags, "-o", "r.json", "--header", "tuned.hpp").stdout
        self.assertRegex(
            table, r"rows/case/f16/64x4096/kernel=row_dot +case:row_dot block=\d+ width=\d +\d\.\d\dx"
        )
        report = self.read("r.json")
        jsonschema.validate(report, self.read(str(ROOT / "docs/report.schema.json")))
        (workload,) = report["workloads"]
        self.assertEqual(len(workload["candidates"]), 12)
        block = workload["best"]["config"]["parameters"].split()[0].removeprefix("block=")
        # It has a c.require, so the header vouches only for the shape that was measured.
        self.compiles(f"""static_assert(tuned::row_dot_axes_for(64, 4096)->block_value == {block});
                          static_assert(!tuned::row_dot_axes_for(64, 4097));""")
        self.assertIn("case:row_dot", self.redtune("tune", "--replay", "r.json").stdout)
        for kind in ("html", "csv", "gbench", "t4"):
            self.assertIn("row_dot", self.redtune("report", "r.json", "--format", kind).stdout)
        self.assertIn("takes no --block", self.refusal("tune", *flags, "--block", "64"))
        self.assertIn("ROWSxCOLUMNS", self.refusal("tune", "--kernel", "row_dot.cu", "--shape", "64"))

    def test_flags_includes_names_and_a_range(self) -> None:
        self.write("my cases/two.cu", TWO_CASES)
        self.write("my cases/include/blocks.h", "#define LAST 128\n")
        tune = ["tune", "--variant", "tagged", "-o", "r.json", "--kernel"]
        self.assertIn(
            "add one of its cases to the file's name: :total, :crash", self.refusal(*tune, "my cases/two.cu")
        )
        self.assertIn("ended the process that loaded it", self.refusal(*tune, "my cases/two.cu:crash"))
        self.redtune(*tune, "my cases/two.cu:total", "--shape", "1Ki..8Ki", "--header", "tuned.hpp")
        self.compiles("""static_assert(tuned::total_axes_for(3001)->ITEMS_value == tuned_total_ITEMS);
                         static_assert(!tuned::total_axes_for(1023) && !tuned::total_axes_for(8193));""")
        self.assertEqual(self.read("r.json")["workloads"][-1]["name"], "whole/sum/f32/8192")
        self.write("my cases/include/blocks.h", "#define LAST 512\n")
        self.redtune(*tune, "my cases/two.cu:total", "--shape", "1Ki")
        self.assertEqual(
            self.read("r.json")["workloads"][0]["workload"]["kernel"]["swept"]["block"], ["64", "512"]
        )

    def test_the_other_examples_build(self) -> None:
        for name, shape in (("softmax", "8x100"), ("cub_sum", "1Ki")):
            case = str(ROOT / f"examples/cases/{name}.cu")
            self.assertIn(f"case:{name}", self.redtune("tune", "--kernel", case, "--shape", shape).stdout)

    def test_a_file_that_is_no_case(self) -> None:
        self.write("plain.cu", "__global__ void k() {}\n")
        self.write("broken.cu", "\nint x = y;\n")
        self.write("flag.cu", "// nvcc: --no-such-flag\n")
        self.write("text.so", "text")
        for file, complaint in {
            "plain.cu": "has no REDTUNE_CASE",
            "broken.cu": 'broken.cu(2): error: identifier "y" is undefined',
            "flag.cu": "no-such-flag",
            "text.so": "cannot be loaded",
            "lost.cu:name": "lost.cu: there is no such file",
        }.items():
            self.assertIn(complaint, self.refusal("tune", "--kernel", file, "--shape", "1Ki"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["REDTUNE_CACHE_DIR"] = cache
        unittest.main(verbosity=2)
