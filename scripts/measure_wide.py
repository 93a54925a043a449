#!/usr/bin/env python3
"""Tunes seeded random workloads, and holds the winners and the defaults against the floor and CUB.

  wide   any operator, type and layout, 1 KiB to 4 GiB, with odd shapes, padding and misaligned pointers
  near   the default suite with every dimension moved by up to a third
  real   segment lengths from the .npy files in a folder, repeated to 256 MiB of f32

With --report and no part, it only judges a report that is already there.
"""

import argparse
import json
import math
import random
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
OPERATORS = ["sum", "count", "min", "max", "minmax", "argmin", "argmax", "mean", "var", "norm"]
TYPES = ["f16", "bf16", "f32", "f64", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"]
# The allowed time is factor x floor + microseconds.
LIMITS = {"whole": (1.02, 1.3), "rows": (1.04, 2.0), "columns": (1.04, 2.0), "segments": (1.15, 4.0)}
LARGE_BYTES = 16 << 20
MAX_OUTPUTS = 1 << 24  # The host's reference results take longer than the tuning beyond this.

Json = dict[str, Any]


def log_uniform(rng: random.Random, low: float, high: float) -> int:
    return round(math.exp(rng.uniform(math.log(low), math.log(max(low, high)))))


def random_workload(rng: random.Random) -> Json:
    layout, element = rng.choice(list(LIMITS)), rng.choice(TYPES)
    elements = log_uniform(rng, 1 << 10, 1 << 32) * 8 // int(element.lstrip("bfiu"))
    workload: Json = {"layout": layout, "op": rng.choice(OPERATORS), "type": element, "shape": [elements]}
    length = log_uniform(rng, max(1, elements / MAX_OUTPUTS), elements)
    if layout == "segments":
        laws = [f"uniform:0:{2 * length}", f"equal:{length}", f"pareto:{length // 8 + 1}:{elements}"]
        workload["lengths"] = rng.choice(laws)
    elif layout != "whole":
        outputs = elements // length
        workload["shape"] = [outputs, length] if layout == "rows" else [length, outputs]
        if workload["shape"][1] >= 256 and rng.random() < 0.2:
            workload["pitch"] = workload["shape"][1] + rng.randint(1, 32)
    if rng.random() < 0.3:
        workload["misalign"] = rng.randint(1, 7)
    return workload


def near_workloads(rng: random.Random) -> list[Json]:
    suite = json.loads((ROOT / "suites/default.json").read_text(encoding="utf-8"))["workloads"]
    return [
        {**entry, "shape": [round(size * rng.uniform(2 / 3, 4 / 3)) for size in entry["shape"]]}
        for entry in suite
    ]


def real_workloads(folder: Path) -> list[Json]:
    return [{"shape": "64Mi", "offsets": str(path.resolve())} for path in sorted(folder.glob("*.npy"))]


def judge(report: Json) -> None:
    timed = [workload for workload in report["workloads"] if workload.get("best")]
    print(f"{len(timed)} of {len(report['workloads'])} workloads have a winner")

    def best(workload: Json) -> float:
        return float(workload["best"]["time_us"])

    def show(title: str, workloads: list[Json], ratio: Any) -> None:
        ratios = sorted(((ratio(workload), workload["name"]) for workload in workloads), reverse=True)
        mean = f", geometric mean {statistics.geometric_mean(r for r, _ in ratios):.3f}" if ratios else ""
        print(f"{title}: {len(ratios)}{mean}")
        for value, name in ratios[:8]:
            print(f"  {value:7.3f}  {name}")

    def limit(workload: Json) -> float:
        factor, extra_us = LIMITS[workload["workload"]["layout"]]
        return float(factor * workload["floor_us"] + extra_us)

    def cub(workload: Json) -> float:
        times = [peer["time_us"] for name, peer in workload["peers"].items() if name.startswith("cub")]
        return float(min(times, default=math.inf))

    large = [workload for workload in timed if workload["bytes"] >= LARGE_BYTES]
    show("tuned / floor, 16 MiB or more", large, lambda w: best(w) / w["floor_us"])
    show("over the layout's limit", [w for w in timed if best(w) > limit(w)], lambda w: best(w) / limit(w))
    show(
        "default / tuned",
        [w for w in timed if w.get("library_default")],
        lambda w: w["library_default"]["time_us"] / best(w),
    )
    show("tuned / CUB", [w for w in timed if cub(w) < math.inf], lambda w: best(w) / cub(w))
    behind = [w for w in timed if best(w) > max(1.03 * cub(w), cub(w) + 0.3)]
    show("more than 3% and 0.3 us behind CUB", behind, lambda w: best(w) / cub(w))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", nargs="?", choices=["wide", "near", "real"])
    parser.add_argument("--report", type=Path, required=True)
    parser.add_argument("--redtune", default=str(ROOT / "build/redtune"))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=300, help="workloads in `wide`")
    parser.add_argument("--offsets", type=Path, default=Path(), help="the folder for `real`")
    parser.add_argument("--budget", help="passed to `redtune tune`")
    args = parser.parse_args()
    if args.part and args.report.exists():
        parser.error(f"{args.report} exists already")
    if args.part:
        rng = random.Random(args.seed)
        if args.part == "wide":
            workloads = [random_workload(rng) for _ in range(args.count)]
        else:
            workloads = near_workloads(rng) if args.part == "near" else real_workloads(args.offsets)
        with tempfile.NamedTemporaryFile("w", suffix=".json", encoding="utf-8") as suite:
            json.dump({"workloads": workloads}, suite)
            suite.flush()
            budget = ["--budget", args.budget] if args.budget else []
            done = subprocess.run(
                [args.redtune, "tune", "--suite", suite.name, "-o", args.report, *budget], check=False
            )
        if not args.report.exists():
            raise SystemExit(done.returncode)
    judge(json.loads(args.report.read_text(encoding="utf-8")))


if __name__ == "__main__":
    main()
