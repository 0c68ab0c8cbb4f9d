"""A spot as a game for the solver: its betting tree, its boards and its hands."""

import functools
import math
from typing import Any

import numpy as np

from upcard.poker.isomorphism import SuitPermutation
from upcard.poker.ranges.printing import combo_names
from upcard.poker.solver.betting import (
    CHIP_DECIMALS,
    BettingRules,
    Rake,
    Thresholds,
    betting_tree,
    chips_text,
)
from upcard.poker.solver.card_removal import CardRemoval
from upcard.poker.solver.cfr import LeafValues, Solver
from upcard.poker.solver.deals import Deal, count_live_hands
from upcard.poker.solver.public_tree import FlatTree, RoundEnd
from upcard.poker.solver.runouts import BoardTree, symmetries_of
from upcard.poker.solver.schedule import GameSizes
from upcard.poker.solver.strategy_codec import StrategyCodec
from upcard.poker.spots import precision
from upcard.poker.spots.leaves import LeafEvaluator, as_leaf_values
from upcard.poker.spots.locks import locks_on_boards, parse_locks
from upcard.poker.spots.spot import PLAYERS, Spot, is_depth_limited, streets_to_come, uses_network
from upcard.poker.spots.spot_errors import SpotError, errors_at
from upcard.poker.value_network.board_tables import table_bytes
from upcard.poker.value_network.evaluation import NetworkLeaves
from upcard.poker.value_network.network_file import ValueNetworks, read_networks
from upcard.runtime.executors import Workers


