"""Runs the commands as a user does, in a scratch folder. $REDTUNE is the program linked to simulated GPUs."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

REDTUNE = os.environ["REDTUNE"]
ROOT = Path(__file__).resolve().parents[2]
SMALL = ["--variant", "tagged,ticket", "--block", "128,256", "--grid", "2sm,4sm"]
TOO_LARGE = {"shape": "1Ti"}  # A workload that fails.


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="redtune test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def redtune(self, *words: str, status: int = 0, gpus: int = 1) -> subprocess.CompletedProcess[str]:
        environment = os.environ | {"SIMULATED_GPUS": str(gpus)}
        done = subprocess.run(
            [REDTUNE, *words], cwd=self.folder, env=environment, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def refusal(self, *words: str) -> str:
        return self.redtune(*words, status=2).stderr

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def write_suite(self, *workloads: dict[str, Any]) -> None:
        self.write("suite.json", json.dumps({"workloads": workloads}))

    def text(self, name: str) -> str:
        return (self.folder / name).read_text()

    def read(self, name: str) -> Any:
        return json.loads(self.text(name))

    def winners(self, name: str) -> list[Any]:
        return [(entry["name"], entry["best"]["config"]) for entry in self.read(name)["workloads"]]

    def files(self) -> list[str]:
        return sorted(path.name for path in self.folder.iterdir())
