"""Seeded files as NumPy writes them, with NumPy's answers, for checking `redtune reduce`."""

import json
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def wide(x: Array) -> Array:
    return x.astype(np.float64)


# Each reduces the last axis.
OPERATORS: dict[str, Callable[[Array], Any]] = {
    "sum": lambda x: (wide(x) if x.dtype.kind == "f" else x).sum(-1),
    "argmax": lambda x: x.argmax(-1),
    "var": lambda x: wide(x).var(-1),
    "minmax": lambda x: np.stack([x.min(-1), x.max(-1)], -1),
    "mean": lambda x: wide(x).mean(-1),
    "count": lambda x: np.count_nonzero(x, -1),
    "argmin": lambda x: x.argmin(-1),
    "min": lambda x: x.min(-1),
    "norm": lambda x: np.linalg.norm(wide(x), axis=-1),
    "max": lambda x: x.max(-1),
}
ROUNDED = ("sum", "var", "mean", "norm")
DTYPES = ("<f4", "<i4", "<f2", "u1", ">f8", "<i8", "?", ">u2", "i1", "<f8", "<u4", ">i2", "<u8")
LAYOUTS = ("whole", "rows", "columns", "segments")
SHAPES = ((700, 1001), (30011, 3), (5, 300007), (17, 40, 33), (1500007,), (3, 2, 9, 1000), (1, 1))


class Case(NamedTuple):
    name: str
    arguments: list[str | Path]
    expected: Array
    tolerance: float  # Relative. Rounded results are of positive data, so nothing cancels.
    output: Path | None


def random_array(random: np.random.Generator, dtype: str, shape: tuple[int, ...], op: str) -> Array:
    kind = np.dtype(dtype).kind
    if kind == "b":
        return np.asarray(random.random(shape) < 0.3)
    if kind == "f":
        values = np.asarray(random.random(shape) - (0 if op in ROUNDED else 0.5)).astype(dtype)
        if op in ("argmax", "min") and values.size > 0:
            values.flat[random.integers(values.size, size=2)] = np.nan
        return values
    limits = np.iinfo(dtype)
    low = 0 if op in ROUNDED[1:] else limits.min
    return np.asarray(random.integers(low, limits.max, shape, np.dtype(dtype).newbyteorder("="))).astype(
        dtype
    )


def make_case(
    path: Path, random: np.random.Generator, array: Array, op: str, layout: str, style: int
) -> Case:
    arguments: list[str | Path] = [path, "--op", op, "--layout", layout]
    with path.open("wb") as file:
        np.lib.format.write_array(file, array, version=(1 + style % 3, 0))
    reduce = OPERATORS[op]
    if layout == "segments":
        cuts = (random.random(200) ** 6 * array.size).astype(np.int64)
        # NumPy has an answer for an empty segment only with some operators.
        offsets = np.sort(cuts) if op in ("sum", "count", "norm") else np.unique([0, *cuts, array.size])
        np.save(path.with_suffix(".offsets.npy"), offsets.astype(("<i4", "<i8", ">u4")[style % 3]))
        arguments += ["--offsets", path.with_suffix(".offsets.npy")]
        flat = array.ravel()
        expected = np.array([reduce(flat[begin:end]) for begin, end in pairwise(offsets)])
    elif layout == "columns":
        expected = np.asarray(reduce(np.moveaxis(array, 0, -1)))
    else:
        expected = np.asarray(reduce(array if layout == "rows" else array.ravel()))
    output = path.with_suffix(".out.npy") if style % 5 == 0 else None
    arguments += ["-o", output] if output else ["--json"]
    if style % 7 < 4:
        arguments += ["--chunk", "64Ki"]
    narrow = array.dtype.kind == "f" and array.dtype.itemsize <= 4
    rounded = op in ROUNDED and expected.dtype.kind == "f"
    order = "Fortran" if np.isfortran(array) else "C"
    name = f"{layout} {op} {array.dtype.str} {array.shape} {order} style {style}"
    return Case(name, arguments, expected, (4e-6 if narrow else 1e-10) if rounded else 0, output)


def write_cases(folder: Path) -> Iterator[Case]:
    """Every operator in every layout, going round the types, shapes and orders; then scalars and empties."""
    random = np.random.default_rng(2024)
    plans: list[tuple[str, str, str, tuple[int, ...]]] = [
        (op, layout, DTYPES[(4 * i + j) % len(DTYPES)], SHAPES[(4 * i + j) % len(SHAPES)])
        for i, op in enumerate(OPERATORS)
        for j, layout in enumerate(LAYOUTS)
    ]
    plans += [("sum", "whole", "<f4", ()), ("sum", "whole", "<f4", (0,)), ("sum", "rows", "<f4", (0, 5))]
    plans += [("sum", "rows", "<f4", (5, 0)), ("sum", "columns", "<f4", (0, 5))]
    for number, (op, layout, dtype, shape) in enumerate(plans):
        array = random_array(random, dtype, shape, op)
        if len(shape) > 1 and random.random() < 0.4:
            array = np.asfortranarray(array)
        yield make_case(folder / f"{number}.npy", random, array, op, layout, int(random.integers(105)))


def mismatch(case: Case, printed: str) -> str:
    """Names the first wrong result; empty if all are right."""
    real = case.expected.dtype.kind == "f"
    if case.output:
        found = np.load(case.output)
        if found.shape != case.expected.shape:
            return f"shape {found.shape}, not {case.expected.shape}"
    else:
        found = np.array(json.loads(printed)["result"], object)
    if found.size != case.expected.size:
        return f"{found.size} numbers, not {case.expected.size}"
    found, expected = (x.ravel().astype(np.float64 if real else object) for x in (found, case.expected))
    right = np.isclose(found, expected, case.tolerance, 0, equal_nan=True) if real else found == expected
    wrong = np.flatnonzero(~right)
    if wrong.size == 0:
        return ""
    first = wrong[0]
    return f"{wrong.size} of {right.size} wrong; number {first} is {found[first]}, not {expected[first]}"
