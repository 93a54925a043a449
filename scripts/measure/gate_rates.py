#!/usr/bin/env python3
"""Measure how often `redtune gate` raises a false alarm or misses a real slow-down on this GPU.

Every run is a fresh process. Its verdicts and samples are kept in the output folder. Beside a neighbour, a
stand-in for NVML shows no other process, so only the samples can give the neighbour away.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

KERNELS = Path(__file__).resolve().parents[2] / "kernels"

# The slow-down is a spin, planted after the first line of every kernel and taken by one workload.
PLANTED_HEADER = Path("redtune/kernel.cuh")
ANCHOR = "  const detail::Block block = detail::this_block();\n"
SPIN = """\
  if (args.length == {elements}ULL) {{
    for (const long long start = clock64(); clock64() - start < {cycles};) {{}}
  }}
"""

# f32 sums of 256 KiB, 4 MiB, 64 MiB and 1 GiB.
SUITE_ELEMENTS = [2**16, 2**20, 2**24, 2**28]
CALIBRATION_STEPS = 8
CALIBRATION_TOLERANCE = 0.05  # Of the wanted slow-down.

NEIGHBOURS = {"steady": "steady kernels", "bursts": "kernels in bursts", "copies": "copies only"}
NEIGHBOUR_SECONDS_A_RUN = 10  # It is stopped sooner; this ends it if the script dies.
MAX_NEIGHBOUR_SECONDS = 600


@dataclass
class Gate:
    redtune: Path
    folder: Path
    libraries: Path | None = None  # Searched first.

    def call(self, *arguments: str | Path) -> None:
        """Run redtune. A verdict is no failure here; any other complaint ends the script."""
        environment = dict(os.environ)
        if self.libraries:
            folders = [str(self.libraries), environment.get("LD_LIBRARY_PATH")]
            environment["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, folders))
        done = subprocess.run(
            [self.redtune, *arguments], env=environment, capture_output=True, text=True, check=False
        )
        has_verdict = arguments[0] == "gate" and (done.stdout or "disturbed" in done.stderr)
        if done.returncode != 0 and not has_verdict:
            sys.exit(f"redtune {arguments[0]} exited with {done.returncode}: {done.stderr.strip()}")

    def run(self, label: str, *arguments: str | Path) -> Any:
        """Gate once, and return the findings."""
        findings = self.folder / f"{label}.json"
        self.call("gate", *arguments, "--json", findings)
        return json.loads(findings.read_text(encoding="utf-8"))


def make_baseline(gate: Gate, tuned: Path | None, update: bool) -> Path:
    baseline = gate.folder / "baseline.json"
    if tuned:
        baseline.write_bytes(tuned.read_bytes())
    else:
        suite = gate.folder / "suite.json"
        workloads = [{"op": "sum", "type": "f32", "shape": [elements]} for elements in SUITE_ELEMENTS]
        suite.write_text(json.dumps({"workloads": workloads}), encoding="utf-8")
        gate.call("tune", "--suite", suite, "--budget", "2s", "-o", baseline)
    if update:
        before = baseline.read_bytes()
        gate.run("update", baseline, "--update")
        if baseline.read_bytes() == before:
            sys.exit(f"the baseline could not be updated; {gate.folder / 'update.json'} says why")
    return baseline


@dataclass
class Planter:
    gate: Gate
    kernels: Path
    baseline: Path  # Holds only the workload that is slowed.
    name: str
    elements: int
    cycles_per_run: float  # The workload's time in clock cycles.

    def plant(self, tree: Path, cycles: int) -> None:
        source = (self.kernels / PLANTED_HEADER).read_text(encoding="utf-8")
        if source.count(ANCHOR) != 1:
            sys.exit(f"{self.kernels / PLANTED_HEADER} must hold this line exactly once: {ANCHOR.strip()}")
        spin = SPIN.format(elements=self.elements, cycles=cycles)
        (tree / PLANTED_HEADER).parent.mkdir(parents=True, exist_ok=True)
        (tree / PLANTED_HEADER).write_text(source.replace(ANCHOR, ANCHOR + spin), encoding="utf-8")

    def slowdown(self, tree: Path, label: str, threshold: float) -> float:
        """Time the planted tree and the clean one in the same processes."""
        findings = self.gate.run(
            f"{tree.name}-{label}",
            *(self.baseline, "--kernel-dir", tree, "--against", self.kernels),
            *("--threshold", f"{100 * threshold:g}%"),
        )
        workload = findings["workloads"][0]
        if "change_us" not in workload:
            sys.exit(f"the planted kernel cannot be timed: {workload['cause']}")
        return float(workload["change_us"] / workload["before_us"])

    def calibrate(self, tree: Path, wanted: float) -> float:
        """Find the spin that costs `wanted`, and return what a fresh measurement says that it costs."""
        cycles = wanted * self.cycles_per_run
        too_few, too_many = 0.0, math.inf
        for step in range(CALIBRATION_STEPS):
            self.plant(tree, max(1, round(cycles)))
            # Near its threshold a case is borderline, so the gate takes more processes just where it matters.
            found = self.slowdown(tree, f"calibration-{step}", threshold=wanted)
            print(f"a spin of {cycles:.0f} cycles costs {found:.2%}", file=sys.stderr)
            if abs(found - wanted) <= CALIBRATION_TOLERANCE * wanted:
                break
            too_few, too_many = (cycles, too_many) if found < wanted else (too_few, cycles)
            # The cost is far from proportional to the spin, so bisect once both sides are known.
            bracketed = too_few > 0 and too_many < math.inf
            cycles = (too_few + too_many) / 2 if bracketed else cycles * wanted / max(found, wanted / 4)
        return self.slowdown(tree, "planted", threshold=wanted)


def make_planter(gate: Gate, kernels: Path, baseline: Path, elements: int) -> Planter:
    report = json.loads(baseline.read_text(encoding="utf-8-sig"))
    chosen = [
        entry
        for entry in report["workloads"]
        if entry["workload"]["layout"] == "whole"
        and entry["workload"]["shape"] == [elements]
        and entry["best"]
    ]
    if len(chosen) != 1:
        sys.exit(f"the baseline has {len(chosen)} whole-array winners of {elements} elements; it needs one")
    alone = gate.folder / "planted-workload.json"
    alone.write_text(json.dumps(report | {"workloads": chosen}), encoding="utf-8")
    cycles = chosen[0]["best"]["time_us"] * report["device"]["clock_khz"] / 1000
    return Planter(gate, kernels, alone, chosen[0]["name"], elements, cycles)


def outcome_of(findings: Any, planted_name: str | None) -> str:
    failed = {entry["name"] for entry in findings["workloads"] if entry["verdict"] in ("slower", "wrong")}
    if failed - {planted_name}:
        return "false alarm"
    if failed:
        return "caught"
    return "passed" if findings["exit_status"] == 0 else "can't judge"


OUTCOMES = ["passed", "caught", "false alarm", "can't judge"]


def count_outcomes(
    gate: Gate, label: str, runs: int, planted_name: str | None, *arguments: str | Path
) -> list[str]:
    """One row of the table, less its first cell."""
    counts: Counter[str] = Counter()
    start = time.monotonic()
    for run in range(runs):
        outcome = outcome_of(gate.run(f"{label}-{run:03}", *arguments), planted_name)
        counts[outcome] += 1
        print(f"{label} {run + 1}/{runs}: {outcome}", file=sys.stderr)
    seconds = (time.monotonic() - start) / runs
    return [str(runs), *(str(counts[outcome]) for outcome in OUTCOMES), f"{seconds:.2f}"]


@contextmanager
def neighbour(program: Path, kind: str, runs: int) -> Iterator[None]:
    """Keeps another process on the GPU, and ends the script unless it was there throughout."""
    seconds = min(runs * NEIGHBOUR_SECONDS_A_RUN, MAX_NEIGHBOUR_SECONDS)
    with subprocess.Popen([program, kind, str(seconds)], stdout=subprocess.PIPE) as process:
        try:
            if not process.stdout or not process.stdout.readline():
                sys.exit(f"{program} did not start")
            yield
            if process.poll() is not None:
                sys.exit(f"{program} ended before the gate's runs did")
        finally:
            process.terminate()


def without_nvml(gate: Gate) -> Gate:
    """The same gate with an NVML that shows no process, and a card that is always at its power cap."""
    libraries = gate.redtune.parent / "blind-nvml"
    if not (libraries / "libnvidia-ml.so.1").exists():
        sys.exit(f"{libraries} has no libnvidia-ml.so.1; build the target redtune_blind_nvml")
    return Gate(gate.redtune, gate.folder, libraries)


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--redtune", type=Path, default=Path("build/redtune"), help="the program")
    parser.add_argument("--out", type=Path, default=Path("build/gate-rates"), help="the output folder")
    parser.add_argument(
        "--kernels", type=Path, default=KERNELS, help="the tree that the program was built from"
    )
    parser.add_argument("--baseline", type=Path, help="a report to copy, in place of tuning four f32 sums")
    parser.add_argument("--no-update", action="store_true", help="skip `gate --update` on the baseline")
    parser.add_argument("--elements", type=int, default=2**24, help="the size of the workload to slow down")
    parser.add_argument("--unchanged", type=int, default=100, help="runs with unchanged code")
    parser.add_argument("--small", type=int, default=20, help="runs with a 3%% slow-down")
    parser.add_argument("--large", type=int, default=20, help="runs with a 10%% slow-down")
    parser.add_argument("--beside", type=int, default=0, help="unchanged runs beside each of 3 neighbours")
    parser.add_argument("--capped", type=int, default=0, help="unchanged runs while NVML reports a power cap")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    options.out.mkdir(parents=True, exist_ok=True)
    gate = Gate(options.redtune.absolute(), options.out)
    baseline = make_baseline(gate, options.baseline, not options.no_update)
    titles = ["code", "runs", *OUTCOMES, "seconds a run"]
    print_row(*titles)
    print_row(*["---"] * len(titles))
    for kind, title in NEIGHBOURS.items() if options.beside > 0 else []:
        with neighbour(gate.redtune.with_name("redtune-neighbour"), kind, options.beside):
            counts = count_outcomes(without_nvml(gate), kind, options.beside, None, baseline)
        print_row(f"unchanged, beside {title}", *counts)
    if options.capped > 0:
        counts = count_outcomes(without_nvml(gate), "capped", options.capped, None, baseline)
        print_row("unchanged, at a reported power cap", *counts)
    for percent, runs in [(3, options.small), (10, options.large)]:
        if runs > 0:
            planter = make_planter(gate, options.kernels, baseline, options.elements)
            tree = gate.folder / f"slow{percent}"
            planted = planter.calibrate(tree, percent / 100)
            counts = count_outcomes(gate, tree.name, runs, planter.name, baseline, "--kernel-dir", tree)
            print_row(f"{planter.name} slower by {planted:.2%}", *counts)
    if options.unchanged > 0:
        print_row("unchanged", *count_outcomes(gate, "unchanged", options.unchanged, None, baseline))


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"gate_rates.py: {error}")
