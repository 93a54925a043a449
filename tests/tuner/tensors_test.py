"""Tensors from the flags to reports, headers, exports and the gate."""

import csv
import json
import os
import random
import subprocess
import sys
import unittest

from program import REDTUNE, ROOT, ProgramTest

sys.path.insert(0, str(ROOT / "scripts/measure"))
from compare_frameworks import read_suite
from measure_wide import random_tensor

BATCH_NORM = ["--shape", "8x64x56x56", "--axes", "0,2,3"]
REVERSED = ["--shape", "100x6x40", "--axes", "0,-1", "--strides", "-256,40,1"]

# Prints the origin of the row that each view gets.
LOOK_UP = """
#include <cstdio>
#include <redtune/operators.hpp>
#include <redtune/select.hpp>
#include <redtune/view.hpp>
#include "tuned.hpp"
using namespace redtune;
void look_up(const View& view, u32 misalignment_bytes = 0) {
  detail::Query query{problem_of(view), "Simulated GPU"};
  query.problem.traits.element_bytes = sizeof(float);
  query.problem.misalignment_bytes = misalignment_bytes;
  const TunedRow* row =
      detail::matching_row<tuned::Configs, Layout::tensor, Sum, float, detail::Entry::device>(query);
  std::puts(row == nullptr ? "none" : row->origin);
}
int main() {
  look_up({{8, 64, 56, 56}, {}, {0, 2, 3}});
  look_up({{8, 64, 3136}, {}, {-1, 0}});
  look_up({{100, 6, 40}, {-256, 40, 1}, {0, 2}});
  look_up({{512, 1024}, {}, {1}});
  look_up({{16, 64, 28, 56}, {}, {0, 2, 3}});
  look_up({{100, 6, 40}, {256, 40, 1}, {0, 2}});
  look_up({{8, 64, 56, 56}, {}, {0, 2, 3}}, 4);
}
"""


