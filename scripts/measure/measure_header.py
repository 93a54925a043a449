#!/usr/bin/env python3
"""Times a report's workloads through a generated header and the library's defaults, beside the tuned launch.

  prepare  writes the header, and has nvcc compile a call of redtune::reduce for each workload; needs no GPU
  time     times those calls on the first GPU, checks every result, and writes FOLDER/times.tsv
  judge    only sums up FOLDER/times.tsv

With no step, it does all three. Segments with no promise are also timed on other lengths.
"""

import argparse
import csv
import json
import os
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDES = ['#include "tuned.hpp"', '#include "bench/header/entry.cuh"']


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def prepare(report: Path, folder: Path, build: Path, nvcc: str) -> None:
    entries = output_of(build / "redtune-header-bench", report).splitlines()
    folder.mkdir(parents=True, exist_ok=True)
    output_of(build / "redtune", "header", report, "-o", folder / "tuned.hpp")
    architecture = json.loads(report.read_bytes())["device"]["limits"]["architecture"]
    compiler = [nvcc, "-std=c++17", f"-arch=sm_{architecture}", "-Xcompiler=-fPIC"]
    parts = min(len(entries), len(os.sched_getaffinity(0)))

    def compile_part(part: int) -> Path:
        source, compiled = folder / f"part{part}.cu", folder / f"part{part}.o"
        source.write_text("\n".join([*INCLUDES, *entries[part::parts], ""]), encoding="utf-8")
        output_of(*compiler, f"-I{ROOT}", f"-I{ROOT / 'kernels'}", "-c", source, "-o", compiled)
        return compiled

    with ThreadPoolExecutor(parts) as pool:
        output_of(*compiler, "-shared", *pool.map(compile_part, range(parts)), "-o", folder / "entries.so")


def time_calls(report: Path, folder: Path, build: Path) -> int:
    with (folder / "times.tsv").open("wb") as times:
        command = [build / "redtune-header-bench", report, folder / "entries.so"]
        return subprocess.run(command, stdout=times, check=False).returncode


def judge(folder: Path) -> None:
    with (folder / "times.tsv").open(encoding="utf-8") as times:
        rows = list(csv.DictReader(times, delimiter="\t", quoting=csv.QUOTE_NONE))
    for subject, base in [("header", "tuned"), ("default", "tuned"), ("header", "default")]:
        column, base_column = f"{subject}_us", f"{base}_us"
        timed = [row for row in rows if row[column] and row[base_column]]
        ratios = [float(row[column]) / float(row[base_column]) for row in timed]
        mean = f", geometric mean {statistics.geometric_mean(ratios):.3f}" if ratios else ""
        print(f"{subject} / {base}: {len(ratios)}{mean}")
        for ratio, row in sorted(zip(ratios, timed, strict=True), key=lambda pair: -pair[0])[:8]:
            print(f"  {ratio:7.3f}  {row[column]:>9} / {row[base_column]:>9} us  {row['workload']}")
    for row in rows:
        if row["note"]:
            print(f"{row['workload']}: {row['note']}")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("step", nargs="?", choices=["prepare", "time", "judge"])
    parser.add_argument("--report", type=Path, required=True)
    parser.add_argument("--folder", type=Path, help="for what it writes (default: R.header beside R.json)")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the folder with the programs")
    parser.add_argument("--nvcc", default="nvcc")
    args = parser.parse_args()
    folder, build = args.folder or args.report.with_suffix(".header"), args.build.resolve()
    try:
        if args.step in (None, "prepare"):
            prepare(args.report, folder, build, args.nvcc)
        status = time_calls(args.report, folder, build) if args.step in (None, "time") else 0
        if args.step != "prepare":
            judge(folder)
    except subprocess.CalledProcessError as error:
        parser.exit(2, f"{parser.prog}: {error.cmd[0]} failed\n")
    except OSError as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    return status


if __name__ == "__main__":
    raise SystemExit(main())
