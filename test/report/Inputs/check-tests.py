"""Read the outputs of which-test.test by test."""
import json
from pathlib import Path
from xml.etree import ElementTree

from browser import evaluate

TESTS = ["Web_Server.Not_Found", "leaky one", "loses <its> row"]
assert sorted(f["tests"] for f in json.loads(Path("r.json").read_text())["findings"]) == [[name] for name in TESTS]
(suite,) = ElementTree.parse("r.xml").getroot()
assert [case.get("name") for case in suite.findall("*[failure]")] == TESTS
assert (suite.get("tests"), suite.get("failures")) == ("4", "3")

shown = evaluate("r.html", """
  const choice = document.querySelector("select");
  choice.value = "loses <its> row";
  choice.dispatchEvent(new Event("input", {bubbles: true}));
  return [...document.querySelectorAll("article:not([hidden]) h3")].map((heading) => heading.textContent);
""")
assert len(shown) == 1 and "new short" in shown[0], shown
