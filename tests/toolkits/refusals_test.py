"""What compilers and CMake say to a toolkit, GPU or language that redtune does not support."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NVCC, CXX = os.environ["CUDACXX"], os.environ["CXX"]
INCLUDES = [f"-I{ROOT}/kernels", f"-I{os.environ['CUDA_INCLUDE']}"]
CALL = "void call(float* x, redtune::Workspace& w) { reduce(redtune::Sum{}, redtune::whole(x, 9), x, w); }"


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def command(self, *words: str) -> subprocess.CompletedProcess[str]:
        environment = {**os.environ, "PATH": f"{self.folder}:{os.environ['PATH']}", "LC_ALL": "C"}
        return subprocess.run(
            words, cwd=self.folder, env=environment, capture_output=True, text=True, check=False
        )


class Compilers(InFolder):
    def expect_one_error(self, compiler: list[str], file: str, header: str, message: str) -> None:
        (self.folder / file).write_text(f"#include <redtune/{header}>\n{CALL}\n")
        done = self.command(*compiler, *INCLUDES, "-c", file)
        errors = [line for line in done.stderr.splitlines() if "error:" in line]
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual(len(errors), 1, done.stderr)
        self.assertIn(message, errors[0])
        self.assertLess(len(done.stderr.splitlines()), 20, done.stderr)

    def test_a_cpp_file(self) -> None:
        for header in ("reduce.cuh", "host.cuh", "batch.cuh"):
            self.expect_one_error([CXX, "-std=c++17"], "user.cpp", header, "from a .cu file")

    def test_an_old_standard(self) -> None:
        self.expect_one_error([CXX, "-std=c++14"], "user.cpp", "config.hpp", "needs C++17")
        for header in ("reduce.cuh", "host.cuh", "batch.cuh"):
            nvcc = [NVCC, "-std=c++14", "-arch=sm_75"]
            self.expect_one_error(nvcc, "user.cu", header, "needs C++17")

    def test_an_old_toolkit(self) -> None:
        for major, minor in ((11, 8), (12, 3)):
            # As that nvcc would run the preprocessor.
            version = [f"-D__CUDACC_VER_MAJOR__={major}", f"-D__CUDACC_VER_MINOR__={minor}"]
            self.expect_one_error([CXX, "-E", *version], "user.cpp", "config.hpp", "needs CUDA 12.4")

    def test_an_old_gpu(self) -> None:
        if "sm_61" not in self.command(NVCC, "--list-gpu-code").stdout:
            self.skipTest("this nvcc itself refuses GPUs before sm_75")
        for flags in ([], ["-arch=sm_61"]):
            self.expect_one_error([NVCC, *flags], "user.cu", "reduce.cuh", "needs sm_70")


class CMake(InFolder):
    def cmake(self, code: str) -> tuple[int, str]:
        (self.folder / "script.cmake").write_text(
            f'cmake_minimum_required(VERSION 4.4)\ninclude("{ROOT}/cmake/RedtuneRequire.cmake")\n'
            f'include("{ROOT}/cmake/Architectures.cmake")\n{code}\n'
        )
        done = self.command("cmake", "-P", "script.cmake")
        return done.returncode, done.stderr.strip()

    def program(self, name: str, lines: str) -> None:
        (self.folder / name).write_text(f"#!/bin/sh\nprintf '%s\\n' {lines}\n")
        (self.folder / name).chmod(0o755)

    def test_versions(self) -> None:
        for version in ("12.4.99", "12.10.0", "13.0.88"):
            self.assertEqual(self.cmake(f"redtune_require_cuda({version})"), (0, ""))
        status, text = self.cmake("redtune_require_cuda(12.3.107)")
        self.assertEqual(status, 1)
        self.assertIn("redtune needs CUDA 12.4 or later, and found 12.3.107", text)

    def test_compilers(self) -> None:
        self.assertEqual(self.cmake("redtune_require_compiler(GNU 16.1.0)"), (0, ""))
        status, text = self.cmake("redtune_require_compiler(GNU 15.2.0)")
        self.assertEqual(status, 1)
        self.assertIn("needs GCC 16 or later, and found 15.2.0", text)

    def test_named_architectures(self) -> None:
        self.assertEqual(self.cmake('redtune_require_architectures("70-virtual;90a;100;120-real")'), (0, ""))
        status, text = self.cmake('redtune_require_architectures("90;61-real")')
        self.assertEqual(status, 1)
        self.assertIn("needs sm_70 or later; CMAKE_CUDA_ARCHITECTURES has 61", text)

    def test_the_default_is_the_gpus_that_are_present(self) -> None:
        self.program("nvcc", "sm_52 sm_100 sm_75 sm_80 sm_86 sm_90 sm_120")
        for present, chosen in {
            "8.6": "75-virtual;86",
            "12.0 8.0 12.0": "75-virtual;80;120",
            "7.5": "75",
            "5.2 17.5": "75-virtual;90",
            "'No devices were found'": "75-virtual;90",
        }.items():
            self.program("nvidia-smi", present)
            code = 'redtune_default_architectures(list nvcc)\nmessage("${list}")'
            self.assertEqual(self.cmake(code), (0, chosen))


if __name__ == "__main__":
    unittest.main(verbosity=2)
