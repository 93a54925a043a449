"""The HTML page in a real browser."""

import html
import json
import re
import shutil
import sys
import unittest
from typing import Any

from programs import HOSTILE, ProgramTest

BROWSER = shutil.which("chromium") or shutil.which("google-chrome") or ""

# The page is shown in a frame, because a headless window cannot be as narrow as a phone.
HOST = """<!DOCTYPE html><meta charset="utf-8"><pre id="facts"></pre><script>
function probe(frame) {{
  const page = frame.contentDocument, all = (selector) => [...page.querySelectorAll(selector)];
  const facts = {{openAtFirst: all(".workload[open]").length}};
  page.addEventListener("click", (event) => event.preventDefault());
  all("a").forEach((link) => link.click());
  page.querySelector("button").click();
  document.getElementById("facts").textContent = JSON.stringify({{
    ...facts,
    open: all(".workload[open]").length,
    selected: page.getSelection().toString(),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    headings: [...new Set(all("h3").map((heading) => heading.textContent))],
    points: all("svg circle > title").length,
    outside: all("[src], link, [href]:not([href^='#'])").length,
    elements: all("*").length,
    title: page.title,
    names: all("a").map((link) => link.textContent),
  }});
}}
</script><iframe width="{width}" height="800" onload="probe(this)" srcdoc="{page}"></iframe>"""


class Page(ProgramTest):
    def browse(self, report: str, width: int = 1280) -> Any:
        page = self.redtune("report", report, "--format", "html").stdout
        host = self.folder / "host.html"
        host.write_text(HOST.format(width=width, page=html.escape(page)), encoding="utf-8")
        # The sandbox cannot start as root or in a container, and the page is our own.
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        shown = self.call(
            BROWSER, *flags, f"--user-data-dir={self.folder}/profile", "--dump-dom", host.as_uri()
        )
        return json.loads(html.unescape(re.findall('<pre id="facts">(.*?)</pre>', shown.stdout)[0]))

    def test_it_works_wide_and_narrow(self) -> None:
        for width in [1280, 360]:
            facts = self.browse("r.json", width)
            self.assertEqual((facts["openAtFirst"], facts["open"]), (0, 3))
            self.assertEqual((facts["overflow"], facts["outside"]), (0, 0))
            self.assertEqual(facts["points"], 3 * 4)
            self.assertEqual(len(facts["headings"]), 5)
            self.assertIn("const dim3 block(", facts["selected"])

    def test_names_stay_text(self) -> None:
        self.write_hostile("h.json")
        facts = self.browse("h.json", 360)
        self.assertEqual((facts["title"], facts["names"][0]), (f"redtune: {HOSTILE}", HOSTILE))
        self.assertEqual((facts["overflow"], facts["outside"]), (0, 0))

    def test_its_size_does_not_grow_with_the_configs(self) -> None:
        report = self.read("r.json")
        workload = report["workloads"][0]
        config = workload["best"]["config"]
        workload["candidates"] = [
            {
                "config": config | {"block": [x, 1, 1], "grid_rule": str(grid)},
                "verdict": "ok",
                "time_us": x + grid,
            }
            for x in range(1, 1001)
            for grid in range(1, 101)
        ]
        self.write("large.json", report | {"workloads": [workload]})
        self.assertLess(self.browse("large.json")["elements"], 2000)


if __name__ == "__main__":
    if not BROWSER:
        print("skipped: neither chromium nor google-chrome is installed")
        sys.exit(77)
    unittest.main()
