#!/usr/bin/env python3
"""Time many short checked processes, with and without the gate."""
import argparse
import resource
import subprocess
import tempfile
import time
from pathlib import Path

PROGRAM = """#include <stdlib.h>
void *volatile block;
int main(int argc, char **argv) {
  block = malloc(64);
  if (argc == 1)
    free(block);
  block = 0;
}
"""


def measure(label: str, command: list[str], status: int, folder: str) -> None:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    began = time.monotonic()
    done = subprocess.run(command, cwd=folder, stderr=subprocess.PIPE, text=True)
    wall = time.monotonic() - began
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != status:
        raise SystemExit(f"{label}: status {done.returncode}\n{done.stderr[-2000:]}")
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"| {label} | {cpu:.2f} | {wall:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default="heapwarden", help="on PATH, or absolute")
    parser.add_argument("--count", type=int, default=1000)
    args = parser.parse_args()

    def loop(command: str) -> list[str]:
        return ["sh", "-c", f"for i in $(seq {args.count}); do {command}; done"]

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "short.c").write_text(PROGRAM)
        for name, compiler in (("plain", ["gcc"]), ("checked", [args.tool, "gcc"])):
            subprocess.run([*compiler, "-O2", "short.c", "-o", name], cwd=folder, check=True)
        gate = [args.tool, "run", "--json", "report.json", "--"]
        print(f"| {args.count:,} processes | CPU, s | Wall, s |\n|---|---|---|")
        measure("Unchecked", loop("./plain"), 0, folder)
        measure("Checked, started directly", loop("./checked"), 0, folder)
        measure("Under the gate", gate + loop("./checked"), 0, folder)
        measure("Under the gate, each with a leak", gate + loop("./checked leak"), 23, folder)


if __name__ == "__main__":
    main()
