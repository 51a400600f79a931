"""Put markup, controls and bad bytes in every text of a report, and read each output back."""
import json
import subprocess
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from browser import evaluate

TEXT = "</pre><script>hit=1</script><img src=x onerror=hit=1>]]>&amp;\"'{0}[a](b)"
ALL = TEXT + "\x1b[31m\x01\xff"
event = {"record": "event", "form": "new", "type": ALL, "site": f"/src/{ALL}.c:3"}
records = [{"record": "process", "format": 1, "state": "checked", "pid": 1, "command": [ALL],
            "allocator": "heapwarden", "threads": "stopped", "leak_scan": "done"}]
for number in range(1, 252):
    records += [{**event, "id": number, "site": f"/src/{ALL}.c:{number}"},
                {"record": "finding", "id": number, "kind": "leak", "bytes": 1, "allocated": number, "test": ALL}]
records += [{"record": "finding", "id": 252, "kind": "overrun", "region": "bss", "variable": ALL, "variable_file": ALL,
             "variable_line": 1, "accessed": 1, "follows": 1, "chunk": [[0, 1, 0, 0], [1, 1, 0, 0]], "in_use": True, "form": ALL},
            {"record": "crash", "signal": 6, "accessed": 1}]
Path("records").write_text("".join(json.dumps(record) + "\n" for record in records))
Path("unused.supp").write_text("overrun:function=" + TEXT.replace(";", ""))
outputs = [word for kind in ("json", "sarif", "junit", "html") for word in (f"--{kind}", f"r.{kind}")]
done = subprocess.run(["heapwarden", "run", *outputs, "--root", "/src", "--suppressions", "unused.supp", "--",
                       Path(__file__).with_name("as-process"), "records", TEXT], capture_output=True, text=True)
assert done.returncode == 23 and TEXT in done.stderr and "\x1b" not in done.stderr, done.stderr

assert json.loads(Path("r.json").read_text())["findings"][0]["allocated"]["type"].startswith(TEXT)
result = json.loads(Path("r.sarif").read_text())["runs"][0]["results"][0]
assert unquote(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "latin-1") == ALL + ".c"
assert r"{{0}}\[a\](b)" in result["message"]["text"]
failure = ElementTree.parse("r.junit").findall(".//failure")[0]
assert TEXT in failure.attrib["message"] and TEXT in "".join(failure.itertext())

page = evaluate("r.html", """
  const count = (selector) => document.querySelectorAll(selector).length;
  const shown = [count("article:not([hidden])")];
  document.getElementById("more").click();
  shown.push(count("article:not([hidden])"));
  return {hit: "hit" in window, elements: count("script, img"), shown,
          heading: document.querySelector("h3").textContent};
""")
assert not page["hit"] and page["elements"] == 2 and TEXT in page["heading"], page
assert page["shown"] == [200, 251], page
