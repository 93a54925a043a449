"""Runs clang-tidy in parallel, for scripts/lint: tidy.py FILE...

The build's own commands are for g++ and nvcc, and omit headers. So every file gets the same flags:
all the include folders and macros that the build uses anywhere.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path("build").resolve()


def build_arguments() -> Iterator[str]:
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = iter(shlex.split(entry["command"]))
        for word in words:
            if word == "--options-file":
                yield from shlex.split(Path(entry["directory"], next(words)).read_text())
            else:
                yield word


def common_flags() -> list[str]:
    flags = {}
    words = build_arguments()
    for word in words:
        flag = word + next(words) if word == "-isystem" else word.replace("-isystem=", "-isystem")
        if flag.startswith(("-I", "-isystem", "-D")):
            flags[flag.partition("=")[0] if flag.startswith("-D") else flag] = flag
    return list(flags.values())


def cuda_flags() -> list[str]:
    cache = (BUILD / "CMakeCache.txt").read_text()
    toolkit = Path(re.findall(r"^CUDAToolkit_BIN_DIR:\w+=(.*)$", cache, re.MULTILINE)[0]).parent
    return [
        "-xcuda",
        "-std=c++20",
        "--cuda-host-only",
        "-Wno-unknown-cuda-version",
        f"--cuda-path={toolkit}",
        f"-isystem{toolkit}/include/cccl",
    ]


def translation_units(files: list[str]) -> list[str]:
    """Leaves out the headers that are checked through a file that includes them."""
    included = {
        name
        for file in files
        for name in re.findall(r'^#include ["<](.*)[">]', Path(file).read_text(), re.MULTILINE)
    }
    return [file for file in files if file.removeprefix("kernels/") not in included]


def main() -> int:
    flags, cuda = common_flags(), cuda_flags()

    def passes(file: str) -> bool:
        language = cuda if file.endswith((".cu", ".cuh")) else ["-xc++", "-std=c++23"]
        command = ["clang-tidy-22", "--quiet", file, "--", *language, *flags]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout or result.stderr, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(passes, translation_units(sys.argv[1:])))
    print(f"clang-tidy: {sum(verdicts)} of {len(verdicts)} translation units pass")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
