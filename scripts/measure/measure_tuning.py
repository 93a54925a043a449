#!/usr/bin/env python3
"""Measures the tuner itself, as whole processes on a GPU. With no PART, all four run.

speed     10,440 distinct configs of a 64 MiB f32 sum, with a cold and then a warm compile cache
winners   how often `tune` finds the best of `sweep`, at 256 KiB, 64 MiB and 1 GiB
range     a table tuned on 1Ki..1Gi against tuning each of some sizes that it never saw
scale     time and host memory for 100,000 configs
"""

import argparse
import contextlib
import json
import math
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

# On 16Mi elements each of these fills its grid and keeps within its bound, so none is dropped unmeasured.
DISTINCT = {
    "variant": ["tagged", "tagged_x2", "tagged_x8", "ticket", "collector"],
    "block": [str(threads) for threads in range(128, 1025, 32)],
    "grid": [str(blocks) for blocks in range(224, 512, 4)],
    "streams": ["1"],
}
DISTINCT_COUNT = math.prod(map(len, DISTINCT.values()))
WINNER_SIZES = {"256 KiB": 1 << 16, "64 MiB": 1 << 24, "1 GiB": 1 << 28}
SIDE_BY_SIDE_SAMPLES = 201


class Row(NamedTuple):
    what: str
    measured: str
    target: str
    met: bool


@dataclass
class Run:
    workloads: list[Any]
    wall_s: float
    peaks_mb: list[float]  # The program's, then its workers'; empty unless watched.


def resident_mb(program: int) -> dict[int, float]:
    """The most that the process and each of its children has held, as far as the kernel says."""
    sizes = {}
    for path in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            status = path.read_text(errors="replace")
            if re.search(rf"^P?Pid:\s+{program}$", status, re.MULTILINE):
                kibibytes = re.findall(r"^Vm(?:HWM|RSS):\s+(\d+)", status, re.MULTILINE)
                sizes[int(path.parent.name)] = max(map(int, kibibytes), default=0) * 1024 / 1e6
    return sizes


@dataclass
class Redtune:
    program: str
    folder: Path

    def run(self, name: str, *words: str, cache: str | None = None, watch: bool = False) -> Run:
        report, log = self.folder / f"{name}.json", self.folder / f"{name}.log"
        environment = os.environ | ({"REDTUNE_CACHE_DIR": cache} if cache else {})
        peaks: dict[int, float] = {}
        with log.open("w") as output:
            start_s = time.monotonic()
            command = [self.program, *words, "-o", str(report)]
            with subprocess.Popen(command, stdout=output, stderr=output, env=environment) as process:
                while watch and process.poll() is None:
                    for pid, size_mb in resident_mb(process.pid).items():
                        peaks[pid] = max(peaks.get(pid, 0), size_mb)
                    time.sleep(0.01)
            wall_s = time.monotonic() - start_s
        if process.returncode != 0:
            raise RuntimeError(f"{name} ended with status {process.returncode}: {log.read_text()[-300:]}")
        peaks_mb = [peaks.pop(process.pid, 0), *peaks.values()] if watch else []
        return Run(json.loads(report.read_text())["workloads"], wall_s, peaks_mb)

    def suite(self, name: str, entries: list[dict[str, Any]]) -> str:
        path = self.folder / f"{name}.suite.json"
        path.write_text(json.dumps({"workloads": entries}))
        return f"--suite={path}"

    def side_by_side(self, name: str, configs: dict[int, list[Any]]) -> dict[int, list[float]]:
        """Times each size's configs in the same rounds. One that cannot run takes for ever."""
        listed = {size: list(dict.fromkeys(map(spelling, configs[size]))) for size in configs}
        suite = self.suite(name, [{"shape": size, "configs": listed[size]} for size in configs])
        run = self.run(name, "sweep", suite, f"--samples={SIDE_BY_SIDE_SAMPLES}", "--seed=1000")
        times_us = {}
        for size, workload in zip(configs, run.workloads, strict=True):
            # Configs that make the same launches are timed once; the others name that one.
            known: dict[str, float] = {}
            for text, candidate in zip(listed[size], workload["candidates"], strict=True):
                twin = candidate.get("reason", "").removeprefix("same launches as ")
                known[text] = candidate.get("time_us", known.get(twin, math.inf))
            times_us[size] = [known[spelling(config)] for config in configs[size]]
        return times_us


def spelling(config: Any) -> str:
    """A report's config, as redtune prints it."""
    block = re.sub(r"(x1)+$", "", "x".join(map(str, config["block"])))
    text = f"{config['variant']} block {block} grid {config['grid_rule']}"
    if shared := config["shared_bytes"]:
        text += f" smem {shared // 1024}Ki" if shared % 1024 == 0 else f" smem {shared}"
    return text + (f" streams {config['streams']}" if config["streams"] > 1 else "")


def hits(
    what: str, pairs_us: list[tuple[float, float]], fraction: float, least_us: float, share: float
) -> Row:
    """How many times are within the margin of the reference beside them."""
    used = [(time_us - best_us) / max(fraction * best_us, least_us) for time_us, best_us in pairs_us]
    within = sum(part <= 1 for part in used)
    time_us, best_us = pairs_us[used.index(max(used))]
    needed = math.ceil(share * len(pairs_us))
    measured = f"{within} of {len(pairs_us)} (worst {time_us:.2f} against {best_us:.2f} us)"
    return Row(what, measured, f"{needed} within {fraction:.0%} or {least_us} us", within >= needed)


