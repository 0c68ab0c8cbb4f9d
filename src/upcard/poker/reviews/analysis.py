"""Solving the streets of one heads-up pot, and finding the EV that each decision lost.

Each street is a spot of its own, with the sizes that were really bet beside some usual ones. A flop
or a turn ends at the value network, and a river at the showdown. Both ranges follow the solution
from street to street by Bayes' rule.

People also take actions that a solution never does, after which it says nothing. Such a node is
locked so that the action is sometimes taken, mostly by the hands that lose least by it, and the
street is solved again. That is a quantal response (McKelvey and Palfrey 1995).
"""

import itertools
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from upcard.core.cards import parse_cards
from upcard.core.errors import InputWarning, printable
from upcard.poker.combos import all_combos, combo_index, live_combos
from upcard.poker.ranges import Range
from upcard.poker.reviews.heads_up import HeadsUpPot, PlayedStreet
from upcard.poker.reviews.results import ReviewedDecision
from upcard.poker.rules.streets import FLOP_BOARD
from upcard.poker.solver.betting import chips_text
from upcard.poker.solver.cfr import Numbers
from upcard.poker.spots import Situation, Spot, solve
from upcard.poker.spots.spot import PLAYERS, STREETS, cached_range
from upcard.poker.spots.spot_toml import toml_text

_USUAL_BETS = {"flop": (0.33, 0.75), "turn": (0.66,), "river": (0.5, 1.0)}
_SAME_SIZE = 1.5
"""A usual size is left out if a real one is within this factor of it."""
_TARGET, _MOST_ITERATIONS = 0.3, {"flop": 60, "turn": 60, "river": 500}

_RARE_FREQUENCY = 0.02
_MOST_TREMBLE, _LEAST_TREMBLE, _TEMPERATURE_IN_POTS = 0.2, 0.004, 0.04
_FLOOR = 0.02
"""This share of a range is taken to have played a street at random."""
_LEAST_WEIGHT_OF_OWN_HAND = 0.01
_DECIMALS = 3
_USUAL_CHIPS, _SMALLEST_CHIP = (1, 0.01), 0.001


def analyse(number: int, pot: HeadsUpPot) -> tuple[list[ReviewedDecision], dict[str, str]]:
    """Return the player's decisions in a pot, and the text of each spot file that they name."""
    analysis = _PotAnalysis(number, pot)
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        return list(analysis.decisions()), analysis.spot_files


class _PotAnalysis:
    def __init__(self, number: int, pot: HeadsUpPot) -> None:
        self.spot_files: dict[str, str] = {}
        self._number, self._pot = number, pot
        self._ranges = [cached_range(text).weights for text in pot.ranges]
        self._earlier: list[str] = []

    def decisions(self) -> Iterator[ReviewedDecision]:
        for street in self._pot.streets:
            if self._earlier:
                self._earlier.append(street.board[-2:])
            yield from self._street(street)

    def _street(self, street: PlayedStreet) -> Iterator[ReviewedDecision]:
        own, name = self._pot.player, STREETS[len(parse_cards(street.board)) - FLOP_BOARD]
        ranges = [self._on_board(street.board, player) for player in (0, 1)]
        spot = _spot_of(street, name, ranges)
        limits: dict[str, Any] = {
            "target": _TARGET,
            "iterations": _MOST_ITERATIONS[name],
            "workers": 1,
        }
        solution, line = solve(spot, **limits), ""
        for place, played in enumerate(street.actions):
            situation = solution.at(line)
            if not situation.actions:  # The history goes on after the betting has ended.
                break
            action = _nearest_action(situation, played)
            if place % 2 == own and (decision := self._decision(situation, action, name, spot)):
                yield decision
            is_last = street is self._pot.streets[-1] and place == len(street.actions) - 1
            if is_last or action == "f":
                return
            if situation.frequencies.get(action, 1) < _RARE_FREQUENCY:
                spot = spot.replace(
                    lock=[*spot.to_json().get("lock", []), _tremble(situation, action)]
                )
                solution = solve(spot, **limits)
            line = f"{line} {action}".strip()
        self._earlier += line.split()
        for player, start in enumerate(ranges):
            reach = solution.at(line).range_of(PLAYERS[player])
            self._ranges[player] = reach + _FLOOR * start * max(reach.sum() / start.sum(), _FLOOR)

    def _on_board(self, board: str, player: int) -> Numbers:
        """Return a range as a spot file will have it. The player's own has the real hand."""
        known = parse_cards(board)
        weights: Numbers = self._ranges[player] * live_combos(2, known)
        weights = (weights / (weights.max() or 1)).round(_DECIMALS)
        if player == self._pot.player:
            own = combo_index(parse_cards(self._pot.hole))
            weights[own] = max(weights[own], _LEAST_WEIGHT_OF_OWN_HAND)
        return weights

    def _decision(
        self, situation: Situation, action: str, street: str, spot: Spot
    ) -> ReviewedDecision | None:
        pot = self._pot
        if not (evs := situation.best_response_evs(pot.hole)):
            return None
        if action == "f":
            evs.setdefault(action, 0.0)
        best = max(evs, key=evs.__getitem__)
        locks = f"-{len(spot.lock) + 1}" if spot.lock else ""
        file = f"spots/{self._number}-{street}{locks}.toml"
        self.spot_files[file] = self._comment() + toml_text(spot.to_json())
        return ReviewedDecision(
            hand=pot.name,
            file=pot.file,
            cards=pot.hole,
            board=situation.board,
            earlier=" ".join(self._earlier),
            line=situation.line,
            action=action,
            best=best,
            loss=(evs[best] - evs[action]) / pot.big_blind,
            loss_chips=evs[best] - evs[action],
            pot=situation.pot,
            evs=evs,
            frequencies=dict(zip(situation.actions, situation.strategy_of(pot.hole), strict=True)),
            is_estimate=street != "river",
            spot=file,
        )

    def _comment(self) -> str:
        pot = self._pot
        earlier = f" Then: {' '.join(self._earlier)}." if self._earlier else ""
        return (
            f"# Hand {printable(pot.name)}. You are {PLAYERS[pot.player]} with {pot.hole}.\n"
            f"# Before the flop: {', '.join(pot.preflop)}.{earlier}\n"
        )