class SpotGame:
    """The game that a spot describes.

    Making one checks the spot's tree and locks. Nothing large is allocated until it is needed.

    Attributes:
        streets: The number of streets that have betting.
        uses_network: Whether a value network values its leaves.
        root: The root of the betting tree.
        locks: The spot's node locks.
        hand_sizes: The number of cards in each player's hands.
        ranges: For each player, a weight for every combo of that many cards.
        given_weights: The weights of just the hands that each player can hold on the spot's board.
        weights: Those weights, scaled as `precision` describes. They give the same game.
        solver_weights: The same, but none is too light for the solver.
        card_removal: For each player, which of the opponent's hands its own hands block.
        matchup_weight: The total weight of all pairs of hands that can meet. A sum over pairs of
            hands, divided by this, is a mean.
    """

    def __init__(self, spot: Spot, evaluator: LeafEvaluator | None = None) -> None:
        if evaluator and not is_depth_limited(spot):
            raise SpotError(("streets",), "it must stop before the river for leaves to be valued.")
        if evaluator and spot.rake:
            raise SpotError(("rake",), "a leaf evaluator must value a game without rake.")
        self.spot = spot
        self._evaluator = evaluator
        all_streets = streets_to_come(spot)
        self.streets = len(all_streets[: spot.streets])

        self._cards_per_deal = [1] * (self.streets - 1)
        last = RoundEnd.SHOWDOWN
        self.uses_network = uses_network(spot) and not evaluator
        if evaluator or self.uses_network:
            last = RoundEnd.LEAF
        elif is_depth_limited(spot) and spot.leaf == "allin":
            last = RoundEnd.CHANCE
            self._cards_per_deal.append(len(all_streets) - self.streets)

        all_sizes = [(spot.choices(street, 0), spot.choices(street, 1)) for street in all_streets]
        sizes, self._later_sizes = all_sizes[: self.streets], all_sizes[self.streets :]
        with errors_at("sizes"):
            betting = BettingRules(
                spot.pot,
                min(spot.stack),
                sizes,
                spot.chip,
                spot.max_raises,
                last,
                thresholds=Thresholds(spot.add_allin, spot.force_allin, spot.merge),
                rake=Rake(spot.rake, math.inf if spot.rake_cap is None else spot.rake_cap),
            )
            self.root = betting_tree(betting)
        self.locks = parse_locks(spot, self.root, self.streets)

        self.hand_sizes = [player.hand_size for player in spot.players]
        self.ranges = [player.weights() for player in spot.players]
        self._root_board_only = BoardTree(spot.board_cards, self.hand_sizes, self.ranges)
        self.given_weights = self._root_board_only.weights
        cards = [hands.cards for hands in self._root_board_only.holdings]
        self.card_removal = [CardRemoval(cards[player], cards[1 - player]) for player in (0, 1)]
        self.weights, self._opposing_shares = precision.scale_ranges(
            self.given_weights, self.card_removal
        )
        self.solver_weights = [precision.solver_weights(each) for each in self.weights]
        oop_meets = self.card_removal[0].unblocked_reach(self.solver_weights[1])
        self.matchup_weight = float(self.solver_weights[0] @ oop_meets)
        if not (self.matchup_weight or self.card_removal[0].meets_any_hand.any()):
            raise SpotError(("ip", "range"), "every hand shares a card with every hand of oop.")

    def require_precision(self) -> None:
        """Raise `SpotError` if rounding errors would spoil a solve."""
        shares = self._opposing_shares
        player = 0 if shares[0].min() <= shares[1].min() else 1
        least_share = float(shares[player].min())
        if least_share < precision.LEAST_OPPOSING_SHARE:
            combo = self._root_board_only.combos[player][[shares[player].argmin()]]
            [hand] = combo_names(self.hand_sizes[player], combo)
            raise SpotError(
                (PLAYERS[1 - player], "range"),
                f"the hands that can meet {PLAYERS[player]}'s {hand} have less than "
                f"{precision.LEAST_OPPOSING_SHARE:g} of its weight, which is too little for the "
                "solver's single precision. Give them more weight, or remove them.",
            )
        pot = self.spot.pot
        most_pots = math.floor(precision.MAX_BET_IN_POTS * least_share)
        most_chips = round(most_pots * pot, CHIP_DECIMALS)
        if min(self.spot.stack) > most_chips and any(
            node.stake > pot / 2 + most_chips for node in self.root.depth_first()
        ):
            raise SpotError(
                ("stack",),
                f"a player can put in over {most_pots:,} times the pot, which with these ranges is "
                "too much for the solver's single precision. Lower the stack to "
                f"{chips_text(most_chips)}, or allow smaller bets and fewer raises.",
            )

    @property
    def combos(self) -> tuple[int, int]:
        """The number of hands that each player can hold."""
        return len(self.weights[0]), len(self.weights[1])

    @functools.cached_property
    def tree(self) -> FlatTree:
        """The flat form of the betting tree."""
        return FlatTree(self.root)

    @functools.cached_property
    def runouts(self) -> BoardTree:
        """The canonical boards of every street."""
        if not self._cards_per_deal:
            return self._root_board_only
        board = self.spot.board_cards
        symmetries = self._symmetries()
        return BoardTree(board, self.hand_sizes, self.ranges, self._cards_per_deal, symmetries)

    @functools.cached_property
    def sizes(self) -> GameSizes:
        """How large a solver's arrays will be."""
        count_live_hands(self.runouts.boards, self.runouts.holdings)
        return GameSizes.from_game(self.tree, self.runouts.boards)

    @functools.cached_property
    def deal(self) -> Deal:
        """The hands on every board, in order of strength."""
        return self.runouts.deal(boost=self.spot.boost and is_depth_limited(self.spot))

    @functools.cached_property
    def codec(self) -> StrategyCodec:
        """Converts this game's strategies to and from their stored form."""
        return StrategyCodec(self.tree, self.deal, self.runouts.holdings)

    def solver(self, **options: Any) -> Solver:
        """Return a solver for this game. The `options` are passed on to `Solver`."""
        leaf_values = self._leaf_values(options.get("workers", Workers()))
        locks = locks_on_boards(self.locks, self.runouts)
        weights = self.solver_weights
        return Solver(
            self.tree, self.deal, weights, locks=locks, leaf_values=leaf_values, **options
        )

    @functools.cached_property
    def networks(self) -> ValueNetworks:
        """The value networks that the spot names, or else the shipped ones."""
        with errors_at("networks"):
            return read_networks(self.spot.networks)

    def leaf_bytes(self) -> int:
        """Return the memory that the leaves' values need."""
        if not self.uses_network:
            return 0
        boards = np.count_nonzero(self.runouts.boards["street"] == self.streets - 1)
        return int(boards) * table_bytes(self.combos)

    def _leaf_values(self, workers: Workers) -> LeafValues | None:
        all_chips = self.spot.pot + 2 * min(self.spot.stack)
        if not self.uses_network:
            return self._evaluator and as_leaf_values(self._evaluator, self.runouts, all_chips)
        later = self._later_sizes
        if not self.spot.max_raises:
            later = [(oop._replace(raises=()), ip._replace(raises=())) for oop, ip in later]
        leaves = NetworkLeaves(self.networks, self.runouts, all_chips, later, workers)
        return leaves.for_ranges(self.solver_weights)

    def _symmetries(self) -> list[SuitPermutation]:
        """Return the suit permutations that leave the board, ranges and locks as they are."""
        if self._evaluator:  # Nothing says that it treats all suits alike.
            return []
        ranges = list(zip(self.hand_sizes, self.ranges, strict=True))
        for line, frequencies in self.locks:
            ranges += [(self.hand_sizes[line.node.player], by_combo) for by_combo in frequencies]
        return [
            permutation
            for permutation in symmetries_of(self.spot.board_cards, ranges)
            if all(lock.keeps_its_cards_under(permutation) for lock in self.locks)
        ]