class Tensors(ProgramTest):
    def test_the_name_keeps_the_axes_and_strides_as_given(self) -> None:
        for flags, name in [
            (BATCH_NORM, "8x64x56x56/axes=0,2,3"),
            (REVERSED, "100x6x40/axes=0,-1/strides=-256,40,1"),
            (["--shape", "4x5", "--axes", "-1", "--strides", "-5,1"], "4x5/axes=-1/strides=-5,1"),
            (["--shape", "4x5", "--axes", " 0 ", "--strides", "0,1Ki"], "4x5/axes=0/strides=0,1024"),
            (["--shape", "4x0x5", "--axes", "1", "--layout", "Tensor"], "4x0x5/axes=1"),
        ]:
            with self.subTest(name):
                self.assertIn(f"tensor/sum/f32/{name} ", self.redtune("tune", *flags).stdout)

    def test_flaws_and_conflicts_are_named_even_without_a_gpu(self) -> None:
        for flags, complaint in [
            ("--shape 2x3x4 --axes 3", "axis 3 is out of range for 3 dimensions"),
            ("--shape 2x3x4 --axes 2,-1", "axes 2 and -1 are the same axis"),
            ("--shape 2x3x4 --axes 0,", "axes: '' is not a whole number"),
            ("--shape 2x3x4 --axes 0 --strides 4,1", "2 strides for 3 dimensions"),
            ("--shape 2x3 --axes 0 --strides -2^47,1", "reaches past"),
            ("--shape 1Tix1Tix4 --axes 0", "more than 2^47 elements"),
            ("--shape 1x1x1x1x1x1x1x1x2 --axes 0", "9 dimensions"),
            ("--shape 2x3x4", "unless axes"),
            ("--shape 2x3 --layout tensor", "needs axes"),
            ("--shape 2x3 --strides 3,1", "strides needs axes"),
            ("--shape 2x3 --axes 0 --layout rows", "axes is for layout tensor, not rows"),
            ("--shape 2..8x3 --axes 0", "not a range"),
            ("--shape 2x3 --axes 0 --memory pinned", "axes needs memory device"),
            ("--shape 2x3 --axes 0 --pitch 4", "axes and pitch"),
            ("--shape 2x3 --axes 0 --lengths equal:2", "axes and lengths"),
            ("--shape 2x3 --axes 0 --batch 2", "axes and batch"),
            ("--shape 2x3 --axes 0 --kernel k.json", "axes and kernel"),
            ("--input x.npy --axes 0 --strides 1", "strides and input"),
        ]:
            with self.subTest(flags):
                self.assertIn(complaint, self.redtune("tune", *flags.split(), status=2, gpus=0).stderr)

    def test_a_file_gives_the_shape(self) -> None:
        header = b"{'descr': '<i2', 'fortran_order': False, 'shape': (3, 4, 5), }".ljust(117) + b"\n"
        (self.folder / "x.npy").write_bytes(b"\x93NUMPY\x01\x00\x76\x00" + header + bytes(120))
        flags = ["tune", "--input", "x.npy", "--axes", "1"]
        self.assertIn("tensor/sum/i16/3x4x5/axes=1/input=x.npy", self.redtune(*flags).stdout)
        self.assertIn("holds 60 elements, not 3x4x6", self.refusal(*flags, "--shape", "3x4x6"))

    def test_the_space_has_the_default_and_only_variants_that_take_the_tensor(self) -> None:
        self.redtune("sweep", *BATCH_NORM, "--samples", "1", "-o", "r.json")
        [result] = self.read("r.json")["workloads"]
        configs = [json.dumps(one["config"]) for one in result["candidates"]]
        self.assertEqual(len(configs), len(set(configs)))
        self.assertEqual(
            set(result["variants"]), {"tensor_scalars", "tensor_scalars_x16", "tensor_runs", "tensor_runs_x8"}
        )
        self.assertEqual({one["verdict"] for one in result["candidates"]}, {"ok", "equivalent"})
        self.assertGreater(result["library_default"]["time_us"], 0)
        self.assertIn("kept axis", self.refusal("tune", *BATCH_NORM, "--variant", "tensor_columns"))

    def test_a_row_matches_only_its_tensor_unless_that_has_a_simpler_layout(self) -> None:
        self.write_suite(
            {"shape": [8, 64, 56, 56], "axes": [0, 2, 3]},
            {"shape": [100, 6, 40], "axes": [0, -1], "strides": [-256, 40, 1]},
            {"shape": "8x64x1024", "axes": -1},
        )
        self.redtune("tune", "--suite", "suite.json", "-o", "r.json", "--header", "tuned.hpp")
        self.assertEqual(self.redtune("header", "r.json").stdout, self.text("tuned.hpp"))
        self.assertEqual(self.text("tuned.hpp").count("Layout::rows"), 1)
        flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror", f"-isystem{ROOT}/kernels", "-I.", "-xc++", "-"]
        subprocess.run([os.environ["CXX"], *flags], input=LOOK_UP, text=True, cwd=self.folder, check=True)
        first, second, third = (f"measured on {name}" for name, _ in self.winners("r.json"))
        origins = subprocess.check_output([self.folder / "a.out"], text=True).splitlines()
        self.assertEqual(origins, [first, first, second, third, "none", "none", "none"])

    def test_the_built_in_suite_through_every_command(self) -> None:
        self.redtune("tune", "--suite", "tensors", "-o", "r.json")
        names = [name for name, _ in self.winners("r.json")]
        self.assertEqual(names, list(read_suite(ROOT / "suites/tensors.json")))
        for part in ("1", "2"):
            self.redtune("tune", "--suite", "tensors", "--shard", f"{part}/2", "-o", f"{part}.json")
        self.redtune("merge", "2.json", "1.json", "-o", "merged.json")
        self.redtune("tune", "--replay", "r.json", "-o", "replayed.json")
        for file in ("merged.json", "replayed.json"):
            self.assertEqual([name for name, _ in self.winners(file)], names)

        rows = csv.DictReader(self.redtune("report", "r.json", "--format", "csv").stdout.splitlines())
        self.assertEqual({row["workload"] for row in rows}, set(names))
        self.redtune("report", "r.json", "-o", "page.html")
        self.assertTrue(all(name in self.text("page.html") for name in names))
        self.redtune("report", "r.json", "--format", "gbench", "-o", "gbench.json")
        self.redtune("gate", "gbench.json", "--candidate", "gbench.json")
        self.redtune("gate", "r.json", "--candidate", "r.json")
        self.redtune("gate", "r.json", "--update")
        self.redtune("gate", "r.json")

    def test_a_report_with_a_damaged_tensor_is_refused(self) -> None:
        self.redtune("tune", *BATCH_NORM, "-o", "r.json")
        for change, complaint in [
            ({"axes": [0, 4]}, "axis 4 is out of range"),
            ({"axes": [0]}, "does not follow"),
            ({"axes": [0.5]}, "axes[0] is 0.5"),
            ({"layout": "rows", "shape": [2, 3]}, "problem.layout is tensor"),
        ]:
            report = self.read("r.json")
            report["workloads"][0]["workload"] |= change
            self.write("bad.json", json.dumps(report))
            self.assertIn(complaint, self.refusal("header", "bad.json"))

    def test_random_tensors_all_get_a_winner(self) -> None:
        script = [sys.executable, "-B", str(ROOT / "scripts/measure/measure_wide.py"), "tensors"]
        flags = ["--redtune", REDTUNE, "--count", "20", "--report", str(self.folder / "r.json")]
        done = subprocess.run([*script, *flags], capture_output=True, text=True, check=True)
        self.assertIn("20 of 20 workloads have a winner", done.stdout)
        rng = random.Random(1)
        self.assertEqual({len(random_tensor(rng)["shape"]) for _ in range(100)}, {3, 4, 5, 6})


if __name__ == "__main__":
    unittest.main()
