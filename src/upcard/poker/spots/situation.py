"""One node of a solved spot: the strategy there, both ranges, and what each hand is worth."""

import functools
from collections.abc import Callable
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import CARD_NAMES, Cards, format_cards, parse_cards
from upcard.core.displayable import Displayable
from upcard.core.errors import InputError, quoted
from upcard.poker.combos import all_combos, mask_of, subset_numbers
from upcard.poker.isomorphism import IDENTITY
from upcard.poker.ranges.printing import combo_names
from upcard.poker.solver.cfr import Numbers, Solver
from upcard.poker.solver.public_tree import Node
from upcard.poker.solver.strategy_codec import PackedStrategy
from upcard.poker.spots.equities import showdown_margins
from upcard.poker.spots.game import SpotGame
from upcard.poker.spots.lines import Line, action_named, card_comes_next
from upcard.poker.spots.locks import locked_combos
from upcard.poker.spots.precision import LEAST_OPPOSING_SHARE
from upcard.poker.spots.range_stats import RangeArrays, RangeStats, ratio_or_nan, summarise_range
from upcard.poker.spots.spot import PLAYERS, checked_player
from upcard.poker.starting_hands import CELL_OF_COMBO, GRID_SIDE
from upcard.runtime.spreadsheets import csv_text

_LEAST_OPPOSING_REACH = 1e-30  # The values against less would underflow in single precision.
_CSV_FIGURES = ("weight", "ev", "equity", "realisation")
_CSV_DECIMALS = 6


