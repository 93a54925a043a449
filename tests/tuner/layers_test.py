"""Includes point only downwards: between the top folders, and between the folders within them."""

import graphlib
import itertools
import re
import unittest
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# From the lowest. The library is included as redtune/.
LAYERS = ["redtune", "runtime", "harness", "tuner", "bench", "tests"]
TUNER = [
    "base",
    "report",
    "json",
    "storage",
    "input",
    "worker",
    "output",
    "search",
    "run",
    "check",
    "gate",
    "cli",
]


def includes(folder: str) -> Iterator[tuple[Path, Path]]:
    """Each source and a project header that it includes, both as an include would spell them."""
    base = ROOT / "kernels" if folder == "redtune" else ROOT
    for file in sorted((base / folder).rglob("*")):
        if file.suffix in (".cpp", ".hpp", ".cu", ".cuh"):
            for name in re.findall(r'^#include "(.+/.+)"', file.read_text(encoding="utf-8"), re.MULTILINE):
                yield file.relative_to(base), Path(name)


class Layers(unittest.TestCase):
    def assert_downwards(self, pairs: list[tuple[Path, Path]], order: list[str], depth: int) -> None:
        self.assertTrue(pairs)
        for source, header in pairs:
            own, other = (order.index(path.parts[depth]) for path in (source, header))
            self.assertLessEqual(other, own, f"{source} includes {header}")

    def test_no_top_folder_includes_a_higher_one(self) -> None:
        self.assert_downwards([pair for layer in LAYERS[:-1] for pair in includes(layer)], LAYERS, 0)

    def test_the_tuner_s_folders_are_in_order(self) -> None:
        # The generated headers are in no folder, and include nothing.
        pairs = [
            pair for pair in includes("tuner") if pair[1].parts[0] == "tuner" and (ROOT / pair[1]).exists()
        ]
        self.assert_downwards(pairs, TUNER, 1)

    def test_no_folders_include_one_another(self) -> None:
        """The files at the top of harness/ are in no folder: they are its interface and its shared types."""
        for top in ("runtime", "harness", "tuner"):
            needs: dict[str, dict[str, str]] = {}
            for source, header in includes(top):
                own, other = str(source.parent), str(header.parent)
                if own != other and top not in (own, other):
                    needs.setdefault(own, {})[other] = f"{source} includes {header}"
            try:
                graphlib.TopologicalSorter(needs).prepare()
            except graphlib.CycleError as error:
                cycle = error.args[1]
                self.fail("; ".join(needs[own][other] for other, own in itertools.pairwise(cycle)))


if __name__ == "__main__":
    unittest.main()
