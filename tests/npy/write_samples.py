"""Has NumPy write the arrays that npy_test.cpp reads: write_samples.py FOLDER.

Each NAME.npy comes with NAME.raw, its elements in C order and native byte order.
"""

import itertools
import sys
from pathlib import Path

import numpy as np

DTYPES = ["b1", "f2", "f4", "f8", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]
SHAPES = [(), (0,), (7,), (3, 5), (1, 4), (3, 0, 2), (2, 3, 1, 4)]


def main() -> None:
    folder = Path(sys.argv[1])
    (folder / "unsupported").mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(1)
    cases = itertools.product(DTYPES, SHAPES, "<>", [False, True])
    for number, (dtype, shape, byte_order, fortran) in enumerate(cases):
        native = np.asarray(random.integers(0, 100, shape)).astype(dtype)
        stored = native.astype(byte_order + dtype, order="F" if fortran else "C")
        with (folder / f"{number}.npy").open("wb") as file:
            np.lib.format.write_array(file, stored, version=(1 + number % 3, 0))
        (folder / f"{number}.raw").write_bytes(native.tobytes())
    for name, dtype in {"complex": "c8", "text": "U3", "object": "O", "record": "f4,i4"}.items():
        np.save(folder / "unsupported" / name, np.zeros(2, dtype))
    np.savez(folder / "unsupported" / "archive", np.zeros(2))


if __name__ == "__main__":
    main()