class Situation(Displayable):
    """The node at the end of a line, in a solved spot. `Solution.at` returns one.

    EVs and equities are computed when `oop` or `ip` is first read.

    Attributes:
        line: The actions and cards that lead here, such as "x b50 c Qh".
        board: The public cards.
        dealt: Those of them that have come in the line.
        pot: The chips in the pot, with the bets of this street.
        stacks: The chips that oop and ip have left.
        player: Who acts: "oop", "ip", or None.
        actions: The names of that player's actions.
        next_cards: The cards that can come, if the line goes on with a card.
        probability: How likely the actions of the line are, given its cards.

    Args:
        game: The game that was solved.
        strategy: Both players' average strategies, in their stored form.
        line: The path to this node.
        reader: Returns a solver that holds those strategies, for computing EVs.
    """

    def __init__(
        self, game: SpotGame, strategy: PackedStrategy, line: Line, reader: Callable[[], Solver]
    ) -> None:
        self._game = game
        self._packed = strategy
        self._line = line
        self._reader = reader
        self._cards = game.spot.board_cards + line.dealt
        self._paid = line.chips_paid()

        node = line.node
        self.line = line.text
        self.board = format_cards(self._cards)
        self.dealt = tuple(CARD_NAMES[card] for card in line.dealt)
        self.pot = game.spot.pot + sum(self._paid)
        self.stacks = (game.spot.stack[0] - self._paid[0], game.spot.stack[1] - self._paid[1])
        self.player = None if node.end else PLAYERS[node.player]
        self.actions = () if node.end else tuple(child.action for child in node.children)
        self.next_cards: tuple[str, ...] = ()
        if card_comes_next(node, line.dealt, game.streets):
            self.next_cards = tuple(
                name for card, name in enumerate(CARD_NAMES) if card not in self._cards
            )

        self._is_live = [self._live_hands(player) for player in (0, 1)]
        self._taken = [
            (decision.player, self._strategy(decision, street)[action])
            for decision, action, street in line.actions
        ]
        self._reach = [self._reach_from(game.weights[player], player) for player in (0, 1)]
        oop_dealt, ip_dealt = (game.weights[player] * self._is_live[player] for player in (0, 1))
        all_matchups = oop_dealt @ game.card_removal[0].unblocked_reach(ip_dealt)
        self._opposing_reach = [
            game.card_removal[player].unblocked_reach(self._reach[1 - player]) for player in (0, 1)
        ]
        matchups_here = self._reach[0] @ self._opposing_reach[0]
        self.probability = float(matchups_here / all_matchups) if all_matchups else 0.0

    @functools.cached_property
    def frequencies(self) -> dict[str, float]:
        """How often the whole range takes each action. Empty if nobody acts, or comes this way."""
        if not (self.actions and self.probability):
            return {}
        taken = self._strategy_here() @ self._likelihoods(self._line.node.player)
        return dict(zip(self.actions, (taken / taken.sum()).tolist(), strict=True))

    @functools.cached_property
    def locked_hands(self) -> tuple[str, ...]:
        """The hands of the player to act whose strategy a node lock has fixed here."""
        player = self._line.node.player
        live = self._game.runouts.combos[player][self._is_live[player]]
        locked = np.intersect1d(live, locked_combos(self._game.locks, self._line))
        return tuple(combo_names(self._game.hand_sizes[player], locked))

    @functools.cached_property
    def oop(self) -> RangeStats:
        """The range of the player who acts first on each street, with its EVs and equities."""
        return self._range_stats(0)

    @functools.cached_property
    def ip(self) -> RangeStats:
        """The range of the player who acts last on each street, with its EVs and equities."""
        return self._range_stats(1)

    def grid(self) -> Numbers:
        """Return the strategy as the usual grid of starting hands, [13, 13, action].

        A starting hand that is not in the range has NaN. A hand of three cards counts once for each
        two of them.
        """
        node = self._line.node
        if node.end:
            return np.empty((GRID_SIDE, GRID_SIDE, 0))
        pairs = subset_numbers(self._game.runouts.holdings[node.player].cards, 2)
        cells = CELL_OF_COMBO[pairs].ravel()
        by_hand = self._strategy_here() * self._likelihoods(node.player)
        by_pair = by_hand.repeat(pairs.shape[1], axis=1)
        by_cell = np.array([np.bincount(cells, weights, GRID_SIDE**2) for weights in by_pair]).T
        frequencies = ratio_or_nan(by_cell, by_cell.sum(axis=1, keepdims=True))
        return frequencies.reshape(GRID_SIDE, GRID_SIDE, -1)

    def action_named(self, word: str) -> str:
        """Return the action that a word such as "call" or "b50" names, or raise `InputError`."""
        return self.actions[action_named(self._decision_node(), word)]

    def strategy_of(self, hand: Cards) -> list[float]:
        """Return how often a hand of the player to act takes each action. This computes no EV.

        Raises:
            InputError: Nobody acts here, or that player cannot hold the hand.
        """
        index = self._index_of(hand)
        frequencies: list[float] = self._strategy_here()[:, index].tolist()
        return frequencies

    def best_response_evs(self, hand: Cards) -> dict[str, float]:
        """Return each action's EV for such a hand, if it plays its best from then on.

        That is fairer to a rare action than `action_evs`, since a hand's later play is least
        accurate where it seldom comes. The result is empty where EVs are undefined.

        Raises:
            InputError: Nobody acts here, or that player cannot hold the hand.
        """
        node, index = self._line.node, self._index_of(hand)
        evs = self._evs(node.children, node.player, best_response=True)[:, index]
        return {} if np.isnan(evs).any() else dict(zip(self.actions, evs.tolist(), strict=True))

    def deal_hands(self, rng: Random) -> tuple[str, str]:
        """Draw a hand for oop and one for ip, at a node whose `probability` is not 0."""
        runouts = self._game.runouts
        [oop] = rng.choices(range(len(self._reach[0])), self._likelihoods(0).tolist())
        can_meet = (runouts.holdings[1].masks & runouts.holdings[0].masks[oop]) == 0
        [ip] = rng.choices(range(len(can_meet)), (self._reach[1] * can_meet).tolist())
        first, second = (
            format_cards(hands.cards[index, ::-1].tolist())
            for hands, index in zip(runouts.holdings, (oop, ip), strict=True)
        )
        return first, second

    def range_of(self, player: str) -> Numbers:
        """Return the weights with which "oop" or "ip" comes here, as `Range.weights` has them."""
        number = PLAYERS.index(checked_player(player))
        weights = np.zeros(len(self._game.ranges[number]))
        weights[self._game.runouts.combos[number]] = self._reach_from(
            self._game.given_weights[number], number
        )
        return weights

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard solution --json` prints."""
        return {
            "line": self.line,
            "board": self.board,
            "pot": self.pot,
            "player": self.player,
            "probability": self.probability,
            "frequencies": self.frequencies,
            "stacks": list(self.stacks),
            "actions": list(self.actions),
            "oop": self.oop.to_json(),
            "ip": self.ip.to_json(),
        }

    def to_csv(self, *, by_kind: bool = False) -> str:
        """Return both ranges as the text of a CSV file.

        Args:
            by_kind: Write a row for each kind of hand, in place of a row for each hand.
        """
        labels = ["kind"] if by_kind else ["hand", "kinds"]
        ev_titles = [f"ev {action}" for action in self.actions]
        rows: list[list[Any]] = [["player", *labels, *_CSV_FIGURES, *self.actions, *ev_titles]]
        for player, held in zip(PLAYERS, (self.oop, self.ip), strict=True):
            for name, stats in (held.kinds if by_kind else held.hands).items():
                kinds = [] if by_kind else ["; ".join(held.hand_kinds[name])]
                numbers = [getattr(stats, figure) for figure in _CSV_FIGURES]
                numbers += map(stats.frequencies.get, self.actions)
                numbers += map(stats.action_evs.get, self.actions)
                cells = ["" if each is None else round(each, _CSV_DECIMALS) for each in numbers]
                rows.append([player, name, *kinds, *cells])
        return csv_text(rows)

    def __repr__(self) -> str:
        return f"<Situation {self.line!r} on {self.board}: {self.player or 'nobody'} to act>"

    def _masks(self, player: int) -> NDArray[np.uint64]:
        return all_combos(self._game.hand_sizes[player]).mask[self._game.runouts.combos[player]]

    def _live_hands(self, player: int) -> NDArray[np.bool_]:
        is_live: NDArray[np.bool_] = (self._masks(player) & mask_of(self._cards)) == 0
        return is_live

    def _reach_from(self, weights: Numbers, player: int) -> Numbers:
        """Return some weights of a player's hands, times its probability of playing this line."""
        reach: Numbers = weights * self._is_live[player]
        for actor, frequencies in self._taken:
            if actor == player:
                reach *= frequencies
        return reach

    def _noise_level(self, opponent: int) -> float:
        """Return the opposing reach below which the solver's values are mostly error."""
        game = self._game
        rounding = LEAST_OPPOSING_SHARE * self._reach[opponent].sum()
        added = self._reach_from(game.solver_weights[opponent] - game.weights[opponent], opponent)
        return float(max(rounding, added.sum() / LEAST_OPPOSING_SHARE, _LEAST_OPPOSING_REACH))

    def _likelihoods(self, player: int) -> Numbers:
        """Return how likely the player is to hold each hand here, up to a common factor."""
        likelihoods: Numbers = self._reach[player] * self._opposing_reach[player]
        return likelihoods

    def _canonical(self, player: int, street: int) -> tuple[int, Any]:
        """Return the canonical board for a street of the line, and each hand's index on it."""
        runouts = self._game.runouts
        board, permutation = runouts.canonical_board(self._line.dealt[:street])
        if permutation == IDENTITY:
            return board, slice(None)
        return board, runouts.permuted_hands(player, permutation)

    def _strategy(self, node: Node, street: int) -> Numbers:
        board, hands = self._canonical(node.player, street)
        strategy: Numbers = self._game.codec.strategy(self._packed, board, node)[:, hands]
        return strategy

    def _strategy_here(self) -> Numbers:
        return self._strategy(self._line.node, len(self._line.dealt))

    @functools.cached_property
    def _showdown_margins(self) -> list[Numbers]:
        reach = [self._reach[player][self._is_live[player]] for player in (0, 1)]
        if not all(map(len, reach)):
            return [np.zeros(len(weights)) for weights in reach]
        return showdown_margins(self._cards, self._game.hand_sizes, self._game.ranges, reach)

    def _accurate_opposing_reach(self, player: int) -> Numbers:
        """Return the reach that each hand can meet, or 0 where its value is mostly error."""
        reach = self._opposing_reach[player]
        return np.where(reach > self._noise_level(1 - player), reach, 0.0)

    def _evs(self, nodes: list[Node], player: int, *, best_response: bool = False) -> Numbers:
        """Return [node, hand] for this node or its children, with NaN where an EV is undefined."""
        board, hands = self._canonical(player, len(self._line.dealt))
        reader = self._reader()
        values = reader.counterfactual_values(board, nodes, player, best_response=best_response)
        payoffs = ratio_or_nan(values[:, hands], self._accurate_opposing_reach(player))
        # The solver's payoffs count half of the first pot, and all that was paid since, as a cost.
        return payoffs + self._game.spot.pot / 2 + self._paid[player]

    def _decision_node(self) -> Node:
        if self._line.node.end:
            raise InputError(f"nobody acts at the end of {quoted(self.line)}.")
        return self._line.node

    def _index_of(self, hand: Cards) -> int:
        """Return the index of a live hand of the player to act."""
        player, cards = self._decision_node().player, parse_cards(hand)
        is_hand = self._masks(player) == mask_of(cards)
        if not (is_hand & self._is_live[player]).any():
            raise InputError(
                f"{format_cards(cards)} is not in the range of {self.player} on {self.board}."
            )
        return int(is_hand.argmax())

    def _range_stats(self, player: int) -> RangeStats:
        game, node = self._game, self._line.node
        is_live = self._is_live[player]
        acts_here = self.player == PLAYERS[player]

        opposing_reach = self._accurate_opposing_reach(player)[is_live]
        evs = self._evs([node, *node.children] if acts_here else [node], player)[:, is_live]
        node_evs, action_evs = evs[0], evs[1:]
        margins = ratio_or_nan(self._showdown_margins[player], opposing_reach)

        arrays = RangeArrays(
            names=combo_names(game.hand_sizes[player], game.runouts.combos[player][is_live]),
            cards=game.runouts.holdings[player].cards[is_live],
            weights=self._reach_from(game.given_weights[player], player)[is_live],
            likelihoods=self._likelihoods(player)[is_live],
            evs=node_evs,
            equities=(0.5 + margins / 2).clip(0, 1),
            frequencies=(
                self._strategy_here()[:, is_live] if acts_here else np.empty_like(action_evs)
            ),
            action_evs=action_evs,
        )
        return summarise_range(arrays, self._cards, self.pot, self.actions if acts_here else ())
