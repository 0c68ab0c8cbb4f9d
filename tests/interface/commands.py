"""Describe the command line: each command's arguments and flags, and the keys of its JSON."""

import json
import shlex
import shutil
import typing

import typer.main
from typer.testing import CliRunner

from tests.samples import DATA
from upcard.cli.app import app

ONE_DECK = "--decks 1 --split-hands 1"
SPOT = "--board Ts3h2h5c9s --pot 100 --stack 100 --oop AA,QQ --ip KK --bet allin"
# They run in this order in one folder, and some read what an earlier one wrote. The commands
# `demo` and `table` take too long to be here, and `explore` does not end.
SMALL_RUNS = {
    "advise": "advise holdem call AhKh --seed 1",
    "blackjack count": f"blackjack count hi-lo {ONE_DECK} --rounds 1000 --seed 1 --out count",
    "blackjack bets": "blackjack bets count --spread 4 --bankroll 100",
    "blackjack indices": f"blackjack indices hi-lo {ONE_DECK} --top 2",
    "blackjack removal": f"blackjack removal hi-lo {ONE_DECK}",
    "blackjack evolve-count": f"blackjack evolve-count {ONE_DECK} --generations 2 --rounds 1000"
    " --seed 1 --out tags",
    "blackjack drill": f"blackjack drill {ONE_DECK} -n 1 --seed 1",
    "blackjack evolve": f"blackjack evolve {ONE_DECK} --population 4 --generations 1 --seed 1"
    " --out evolve",
    "blackjack hand": "blackjack hand 8,8 --up T --decks 1 --surrender",
    "blackjack score": f"blackjack score thorp {ONE_DECK} --rounds 100 --seed 1",
    "blackjack solve": f"blackjack solve {ONE_DECK} --out best.csv",
    "bot new": "bot new starter",
    "bot check": "bot check starter",
    "bot bundle": "bot bundle call --out bundle",
    "bots": "bots",
    "check-variant": "check-variant mock_rules.toml . -n 5",
    "equity": "equity AhKh QsQd --board 2h7hTc",
    "match": "match holdem call raise -n 4 --seed 1 --out match",
    "match --clock": "match holdem call raise -n 4 --clock 30 --seed 1 --out timed",
    "exploit": "exploit leduc call --seed 1 --out exploit",
    "export": "export match",
    "import": "import gamelog.txt --out imported",
    "leaks": "leaks auction nimoa -n 200 --seed 1 --workers 1 --out probed",
    "odds": "odds AsAc --board AhKsTc",
    "pushfold": "pushfold --stack 10",
    "play": "play holdem call -n 1 --seed 1",
    "range": "range AA",
    "report": "report match",
    "resume": "resume match",
    "solve": f"solve {SPOT} --iterations 2 --out solve",
    "solve --estimate": f"solve {SPOT} --estimate",
    "solution": "solution solve",
    "drill": "drill solve -n 1 --seed 1",
    "review": "review stars.txt --player Hero --out review",
    "strength": "strength AdQc --board 3h4cJh --trials 10 --seed 1",
    "tournament": "tournament holdem call raise -n 4 --seed 1 --out tournament",
    "train GAME": "train leduc --iterations 1 --seed 1 --out solved",
    "train auction": "train auction --deals 512 --clusters 2,2,2,2 --opens 1 --reraises ''"
    " --bets 1 --raises '' --seed 1 --workers 1 --out blueprint",
    "train leaves": "train leaves --states 16 --rounds 1 --epochs 1 --workers 1 --out leaves",
    "train toepen": "train toepen --steps 16 --hidden 2 --games-at-once 1 --batch 2 --replay 64"
    " --warm-up 8 --updates 1 --encoding summary --test-games 2 --seed 1 --out network",
}
TYPED = {"blackjack drill": "s\n", "drill": "1\n", "play": "f\n"}
# The keys of these objects are data, such as hands, so "*" stands for them all.
KEYED_BY_DATA = {
    "better",
    "by_combo",
    "cells",
    "hands",
    "kinds",
    "plays",
    "refinements",
    "replies",
    "skipped",
    "starting_hands",
    "win_rates",
}


def commands(command=None, name="upcard"):
    """Yield every command and group, with the words that call it."""
    command = command or typer.main.get_command(app)
    yield name, command
    for word, child in sorted(getattr(command, "commands", {}).items()):
        yield from commands(child, f"{name} {word}")


def parameter_words(parameter):
    """Return a parameter's type, whether it may be repeated or left out, and its default."""
    kind = parameter.type_descriptor.annotation
    if typing.get_origin(kind) is list:
        (kind,) = typing.get_args(kind)
    if typing.get_origin(kind) is typing.Literal:
        words = [f"choice {choice}" for choice in typing.get_args(kind)]
    else:
        words = [kind.__name__]
    if parameter.multiple or parameter.nargs == -1:
        words.append("repeatable")
    if not parameter.required:
        words += ["optional", f"default {parameter.default!r}"]
    return words


def describe_commands():
    entries = {}
    for name, command in commands():
        required, arguments = [], 0
        for parameter in command.params:
            if parameter.param_type_name == "argument":
                arguments += 1
                spellings = [f"ARGUMENT-{arguments}"]
            else:
                spellings = parameter.opts
            for spelling in spellings:
                entries[f"{name} {spelling}: parameter"] = parameter_words(parameter)
            for spelling in parameter.secondary_opts:
                entries[f"{name} {spelling}: parameter"] = [f"opposite of {spellings[0]}"]
            if parameter.required:
                required += spellings
        entries[f"{name}: required parameters"] = required
    return entries


def objects_in(value, path):
    """Yield the path and the keys of each object in some JSON, however deep it lies."""
    if isinstance(value, list):
        for item in value:
            yield from objects_in(item, f"{path}[]")
    elif isinstance(value, dict):
        is_data = path.rpartition(".")[2] in KEYED_BY_DATA
        yield path, [] if is_data else list(value)
        for key, item in value.items():
            yield from objects_in(item, f"{path}.{'*' if is_data else key}")


def describe_json():
    """Run the quick commands in the working folder, and describe what they print."""
    shutil.copy(DATA / "histories" / "stars.txt", ".")
    shutil.copy(DATA / "pokerbots" / "gamelog.txt", "gamelog.txt")
    shutil.copy(DATA.parent / "pokerbots" / "mock_rules_engine.py", "engine.py")
    shutil.copy(DATA.parent / "pokerbots" / "mock_rules.toml", ".")
    entries = {}
    for name, line in SMALL_RUNS.items():
        words = [*shlex.split(line), "--json"]
        result = CliRunner().invoke(app, words, input=TYPED.get(name), catch_exceptions=False)
        assert result.exit_code == 0, f"upcard {line} failed: {result.output}"
        for path, keys in objects_in(json.loads(result.stdout), "$"):
            entry = f"upcard {name} --json {path}: keys"
            entries[entry] = sorted({*entries.get(entry, ()), *keys})
    return entries
