"""redtune-bench on a simulated GPU."""

import os
import sys
import unittest
from pathlib import Path

from programs import ProgramTest

BENCH = os.environ["REDTUNE_BENCH"]
COMPARE = Path("/usr/share/benchmark/compare.py")  # From libbenchmark-tools.
LARGEST = "whole/sum/f32/268435456/manual_time"


class Bench(ProgramTest):
    def record(self, name: str) -> None:
        self.call(BENCH, "r.json", "--benchmark_repetitions=9", f"--benchmark_out={name}")

    def test_cases_are_listed_without_a_gpu(self) -> None:
        names = self.call(
            BENCH, "r.json", "--benchmark_list_tests", "--benchmark_filter=268435456", gpus=0
        ).stdout
        subjects = ["best", "floor", "default", "cub", "thrust", "empty_kernel"]
        self.assertEqual(names.split(), [f"{subject}/{LARGEST}" for subject in subjects])
        self.assertIn("no GPU", self.call(BENCH, "r.json", gpus=0, status=3).stderr)

    def test_times_and_rates_are_the_timers(self) -> None:
        self.record("bench.json")
        best = self.read("r.json")["workloads"][-1]["best"]
        row = next(
            row for row in self.read("bench.json")["benchmarks"] if row["name"] == f"best/{LARGEST}_median"
        )
        self.assertAlmostEqual(row["real_time"] / best["time_us"], 1, delta=0.02)
        self.assertAlmostEqual(row["bytes_per_second"] / 1e9 / best["gb_per_s"], 1, delta=0.02)
        self.assertAlmostEqual(row["percent_of_peak"] / best["percent_of_peak"], 1, delta=0.02)
        self.redtune("gate", "bench.json", "--candidate", "bench.json")

    def test_a_case_that_cannot_run_is_no_success(self) -> None:
        report = self.read("r.json")
        report["workloads"][0]["best"]["config"]["variant"] = "retired"
        self.write("r.json", report)
        self.assertIn("ERROR OCCURRED", self.call(BENCH, "r.json", status=3).stdout)

    def test_bad_usage(self) -> None:
        self.assertIn("--benchmark_typo", self.call(BENCH, "r.json", "--benchmark_typo", status=2).stderr)
        self.assertIn("suite.json: format", self.call(BENCH, "suite.json", status=2).stderr)

    @unittest.skipUnless(COMPARE.exists(), "Google's compare.py is not installed")
    def test_googles_compare_reads_it_and_the_export(self) -> None:
        self.record("bench.json")
        self.redtune("report", "r.json", "--format", "gbench", "-o", "export.json")
        table = self.call(
            sys.executable, COMPARE, "--no-color", "benchmarks", "export.json", "bench.json"
        ).stdout
        self.assertIn(f"best/{LARGEST}_pvalue", table)
        table = self.call(
            sys.executable, COMPARE, "--no-color", "filters", "bench.json", "^cub", "^best"
        ).stdout
        self.assertIn("OVERALL_GEOMEAN", table)

    @unittest.skipUnless(COMPARE.exists(), "Google's compare.py is not installed")
    def test_googles_compare_shows_a_change_in_the_exports_aggregates(self) -> None:
        self.write_faster("faster.json")
        for name in ["r", "faster"]:
            self.redtune("report", f"{name}.json", "--format", "gbench", "-o", f"{name}-export.json")
        words = ["--no-color", "-a", "benchmarks", "r-export.json", "faster-export.json"]
        self.assertRegex(
            self.call(sys.executable, COMPARE, *words).stdout, rf"best/{LARGEST}_median +-0\.1000"
        )


if __name__ == "__main__":
    unittest.main()
