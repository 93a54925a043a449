"""redtune report: each format is read back by an ordinary parser."""

import csv
import io
import json
import re
import unittest
from xml.etree import ElementTree

from programs import HOSTILE, ProgramTest


class Formats(ProgramTest):
    def render(self, form: str, *words: str) -> str:
        return self.redtune("report", *(words or ["r.json"]), "--format", form).stdout

    def test_csv_has_every_config_and_comparison(self) -> None:
        workload = self.read("r.json")["workloads"][1]
        rows = list(csv.DictReader(io.StringIO(self.render("csv", "r.json", "--workload", workload["name"]))))
        self.assertEqual([row["subject"] for row in rows].count("config"), len(workload["candidates"]))
        self.assertFalse([row for row in rows if None in row or None in row.values()])
        by_subject = {row["subject"]: row for row in rows}
        self.assertAlmostEqual(float(by_subject["best"]["gb_per_s"]), workload["best"]["gb_per_s"], delta=0.1)
        self.assertAlmostEqual(float(by_subject["floor"]["time_us"]), workload["floor_us"], delta=0.001)
        self.assertEqual(by_subject["best"]["variant"], workload["best"]["config"]["variant"])

    def test_t4_is_in_milliseconds(self) -> None:
        workload = self.read("r.json")["workloads"][2]
        results = json.loads(self.render("t4", "r.json", "--workload", workload["name"]))["results"]
        self.assertEqual({result["invalidity"] for result in results}, {"correct", "constraints"})
        timed = [result for result in results if result["correctness"] == 1]
        self.assertEqual(len(timed), workload["configs_measured"])
        winner = max(timed, key=lambda result: len(result["times"]["runtimes"]))
        self.assertAlmostEqual(winner["measurements"][0]["value"], workload["best"]["time_us"] / 1000)

    def test_gbench_has_a_repetition_a_sample_and_can_be_gated(self) -> None:
        self.write_faster("faster.json")
        for name in ["r", "faster"]:
            self.redtune("report", f"{name}.json", "--format", "gbench", "-o", f"{name}.gbench")
        workload = self.read("r.json")["workloads"][0]
        name = f"best/{workload['name']}/manual_time"
        times = [row["real_time"] for row in self.read("r.gbench")["benchmarks"] if row["name"] == name]
        self.assertEqual(times, workload["best"]["samples_us"])
        self.assertIn(
            "1 slower", self.redtune("gate", "faster.gbench", "--candidate", "r.gbench", status=1).stdout
        )

    def test_replayed_data_says_so_in_every_format(self) -> None:
        self.write("replayed.json", self.read("r.json") | {"source": "replayed"})
        for form in ["table", "markdown", "html", "svg", "csv", "json", "gbench", "t4"]:
            self.assertIn("replayed", self.render(form, "replayed.json"), form)

    def test_names_stay_text(self) -> None:
        self.write_hostile("h.json")
        self.assertIn(HOSTILE, self.render("table", "h.json"))
        rows = [line for line in self.render("markdown", "h.json").splitlines() if line.startswith("|")]
        self.assertEqual({len(re.findall(r"(?<!\\)\|", row)) for row in rows}, {8})
        cells = [cell for row in csv.reader(io.StringIO(self.render("csv", "h.json"))) for cell in row]
        self.assertEqual({cell for cell in cells if "cmd" in cell}, {"'" + HOSTILE})
        self.assertIn(HOSTILE, "".join(ElementTree.fromstring(self.render("svg", "h.json")).itertext()))
        self.assertEqual(
            json.loads(self.render("t4", "h.json"))["results"][0]["configuration"]["workload"], HOSTILE
        )
        self.assertEqual(json.loads(self.render("gbench", "h.json"))["context"]["redtune_gpu"], HOSTILE)

    def test_a_report_with_nothing_in_it_still_renders(self) -> None:
        report = self.read("r.json")
        report["workloads"][0] |= {"best": None, "candidates": [], "peers": {}, "floor_us": 0}
        self.write("bare.json", report)
        for form in ["table", "markdown", "html", "svg", "csv", "gbench", "t4"]:
            self.assertNotRegex(self.render(form, "bare.json"), r"\b(nan|inf)\b", form)

    def test_the_extension_implies_the_format(self) -> None:
        self.redtune("report", "r.json", "r.json", "-o", "Two Reports.HTML")
        self.assertEqual(self.text("Two Reports.HTML").count("<article>"), 2)

    def test_bad_usage_names_the_cause(self) -> None:
        for words, cause in [
            (["--format", "pdf"], "gbench"),
            (["--workload", "whole/sum/f3"], "no workload is named"),
            (["-o", "r.json"], "it is the input"),
            (["r.json", "--format", "t4"], "twice"),
            (["r.json", "--format", "json"], "redtune merge"),
            (["suite.json"], "suite.json: format"),
        ]:
            self.assertIn(cause, self.redtune("report", "r.json", *words, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
