"""Checks that includes point down the layers of docs/architecture.md, that folders stay small, and
that what is true of one platform only stays in its layer.

Usage: check-layout.py ROOT
"""

import re
import sys
from pathlib import Path

MOST_FILES = 30


def stacked(base, folders):
    """Lets each folder include all that stand before it, and `base`."""
    return {folder: base + folders[:index] for index, folder in enumerate(folders)}


def under(top, names):
    return [f"{top}/{name}" for name in names.split()]


SHARED = ["runtime/include", "runtime/base", "runtime/protocol"]
TOOL_BASE = SHARED + ["tool/support"]
MODEL = TOOL_BASE + ["tool/report/model"]
REWRITE = TOOL_BASE + under("tool/rewrite", "text parse")

# What each folder may include besides itself. A file follows the longest folder that holds it.
MAY_INCLUDE = {
    **stacked([], SHARED + under("runtime", "platform heap stack event finding check leak profile calls entry")),
    "tool/support": SHARED,
    "tool/assembly": TOOL_BASE,
    "tool/rewrite/text": TOOL_BASE,
    "tool/rewrite/parse": TOOL_BASE + ["tool/rewrite/text"],
    "tool/rewrite/allocation": REWRITE,
    "tool/rewrite/bounds": REWRITE,
    "tool/rewrite": TOOL_BASE,
    **stacked(TOOL_BASE + ["tool/rewrite"], under("tool/driver", "command process plan compile")),
    "tool/driver": TOOL_BASE,
    "tool/report/model": TOOL_BASE,
    "tool/report/input": MODEL,
    "tool/report/symbols": MODEL,
    "tool/report/judge": MODEL + under("tool/report", "input symbols"),
    "tool/report/output": MODEL + under("tool/report", "input symbols judge"),
    "tool/fix": TOOL_BASE + ["tool/report"],
    "tool/gate": TOOL_BASE + ["tool/report"],
    "tool/cli": TOOL_BASE + under("tool", "report fix gate driver rewrite"),
    "tool/main.cpp": ["tool/cli"],
}

# What only a processor's folder, or the platform layer as a whole, may mention.
PROCESSOR_WORDS = re.compile(
    r"platform/x86_64|__x86_64__|\bREG_[A-Z0-9]+|uc_mcontext|\b[rR](?:[abcd]x|[sb]p|[sd]i|ip)\b|\b_mm_|__builtin_ia32"
    r"|\basm\s+volatile|%%|\b1[uUlL]*\}? << (?:47|48)\b|\b(?:0x1000|0xfff)\b|[%/] 4096\b|\bsp [-+] (?:8|16)\b|\(sp\)\[-"
)
PLATFORM_WORDS = re.compile(r"\b(?:__libc_(?:single_threaded|stack_end)|_IO_list\w+|_r_debug)\b")


def problems(root):
    for top in "runtime", "tool":
        for path in sorted([root / top, *(root / top).rglob("*")]):
            name = path.relative_to(root)
            if path.is_dir():
                count = sum(entry.is_file() for entry in path.iterdir())
                if count > MOST_FILES:
                    yield f"{name} holds {count} files, and {MOST_FILES} is the limit"
            elif path.suffix in (".h", ".cpp", ".c", ".def", ".S"):
                yield from include_problems(name, path.read_text())
                yield from platform_problems(name, path.read_text())


def platform_problems(name, text):
    if not name.is_relative_to("runtime") or name.is_relative_to("runtime/platform/x86_64"):
        return
    if name != Path("runtime/platform/processor.h"):
        for word in PROCESSOR_WORDS.findall(text):
            yield f"{name} mentions '{word}', which is true of one processor only"
    if not name.is_relative_to("runtime/platform"):
        for word in PLATFORM_WORDS.findall(text):
            yield f"{name} mentions '{word}', which is glibc's own"


def include_problems(name, text):
    layer = max(filter(name.is_relative_to, MAY_INCLUDE), key=len, default=None)
    if layer is None:
        yield f"{name} belongs to no layer"
        return
    for included in re.findall(r'^\s*#\s*include "((?:runtime|tool|\.\.)/[^"]*)"', text, re.MULTILINE):
        if not any(map(Path(included).is_relative_to, [layer, *MAY_INCLUDE[layer]])):
            yield f"{name} includes {included}, which is not below it"


found = list(problems(Path(sys.argv[1])))
print(*found, sep="\n")
sys.exit(bool(found))
