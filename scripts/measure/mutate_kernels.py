#!/usr/bin/env python3
"""Plants one bug at a time in right kernels, and counts how many of them `redtune check` finds. Needs a GPU.

The kernels are in tests/user/samples/right. A comment such as

  // bounds: i < n => i <= n | true

makes a mutant for each alternative, by replacing the first `i < n` in the next line of code. Each is wrong on
some valid input. Exits with 1 if a right kernel fails, a mutant cannot be checked, or over 2% escape.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KERNELS = ROOT / "tests/user/samples/right"
MARK = re.compile(r"\s*// (type|bounds|index|identity|barrier): (.+?) => (.+)")
LEAST_FOUND = 0.98


@dataclass(frozen=True)
class Version:
    """A kernel's source, as it is or with one bug."""

    source: Path
    text: str
    kind: str = "right"
    change: str = ""


def mutants(source: Path) -> Iterator[Version]:
    lines = source.read_text(encoding="utf-8").splitlines(keepends=True)
    for number, line in enumerate(lines):
        if not (mark := MARK.match(line)):
            continue
        kind, old, alternatives = mark.groups()
        code = next(i for i in range(number, len(lines)) if not MARK.match(lines[i]))
        if old not in lines[code]:
            sys.exit(f"{source}:{code + 1}: there is no '{old}' to replace")
        for new in alternatives.split(" | "):
            text = "".join([*lines[:code], lines[code].replace(old, new, 1), *lines[code + 1 :]])
            yield Version(source, text, kind, f":{code + 1}: {old} => {new}")


def check(redtune: Path, version: Version) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, version.source.name).write_text(version.text, encoding="utf-8")
        spec = shutil.copy(version.source.with_suffix(".json"), folder)
        command = ["timeout", "-s", "KILL", "300", str(redtune), "check", str(spec)]
        return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("kernels", nargs="*", metavar="KERNEL", help="such as tree_sum; the default is all")
    parser.add_argument("--redtune", type=Path, default=ROOT / "build/redtune", help="the program")
    parser.add_argument("--jobs", type=int, default=4, help="how many checks run at once")
    parser.add_argument("--verbose", action="store_true", help="print what the check says of each")
    arguments = parser.parse_args()

    sources = [KERNELS / f"{name}.cu" for name in arguments.kernels] or sorted(KERNELS.glob("*.cu"))
    versions = [Version(source, source.read_text(encoding="utf-8")) for source in sources]
    versions += [mutant for source in sources for mutant in mutants(source)]
    tried: Counter[str] = Counter()
    failed: Counter[str] = Counter()
    unchecked = 0
    start = time.perf_counter()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = pool.map(lambda version: check(arguments.redtune, version), versions)
        for version, done in zip(versions, results, strict=True):
            tried[version.kind] += 1
            failed[version.kind] += done.returncode == 1
            unchecked += done.returncode not in (0, 1)
            if arguments.verbose or done.returncode != (0 if version.kind == "right" else 1):
                print(f"{version.source.name}{version.change}: exit {done.returncode}")
                print(done.stdout + done.stderr, flush=True)

    for kind, count in tried.items():
        print(f"{kind:<10}{failed[kind]:>4} of {count:>3} failed")
    planted = tried.total() - tried["right"]
    found = failed.total() - failed["right"]
    print(
        f"Found {found} of {planted} mutants in {time.perf_counter() - start:.0f} s; {unchecked} unchecked."
    )
    return 0 if failed["right"] == 0 and unchecked == 0 and found >= LEAST_FOUND * planted else 1


if __name__ == "__main__":
    sys.exit(main())
