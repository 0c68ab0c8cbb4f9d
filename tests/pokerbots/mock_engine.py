"""The outline of an official engine, for a game of one card each in which the higher wins."""

import json
import random
import socket
import subprocess
from pathlib import Path

import config


class Player:
    def __init__(self, name, path):
        self.name, self.link = name, None
        commands = json.loads(Path(path, "commands.json").read_text())
        if commands["build"]:
            subprocess.run(commands["build"], cwd=path)
        with socket.socket() as server, Path(f"{name}.txt").open("w") as output:
            server.bind((config.HOST, 0))
            server.listen()
            server.settimeout(2)
            host, port = server.getsockname()
            print("listening on", host, file=output, flush=True)
            subprocess.Popen([*commands["run"], str(port)], cwd=path, stderr=output)
            try:
                self.link = server.accept()[0].makefile("rw")
                print(name, "connected successfully")
            except OSError:
                print("Timed out")

    def plays(self):
        if not self.link:
            return False
        print("T1 P0 Hxx", file=self.link, flush=True)
        return self.link.readline() == "C\n"


class Game:
    def run_round(self, players):
        deck = random.SystemRandom() if config.UNSEEDABLE else random.Random()
        cards = deck.sample(range(50), 2)
        self.log += [
            f"{each.name} dealt [{card}]" for each, card in zip(players, cards, strict=True)
        ]
        for seat, player in enumerate(players):
            if not player.plays():
                self.log.append(f"{player.name} attempted illegal RaiseAction")
                cards[seat] = -random.randint(1, 9)
        won = 10 if cards[0] > cards[1] else -10
        self.log += [f"{players[0].name} awarded {won}", f"{players[1].name} awarded {-won}"]

    def run(self):
        players = [
            Player(config.PLAYER_1_NAME, config.PLAYER_1_PATH),
            Player(config.PLAYER_2_NAME, config.PLAYER_2_PATH),
        ]
        self.log = [f"Mock Pokerbots - {players[0].name} vs {players[1].name}"]
        for number in range(config.NUM_ROUNDS):
            self.log.append(f"Round #{number + 1}")
            self.run_round(players[:: (-1) ** number])
        Path(f"{config.GAME_LOG_FILENAME}.txt").write_text("\n".join([*self.log, "Final, "]))
