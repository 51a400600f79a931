"""Use the page of outputs.test as a reader does."""
import sys

from browser import evaluate

seen = evaluate(sys.argv[1], """
  const all = (selector) => [...document.querySelectorAll(selector)];
  const shown = () => all("article").filter((a) => a.offsetHeight > 0).map((a) => a.dataset.kind);
  const seen = {atFirst: shown(), outside: all("[src], link, [href]:not([href^='#'])").length};
  seen.sites = all("#sites progress").map((bar) => bar.value);
  seen.source = all("pre[data-line='22']")[0].textContent;
  seen.drawing = all("[data-kind=overrun] .drawing")[0].textContent;
  all("[value=leak]")[0].click();
  all("[value=suppressed]")[0].click();
  seen.unticked = shown();
  const search = all("[type=search]")[0];
  search.value = "WIDGET destructors";
  search.dispatchEvent(new Event("input", {bubbles: true}));
  seen.searched = shown();
  all("#sites a")[1].click();
  seen.followed = shown();
  return seen;
""")
assert seen["atFirst"] == ["mismatched-dealloc", "overrun", "leak", "leak", "double-free", "wrong-type-delete"], seen
assert seen["unticked"] == ["mismatched-dealloc", "overrun", "double-free"], seen
assert seen["searched"] == ["mismatched-dealloc"] and seen["outside"] == 0, seen
assert seen["sites"] == [342, 48, 48, 38, 32] and seen["followed"] == ["mismatched-dealloc", "leak"], seen
assert seen["source"] == "  delete items;" and "guard bytes" in seen["drawing"], seen