def distinct_space(configs: int) -> list[str]:
    sizes = [str(1024 * step) for step in range(math.ceil(configs / DISTINCT_COUNT))]
    return [
        "--shape=16Mi",
        *(f"--{axis}={','.join(values)}" for axis, values in (DISTINCT | {"smem": sizes}).items()),
    ]


def throughput(run: Run) -> tuple[int, str]:
    timed, listed = run.workloads[0]["configs_measured"], len(run.workloads[0]["candidates"])
    return timed, f"{timed} of {listed} configs in {run.wall_s:.2f} s, {timed / run.wall_s:.0f} a second"


def speed(redtune: Redtune, _options: argparse.Namespace) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        for state, allowed_s in (("cold", 6), ("warm", 3)):
            run = redtune.run(f"speed-{state}", "tune", *distinct_space(DISTINCT_COUNT), cache=cache)
            timed, text = throughput(run)
            yield Row(
                f"{state} compile cache",
                text,
                f"10000 in {allowed_s} s",
                timed >= 10000 and run.wall_s <= allowed_s,
            )


def winners(redtune: Redtune, options: argparse.Namespace) -> Iterator[Row]:
    sizes = list(WINNER_SIZES.values())
    suite = redtune.suite("winners", [{"shape": size} for size in sizes])
    sweep = redtune.run("winners-sweep", "sweep", suite, "--samples=7", "--seed=0")
    tunes = [
        redtune.run(f"winners-{seed}", "tune", suite, f"--seed={seed}") for seed in range(1, options.runs + 1)
    ]
    configs = {
        size: [run.workloads[i]["best"]["config"] for run in (sweep, *tunes)] for i, size in enumerate(sizes)
    }
    times_us = redtune.side_by_side("winners-again", configs)
    for i, (label, size) in enumerate(WINNER_SIZES.items()):
        best_us, *found_us = times_us[size]
        tuning_s = statistics.median(run.workloads[i]["tuning_s"] for run in tunes)
        pairs_us = [(time_us, best_us) for time_us in found_us]
        yield hits(f"{label} winners, {tuning_s:.1f} s each", pairs_us, 0.01, 0.1, 0.95)


def size_range(redtune: Redtune, options: argparse.Namespace) -> Iterator[Row]:
    header = redtune.folder / "range.hpp"
    table = redtune.run("range", "tune", "--shape=1Ki..1Gi", f"--header={header}")
    draw = random.Random(options.seed)
    sizes = sorted({int(2 ** draw.uniform(10, 30)) for _ in range(options.sizes)})
    alone = redtune.run(
        "range-alone", "tune", redtune.suite("range-alone", [{"shape": size} for size in sizes])
    )
    configs = {}
    for size, own in zip(sizes, alone.workloads, strict=True):
        row = next(entry for entry in table.workloads if size <= entry["coverage"]["columns"]["max"])
        configs[size] = [row["best"]["config"], own["best"]["config"]]
    pairs_us = [(pair[0], pair[1]) for pair in redtune.side_by_side("range-again", configs).values()]
    rows = header.read_text().count("Variant::")
    yield hits(f"range of {rows} rows in {table.wall_s:.1f} s", pairs_us, 0.03, 0.3, 1)


def scale(redtune: Redtune, options: argparse.Namespace) -> Iterator[Row]:
    run = redtune.run("scale", "tune", *distinct_space(options.large), watch=True)
    timed, text = throughput(run)
    yield Row("large space", text, f"{options.large} configs", timed >= options.large)
    parts = " + ".join(f"{size_mb:.0f}" for size_mb in run.peaks_mb)
    yield Row("peak memory, program + worker", f"{parts} MB", "under 500 MB", 0 < sum(run.peaks_mb) < 500)


PARTS = {"speed": speed, "winners": winners, "range": size_range, "scale": scale}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--redtune", default=str(Path(__file__).resolve().parents[2] / "build/redtune"))
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep every report and log here")
    parser.add_argument("--runs", type=int, default=20, help="tunes of each size in `winners`")
    parser.add_argument("--sizes", type=int, default=20, help="unseen sizes in `range`")
    parser.add_argument("--seed", type=int, default=1, help="draws those sizes")
    parser.add_argument("--large", type=int, default=100_000, help="configs in `scale`")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"{', '.join(sorted(unknown))}: not one of {', '.join(PARTS)}")

    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as scratch:
        redtune = Redtune(options.redtune, options.keep or Path(scratch))
        redtune.folder.mkdir(parents=True, exist_ok=True)
        for name in options.parts or PARTS:
            start_s = time.monotonic()
            try:
                for row in PARTS[name](redtune, options):
                    rows.append(row)
                    print(f"{row.what}: {row.measured}", file=sys.stderr)
            except Exception as error:  # GPU time is dear: the other parts still run.
                rows.append(Row(name, "failed", "", False))
                print(f"{name}: {error!r}", file=sys.stderr)
            print(f"{name} took {time.monotonic() - start_s:.1f} s", file=sys.stderr)
    print("| what | measured | target | met |\n|---|---|---|---|")
    for row in rows:
        print(f"| {row.what} | {row.measured} | {row.target} | {'yes' if row.met else 'NO'} |")
    return 0 if all(row.met for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
