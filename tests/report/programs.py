"""What the tests of the programs share. $REDTUNE and $REDTUNE_BENCH are linked to a simulated GPU."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
REDTUNE = os.environ["REDTUNE"]
HOSTILE = '=cmd|\' </script><img src=x onerror="document.title=\'run\'"> */ "a",b'
SPACE = ["--variant", "interleaved,tagged,ticket", "--block", "128,256,32x3", "--grid", "2sm,4sm,cover"]


class ProgramTest(unittest.TestCase):
    """Starts with r.json, a report on three sizes, in a folder of its own."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="redtune test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.write("suite.json", {"workloads": [{"shape": [2**power]} for power in (16, 24, 28)]})
        self.redtune("sweep", "--suite", "suite.json", *SPACE, "--smem", "0,4Ki", "-o", "r.json")

    def call(self, *words: str | Path, status: int = 0, gpus: int = 1) -> subprocess.CompletedProcess[str]:
        environment = os.environ | {"SIMULATED_GPUS": str(gpus)}
        done = subprocess.run(
            words, cwd=self.folder, env=environment, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def redtune(self, *words: str, status: int = 0, gpus: int = 1) -> subprocess.CompletedProcess[str]:
        return self.call(REDTUNE, *words, status=status, gpus=gpus)

    def text(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def read(self, name: str) -> Any:
        return json.loads(self.text(name))

    def write(self, name: str, document: Any) -> None:
        (self.folder / name).write_text(json.dumps(document), encoding="utf-8")

    def write_hostile(self, name: str) -> None:
        """r.json with HOSTILE wherever it holds free text."""
        report = self.read("r.json")
        report["device"]["name"] = report["environment"]["command"] = HOSTILE
        workload = report["workloads"][0]
        workload["name"] = report["workloads"][1]["best"]["config"]["variant"] = HOSTILE
        workload["warnings"] = [HOSTILE]
        workload["peers"][HOSTILE] = workload["peers"]["cub"]
        for candidate in workload["candidates"]:
            candidate["reason"] = candidate["config"]["variant"] = HOSTILE
        self.write(name, report)

    def write_faster(self, name: str) -> None:
        """r.json as if its largest workload had once been 10% faster."""
        report = self.read("r.json")
        best = report["workloads"][-1]["best"]
        best["time_us"] *= 0.9
        best["samples_us"] = [0.9 * sample for sample in best["samples_us"]]
        self.write(name, report)
