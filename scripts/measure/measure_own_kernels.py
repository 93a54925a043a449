#!/usr/bin/env python3
"""Shows on a GPU what redtune does with users' kernels and operators.

  check      each wrong kernel is rejected with its diagnosis, and its mended twin passes
  laws       an operator that breaks a law is told which
  guide      the steps of docs/own-kernels.md, with a program built on the header
  operators  the example operators against the floor, on 256 MiB
  rate       configs per second beside Kernel Tuner; needs `pip install kernel_tuner cupy-cuda13x`

A part that fails prints what it saw, and the others still run. Exits with 77 if there is no GPU.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kernel_tuner_spec import time_kernel_tuner

ROOT = Path(__file__).resolve().parents[2]
ELEMENTS = 1 << 24
CHECK_LIMIT_S = 10

# For each fixture, words of which its diagnosis must have one.
DIAGNOSES = {
    "unset_shared": ["what shared memory held before"],
    "self_add": ["element 0 was counted 32 times"],
    "plain_add": ["changes from run to run", "overwrite each other's sums"],
    "by_value": ["never written"],
    "two_d_index": ["missed"],
    "block_index": ["counted twice"],
    "stale_counter": ["wrong on the second launch"],
    "multiple": ["right only when n % elements_per_block == 0"],
    "power_of_two": ["right only when is_power_of_two(block)"],
    "past_partials": ["guard zone"],
    "short_shared": ["needs more Ns"],
    "ignored_pitch": ["padding was read"],
    "int_index": ["fails above 2^31"],
    "hang": ["does not finish"],
}

LAWS = {
    "MaxFromZero": "identity that changes the result",
    "Difference": "not commutative",
    "Midpoint": "not associative",
    "HastyPack": "lift_pack that disagrees",
}

OPERATORS = [
    {"operator": "count_equal.hpp", "op": "CountEqual<int>{3}", "type": "i32", "shape": "64Mi"},
    {"operator": "histogram4.hpp", "op": "Histogram4", "type": "u8", "shape": "16384x16384"},
    {"operator": "log_sum_exp.hpp", "op": "LogSumExp", "layout": "rows", "shape": "16384x4096"},
]

USES_HEADER = """
#include "tuned.hpp"
#define main tutorial_main
#include "block_sum.cu"
#undef main

