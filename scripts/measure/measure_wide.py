#!/usr/bin/env python3
"""Tunes seeded random workloads, and compares the winners and the defaults with the floor and CUB.

  wide     any operator, type and layout, 1 KiB to 4 GiB, with odd shapes, padding and misaligned pointers
  near     the default suite with every dimension moved by up to a third
  real     segment lengths from the .npy files in a folder, repeated to 256 MiB of f32
  tensors  any axes of 3 to 6 dimensions, the innermost contiguous, 1 MiB to 256 MiB; a fifth are slices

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

ROOT = Path(__file__).resolve().parents[2]
OPERATORS = ["sum", "count", "min", "max", "minmax", "argmin", "argmax", "mean", "var", "norm"]
TYPES = ["f16", "bf16", "f32", "f64", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"]
# The allowed time is factor x floor + microseconds.
LIMITS = {"whole": (1.02, 1.3), "rows": (1.04, 2.0), "columns": (1.04, 2.0), "segments": (1.15, 4.0)}
TENSOR_LIMIT = (1.05, 2.5)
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


def random_extents(rng: random.Random, elements: int) -> list[int]:
    """About that many elements. Half of the long extents are multiples of 8, as a model's often are."""
    weights = [rng.expovariate(1) for _ in range(rng.randint(3, 6))]
    spare = elements / 2 ** len(weights)
    extents = [round(2 * spare ** (weight / sum(weights))) for weight in weights]
    return [round(extent / 8) * 8 if extent >= 8 and rng.random() < 0.5 else extent for extent in extents]


def random_tensor(rng: random.Random) -> Json:
    op, element = rng.choice([*OPERATORS, "meanvar", "absmax"]), rng.choice(TYPES)
    while True:
        shape = random_extents(rng, log_uniform(rng, 1 << 20, 1 << 28) * 8 // int(element.lstrip("bfiu")))
        axes = sorted(rng.sample(range(len(shape)), rng.randint(1, len(shape) - 1)))
        if math.prod(shape) // math.prod(shape[axis] for axis in axes) <= MAX_OUTPUTS:
            break
    workload: Json = {"op": op, "type": element, "shape": shape, "axes": axes}
    if rng.random() < 0.2:
        parent = list(shape)
        sliced = rng.randrange(1, len(shape))
        parent[sliced] += rng.randint(1, max(1, shape[sliced] // 4))
        workload["strides"] = [math.prod(parent[axis + 1 :]) for axis in range(len(shape))]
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
        factor, extra_us = (LIMITS | {"tensor": TENSOR_LIMIT})[workload["workload"]["layout"]]
        return float(factor * workload["floor_us"] + extra_us)

    def cub(workload: Json) -> float:
        times = [peer["time_us"] for name, peer in workload["peers"].items() if name.startswith("cub")]
        return float(min(times, default=math.inf))

    large = [workload for workload in timed if workload["bytes"] >= LARGE_BYTES]
    show("tuned / floor", timed, lambda w: best(w) / w["floor_us"])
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
    parser.add_argument("part", nargs="?", choices=["wide", "near", "real", "tensors"])
    parser.add_argument("--report", type=Path, required=True)
    parser.add_argument("--redtune", default=str(ROOT / "build/redtune"))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, help="workloads in `wide` (default 300) or `tensors` (100)")
    parser.add_argument("--offsets", type=Path, default=Path(), help="the folder for `real`")
    parser.add_argument("--budget", help="passed to `redtune tune`")
    args = parser.parse_args()
    if args.part and args.report.exists():
        parser.error(f"{args.report} exists already")
    if args.part:
        rng = random.Random(args.seed)
        if args.part == "wide":
            workloads = [random_workload(rng) for _ in range(args.count or 300)]
        elif args.part == "tensors":
            workloads = [random_tensor(rng) for _ in range(args.count or 100)]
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
