"""Runs one contest of an official engine: seeded, on loopback, and with our settings.

It is run as a script by the interpreter that has the engine's packages, so it imports nothing of
upcard's. Its argument is a JSON file of what to do, and it writes into the working folder.
"""

import hashlib
import importlib
import itertools
import json
import os
import random
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any


def _keep_to_loopback() -> None:
    bind: Any = socket.socket.bind

    def bind_locally(self: socket.socket, address: Any) -> None:
        host = {socket.AF_INET: "127.0.0.1", socket.AF_INET6: "::1"}.get(self.family)
        bind(self, (host, address[1]) if host else address)

    setattr(socket.socket, "bind", bind_locally)  # noqa: B010


def _reseed(name: str) -> None:
    """Seed the global generators, and every generator that is made from now on without a seed."""
    seeds = random.Random(name)
    original = getattr(random.Random.seed, "original", random.Random.seed)

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        original(self, seeds.getrandbits(64) if a is None else a, version)

    setattr(seed, "original", original)  # noqa: B010
    setattr(random.Random, "seed", seed)  # noqa: B010
    random.seed(f"{name} global")
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(list(hashlib.sha256(name.encode()).digest()))


def _use_our_commands(bots: list[Any]) -> None:
    """Start each bot with its interpreter and options, and skip its build, which is done."""
    popen: Any = subprocess.Popen.__init__
    waiting = list(bots)

    def start(self: Any, words: Any, *more: Any, **options: Any) -> None:
        bot = next((bot for bot in waiting if bot["path"] == options.get("cwd")), None)
        if bot and words == json.loads(Path(bot["path"], "commands.json").read_bytes())["build"]:
            words = [sys.executable, "-S", "-c", ""]
        elif bot:
            waiting.remove(bot)
            words, options["env"] = [*bot["run"], words[-1]], {**os.environ, **bot["variables"]}
        popen(self, words, *more, **options)

    setattr(subprocess.Popen, "__init__", start)  # noqa: B010


def main() -> None:
    """Describe the engine, or run a contest if the task has bots."""
    task = json.loads(Path(sys.argv[1]).read_bytes())
    sys.path[0], sys.dont_write_bytecode = task["engine"], True
    _keep_to_loopback()
    config: Any = importlib.import_module("config")
    vars(config).update(task.get("config", {}))
    engine: Any = importlib.import_module("engine")
    play_hand = engine.Game.run_round
    if "bots" not in task:
        facts = {name: value for name, value in vars(config).items() if type(value) in (int, float)}
        Path("config.json").write_text(json.dumps(facts))
        return
    hands = itertools.count()

    def run_round(*arguments: Any, **options: Any) -> Any:
        # Seeding around each hand keeps the mirror aligned, however many draws a hand takes.
        hand = next(hands)
        _reseed(f"{task['seed']} hand {hand}")
        result = play_hand(*arguments, **options)
        _reseed(f"{task['seed']} after {hand}")
        return result

    engine.Game.run_round = run_round
    _use_our_commands(task["bots"])
    _reseed(str(task["seed"]))
    engine.Game().run()


if __name__ == "__main__":
    main()
