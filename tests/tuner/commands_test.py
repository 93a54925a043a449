"""The tuning commands as a user runs them. $REDTUNE is the program linked to simulated GPUs."""

import json
import os
import pty
import signal
import subprocess
import sys
import unittest

from program import REDTUNE, ROOT, SMALL, ProgramTest


class Commands(ProgramTest):
    def test_tune_writes_a_table_a_report_and_the_same_header_as_header(self) -> None:
        done = self.redtune("tune", "--shape", "1Mi", "-o", "r.json", "--header", "tuned.hpp")
        self.assertIn("speed-up on CUB", done.stdout)
        self.assertNotIn("\x1b", done.stderr)
        self.assertEqual(self.files(), ["r.json", "tuned.hpp"])
        self.assertEqual(self.read("r.json")["source"], "measured")
        self.assertEqual(self.redtune("header", "r.json").stdout, (self.folder / "tuned.hpp").read_text())

    def test_a_header_for_host_data_and_batches_compiles(self) -> None:
        suite = {"workloads": [{"shape": "1Mi", "memory": "pinned"}, {"shape": "1Mi", "batch": 2}]}
        (self.folder / "suite.json").write_text(json.dumps(suite))
        self.redtune("tune", "--suite", "suite.json", "--header", "tuned.hpp")
        source = """#include "tuned.hpp"
            constexpr auto& rows = tuned::Configs::rows;
            static_assert(rows[0].batch && rows[0].rows.min == 2 && !rows[1].batch);
            static_assert(rows[1].memory == redtune::Memory::pinned && rows[1].config.chunk_bytes > 0);"""
        command = [os.environ["CXX"], "-std=c++17", "-fsyntax-only", f"-I{ROOT}/kernels", "-xc++", "-"]
        subprocess.run(command, input=source, cwd=self.folder, text=True, check=True)

    def test_a_terminal_gets_a_bar(self) -> None:
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        subprocess.run(
            [REDTUNE, "tune", "--shape", "1Mi", *SMALL],
            stdout=subprocess.DEVNULL,
            stderr=terminal,
            check=True,
        )
        self.assertIn(b"[....................] preparing", os.read(screen, 4096))

    def test_the_header_compiles_and_keeps_any_name_as_text(self) -> None:
        self.redtune("tune", "--shape", "1Ki..1Mi", *SMALL, "-o", "r.json")
        report = self.read("r.json")
        name = 'G"\\ */ ??/\n</script> µ7'
        report["device"]["name"] = report["workloads"][0]["name"] = name
        (self.folder / "r.json").write_text(json.dumps(report))
        self.redtune("header", "r.json", "--namespace", "app::redtune", "-o", "tuned.hpp")
        source = '#include "tuned.hpp"\n#include <cstdio>\n'
        source += "int main() { std::puts(app::redtune::Configs::rows[0].gpu); }"
        flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror", f"-I{ROOT / 'kernels'}", "-I.", "-xc++", "-"]
        subprocess.run(
            [os.environ.get("CXX", "c++"), *flags], input=source.encode(), cwd=self.folder, check=True
        )
        self.assertEqual(subprocess.check_output([self.folder / "a.out"], text=True), name + "\n")

    def test_no_gpu_is_one_line_and_leaves_no_file(self) -> None:
        for words in (["tune", "--shape", "1Mi", "-o", "r.json"], ["devices"]):
            done = self.redtune(*words, status=3, gpus=0)
            self.assertEqual((done.stdout, done.stderr), ("", "redtune: no GPU was found\n"))
        self.assertEqual(self.files(), [])

    def test_bad_usage_is_named_even_without_a_gpu(self) -> None:
        many = ",".join(map(str, range(1, 1002)))
        for flags, complaint in [
            (["--type", "f8"], "'f8' is not one of"),
            (["--grid", "0"], "--grid"),
            (["--budget", "soon"], "--budget"),
            (["--shard", "0/4"], "between 1 and 4"),
            (["--config", "tagged"], "expected VARIANT"),
            (["--resume"], "--resume needs"),
            (["-o", "no/folder/r.json"], "no/folder"),
            (["-o", "x", "--header", "./x"], "both name"),
            (["--replay", "absent.json"], "absent.json"),
            (["--grid", many, "--smem", many], "1002001 configs"),
        ]:
            with self.subTest(complaint):
                self.assertIn(
                    complaint, self.redtune("tune", "--shape", "1Mi", *flags, status=2, gpus=0).stderr
                )

    def test_an_interrupted_run_resumes(self) -> None:
        words = ["tune", "--shape", "16Mi", "-o", "r.json"]
        (self.folder / "r.json").write_text("earlier")
        with subprocess.Popen(
            [REDTUNE, *words],
            cwd=self.folder,
            env=os.environ | {"SIMULATED_STALL": "4"},
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            assert process.stderr is not None
            self.assertIn("stalled\n", process.stderr)
            process.send_signal(signal.SIGINT)
            self.assertIn("--resume", process.stderr.read())
        self.assertEqual(process.returncode, -signal.SIGINT)
        self.assertEqual((self.folder / "r.json").read_text(), "earlier")
        self.assertIn("seed 1", self.redtune(*words, "--resume", "--seed", "2", status=2).stderr)
        self.redtune(*words, "--resume")
        self.assertEqual(self.files(), ["r.json"])
        self.assertEqual(len(self.winners("r.json")), 1)

    def test_replayed_shards_merge_to_the_unsharded_run(self) -> None:
        suite = {"workloads": [{"shape": size} for size in ("1Mi", "2Mi", "4Mi", "8Mi", "16Mi")]}
        (self.folder / "suite.json").write_text(json.dumps(suite))
        self.redtune("tune", "--suite", "suite.json", *SMALL, "--device", "all", "-o", "r.json", gpus=3)
        done = self.redtune("tune", "--replay", "r.json", "-o", "whole.json", "--header", "whole.hpp", gpus=0)
        self.assertIn("replayed", done.stdout)
        self.assertIn('"replayed on whole/sum', (self.folder / "whole.hpp").read_text())
        for index in "12":
            self.redtune("tune", "--replay", "r.json", "--shard", f"{index}/2", "-o", f"{index}.json", gpus=0)
        self.assertIn("missing shard 1/2", self.redtune("merge", "2.json", "-o", "m.json", status=2).stderr)
        self.redtune("merge", "2.json", "1.json", "-o", "m.json")
        self.assertEqual(self.winners("m.json"), self.winners("whole.json"))
        self.assertEqual(self.read("m.json")["source"], "replayed")
        self.redtune("tune", "--replay", "r.json", "-o", "r.json", status=2)

    def test_every_workload_of_the_default_suite_gets_a_winner(self) -> None:
        self.redtune("tune", "--suite", "default", "-o", "r.json")
        suite = json.loads((ROOT / "suites/default.json").read_text())
        self.assertEqual(len(self.winners("r.json")), len(suite["workloads"]))

    def test_the_measuring_script_runs_every_part(self) -> None:
        script = [sys.executable, str(ROOT / "scripts/measure/measure_tuning.py"), "--redtune", REDTUNE]
        printed = subprocess.check_output(
            [*script, "--runs", "2", "--sizes", "3", "--large", "20000"], text=True
        )
        self.assertRegex(printed, r"(?s)10440 of 10440.*2 of 2 .*3 of 3 .*20880 of 20880")

    def test_list_and_devices(self) -> None:
        self.assertRegex(self.redtune("list").stdout, r"(?s)tagged +whole, rows.*argmax.*bf16")
        self.assertIn("Device 1: Simulated GPU", self.redtune("devices", gpus=2).stdout)
        self.assertEqual(
            json.loads(self.redtune("devices", "--json").stdout)[0]["limits"]["multiprocessors"], 132
        )


if __name__ == "__main__":
    unittest.main()
