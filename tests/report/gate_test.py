"""redtune gate as a user runs it. Its decisions are tested in tests/gate."""

import unittest
from xml.etree import ElementTree

from programs import REDTUNE, ROOT, ProgramTest


class Gate(ProgramTest):
    def test_a_regression_fails_until_the_baseline_is_updated(self) -> None:
        self.write_faster("baseline.json")
        stored = self.text("baseline.json")
        outputs = ["--junit", "gate.xml", "--markdown", "gate.md", "--json", "gate.json"]
        self.assertIn("REGRESSION", self.redtune("gate", "baseline.json", *outputs, status=1).stdout)
        self.assertEqual(len(ElementTree.fromstring(self.text("gate.xml")).findall(".//failure")), 1)
        self.assertIn("### Failed", self.text("gate.md"))
        self.assertEqual(
            [entry["verdict"] for entry in self.read("gate.json")["workloads"]], ["same", "same", "slower"]
        )
        self.redtune("gate", "baseline.json", "--threshold", "20%")
        self.redtune("gate", "baseline.json", "--against", str(ROOT))
        self.assertEqual(self.text("baseline.json"), stored)
        self.assertIn("Updated", self.redtune("gate", "baseline.json", "--update").stdout)
        self.assertIn("Passed", self.redtune("gate", "baseline.json").stdout)

    def test_a_marked_baseline_is_not_judged_until_it_is_repaired(self) -> None:
        report = self.read("r.json")
        report["workloads"][-1]["warnings"] = ["some samples were disturbed: another process"]
        self.write("marked.json", report)
        for words in [[], ["--against", str(ROOT)], ["--candidate", "r.json"]]:
            self.assertIn("was disturbed", self.redtune("gate", "marked.json", *words, status=3).stdout)
        self.redtune("gate", "r.json", "--candidate", "marked.json", status=3)
        self.redtune("gate", "marked.json", "--update")
        self.redtune("gate", "marked.json")

    def test_an_operator_needs_its_old_copy_and_no_old_kernels(self) -> None:
        for name in ["ci", "src", "base/src"]:
            (self.folder / name).mkdir(parents=True)
        (self.folder / "src/op.hpp").touch()
        operator = ["--operator", "src/op.hpp", "--op", "Op", "--shape", "16Mi", "--variant", "tagged"]
        self.redtune("tune", *operator, "-o", "ci/op.json")
        self.assertEqual(
            self.read("ci/op.json")["workloads"][0]["workload"]["operator"]["file"], "../src/op.hpp"
        )
        words = ["gate", "ci/op.json", "--against", "base"]
        self.assertIn("base has no other copy of src/op.hpp", self.redtune(*words, status=2).stderr)
        (self.folder / "base/src/op.hpp").touch()
        self.assertIn("against the code in base", self.redtune(*words).stdout)

    def test_an_old_checkout_without_any_timed_code_leaves_the_stored_times(self) -> None:
        self.write_faster("old times.json")
        (self.folder / "base").mkdir()
        self.assertIn(
            "whole old checkout", self.redtune("gate", "r.json", "--against", "base", status=2).stderr
        )
        self.write("base/r.json", self.read("r.json"))
        self.assertIn("stored times are used", self.redtune("gate", "r.json", "--against", "base").stdout)
        (self.folder / "base/.git").mkdir()
        self.assertIn(
            "REGRESSION", self.redtune("gate", "old times.json", "--against", "base", status=1).stdout
        )

    def test_a_small_baseline_gives_the_same_verdicts_and_header(self) -> None:
        self.write_faster("full.json")
        self.redtune("report", "full.json", "--baseline", "-o", "small.json")
        for full, small in zip(
            *(self.read(name)["workloads"] for name in ("full.json", "small.json")), strict=True
        ):
            self.assertEqual((len(small["candidates"]), len(small["variants"]), small["peers"]), (1, 1, {}))
            self.assertEqual(sum(small["omitted"].values()), len(full["candidates"]) - 1)
        for command, status in [("gate", 1), ("header", 0)]:
            self.assertEqual(
                self.redtune(command, "small.json", status=status).stdout,
                self.redtune(command, "full.json", status=status).stdout.replace("full.json", "small.json"),
            )
        self.redtune("gate", "small.json", "--update")
        self.redtune("gate", "small.json")
        self.assertEqual(self.read("small.json")["workloads"][0]["peers"], {})
        self.assertIn("The winning launch", self.redtune("report", "small.json", "--format", "html").stdout)

    def test_no_gpu_is_one_line_and_an_error_in_junit(self) -> None:
        done = self.redtune("gate", "r.json", "--junit", "gate.xml", gpus=0, status=3)
        self.assertEqual((done.stdout, done.stderr), ("", "redtune: no GPU was found\n"))
        self.assertEqual(len(ElementTree.fromstring(self.text("gate.xml")).findall(".//error")), 3)
        self.redtune("gate", "r.json", "--candidate", "r.json", gpus=0)

    def test_bad_usage_names_the_cause(self) -> None:
        for words, cause in [
            (["--against", "."], "no kernel headers"),
            (["--kernel-dir", "."], "no kernel headers"),
            (["--candidate", "r.json", "--update"], "excludes"),
            (["--threshold", "-1%"], "--threshold"),
            (["--min-change-us", "nan"], "--min-change-us"),
            (["--json", "r.json"], "it is the input"),
            (["--junit", "absent/gate.xml"], "absent/gate.xml"),
        ]:
            self.assertIn(cause, self.redtune("gate", "r.json", *words, status=2).stderr)

    def test_the_cmake_function_adds_a_test(self) -> None:
        self.write_faster("old times.json")
        (self.folder / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 4.4)
            project(user NONE)
            include("{ROOT}/cmake/RedtuneGate.cmake")
            enable_testing()
            redtune_add_gate(lenient BASELINE "old times.json" THRESHOLD 20% PROGRAM "{REDTUNE}")
            redtune_add_gate(strict BASELINE "old times.json" CANDIDATE r.json PROGRAM "{REDTUNE}")
        """)
        self.call("cmake", "-B", "build")
        self.assertIn(
            "1 tests failed out of 2",
            self.call("ctest", "--test-dir", "build", "-L", "gate", status=8).stdout,
        )
        self.assertIn("REGRESSION", self.text("build/strict.md"))

    def test_the_script_counts_runs(self) -> None:
        # The simulated GPU compiles nothing, so the planted spin costs nothing, and the table must say so.
        script = [
            f"{ROOT}/scripts/measure/gate_rates.py",
            "--redtune",
            REDTUNE,
            "--out",
            "rates",
            "--baseline",
            "r.json",
        ]
        table = self.call(*script, "--unchanged", "2", "--small", "1", "--large", "0").stdout
        self.assertIn("| unchanged | 2 | 2 | 0 | 0 | 0 |", table)
        self.assertRegex(table, r"16777216 slower by -?0\.\d+% \| 1 \| 1 \| 0 \|")
        self.assertIn("clock64()", self.text("rates/slow3/redtune/kernel.cuh"))


if __name__ == "__main__":
    unittest.main()
