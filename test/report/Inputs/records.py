"""Print the records of one process, for findings written as Python on standard input.

A stack is a string of addresses in no module, so that each stands for one place.
"""
import json
import sys

ids = {"event": 0, "finding": 0}


def write(record, **fields):
    ids[record] += 1
    print(json.dumps({"record": record, "id": ids[record], **fields}))
    return ids[record]


def event(form, type="", size=0, stack="1", **fields):
    frames = [[0, int(address)] for address in stack.split()]
    return write("event", form=form, type=type, type_size=size, frames=frames, **fields)


def finding(kind, bytes=40, **fields):
    return write("finding", kind=kind, blocks=1, bytes=bytes, **fields)


print(json.dumps({"record": "process", "format": 1, "state": "checked", "allocator": "heapwarden", "threads": "stopped", "leak_scan": "done", "pid": 9, "command": ["./p"]}))
exec("".join(line[2:] for line in sys.stdin if line.startswith("> ")))
