"""No command destroys an input or a better report, and slips in flags and files are named."""

import json
import os
import unittest

from program import SMALL, TOO_LARGE, ProgramTest

NO_WINNER = ["--variant", "host_sum"]


class Outputs(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write_suite({"shape": "1Mi"}, {"shape": "2Mi"})
        self.redtune("tune", "--suite", "suite.json", *SMALL, "-o", "b1.json", "--header", "tuned.hpp")
        self.redtune("tune", "--shape", "4Mi", *SMALL, "-o", "b2.json")
        self.before = self.text("b1.json"), self.text("tuned.hpp")

    def assert_kept(self) -> None:
        self.assertEqual((self.text("b1.json"), self.text("tuned.hpp")), self.before)

    def test_a_tune_with_no_winner_leaves_the_baseline(self) -> None:
        self.assertIn("b1.json is kept", self.refusal("tune", "--shape", "1Mi", *NO_WINNER, "-o", "b1.json"))
        self.assert_kept()
        self.assertTrue(self.read("b1.json.new")["workloads"][0]["candidates"])

    def test_a_tune_that_lost_a_winner_leaves_the_report_and_the_header(self) -> None:
        self.write_suite({"shape": "1Mi"}, TOO_LARGE)
        self.refusal("tune", "--suite", "suite.json", *SMALL, "-o", "b1.json", "--header", "tuned.hpp")
        self.assert_kept()
        self.assertIn("f32/1048576", self.text("tuned.hpp.new"))

    def test_a_tune_that_loses_nothing_or_was_asked_for_less_replaces_it(self) -> None:
        self.write_suite({"shape": "1Mi"}, {"shape": "2Mi"}, TOO_LARGE)
        self.refusal("tune", "--suite", "suite.json", *SMALL, "-o", "b1.json")
        self.assertEqual(len(self.read("b1.json")["workloads"]), 3)
        self.redtune("tune", "--shape", "8Mi", *SMALL, "-o", "b1.json")
        self.assertEqual(len(self.winners("b1.json")), 1)

    def test_a_replay_does_not_replace_measured_times(self) -> None:
        self.assertIn("measured", self.refusal("tune", "--replay", "b2.json", "-o", "b1.json"))
        self.assert_kept()
        for _ in range(2):
            self.redtune("tune", "--replay", "b2.json", "-o", "replayed.json")

    def test_the_first_match_of_a_glob_is_not_destroyed(self) -> None:
        for command in (
            ["header"],
            ["report"],
            ["report", "--top", "1"],
            ["report", "--format", "csv"],
            ["merge"],
        ):
            with self.subTest(command):
                self.assertIn("delete it first", self.refusal(*command, "-o", "b1.json", "b2.json"))
        self.refusal("tune", "--shape", "1Mi", "--header", "b1.json")
        self.assert_kept()
        for _ in range(2):
            self.redtune("report", "b1.json", "--top", "1", "-o", "small.json")
            self.redtune("merge", "b1.json", "b2.json", "-o", "all.json")

    def test_an_input_is_no_output_by_any_name(self) -> None:
        (self.folder / "soft.json").symlink_to("b1.json")
        os.link(self.folder / "b1.json", self.folder / "hard.json")
        for command in (["header"], ["report"], ["merge", "b2.json"], ["tune", "--replay"]):
            for name in ("b1.json", "./b1.json", "soft.json", "hard.json"):
                self.assertIn("it is the input", self.refusal(*command, "b1.json", "-o", name))
        self.write("op.hpp", '#include "step.hpp"\n')
        self.write("step.hpp", "// step")
        words = ["tune", "--shape", "1Mi", "--operator", "op.hpp", "--op", "Mine", "--header", "step.hpp"]
        self.assertIn("it is the input", self.refusal(*words))

    def test_two_outputs_are_not_one_file(self) -> None:
        (self.folder / "dangling").symlink_to("x")
        (self.folder / "here").symlink_to(".")
        os.link(self.folder / "tuned.hpp", self.folder / "hard")
        for report, header in [("x", "dangling"), ("x", "here/x"), ("tuned.hpp", "hard"), ("x", "x.journal")]:
            self.assertIn(
                "both name", self.refusal("tune", "--shape", "1Mi", "-o", report, "--header", header)
            )
        self.redtune("tune", "--shape", "1Mi", *SMALL, "-o", "/dev/null", "--header", "/dev/null")

    def test_the_gate_s_outputs(self) -> None:
        self.assertIn("both name", self.refusal("gate", "b1.json", "--json", "x", "--junit", "./x"))
        self.assertIn("delete it first", self.refusal("gate", "--json", "b1.json", "b2.json"))
        self.write("k/redtune/extra.hpp", "// mine")
        words = ["gate", "b1.json", "--kernel-dir", "k", "--markdown", "k/redtune/extra.hpp"]
        self.assertIn("it is the input", self.refusal(*words))
        self.assert_kept()

    def test_an_extension_of_no_format(self) -> None:
        self.assertIn("'.pdf'", self.refusal("report", "b1.json", "-o", "r.pdf"))
        self.assertNotIn("r.pdf", self.files())
        self.redtune("report", "b1.json", "-o", "r.log", "--format", "table")

    def test_a_key_twice(self) -> None:
        self.write("suite.json", '{"workloads": [{"shape": 1}, {"shape": 2, "op": "max", "shape": 3}]}')
        complaint = self.refusal("tune", "--suite", "suite.json")
        self.assertIn("suite.json: the key 'shape' is given twice in entry 2 of 'workloads'", complaint)
        self.write("spec.json", '{"parameters": {"A": [1], "A": [2]}}')
        self.assertIn("'A' is given twice", self.refusal("tune", "--shape", "1Mi", "--kernel", "spec.json"))
        self.write("r.json", json.dumps(self.read("b1.json"))[:-1] + ', "workloads": []}')
        self.assertIn("'workloads' is given twice", self.refusal("report", "r.json"))

    def test_a_namespace_that_would_not_compile(self) -> None:
        for cause, names in {
            "keyword": ["class", "app::and", "char8_t"],
            "reserved": ["std", "_tuned", "app::_Tuned", "a__b"],
            "not a C++": ["my name"],
            "macro": ["linux", "app::NULL", "INT_MAX"],
            "library's own": ["redtune::Config"],
            "C or CUDA": ["main", "exp", "select", "max", "float4", "dim3", "cudaMalloc"],
        }.items():
            for name in names:
                self.assertIn(cause, self.refusal("header", "b1.json", "--namespace", name), name)
        for name in ("classy", "app::max", "H100", "cuda_tuned"):
            self.assertIn(
                f"namespace {name} {{", self.redtune("header", "b1.json", "--namespace", name).stdout
            )

    def test_a_list_past_the_limit(self) -> None:
        self.write("r.json", '{"workloads":[' + "{}," * 20_000_000 + "{}]}")
        self.assertIn("limit of 2000000 entries in", self.refusal("report", "r.json"))


if __name__ == "__main__":
    unittest.main()
