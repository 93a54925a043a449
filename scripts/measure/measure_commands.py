#!/usr/bin/env python3
"""Times the commands that read reports, on a full report of the default suite and on one ten times as large.

It needs no GPU: the program is the one that the tests link to a simulated GPU, which also writes the reports.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARDS = 4
COMMANDS = {
    "header": ["header", "r.json", "-o", "tuned.hpp"],
    **{
        f"report --format {name}": ["report", "r.json", "--format", name, "-o", f"out.{name}"]
        for name in ("table", "html", "csv", "gbench", "t4", "json")
    },
    f"merge, of {SHARDS} shards": ["merge", *(f"{i + 1}.json" for i in range(SHARDS)), "-o", "m.json"],
    "gate --candidate": ["gate", "r.json", "--candidate", "r.json"],
}


def run(redtune: Path, words: list[str], folder: Path) -> tuple[float, float]:
    """Returns seconds of CPU time, and the most megabytes of memory."""
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen([redtune, *words], cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise SystemExit(f"redtune {' '.join(words)} failed:\n{(folder / 'log').read_text('utf-8')[-2000:]}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def column(redtune: Path, copies: int, repeats: int, folder: Path) -> list[str]:
    usual = json.loads((ROOT / "suites/default.json").read_bytes())["workloads"]
    workloads = [
        {**entry, "shape": [entry["shape"][0] + 64 * copy, *entry["shape"][1:]]}
        for copy in range(copies)
        for entry in usual
    ]
    (folder / "suite.json").write_text(json.dumps({"workloads": workloads}), encoding="utf-8")
    for i in range(1, SHARDS + 1):
        run(redtune, ["tune", "--suite", "suite.json", "--shard", f"{i}/{SHARDS}", "-o", f"{i}.json"], folder)
    run(redtune, ["tune", "--suite", "suite.json", "-o", "r.json"], folder)
    cells = [f"{len(workloads)} workloads, {(folder / 'r.json').stat().st_size / 1e6:.1f} MB", "--:"]
    for words in COMMANDS.values():
        seconds, megabytes = min(run(redtune, words, folder) for _ in range(repeats))
        cells.append(f"{seconds:.2f} s, {megabytes:.0f} MB")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--redtune", type=Path, default=ROOT / "build/redtune-simulated")
    parser.add_argument("--repeats", type=int, default=3, help="runs of a command; the fastest counts")
    args = parser.parse_args()
    if not args.redtune.is_file():
        parser.error(f"{args.redtune} is missing; `scripts/build redtune-simulated` makes it")
    if args.repeats < 1:
        parser.error(f"--repeats is {args.repeats}; expected at least 1")
    with tempfile.TemporaryDirectory() as folder:
        columns = [column(args.redtune.resolve(), copies, args.repeats, Path(folder)) for copies in (1, 10)]
    for row in zip(["command", "---", *COMMANDS], *columns, strict=True):
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
