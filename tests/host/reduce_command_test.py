"""`redtune reduce` as a user runs it. $REDTUNE is the program."""

import json
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path


class Reduce(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.write("data.npy", "<i4", (2, 3), [4, 9, 1, 7, 0, 7])

    def write(self, name: str, dtype: str, shape: tuple[int, ...], values: list[int]) -> None:
        header = repr({"descr": dtype, "fortran_order": False, "shape": shape}).encode() + b"\n"
        start = b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header
        (self.folder / name).write_bytes(start + struct.pack(f"<{len(values)}i", *values))

    def redtune(self, words: str) -> subprocess.CompletedProcess[str]:
        command = [os.environ["REDTUNE"], *words.split()]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def test_bad_input_is_named_before_the_gpu_is_needed(self) -> None:
        self.write("short.npy", "<i4", (7,), [1, 2])
        self.write("complex.npy", "<c8", (1,), [1, 2])
        self.write("down.npy", "<i4", (3,), [0, 4, 3])
        self.write("far.npy", "<i4", (2,), [0, 7])
        for words, cause in {
            "reduce short.npy": "truncated",
            "reduce complex.npy": "<c8",
            "reduce missing.npy": "missing.npy",
            "reduce data.npy --op median": "median",
            "reduce data.npy --offsets down.npy": "decrease",
            "reduce data.npy --offsets far.npy": "overruns",
            "reduce data.npy -o data.npy": "data.npy",
            "tune --input short.npy": "truncated",
            "tune --input data.npy --offsets far.npy": "overruns",
            "tune --shape 1Mi --offsets down.npy": "decrease",
            "tune --input data.npy -o data.npy": "data.npy",
        }.items():
            with self.subTest(words):
                done = self.redtune(words)
                self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
                self.assertIn(cause, done.stderr)

    def test_prints_the_results(self) -> None:
        done = self.redtune("reduce data.npy")
        if "no usable GPU" in done.stderr:
            self.assertEqual(done.returncode, 3)
            self.skipTest("no GPU")
        self.assertEqual(done.stdout, "28\n", done.stderr)
        self.assertEqual(self.redtune("reduce data.npy --op argmax --layout rows").stdout, "1\n0\n")
        done = self.redtune("reduce data.npy --op minmax --layout columns --json")
        self.assertEqual(json.loads(done.stdout), {"result": [[4, 7], [0, 9], [1, 7]]})


if __name__ == "__main__":
    unittest.main(verbosity=2)
