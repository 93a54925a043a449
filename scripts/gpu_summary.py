"""Sums up scripts/test-gpu from CTest's JUnit file: gpu_summary.py FILE SECONDS.

CTest lets a skipped test pass. Here it fails, since the GPU that it asks for is present.
"""

import os
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

LINES_SHOWN = 20
SLOWEST_SHOWN = 5


def outcome(case: ElementTree.Element) -> str:
    name, output = case.get("name", ""), case.findtext("system-out", "")
    if case.get("status") == "fail":
        return "failed"
    # unittest exits with 0 when it skips a case.
    if case.get("status") == "run" and not re.search(r"^OK \(skipped=", output, re.MULTILINE):
        return "passed"
    if name.startswith("OutsideData.") and "REDTUNE_TEST_DATA" not in os.environ:
        return "optional"
    return "did not run"


def main() -> int:
    results, seconds = Path(sys.argv[1]), sys.argv[2]
    cases = list(ElementTree.parse(results).iter("testcase")) if results.exists() else []
    if not cases:
        print("\nGPU tests FAILED: CTest ran none")
        return 1
    outcomes = [outcome(case) for case in cases]
    bad = [(case, how) for case, how in zip(cases, outcomes, strict=True) if how in ("failed", "did not run")]
    for case, how in bad:
        lines = case.findtext("system-out", "").splitlines()[-LINES_SHOWN:]
        print(f"\n--- {case.get('name')} {how}", *(line[:300] for line in lines), sep="\n")

    print(f"\nThe slowest (all output is in {results}):")
    for case in sorted(cases, key=lambda case: -float(case.get("time", 0)))[:SLOWEST_SHOWN]:
        print(f"  {float(case.get('time', 0)):5.1f} s  {case.get('name')}")
    for case, how in bad:
        print(f"{how}: {case.get('name')}")
    print(
        f"GPU tests {'FAILED' if bad else 'passed'} in {seconds} s: {outcomes.count('passed')} passed, "
        f"{outcomes.count('failed')} failed, {outcomes.count('did not run')} did not run, "
        f"{outcomes.count('optional')} need REDTUNE_TEST_DATA; "
        f"REDTUNE_TEST_ROTATION={os.environ['REDTUNE_TEST_ROTATION']}"
    )
    return 1 if bad else 0


if __name__ == "__main__":
    sys.exit(main())
