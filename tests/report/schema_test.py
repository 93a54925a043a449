"""The JSON Schema describes what the program writes."""

import json
import unittest
from typing import Any

from jsonschema import Draft202012Validator
from programs import ROOT, ProgramTest

SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text(encoding="utf-8"))


def closed(schema: Any) -> Any:
    """The schema with unlisted fields forbidden, so that it cannot fall behind the program."""
    if not isinstance(schema, dict):
        return schema
    copy = {key: closed(value) for key, value in schema.items()}
    return {"additionalProperties": False} | copy if schema.get("type") == "object" else copy


class Schema(ProgramTest):
    def test_every_kind_of_report_validates(self) -> None:
        Draft202012Validator.check_schema(SCHEMA)
        self.redtune(
            "tune", "--shape", "64Ki", "--lengths", "uniform:0:15", "--misalign", "1", "-o", "segments.json"
        )
        self.redtune("tune", "--shape", "100x100", "--layout", "rows", "--pitch", "128", "-o", "rows.json")
        self.redtune(
            "sweep", "--suite", "suite.json", "--variant", "tagged", "--shard", "1/2", "-o", "shard.json"
        )
        self.redtune(
            "tune", "--shape", "9x6x40", "--axes", "0,-1", "--strides", "-256,40,1", "-o", "tensor.json"
        )
        self.redtune("report", "r.json", "--top", "2", "-o", "trimmed.json")
        self.redtune("gate", "trimmed.json", "--update")
        for name in ["r.json", "segments.json", "rows.json", "tensor.json", "shard.json", "trimmed.json"]:
            with self.subTest(name):
                Draft202012Validator(closed(SCHEMA)).validate(self.read(name))

    def test_the_first_version_validates(self) -> None:
        fixture = json.loads((ROOT / "tests/report/version1.json").read_text(encoding="utf-8"))
        self.assertTrue(Draft202012Validator(SCHEMA).is_valid(fixture))
        del fixture["workloads"][0]["candidates"][0]["time_us"]
        self.assertFalse(Draft202012Validator(SCHEMA).is_valid(fixture))


if __name__ == "__main__":
    unittest.main()
