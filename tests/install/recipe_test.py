"""Runs the commands of examples/ci/gate.yml, as they are written, in a user's own repository.

The CMake files are redtune's own, but the program that they build only starts $REDTUNE, which is linked to a
simulated GPU. So no test compiles redtune again, and none needs a GPU.
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RECIPE = (ROOT / "examples/ci/gate.yml").read_text(encoding="utf-8")
MAKE_BASELINE = re.findall(r"^#   (.+)", RECIPE, re.MULTILINE)
BUILD, GATE, SHOW = re.findall(r"^ +run: (.+)", RECIPE, re.MULTILINE)
COMMIT = "git add . && git -c user.name=test -c user.email=test@example.com commit --quiet --message test"
FORWARDER = f"""
#include <unistd.h>
int main(int, char** words) {{ return execv(R"({os.environ["REDTUNE"]})", words); }}
"""


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


class Recipe(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="redtune test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.project = self.folder / "project"
        self.environment = os.environ | {"GITHUB_STEP_SUMMARY": str(self.folder / "summary.md")}
        self.upstream = self.folder / "upstream"
        for name in ("cmake", "kernels", "docs"):
            shutil.copytree(ROOT / name, self.upstream / name)
        shutil.copy(ROOT / "CMakeLists.txt", self.upstream)
        write(self.upstream / "main.cpp", FORWARDER)
        for name in ("runtime", "harness"):
            write(self.upstream / name / "CMakeLists.txt", "")
        for name, program in (("tuner", "redtune"), ("bench", "redtune-bench")):
            write(self.upstream / name / "CMakeLists.txt", f"add_executable({program} ../main.cpp)")
        self.shell(f"git init --quiet --initial-branch main && {COMMIT}", self.upstream)
        self.fetch = f"""
            include(FetchContent)
            FetchContent_Declare(redtune GIT_REPOSITORY "file://{self.upstream}" GIT_TAG main)
            FetchContent_MakeAvailable(redtune)"""

    def shell(self, command: str, folder: Path | None = None) -> str:
        done = subprocess.run(
            ["bash", "-ec", command],
            cwd=folder or self.project,
            env=self.environment,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, command + "\n" + done.stdout + done.stderr)
        return done.stdout

    def write_project(self, commands: str) -> None:
        start = "cmake_minimum_required(VERSION 4.4)\nproject(user CXX)\n"
        write(self.project / "CMakeLists.txt", f"{start}{commands}\n")
        write(self.project / ".gitignore", "build\n")

    def follow_recipe(self) -> None:
        self.shell(BUILD)
        for command in MAKE_BASELINE:
            self.shell(command.replace("--suite default", "--shape 16Mi --variant tagged"))
        self.shell(f"git init --quiet && {COMMIT} && git clone --quiet . base")
        self.shell(GATE)
        self.shell(SHOW)
        self.assertIn("### Passed", (self.folder / "summary.md").read_text(encoding="utf-8"))

    def test_with_an_installed_package(self) -> None:
        self.shell(
            "cmake -S upstream -B built -DREDTUNE_BUILD_TESTS=OFF && cmake --build built"
            " && cmake --install built --prefix installed",
            self.folder,
        )
        self.environment["CMAKE_PREFIX_PATH"] = str(self.folder / "installed")
        self.write_project("find_package(redtune 0.1 REQUIRED)\nfind_package(redtune 0.1 REQUIRED)")
        self.follow_recipe()

    def test_with_a_git_url(self) -> None:
        self.write_project(self.fetch)
        self.shell("cmake -B build && cmake --build build")
        self.assertFalse((self.project / "build/redtune").exists(), "the library alone needs no program")
        self.follow_recipe()

    def test_with_the_program_as_part_of_the_build(self) -> None:
        self.write_project("set(REDTUNE_BUILD_PROGRAM ON)" + self.fetch)
        self.follow_recipe()

    def test_the_functions_build_the_program_if_there_is_no_other(self) -> None:
        self.write_project(f"""{self.fetch}
            add_executable(app app.cpp)
            redtune_target_header(app REPORTS baseline.json)
            enable_testing()
            redtune_add_gate(reductions BASELINE baseline.json)""")
        write(self.project / "app.cpp", '#include "tuned.hpp"\nint main() {}\n')
        self.shell('"$REDTUNE" tune --shape 16Mi --variant tagged -o baseline.json')
        self.shell("cmake -B build -DREDTUNE_PROGRAM= && cmake --build build")
        self.assertIn("100% tests passed", self.shell("ctest --test-dir build -L gate"))


if __name__ == "__main__":
    unittest.main()
