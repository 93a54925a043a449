#!/usr/bin/env python3
"""Configs per second of redtune and of Kernel Tuner, on one kernel and one space.

Needs a GPU, and `pip install kernel_tuner cupy-cuda13x`. Both tuners check every config's result.
redtune is timed as a whole process, on the whole space. Kernel Tuner is timed without its imports and its
CUDA start-up, on a random sample: as it comes, and set up so that launch parameters cause no compile.
"""

import argparse
import json
import math
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
ELEMENTS = 1 << 24

# Kernel Tuner makes one plain launch with at most 48 KiB of Ns, which leaves these variants and sizes.
LOADS_PER_THREAD = {"tagged": 4, "tagged_x2": 2, "tagged_x8": 8, "ticket": 4, "atomic_block": 4}
# Kernel Tuner makes a macro of each name, so they must not be words that the kernel's headers use.
SPACE: dict[str, list[Any]] = {
    "VARIANT": list(LOADS_PER_THREAD),
    "block_size_x": list(range(128, 1025, 32)),
    "BLOCKS_PER_SM": list(range(1, 11)),
    "SHARED_BYTES": list(range(0, 32768, 4096)),
}

SOURCE = f"""
#include "redtune/kernel.cuh"

template <redtune::Variant V>
__global__ void sum(const float* input, float* output, float* partials, redtune::u64* zeroed) {{
  redtune::Args args{{}};
  args.input = input;
  args.output = output;
  args.partials = partials;
  args.zeroed = zeroed;
  args.rows = 1;
  args.columns = args.pitch = args.length = {ELEMENTS};
  redtune::detail::run_variant<V, redtune::Stage::main, float>(
      args, redtune::bind_to<float>(redtune::Sum{{}}), redtune::detail::this_block());
}}
"""

# With no macros the source never changes, so CuPy's cache serves all but one compile a variant.
NO_RECOMPILES = {"defines": {}, "iterations": 1}
# A name, options for tune_kernel, and a share of the time.
KERNEL_TUNER_RUNS: list[tuple[str, dict[str, Any], float]] = [
    ("as it comes", {}, 0.5),
    ("no recompiles, cold cache", NO_RECOMPILES, 0.3),
    ("no recompiles, warm cache", NO_RECOMPILES, 0.2),
]

Run = dict[str, Any]


def run_of(name: str, configs: int, seconds: float) -> Run:
    return {"name": name, "configs": configs, "seconds": seconds, "configs_per_s": configs / seconds}


def time_redtune(program: Path, folder: Path) -> Iterator[Run]:
    report = folder / "report.json"
    command = [str(program), "tune", "--op=sum", "--type=f32", f"--shape={ELEMENTS}", "-o", str(report)]
    for flag, name, unit in [
        ("variant", "VARIANT", ""),
        ("block", "block_size_x", ""),
        ("grid", "BLOCKS_PER_SM", "sm"),
        ("smem", "SHARED_BYTES", ""),
    ]:
        command += [f"--{flag}", ",".join(f"{value}{unit}" for value in SPACE[name])]
    command += ["--streams", "1"]
    for cache in ("cold", "warm"):
        start = time.perf_counter()
        subprocess.run(command, check=True, env={**os.environ, "REDTUNE_CACHE_DIR": str(folder / "cache")})
        seconds = time.perf_counter() - start
        configs = json.loads(report.read_text())["workloads"][0]["configs_measured"]
        yield run_of(f"redtune, {cache} cache", configs, seconds)


def time_kernel_tuner(seconds: float, folder: Path) -> Iterator[Run]:
    os.environ["CUPY_CACHE_DIR"] = str(folder / "cupy")  # CuPy reads this as it is imported.
    import cupy
    import kernel_tuner

    multiprocessors = cupy.cuda.Device().attributes["MultiProcessorCount"]
    cupy.zeros(1).copy()

    def blocks(config: dict[str, Any]) -> int:
        tile = config["block_size_x"] * LOADS_PER_THREAD[config["VARIANT"]] * 4
        return int(min(config["BLOCKS_PER_SM"] * multiprocessors, math.ceil(ELEMENTS / tile)))

    data = np.random.default_rng(1).choice(np.array([-1, 1], np.float32), ELEMENTS)
    scratch = max(SPACE["BLOCKS_PER_SM"]) * multiprocessors + 64
    output = np.full(1, np.nan, np.float32)
    for name, options, share in KERNEL_TUNER_RUNS:
        start = time.perf_counter()
        results, _ = kernel_tuner.tune_kernel(
            "sum<redtune::Variant::VARIANT>",
            SOURCE,
            blocks,
            [data, output, np.zeros(scratch, np.float32), np.zeros(scratch, np.uint64)],
            SPACE,
            grid_div_x=[],
            smem_args={"size": "SHARED_BYTES"},
            answer=[None, data.sum(keepdims=True), None, None],
            lang="CUPY",
            compiler_options=["--std=c++17", f"-I{ROOT / 'kernels'}"],
            strategy="random_sample",
            strategy_options={"fraction": 1.0, "time_limit": seconds * share},
            quiet=True,
            **options,
        )
        run = run_of(f"Kernel Tuner, {name}", len(results), time.perf_counter() - start)
        yield {**run, "version": kernel_tuner.__version__}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--redtune", type=Path, default=ROOT / "build/redtune", help="the program")
    parser.add_argument("--seconds", type=float, default=12, help="Kernel Tuner's time in all")
    parser.add_argument("-o", "--output", type=Path, help="save the figures as JSON")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        runs = list(time_redtune(arguments.redtune.resolve(), Path(folder)))
        cold, warm = (run["configs_per_s"] for run in runs)
        runs += time_kernel_tuner(arguments.seconds, Path(folder))

    space = math.prod(map(len, SPACE.values()))
    if arguments.output:
        arguments.output.write_text(json.dumps({"space": space, "runs": runs}, indent=1) + "\n")
    print(f"\nA 64 MiB f32 sum, {space} configs\n")
    print("| tuner | configs | seconds | configs/s | redtune cold over it | redtune warm over it |")
    print("|---|--:|--:|--:|--:|--:|")
    for run in runs:
        rate = run["configs_per_s"]
        print(
            f"| {run['name']} | {run['configs']} | {run['seconds']:.2f} | {rate:.1f} "
            f"| {cold / rate:.1f} | {warm / rate:.1f} |"
        )


if __name__ == "__main__":
    main()
