"""scripts/test-gpu on a made-up build folder, whose tests are shell commands."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/test-gpu"


def run(tests: dict[str, str], *flags: str, devices: int = 0, data: bool = False) -> tuple[int, str, str]:
    """The status, the last line and all the output."""
    with tempfile.TemporaryDirectory(suffix=" with space") as folder:
        program = Path(folder) / "redtune"
        program.write_text(f"#!/bin/sh\nexit {devices}\n")
        program.chmod(0o755)
        lines = ["add_test(unlabelled false)"]
        for name, command in tests.items():
            lines.append(f'add_test({name} sh -c "{command}")')
            lines.append(f"set_tests_properties({name} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)")
        (Path(folder) / "CTestTestfile.cmake").write_text("\n".join(lines))
        environment = {key: value for key, value in os.environ.items() if not key.startswith("REDTUNE_TEST_")}
        done = subprocess.run(
            [str(SCRIPT), "--built", folder, *flags],
            env=environment | ({"REDTUNE_TEST_DATA": folder} if data else {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
    return done.returncode, done.stdout.splitlines()[-1], done.stdout


class Script(unittest.TestCase):
    def test_runs_only_the_labelled_tests(self) -> None:
        status, last, _ = run({"a": "true", "b": "true"})
        self.assertEqual(status, 0)
        self.assertRegex(last, r"^GPU tests passed in \d+ s: 2 passed, 0 failed, 0 did not run")

    def test_a_failure_shows_its_output(self) -> None:
        status, last, output = run({"a": "true", "b": "echo off by one; false"})
        self.assertEqual(status, 1)
        self.assertIn("1 passed, 1 failed", last)
        self.assertIn("--- b failed\noff by one", output)

    def test_a_skip_fails(self) -> None:
        for command in ("exit 77", "seq 2000; echo 'OK (skipped=1)'"):
            status, last, _ = run({"a": command})
            self.assertEqual(status, 1)
            self.assertIn("0 failed, 1 did not run", last)

    def test_outside_data_is_optional_until_it_is_named(self) -> None:
        self.assertEqual(run({"OutsideData.Nist": "exit 77"})[0], 0)
        self.assertEqual(run({"OutsideData.Nist": "exit 77"}, data=True)[0], 1)

    def test_a_hang_is_cut_short(self) -> None:
        status, last, _ = run({"a": "exec sleep 10"}, "--timeout", "0.2")
        self.assertEqual(status, 1)
        self.assertIn("1 failed", last)

    def test_the_rotation_reaches_the_tests_and_the_summary(self) -> None:
        for flags, rotation in (([], r"\d+"), (["--all-variants"], "all")):
            _, last, output = run({"a": "printenv REDTUNE_TEST_ROTATION; false"}, *flags)
            self.assertRegex(last, f"REDTUNE_TEST_ROTATION={rotation}$")
            self.assertIn(f"--- a failed\n{last.rpartition('=')[2]}\n", output)

    def test_no_tests_is_a_failure(self) -> None:
        self.assertEqual(run({})[:2], (1, "GPU tests FAILED: CTest ran none"))

    def test_no_gpu_is_named(self) -> None:
        status, last, _ = run({"a": "true"}, devices=3)
        self.assertEqual(status, 3)
        self.assertIn("needs a GPU", last)


if __name__ == "__main__":
    unittest.main(verbosity=2)
