"""`redtune reduce` as a user runs it. $REDTUNE is the program."""

import json
import os
import struct
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
OPERATORS = ["sum", "argmax", "meanvar", "absmax", "argmin", "minmax", "count", "mean"]
DTYPES = ["<f4", ">i2", "?", "<f2", ">f8"]


def random_case(number: int) -> tuple[Array, tuple[int, ...], str]:
    """An array of small whole numbers, with many ties; the axes; the operator."""
    random = np.random.default_rng(number)
    rank = 1 + number * 3 // 2 % 8
    op = OPERATORS[number % len(OPERATORS)]
    shape = random.integers(1, max(4, int(100_000 ** (1 / rank))), rank)
    if op in ("sum", "count") and number % 3 == 0:
        shape[random.integers(rank)] = 0
    array = random.integers(-9, 10, tuple(shape)).astype(DTYPES[number % len(DTYPES)])
    if array.dtype == bool:
        array = random.random(array.shape) < 0.3
    axes = random.permutation(rank)[: rank if number % 7 == 1 else random.integers(1, max(rank, 2))]
    signed = tuple(int(axis - rank * random.integers(2)) for axis in axes)
    return (np.asfortranarray(array) if random.integers(2) else array), signed, op


def numpy_result(array: Array, axes: tuple[int, ...], op: str) -> Array:
    x = array.astype(np.float64)
    if op.startswith("arg"):  # NumPy's takes one axis, so join ours in C order.
        moved = np.moveaxis(x, sorted(axis % x.ndim for axis in axes), range(-len(axes), 0))
        return np.asarray(getattr(np, op)(moved.reshape(*moved.shape[: -len(axes)], -1), axis=-1))
    pairs = {"meanvar": ("mean", "var"), "minmax": ("min", "max")}
    if op in pairs:
        return np.stack([getattr(np, part)(x, axis=axes) for part in pairs[op]], axis=-1)
    if op == "absmax":
        return np.asarray(np.abs(x).max(axis=axes))
    return np.asarray(getattr(np, "count_nonzero" if op == "count" else op)(x, axis=axes))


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
            "reduce data.npy --axes 2": "axis 2 is out of range",
            "reduce data.npy --axes 1,-1": "the same axis",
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

    def sum_or_skip(self) -> subprocess.CompletedProcess[str]:
        done = self.redtune("reduce data.npy")
        if "no usable GPU" in done.stderr:
            self.assertEqual(done.returncode, 3)
            self.skipTest("no GPU")
        return done

    def test_axes_agree_with_numpy(self) -> None:
        self.sum_or_skip()
        cases = [random_case(number) for number in range(40)]
        commands = []
        for number, (array, axes, op) in enumerate(cases):
            np.save(self.folder / f"{number}.npy", array)
            listed = ",".join(map(str, axes))
            chunk = "--chunk 4Ki" if number % 3 == 1 else ""
            commands.append(f"reduce {number}.npy --op {op} --axes={listed} {chunk} -o {number}-out.npy")
        with ThreadPoolExecutor(8) as pool:
            runs = list(pool.map(self.redtune, commands))
        for number, (array, axes, op) in enumerate(cases):
            with self.subTest(commands[number], shape=array.shape, dtype=array.dtype.str):
                self.assertEqual(runs[number].returncode, 0, runs[number].stderr)
                result = np.load(self.folder / f"{number}-out.npy")
                expected = numpy_result(array, axes, op)
                self.assertEqual(result.shape, expected.shape)
                tolerance = 1e-5 if op.startswith("mean") else 0
                np.testing.assert_allclose(
                    result.astype(np.float64), expected, rtol=tolerance, atol=tolerance
                )

    def test_prints_the_results(self) -> None:
        done = self.sum_or_skip()
        self.assertEqual(done.stdout, "28\n", done.stderr)
        self.assertEqual(self.redtune("reduce data.npy --op argmax --layout rows").stdout, "1\n0\n")
        done = self.redtune("reduce data.npy --op minmax --layout columns --json")
        self.assertEqual(json.loads(done.stdout), {"result": [[4, 7], [0, 9], [1, 7]]})
        self.assertEqual(
            self.redtune("reduce data.npy --op meanvar --axes 0").stdout, "5.5 2.25\n4.5 20.25\n4 9\n"
        )


if __name__ == "__main__":
    unittest.main(verbosity=2)
