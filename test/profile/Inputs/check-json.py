"""Checks the profile of service.cpp in a JSON report."""
import json
import sys
from pathlib import Path

profile = json.loads(Path(sys.argv[1]).read_text())["profile"]
(process,) = profile["processes"]
first = profile["sites"][0]
assert first["growing"] and first["allocated"]["type"] == "Visitor", first
assert first["bytes"] == [256 * blocks for blocks in first["blocks"]], first
assert [link["kind"] for link in first["holders"]] == ["global", "block", "block", "block"], first
assert [site["growing"] for site in profile["sites"]].count(True) == 2
assert process["bytes"] == [sum(column) for column in zip(*(site["bytes"] for site in profile["sites"]))]
assert process["microseconds"] == sorted(process["microseconds"]) and process["reasons"][-1] == "end"