int main() {
  using L = tuned::block_sum_launch;
  static_assert(L::grid.x == L::grid_for(1 << 24) && L::elements_per_block == L::ITEMS_value * L::block.x);
  const std::vector<float> ones(1000, 1.0F);
  float* memory = nullptr;
  cudaMalloc(&memory, 2000 * sizeof(float));
  cudaMemcpy(memory, ones.data(), 1000 * sizeof(float), cudaMemcpyHostToDevice);
  block_sum<<<L::grid_for(1000), L::block, L::shared_bytes>>>(memory, memory + 1000, 1000);
  std::vector<float> partials(L::grid_for(1000));
  cudaMemcpy(partials.data(), memory + 1000, partials.size() * sizeof(float), cudaMemcpyDeviceToHost);
  return std::accumulate(partials.begin(), partials.end(), 0.0F) == 1000 ? 0 : 1;
}
"""


@dataclass
class Ran:
    command: str
    status: int
    output: str
    seconds: float


@dataclass
class Session:
    program: Path
    folder: Path
    peer_seconds: float
    jobs: int
    failures: list[str] = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)

    def run(self, *words: object, cache: str = "cache") -> Ran:
        command = [str(word) for word in words]
        start = time.perf_counter()
        done = subprocess.run(
            ["timeout", "-s", "KILL", "60", *command],
            cwd=self.folder,
            env={**os.environ, "REDTUNE_CACHE_DIR": str(self.folder / cache)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            check=False,
        )
        return Ran(" ".join(command), done.returncode, done.stdout, time.perf_counter() - start)

    def redtune(self, *words: object, cache: str = "cache") -> Ran:
        return self.run(self.program, *words, cache=cache)

    def expect(self, name: str, holds: bool, detail: str = "") -> bool:
        print(f"{'ok    ' if holds else 'FAILED'} {name}", flush=True)
        if not holds:
            self.failures.append(name)
            print(detail[-1500:], flush=True)
        return holds

    def expect_run(self, name: str, ran: Ran, status: int = 0, words: list[str] | None = None) -> bool:
        holds = ran.status == status and any(word in ran.output for word in words or [""])
        detail = f"{ran.output[-1200:]}\n$ {ran.command}\nexit {ran.status}; wanted {status} and {words}"
        return self.expect(f"{name} ({ran.seconds:.1f} s)", holds, detail)

    def workloads(self, report: str) -> list[dict[str, Any]]:
        return list(json.loads((self.folder / report).read_text())["workloads"])


def check(session: Session) -> None:
    tests = ROOT / "tests/user"
    cases: list[tuple[Path, list[str] | None]] = []
    for name, diagnosis in DIAGNOSES.items():
        cases += [
            (tests / f"kernels/{name}.wrong.json", diagnosis),
            (tests / f"kernels/{name}.mended.json", None),
        ]
    cases += [(spec, None) for spec in sorted(tests.glob("samples/*.json"))]
    # A kernel that hangs would slow the others down, so it runs alone.
    alone = [case for case in cases if case[0].stem == "hang.wrong"]
    shared = [case for case in cases if case not in alone]
    with ThreadPoolExecutor(session.jobs) as pool:
        runs = list(pool.map(lambda case: session.redtune("check", case[0]), shared))
    runs += [session.redtune("check", spec) for spec, _ in alone]
    figures = session.figures["check"] = {}
    for (spec, words), ran in zip(shared + alone, runs, strict=True):
        if session.expect_run(spec.stem, ran, 1 if words else 0, words):
            print(f"       {' '.join(ran.output.splitlines()[1 if words else 0].split())[:110]}")
        figures[spec.stem] = {"status": ran.status, "seconds": ran.seconds, "output": ran.output}
    slowest = max(figure["seconds"] for name, figure in figures.items() if name.split(".")[0] in DIAGNOSES)
    session.expect(
        f"each fixture in under {CHECK_LIMIT_S} s, {session.jobs} at once: {slowest:.1f} s",
        slowest < CHECK_LIMIT_S,
    )


def laws(session: Session) -> None:
    def tune(name: str) -> Ran:
        header = ROOT / "tests/user/lawless.hpp"
        return session.redtune(
            "tune", "--operator", header, "--op", name, "--type=i32", "--shape=1Ki", "--variant=tagged"
        )

    with ThreadPoolExecutor(session.jobs) as pool:
        for (name, law), ran in zip(LAWS.items(), pool.map(tune, LAWS), strict=True):
            session.expect_run(name, ran, 2, [law])


def guide(session: Session) -> None:
    source, spec = (
        Path(shutil.copy(ROOT / f"examples/kernels/block_sum.{end}", session.folder))
        for end in ("cu", "json")
    )
    short = session.folder / "short.json"
    short.write_text(spec.read_text().replace(', "n"]', "]"))
    session.expect_run("a missing argument", session.redtune("check", short), 2, ["arguments has 2 entries"])
    session.expect_run("check", session.redtune("check", spec.name), 0, ["is right on all"])
    tuned = session.redtune(
        "tune", "--kernel", spec.name, "--shape=16Mi", "-o", "baseline.json", "--header=tuned.hpp"
    )
    if not session.expect_run("tune", tuned):
        return
    print(tuned.output)
    session.figures["guide"] = tuned.output
    session.expect_run(
        "report", session.redtune("report", "baseline.json", "--format=html", "-o", "page.html")
    )
    session.expect_run("gate", session.redtune("gate", "baseline.json", "--threshold=5%"))

    text = source.read_text()
    source.write_text(text.replace("  __syncthreads();\n", "  __syncthreads();\n  __nanosleep(20000);\n", 1))
    session.expect_run("gate on a slower kernel", session.redtune("gate", "baseline.json"), 1)
    source.write_text(text.replace("= slots[0];", "= slots[1];"))
    session.expect_run(
        "gate on a wrong kernel", session.redtune("gate", "baseline.json"), 1, ["wrong", "WRONG"]
    )

    source.write_text(text.replace("#define ITEMS 4", "#define ITEMS tuned::block_sum_launch::ITEMS_value"))
    (session.folder / "uses_header.cu").write_text(USES_HEADER)
    if not (nvcc := shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")):
        print("not run: there is no nvcc to build a program on the header")
    elif session.expect_run("nvcc", session.run(nvcc, "-arch=native", "uses_header.cu", "-o", "uses_header")):
        session.expect_run("a launch from the header", session.run("./uses_header"))


def operators(session: Session) -> None:
    entries = [
        {**entry, "operator": str(ROOT / "examples/operators" / entry["operator"])} for entry in OPERATORS
    ]
    (session.folder / "suite.json").write_text(json.dumps({"workloads": entries}))
    ran = session.redtune("tune", "--suite=suite.json", "--budget=15s", "-o", "operators.json")
    if session.expect_run("tune", ran):
        print(ran.output)
    for result in session.workloads("operators.json"):
        ratio = result["best"]["time_us"] / result["floor_us"] if result["best"] else float("inf")
        failed = [
            entry
            for entry in result["candidates"]
            if entry["verdict"] in ("wrong", "faulted", "compile_failed")
        ]
        session.expect(f"{result['name']}: {ratio:.3f} times the floor", ratio <= 1.1)
        session.expect(f"{result['name']}: {len(failed)} configs fail", not failed, json.dumps(failed[:3]))
        session.figures[result["name"]] = {"best": result["best"], "floor_us": result["floor_us"]}


def rate(session: Session) -> None:
    """redtune is timed as a whole process with nothing cached, and tunes one built-in variant besides."""
    spec = ROOT / "examples/kernels/vector_sum.json"
    ran = session.redtune(
        "tune", "--kernel", spec, f"--shape={ELEMENTS}", "--variant=tagged", "-o", "rate.json", cache="cold"
    )
    if not session.expect_run("tune", ran):
        return
    print(ran.output)
    timed = [entry for entry in session.workloads("rate.json")[0]["candidates"] if entry["verdict"] == "ok"]
    combinations = len({entry["config"]["parameters"] for entry in timed})
    ours = combinations / ran.seconds
    session.figures["redtune"] = {"configs": combinations, "seconds": ran.seconds}
    session.expect(
        f"redtune: {combinations} compile-time combinations, {ours:.1f} a second", combinations >= 500
    )
    configs, seconds = time_kernel_tuner(spec, ELEMENTS, session.peer_seconds, session.folder / "cupy")
    session.figures["kernel_tuner"] = {"configs": configs, "seconds": seconds}
    theirs = configs / seconds
    session.expect(
        f"Kernel Tuner: {configs} in {seconds:.1f} s; redtune is {ours / theirs:.1f} times as fast",
        ours >= 8 * theirs,
    )


PARTS: dict[str, Callable[[Session], None]] = {
    part.__name__: part for part in (check, laws, guide, operators, rate)
}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="the default is all")
    parser.add_argument("--redtune", type=Path, default=ROOT / "build/redtune", help="the program")
    parser.add_argument("--seconds", type=float, default=10, help="Kernel Tuner's time")
    parser.add_argument("--jobs", type=int, default=3, help="how many checks run at once")
    parser.add_argument("-o", "--output", type=Path, help="save the figures and the diagnoses as JSON")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}; choose from {', '.join(PARTS)}")

    with tempfile.TemporaryDirectory() as folder:
        session = Session(arguments.redtune.resolve(), Path(folder), arguments.seconds, arguments.jobs)
        devices = session.redtune("devices")
        if devices.status != 0:
            print(f"not run: {devices.output}")
            return 77 if devices.status == 3 else 1
        for name in arguments.parts or PARTS:
            print(f"\n== {name}", flush=True)
            try:
                PARTS[name](session)
            except Exception:
                session.expect(f"the part {name} runs to its end", False, traceback.format_exc())
    if arguments.output:
        arguments.output.write_text(json.dumps(session.figures, indent=1) + "\n")
    print(f"\n{len(session.failures)} failed", *session.failures, sep="\n  ")
    return 1 if session.failures else 0


if __name__ == "__main__":
    sys.exit(main())
