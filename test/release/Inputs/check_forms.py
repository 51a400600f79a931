"""Runs forms.cpp on every pair, and compares the kinds that it records with the rule."""

import itertools
import os
import re
import subprocess
import sys

MATCHING = {"malloc": {"free", "realloc"}, "new": {"delete"}, "new[]": {"delete[]"}}
program, replaced = sys.argv[1], len(sys.argv) > 2
environment = {**os.environ, "HEAPWARDEN_OPTIONS": "tool=/nonexistent"}


def is_decidable(type_name: str, maker: str, releaser: str) -> bool:
    """Where operators are malloc and free, a block may rightly pass between the two families."""
    if type_name == "Pooled":
        return maker != "malloc" and releaser.startswith("delete")
    if type_name != "OverMalloc" and not replaced:
        return True
    has_count = type_name != "Plain"
    if maker == "malloc":
        return releaser != "delete" and (releaser != "delete[]" or has_count)
    return releaser.startswith("delete") or (maker == "new[]" and has_count)


failures = 0
types = ["Plain", "Counted", "Virtual", "Aligned", "OverMalloc", "Pooled"]
for case in itertools.product(types, MATCHING, ["free", "realloc", "delete", "delete[]"]):
    if not is_decidable(*case):
        continue
    run = subprocess.run([program, *case], env=environment, capture_output=True, text=True)
    got = run.returncode, re.findall(r'"kind":"([a-z-]+)"', run.stderr)
    if got != ((0, []) if case[2] in MATCHING[case[1]] else (23, ["mismatched-dealloc"])):
        print(case, got)
        failures += 1
sys.exit(failures)
