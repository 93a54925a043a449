#!/usr/bin/env python3
"""Times PyTorch, torch.compile and CuPy on a suite by redtune's method, beside a redtune report.

Needs a GPU, PyTorch and CuPy. Each framework's time is that of its fastest call with the right answer.
"""

import argparse
import contextlib
import json
import multiprocessing
import os
import statistics
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

FRAMEWORKS = ("PyTorch", "torch.compile", "CuPy")
REQUIRED_KEYS = {"op", "type", "shape"}
PLAIN_KEYS = {"layout", "lengths"}
TENSOR_KEYS = {"layout", "axes", "strides", "misalign"}

Json = dict[str, Any]


def name_of(workload: Json) -> str:
    """As a report names it."""
    words = [workload["layout"], workload["op"], workload["type"], "x".join(map(str, workload["shape"]))]
    words += [f"{key}={','.join(map(str, workload[key]))}" for key in ("axes", "strides") if key in workload]
    words += [workload["lengths"]] if "lengths" in workload else []
    words += [f"misalign={workload['misalign']}"] if workload.get("misalign") else []
    return "/".join(words)


def read_suite(path: Path) -> dict[str, Json]:
    suite = {}
    for entry in json.loads(path.read_text())["workloads"]:
        workload = {"layout": "tensor", **entry} if "axes" in entry else entry
        allowed = REQUIRED_KEYS | (TENSOR_KEYS if "axes" in workload else PLAIN_KEYS)
        has_lists = all(isinstance(workload.get(key, []), list) for key in ("shape", "axes", "strides"))
        if REQUIRED_KEYS | {"layout"} <= set(workload) <= allowed and has_lists:
            suite[name_of(workload)] = workload
        else:
            needs = f"a layout or axes, its shape as a list, and only keys from {sorted(allowed)}"
            print(f"skipping {entry}: it needs {needs}", file=sys.stderr)
    return suite


