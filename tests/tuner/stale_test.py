"""Journals, shards and Slurm folders never serve results of files that have since changed."""

import os
import shutil
import subprocess
import unittest
from collections.abc import Callable

import numpy as np
from program import REDTUNE, ROOT, SMALL, TOO_LARGE, ProgramTest

SUITE = ["--suite", "suite.json", *SMALL]

# Runs each job at once, and goes on after a failure.
SBATCH = """#!/usr/bin/env bash
tasks=1
while [[ $1 == --* ]]; do
  [[ $1 == --array=* ]] && tasks=${1##*-}
  shift
done
for ((task = 1; task <= tasks; ++task)); do
  SLURM_ARRAY_TASK_ID=$task bash "$@" >&2
  echo $? >last-status
done
echo 1
"""


class Resume(ProgramTest):
    def measures(self, *words: str) -> bool:
        with subprocess.Popen(
            [REDTUNE, *words],
            cwd=self.folder,
            env=os.environ | {"SIMULATED_STALL": "1"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            assert process.stderr is not None
            stalled = "stalled\n" in process.stderr
            process.kill()
        return stalled

    def expect_measured_after(self, workload: dict[str, str], edit: Callable[[], object]) -> None:
        self.write_suite(workload, TOO_LARGE)
        words = ["tune", "--suite", "suite.json", "--block", "256", "-o", "r.json", "--resume"]
        self.refusal(*words)
        self.assertIsNotNone(self.read("r.json")["workloads"][0]["best"])
        self.assertFalse(self.measures(*words))
        edit()
        self.assertTrue(self.measures(*words))

    def test_other_offsets_of_the_same_count_and_total(self) -> None:
        path = self.folder / "offsets.npy"
        np.save(path, [0, 10, 20, 4096])
        self.expect_measured_after({"offsets": "offsets.npy"}, lambda: np.save(path, [0, 10, 21, 4096]))

    def test_other_elements(self) -> None:
        path = self.folder / "x.npy"
        np.save(path, np.zeros(4096, "f4"))
        self.expect_measured_after({"input": "x.npy"}, lambda: np.save(path, np.ones(4096, "f4")))

    def test_a_file_that_an_operator_includes(self) -> None:
        self.write("op.hpp", '#include "detail/step.hpp"\nstruct Mine {};\n')
        self.write("detail/step.hpp", "// 1")
        workload = {"shape": "1Mi", "operator": "op.hpp", "op": "Mine"}
        self.expect_measured_after(workload, lambda: self.write("detail/step.hpp", "// 2"))

    def test_a_kernel_folder_and_what_it_includes_from_outside(self) -> None:
        self.write("k/redtune/extra.hpp", f'#include "{self.folder}/outside.h"\n')
        self.write("outside.h", "// 1")
        self.write_suite({"shape": "1Mi"}, TOO_LARGE)
        words = ["tune", *SUITE, "--kernel-dir", "k", "-o", "r.json", "--resume"]
        self.refusal(*words)
        for name in ("k/redtune/extra.hpp", "outside.h"):
            self.assertNotIn("cannot resume", self.refusal(*words))
            before = self.text(name)
            self.write(name, before + "// 2")
            self.assertIn("cannot resume", self.refusal(*words))
            self.write(name, before)


class Shards(ProgramTest):
    def tune_shard(self, index: int, status: int = 0) -> None:
        self.redtune("tune", *SUITE, "--shard", f"{index}/2", "-o", f"{index}.json", status=status)

    def test_shards_of_different_data_do_not_merge(self) -> None:
        self.write_suite({"shape": "1Mi"}, {"input": "x.npy"})
        for index in (1, 2):
            np.save(self.folder / "x.npy", np.full(4096, index, "f4"))
            self.tune_shard(index)
        self.assertIn("its identity", self.refusal("merge", "1.json", "2.json", "-o", "m.json"))
        self.tune_shard(1)
        self.redtune("merge", "1.json", "2.json", "-o", "m.json")

    def test_a_failed_workload_or_a_missing_shard_shows_in_the_status(self) -> None:
        self.write_suite(TOO_LARGE, {"shape": "1Mi"}, {"shape": "2Mi"})
        self.tune_shard(1, status=2)
        self.tune_shard(2)
        lack = f"no winner for whole/sum/f32/{2**40}"
        self.assertIn(lack, self.redtune("merge", "1.json", "2.json", "-o", "m.json", status=3).stderr)
        self.assertEqual(len(self.read("m.json")["workloads"]), 3)
        self.assertIn(lack, self.refusal("header", "m.json", "-o", "tuned.hpp"))
        self.assertIn("only 1 of a run's 2 shards", self.refusal("header", "2.json", "-o", "tuned.hpp"))
        self.assertNotIn("tuned.hpp", self.files())
        self.assertIn("f32/2097152", self.redtune("header", "m.json", "--partial").stdout)


class Slurm(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("bin/sbatch", SBATCH)
        (self.folder / "bin/sbatch").chmod(0o755)
        shutil.copy(REDTUNE, self.folder / "bin/redtune")
        self.write_suite({"shape": "1Mi"}, {"shape": "2Mi"})
        self.assertEqual(self.submit(), 2)

    def submit(self, merge_status: int = 0, gpus: int = 1) -> int:
        """Returns how many of the two shards did not keep their report."""
        environment = {
            "PATH": f"{self.folder}/bin:{os.environ['PATH']}",
            "REDTUNE": "redtune",
            "SIMULATED_GPUS": str(gpus),
        }
        done = subprocess.run(
            [ROOT / "scripts/slurm/submit", "run", "2", "--", *SUITE],
            cwd=self.folder,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            check=True,
        )
        self.assertEqual(int(self.text("last-status")), merge_status, done.stderr)
        return 2 - done.stderr.count("is up to date")

    def test_only_a_change_is_measured_again(self) -> None:
        self.assertEqual(self.submit(), 0)
        self.write_suite({"shape": "1Mi"}, {"shape": "4Mi"})
        self.assertEqual(self.submit(), 2)
        self.assertIn("f32/4194304", self.text("run/tuned.hpp"))
        self.assertNotIn("f32/2097152", self.text("run/report.json"))

    def test_a_new_program_sets_the_old_one_s_journal_aside(self) -> None:
        self.write_suite({"shape": "1Mi"}, {"shape": "2Mi"}, TOO_LARGE)
        self.submit(merge_status=3)
        self.write_suite({"shape": "1Mi"}, {"shape": "2Mi"})
        self.assertTrue((self.folder / "run/shard-1.json.journal").exists())
        with (self.folder / "bin/redtune").open("ab") as program:
            program.write(b"rebuilt")
        self.assertEqual(self.submit(), 2)
        self.assertTrue((self.folder / "run/shard-1.json.journal.old").exists())

    def test_old_shards_do_not_stand_in_for_failed_ones(self) -> None:
        header = self.text("run/tuned.hpp")
        self.write_suite({"shape": "1Mi"}, {"shape": "4Mi"})
        self.submit(merge_status=3, gpus=0)
        self.assertEqual(self.text("run/tuned.hpp"), header)


if __name__ == "__main__":
    unittest.main()