def _spot_of(street: PlayedStreet, name: str, ranges: list[Numbers]) -> Spot:
    totals = [float(word[1:] or 0) for word in street.actions]
    players = []
    for player, weights in enumerate(ranges):
        bets, raises = [], []
        for faced, total in list(itertools.pairwise([0.0, *totals]))[player::2]:
            if total and faced:
                raises.append("allin" if total == street.stack else f"{total / faced:.9f}x")
            elif total:
                bets.append(total)
        usual = [
            f"{share:.0%}"
            for share in _USUAL_BETS[name]
            if all(not 1 / _SAME_SIZE < bet / street.pot / share < _SAME_SIZE for bet in bets)
        ]
        sizes = {
            "bet": [*(f"{chips_text(bet)} chips" for bet in bets), *usual],
            "raise": raises if {*raises} - {"allin"} else ["3x", *raises],
        }
        players.append({"range": str(Range.from_weights(weights)), name: sizes})
    return Spot(
        board=street.board,
        pot=street.pot,
        stack=street.stack,
        chip=_largest_chip([street.pot, street.stack, *totals]),
        max_raises=max(np.count_nonzero(totals) - 1, 2),
        add_allin=1.5,
        **({} if name == "river" else {"streets": 1, "leaf": "network"}),
        sizes={"bet": ["50%", "100%"], "raise": ["3x"]},
        oop=players[0],
        ip=players[1],
    )


def _largest_chip(amounts: list[float]) -> float:
    """Return a chip of which all the amounts are multiples, so that the tree rounds no real bet."""
    for chip in _USUAL_CHIPS:
        if all(round(amount / chip, 6).is_integer() for amount in amounts):
            return chip
    return _SMALLEST_CHIP


def _nearest_action(situation: Situation, played: str) -> str:
    """Return the tree's name for a real action. A player may also fold where it could check."""
    sized = [action for action in situation.actions if action[1:]]
    if played[1:] and sized:
        return min(sized, key=lambda action: abs(float(action[1:]) - float(played[1:])))
    return played


def _tremble(situation: Situation, action: str) -> dict[str, Any]:
    """Return a lock by which a hand takes an action the more often, the less it loses by it."""
    hands = getattr(situation, str(situation.player)).hands
    losses = np.array(
        [
            max(evs.values()) - evs[action] if (evs := each.action_evs) else np.inf
            for each in hands.values()
        ]
    )
    least = min(losses.min(), situation.pot)
    chances = _MOST_TREMBLE * np.exp((least - losses) / (_TEMPERATURE_IN_POTS * situation.pot))
    combos = combo_index([parse_cards(hand) for hand in hands])
    strategy = {action: "rest"}
    for other in situation.actions:
        weights = np.zeros(len(all_combos(2).cards))
        solved = np.array([each.frequencies[other] for each in hands.values()])
        # Rounding down leaves the rest at least its share.
        weights[combos] = (
            np.floor(solved * (1 - _LEAST_TREMBLE - chances) * 10**_DECIMALS) / 10**_DECIMALS
        )
        if other != action and weights.any():
            strategy[other] = str(Range.from_weights(weights))
    return {"line": situation.line, "strategy": strategy}
