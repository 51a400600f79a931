"""Check that a report, read and written again, has all that it had. Usage: BEFORE AFTER"""
import json
import sys
from pathlib import Path


def check(before, after, where):
    if isinstance(before, dict):
        for name, value in before.items():
            check(value, after[name], f"{where}.{name}")
    elif isinstance(before, list):
        for index, pair in enumerate(zip(before, after, strict=True)):
            check(pair[0], pair[1], f"{where}[{index}]")
    else:
        assert before == after, (where, before, after)


old, new = (json.loads(Path(path).read_text()) for path in sys.argv[1:])
assert len(old["findings"]) == 13
for part in "runs", "findings", "suppressed":
    check(old[part], new[part], part)
