"""Runs Kernel Tuner on the space that a spec describes, for an f32 sum with one result."""

import json
import os
import time
from pathlib import Path


def time_kernel_tuner(spec_file: Path, elements: int, seconds: float, cache: Path) -> tuple[int, float]:
    """How many configs it takes, and in how long, without its imports and its CUDA start-up."""
    os.environ["CUPY_CACHE_DIR"] = str(cache)  # CuPy reads this as it is imported.
    import cupy
    import kernel_tuner
    import numpy as np

    spec = json.loads(spec_file.read_text())
    multiprocessors = cupy.cuda.Device().attributes["MultiProcessorCount"]
    cupy.zeros(1).copy()
    space = {name: values for name, values in spec["parameters"].items() if isinstance(values, list)}
    space["BLOCK"] = spec["block"]
    space["GRID"] = [int(grid.removesuffix("sm")) * multiprocessors for grid in spec["grid"]]
    # Kernel Tuner's macros cannot replace the file's own.
    lines = (spec_file.parent / spec["source"]).read_text().splitlines()
    source = "\n".join(line for line in lines if not line.startswith("#define"))
    data = np.random.default_rng(1).choice(np.array([-1, 1], np.float32), elements)
    start = time.perf_counter()
    results, _ = kernel_tuner.tune_kernel(
        spec["kernel"],
        source,
        "GRID",
        [data, np.zeros(1, np.float32), np.int32(elements)],
        space,
        block_size_names=["BLOCK"],
        grid_div_x=[],
        answer=[None, data.sum(keepdims=True), None],
        lang="CUPY",
        compiler_options=["--std=c++17"],
        strategy="random_sample",
        strategy_options={"fraction": 1.0, "time_limit": seconds},
        quiet=True,
    )
    return len(results), time.perf_counter() - start
