"""Uses the page of service.cpp's profile as a reader does, with markup in all of the user's text."""
import subprocess
import sys
from pathlib import Path

from browser import evaluate

MARKUP = "</title></svg><img src=x onerror='document.body.remove()'>"
text = Path(sys.argv[1]).read_text()
for name in "Visitor", "registry", "service":
    text = text.replace(name, name + MARKUP + '\\"')
Path("marked.json").write_text(text)
subprocess.run(["heapwarden", "report", "--html", "marked.html", "marked.json"], check=True)

seen = evaluate("marked.html", """
  const all = (selector) => [...document.querySelectorAll(selector)];
  const bar = (text) => all(".flame button").find((each) => each.title.includes(text));
  const share = (text) => bar(text).offsetWidth / bar("all").offsetWidth;
  const seen = {injected: all("img").length, first: all(".grows h3")[0].textContent};
  seen.holders = all(".grows p")[0].textContent;
  seen.bands = all(".timeline polygon").filter((band) => band.getBBox().height > 0).length;
  seen.before = [share("cpp:34"), share("new Visitor")];
  seen.isRed = [bar("cpp:34").className, bar("new Visitor").className];
  bar("new Visitor").click();
  seen.widened = [share("cpp:34"), share("new Visitor")];
  bar("all").click();
  seen.after = [share("cpp:34"), share("new Visitor")];
  return seen;
""")
assert seen["injected"] == 0 and MARKUP in seen["first"] and MARKUP in seen["holders"], seen
assert seen["bands"] == 7 and seen["isRed"] == ["", "growing"], seen
assert 0.7 < seen["before"][0] < 0.85 and seen["before"][1] < 0.05, seen
assert seen["widened"] == [0, 1] and seen["after"] == seen["before"], seen
