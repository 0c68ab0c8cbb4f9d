"""A Pokerbots client that misbehaves as its option `mode` says, from its third message on."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

mode = os.environ.get("mode", "")  # noqa: SIM112
with Path("pids").open("a") as pids:
    print(os.getpid(), file=pids)
    if mode in ("spawn", "hang"):
        print(
            subprocess.Popen(
                [sys.executable, "-c", "import time; time.sleep(99)"],
                start_new_session=mode == "spawn",
            ).pid,
            file=pids,
        )
if mode == "die":
    sys.exit("no module named brains")
if mode == "absent":
    time.sleep(99)

engine = socket.create_connection(("localhost", int(sys.argv[-1])))
is_bidding = False
for number, message in enumerate(engine.makefile()):
    clauses = message.split()
    if clauses == ["Q"]:
        break
    if mode == "echo":
        print(message, end="")
    letters = [clause[0] for clause in clauses]
    has_flop = any(clause[0] == "B" and len(clause) == 9 for clause in clauses)
    reply = "C" if letters[-1] in "RH" else "K"
    reply = "A0" if has_flop and "N" not in letters else reply
    if number >= 2:
        if mode == "crash":
            raise ValueError("out of cheese")
        if mode in ("hang", "slow"):
            time.sleep(99 if mode == "hang" else 0.05)
        while mode == "endless":
            engine.sendall(b"K" * 1000)
        if mode == "chatty":
            print("x" * 100_000)
        reply = {"rubbish": "\x00\xe9?", "illegal": "R99999", "blank": ""}.get(mode, reply)
    engine.sendall(reply.encode("latin-1") + b"\n")
