#!/usr/bin/env python3
"""Time the gate and `report` on a program that leaks from many distinct stacks."""
import argparse
import json
import math
import subprocess
import tempfile
from pathlib import Path

from gate_processes import measure


def program(count: int) -> str:
    """Three levels of callers, so that a small source has `count` paths to its allocations."""
    width = math.ceil(count ** (1 / 3))
    text = f"#include <stdlib.h>\nvoid *volatile block;\nint left = {count};\n"
    for name, call in (("inner", "if (left-- > 0) block = malloc({});"), ("middle", "inner({});"), ("outer", "middle({});")):
        text += f"void {name}(int n) {{\n" + "".join(f"  {call.format(i + 1)}\n" for i in range(width)) + "}\n"
    return text + "int main(void) {\n  outer(0);\n  block = 0;\n}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default="heapwarden", help="on PATH, or absolute")
    parser.add_argument("--count", type=int, default=100_000)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "leaks.c").write_text(program(args.count))
        subprocess.run([args.tool, "gcc", "leaks.c", "-o", "leaks"], cwd=folder, check=True)
        print(f"| {args.count:,} leaking paths | CPU, s | Wall, s |\n|---|---|---|")
        measure("`run --json`", [args.tool, "run", "--json", "a.json", "--", "./leaks"], 23, folder)
        found = len(json.loads(Path(folder, "a.json").read_text())["findings"])
        if found != args.count:
            raise SystemExit(f"{found:,} findings, not {args.count:,}")
        outputs = [word for kind in ("json", "sarif", "junit", "html") for word in (f"--{kind}", f"all.{kind}")]
        measure("`report`, two shards to all outputs", [args.tool, "report", *outputs, "a.json", "a.json"], 23, folder)
        measure("`report --baseline`", [args.tool, "report", "--baseline", "a.json", "a.json"], 0, folder)


if __name__ == "__main__":
    main()
