"""Run each command in a page's code blocks, and print its status. Shards run one by one."""
import os
import re
import subprocess
import sys
from pathlib import Path

blocks = "".join(re.findall(r"```\w+\n(.*?)```", Path(sys.argv[1]).read_text(), re.S))
folded = re.sub(r">-\n(( +)\S.*\n(?:\2\S.*\n)*)", lambda lines: " ".join(lines[1].split()) + "\n", blocks)
for command in re.findall(r"^(?: *- (?:run: )?)?((?:cmake |heapwarden |CC=).*)", folded, re.M):
    for shard in "12" if "CI_NODE" in command else "1":
        environment = {**os.environ, "CI_NODE_INDEX": shard, "CI_NODE_TOTAL": "2"}
        status = subprocess.run(command, shell=True, env=environment, stdout=sys.stderr).returncode
    print(status, command)