@contextlib.contextmanager
def noting_failure(what: str, failures: list[str]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        failures.append(f"{what}: {type(error).__name__}: {str(error)[:300]}")
        print(failures[-1], file=sys.stderr, flush=True)


def visit_calls(name: str, workload: Json, visitor_for: Callable[[Any], Callable[..., object]]) -> list[str]:
    """Gives each of a workload's calls to the visitor, whatever fails. Returns the failures."""
    from framework_cases import Case

    failures: list[str] = []
    with noting_failure(name, failures):
        case = Case(workload)
        visit = visitor_for(case)
        for framework, calls in case.frameworks().items():
            with noting_failure(f"{name}, {framework}", failures):
                for label, call in calls().items():
                    with noting_failure(f"{name}, {framework}, {label}", failures):
                        visit(framework, label, call)
    return failures


def compile_workload(name: str, workload: Json) -> None:
    visit_calls(name, workload, lambda _case: lambda _framework, _label, call: call())


def fill_compile_caches(suite: dict[str, Json]) -> None:
    processes = min(len(os.sched_getaffinity(0)), 16)
    spawn = multiprocessing.get_context("spawn")
    with noting_failure("compiling ahead", []), ProcessPoolExecutor(processes, spawn) as pool:
        list(pool.map(compile_workload, suite, suite.values()))


def time_workload(name: str, workload: Json, timer: Any) -> Json:
    times: Json = {}

    def visitor_for(case: Any) -> Callable[..., None]:
        expected = case.expected()

        def visit(framework: str, label: str, call: Callable[[], object]) -> None:
            if not case.is_right(call(), expected):
                raise ArithmeticError("wrong answer")
            timing = {"call": label, **timer.time(call)}
            times[framework] = min(timing, times.get(framework, timing), key=lambda one: one["time_us"])

        return visit

    failures = visit_calls(name, workload, visitor_for)
    return {"frameworks": times, "failures": failures}


def time_suite(suite: dict[str, Json], results: Json, output: Path) -> None:
    from framework_cases import environment
    from framework_timer import Timer

    timer = Timer()
    if results.setdefault("environment", environment()) != environment():
        sys.exit(f"{output} was measured with {results['environment']}, not {environment()}")
    results["empty_kernel_us"] = timer.time(timer.launch_empty)["time_us"]
    for name, workload in suite.items():
        result = results["workloads"][name] = time_workload(name, workload, timer)
        save(results, output)
        times = {framework: timing["time_us"] for framework, timing in result["frameworks"].items()}
        print(name, times, file=sys.stderr, flush=True)


def compare(results: Json, report: Json) -> None:
    """Adds to `results` each framework's time over redtune's, and their geometric means."""
    if report["device"]["name"] != results["environment"]["gpu"]:
        sys.exit(f"the report is from {report['device']['name']}, not {results['environment']['gpu']}")
    ours = {one["name"]: one["best"]["time_us"] for one in report["workloads"] if one["best"]}
    ratios: dict[str, list[float]] = {}
    for name, result in results["workloads"].items():
        result["redtune_us"] = ours.get(name)
        for framework, timing in result["frameworks"].items():
            timing["ratio"] = round(timing["time_us"] / ours[name], 3) if name in ours else None
            if name in ours:
                ratios.setdefault(framework, []).append(timing["ratio"])
    results["geometric_means"] = {
        framework: {"ratio": round(statistics.geometric_mean(values), 3), "workloads": len(values)}
        for framework, values in ratios.items()
    }


def print_table(results: Json) -> None:
    def row(*cells: str) -> None:
        print("|", " | ".join(cells), "|")

    def cell(timing: Json | None) -> str:
        if timing is None:
            return "-"
        ratio = f" ({timing['ratio']:.2f}x)" if timing.get("ratio") else ""
        return f"{timing['time_us']:.1f}{'*' if timing['includes_host_time'] else ''}{ratio}"

    row("workload", "redtune", *FRAMEWORKS)
    row("---", *["--:"] * 4)
    for name, result in results["workloads"].items():
        ours = f"{result['redtune_us']:.1f}" if result.get("redtune_us") else "-"
        row(name, ours, *(cell(result["frameworks"].get(framework)) for framework in FRAMEWORKS))
    means = [results.get("geometric_means", {}).get(framework) for framework in FRAMEWORKS]
    row("geometric mean", "", *(f"{m['ratio']:.2f}x on {m['workloads']}" if m else "-" for m in means))
    print("\nMicroseconds, and times as slow as redtune. * The call waits for the GPU, so host time counts.")


def save(results: Json, path: Path) -> None:
    path.write_text(json.dumps(results, indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--suite", type=Path, default=Path(__file__).resolve().parents[2] / "suites/default.json"
    )
    parser.add_argument("--report", type=Path, help="a report of `redtune tune --suite` on this GPU")
    parser.add_argument("-o", "--output", type=Path, default=Path("frameworks.json"))
    parser.add_argument("--resume", action="store_true", help="time only what the output lacks")
    phase = parser.add_mutually_exclusive_group()
    phase.add_argument("--prepare", action="store_true", help="only fill the compile caches; uses the GPU")
    phase.add_argument("--prepared", action="store_true", help="the compile caches are already filled")
    arguments = parser.parse_args()

    results = json.loads(arguments.output.read_text()) if arguments.resume else {"workloads": {}}
    done = {name for name, result in results["workloads"].items() if result["frameworks"]}
    suite = {name: one for name, one in read_suite(arguments.suite).items() if name not in done}
    if suite and not arguments.prepared:
        fill_compile_caches(suite)
    if arguments.prepare:
        return
    if suite:
        time_suite(suite, results, arguments.output)
    if arguments.report:
        compare(results, json.loads(arguments.report.read_text()))
        save(results, arguments.output)
    print_table(results)


if __name__ == "__main__":
    main()
