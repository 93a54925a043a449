#!/usr/bin/env python3
"""Measures and checks host data, batches and files on a GPU. With no PART, all four run.

speed   the library's calls beside cudaMemcpy with CUB, the bare copy, the CPU, Thrust and a loop of CUB
large   a 20 GiB file: its result, and the device and host memory that it takes
numpy   `redtune reduce` against NumPy, on seeded files that NumPy wrote
tune    `redtune tune` with --memory, --batch and --input
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import numpy_cases

GIBIBYTE = 1 << 30
TIMEOUT_S = 90


class Row(NamedTuple):
    what: str
    measured: str
    target: str = ""
    met: bool = True


class Places(NamedTuple):
    build: Path
    scratch: Path

    def redtune(self, *words: object) -> list[str]:
        return [str(word) for word in (self.build / "redtune", *words)]


def run(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S, check=False)


def speed(places: Places) -> Iterator[Row]:
    done = run([str(places.build / "redtune-host-bench")])
    if done.returncode != 0:
        yield Row("redtune-host-bench", f"status {done.returncode}: {done.stderr.strip()}", met=False)
    times = {name: float(time_us) for name, time_us in map(str.split, done.stdout.splitlines())}
    for name, time_us in times.items():
        rate = (
            ""
            if name.startswith(("value", "new_value", "batch"))
            else f", {GIBIBYTE / time_us / 1e3:.1f} GB/s"
        )
        yield Row(name, f"{time_us:.1f} µs{rate}")
    for ours, peer, least in (
        ("pageable", "pageable_copy_then_cub", 5),
        ("pinned", "pinned_copy", 1 / 1.03),
        ("value", "value_thrust", 4),
        ("new_value", "new_value_thrust", 4),
        ("batch", "batch_cub_loop", 3),
    ):
        if ours in times:
            ratio = times[peer] / times[ours]
            yield Row(f"{peer} / {ours}", f"{ratio:.3f}", f">= {least:.3f}", ratio >= least)


def used_device_mebibytes() -> int:
    return int(
        run(["nvidia-smi", "-i", "0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]).stdout
    )


def large(places: Places) -> Iterator[Row]:
    count = 5 * GIBIBYTE
    planted = {0: 1, (1 << 20) - 1: 2, 1 << 20: 4, 1 << 31: 8, (1 << 32) + 5: 1024, count - 1: 16}
    path = places.scratch / "large.npy"
    array = np.lib.format.open_memmap(path, "w+", np.float32, (count,))  # Sparse.
    array[list(planted)] = list(planted.values())
    array.flush()
    del array
    for op, right in (("sum", sum(planted.values())), ("argmax", (1 << 32) + 5)):
        idle = peak = used_device_mebibytes()
        start = time.monotonic()
        command = places.redtune("reduce", path, "--op", op)
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as child:
            with ThreadPoolExecutor() as pool:
                ended = pool.submit(lambda pid: (os.wait4(pid, 0), time.monotonic()), child.pid)
                try:
                    while not ended.done() and time.monotonic() - start < TIMEOUT_S:
                        peak = max(peak, used_device_mebibytes())
                        time.sleep(0.1)
                finally:
                    if not ended.done():
                        child.kill()
            (_, _, usage), end = ended.result()
            said = child.communicate()[0].strip()
        yield Row(f"20 GiB {op}", f"{said} in {end - start:.1f} s", str(right), said == str(right))
        yield Row("  device memory, with the context", f"{peak - idle} MiB", "< 1024", 0 < peak - idle < 1024)
        yield Row(
            "  resident host memory", f"{usage.ru_maxrss >> 10} MiB", "< 1024", usage.ru_maxrss < 1 << 20
        )


def against_numpy(places: Places) -> Iterator[Row]:
    def fault(case: numpy_cases.Case) -> str:
        done = run(places.redtune("reduce", *case.arguments))
        if done.returncode != 0:
            return f"status {done.returncode}: {done.stderr.strip()}"
        return numpy_cases.mismatch(case, done.stdout)

    cases = list(numpy_cases.write_cases(places.scratch))
    with ThreadPoolExecutor(12) as pool:
        faults = list(pool.map(fault, cases))
    for case, found in zip(cases, faults, strict=True):
        if found:
            yield Row(case.name, found, met=False)
    yield Row("files that match NumPy", f"{faults.count('')} of {len(cases)}", "all", not any(faults))


def tune(places: Places) -> Iterator[Row]:
    data, suite, report = (places.scratch / name for name in ("data.npy", "suite.json", "report.json"))
    np.save(data, np.random.default_rng(1).standard_normal((2000, 1000), np.float32))
    workloads: list[dict[str, Any]] = [
        {"shape": "16Mi", "memory": "pageable"},
        {"shape": "16Mi", "memory": "pinned"},
        {"shape": "4096x1000", "layout": "columns", "op": "argmax", "memory": "pinned", "pitch": 1024},
        {"shape": "4Mi", "lengths": "pareto:4:1000000", "op": "max", "memory": "pageable"},
        {"shape": "1Mi", "batch": 16},
        {"input": data.name, "layout": "rows"},
    ]
    suite.write_text(json.dumps({"workloads": workloads}))
    done = run(places.redtune("tune", "--suite", suite, "--budget", "10s", "-o", report))
    print(done.stdout, done.stderr if done.returncode != 0 else "", sep="")
    for result in json.loads(report.read_text())["workloads"]:
        failed = [one for one in result["candidates"] if one["verdict"] in ("wrong", "faulted", "hung")]
        best = result.get("best")
        found = f"{best['time_us']:.1f} µs; floor {result['floor_us']:.1f}" if best else "no winner"
        yield Row(result["name"], f"{found} {result.get('warnings') or ''}", met=bool(best) and not failed)


PARTS: dict[str, Callable[[Places], Iterator[Row]]] = {
    "speed": speed,
    "large": large,
    "numpy": against_numpy,
    "tune": tune,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    all_met = True
    for name in arguments.parts or PARTS:
        start = time.monotonic()
        try:
            with tempfile.TemporaryDirectory() as scratch:
                for row in PARTS[name](Places(arguments.build.resolve(), Path(scratch))):
                    all_met &= row.met
                    target = f"  (target {row.target})" if row.target else ""
                    print(f"{'' if row.met else 'MISSED':6} {row.what:44} {row.measured}{target}", flush=True)
        except Exception:  # The other parts are still worth their time on the GPU.
            traceback.print_exc()
            all_met = False
        print(f"{name} took {time.monotonic() - start:.1f} s\n", flush=True)
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
