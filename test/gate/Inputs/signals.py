"""Signals and the terminal pass through the gate, and a killed gate leaves no broken output."""
import json
import os
import pty
import random
import signal
import subprocess
import time
from pathlib import Path

GATE = ["heapwarden", "run", "--json", "r.json", "--"]


def start(*words):
    gate = subprocess.Popen([*GATE, "./actor", *words, "pid", "pause"], stdout=subprocess.PIPE)
    assert gate.stdout and gate.stdout.readline()
    return gate


def on_terminal(words, keys=b"", **environment):
    pid, terminal = pty.fork()
    if pid == 0:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.execvpe(GATE[0], [*GATE, *words], {**os.environ, "TERM": "xterm", **environment})
    text = os.read(terminal, 4096)
    os.write(terminal, keys)
    try:
        while part := os.read(terminal, 4096):
            text += part
    except OSError:
        pass
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), text


os.mkdir("temporary")
os.environ["TMPDIR"] = "temporary"

gate = start()
gate.terminate()
assert gate.wait() == 128 + signal.SIGTERM
assert json.loads(Path("r.json").read_text())["runs"][0]["checked"] == 1

gate = start("leak", "leak")
gate.terminate()
assert gate.wait() == 23

gate = start()
gate.kill()
began = time.monotonic()
gate.communicate()
assert time.monotonic() - began < 15, "the command outlived the gate"

assert on_terminal(["./actor", "pid", "pause"], b"\x03")[0] == 128 + signal.SIGINT
status, text = on_terminal(["./actor", "pid", "fork", "exec", "sh", "-c", "test -t 0 && head -n 1"], b"typed\n")
assert status == 0 and text.count(b"typed") == 2, text
assert b"\033[1;31merror: " in on_terminal(["./actor", "leak"], NO_COLOR="")[1]
assert b"\033" not in on_terminal(["./actor", "leak"], NO_COLOR="1")[1]

command = [*GATE, "./actor", "leak"]
began = time.monotonic()
subprocess.run(command, stderr=subprocess.DEVNULL)
usual = time.monotonic() - began
moments = random.Random(1)
for _ in range(int(os.environ.get("KILLS", 40))):
    gate = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    time.sleep(moments.uniform(0, usual))
    gate.send_signal(moments.choice([signal.SIGKILL, signal.SIGTERM]))
    assert gate.wait() != 0
    assert json.loads(Path("r.json").read_text())["status"] != 0
