"""Check r.sarif and r.xml of outputs.test."""
import json
from pathlib import Path
from xml.etree import ElementTree

(run,) = json.loads(Path("r.sarif").read_text())["runs"]
results = run["results"]
assert all(run["tool"]["driver"]["rules"][r["ruleIndex"]]["id"] == r["ruleId"] for r in results)
assert len({r["partialFingerprints"]["heapwarden/v1"] for r in results}) == len(results)
# One result for each cause, the new ones first, and none for the suppressed one.
assert [r["ruleId"] for r in results] == ["mismatched-dealloc", "overrun", "leak", "leak", "double-free"]
mismatch, double_free = results[0], results[-1]
place = mismatch["locations"][0]["physicalLocation"]
assert place["artifactLocation"] == {"uri": "src/faults.cpp", "uriBaseId": "SRCROOT"}
assert run["originalUriBaseIds"]["SRCROOT"]["uri"] == Path.cwd().parent.as_uri() + "/"
assert place["region"]["startLine"] == 22
assert [len(stack["frames"]) for stack in mismatch["stacks"]] == [2, 2]
assert (mismatch["baselineState"], double_free["baselineState"]) == ("new", "unchanged")
(flow,) = mismatch["codeFlows"][0]["threadFlows"]
steps = [step["location"] for step in flow["locations"]]
assert [step["physicalLocation"]["region"]["startLine"] for step in steps] == [93, 21, 93, 22]
for result in results:
    for related in result["relatedLocations"]:
        assert f"[{related['message']['text']}]({related['id']})" in result["message"]["text"]
assert len(double_free["relatedLocations"]) == 2

(replacement,) = mismatch["fixes"][0]["artifactChanges"][0]["replacements"]
region = replacement["deletedRegion"]
line = Path("../src/faults.cpp").read_text().split("\n")[region["startLine"] - 1]
mended = line[: region["startColumn"] - 1] + replacement["insertedContent"]["text"] + line[region["endColumn"] - 1 :]
assert mended == "  delete[] items;"

(suite,) = ElementTree.parse("r.xml").getroot()
counts = [len(suite.findall(path)) for path in ("testcase", "*/failure", "*/skipped", "*/error")]
assert counts == [int(suite.attrib[name]) for name in ("tests", "failures", "skipped", "errors")] == [7, 4, 2, 0]
assert "faults.cpp:22: error: 'delete' releases an array" in suite.findtext("*/failure", "")
