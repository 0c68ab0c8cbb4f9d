"""Reading one bot's hands, and saying what they show of its leaks."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from upcard.poker.leaks.bidding import BiddingTally
from upcard.poker.leaks.bluffing import BluffingTally
from upcard.poker.leaks.discarding import DiscardingTally
from upcard.poker.leaks.evidence import confirmed
from upcard.poker.leaks.folding import FoldingTally
from upcard.poker.leaks.results import LeakReport
from upcard.poker.leaks.situations import situated
from upcard.poker.leaks.turns import Turn
from upcard.poker.rules.variant import Variant

_NO_RULES = (
    "The game's rules are not known, so cards are not judged, an all-in counts by its size, and "
    "forced checks count as choices."
)
_NO_CARDS = "The log does not name all the cards, so calls and bluffs are not judged by them."
_OTHER_PAYOFF = "This game pays more than the pot, which the break-even rates do not allow for."


class LeakStudy:
    """Takes in one bot's hands, in a bounded amount of memory.

    Args:
        game: The variant, or None if the turns come from the lines of an unknown engine's log.
        knows_holes: Whether the positions have the players' real cards to the end of each hand.
    """

    def __init__(self, game: Variant | None, *, knows_holes: bool = True) -> None:
        rng = Random(0)  # The same log always gives the same result.
        self._hands = 0
        self._folding = FoldingTally()
        self._bluffing = BluffingTally(game, rng) if game and knows_holes else None
        self._bidding = BiddingTally(game, rng)
        self._discarding = DiscardingTally(game, rng)
        caveats = {
            _NO_RULES: game is None,
            _NO_CARDS: game is not None and not knows_holes,
            _OTHER_PAYOFF: game is not None and game.rules.overrides("settle"),
        }
        self._notes = [note for note, applies in caveats.items() if applies]

    def add(self, turns: Sequence[Turn], seat: int, position: str) -> None:
        """Take in a hand that the bot played in `seat`. Its position is empty without a game."""
        self._hands += 1
        for decision in situated(turns):
            if decision.turn.seat == seat:
                self._folding.add(decision, position)
                if self._bluffing:
                    self._bluffing.add(decision, position)
        self._bidding.add(turns, seat, position)
        for turn in turns:
            if turn.seat == seat and turn.action.kind == "discard":
                self._discarding.add(turn, position)

    def report(
        self, game: str, bot: str, notes: Sequence[str], seed: int, run: Path | None
    ) -> LeakReport:
        """Return what the hands so far show. The arguments are the report's fields of that name."""
        hands, bluffing = self._hands, self._bluffing
        tallies = self._folding, bluffing, self._bidding, self._discarding
        suspicions = [each for tally in tallies if tally for each in tally.suspicions(hands)]
        return LeakReport(
            game=game,
            bot=bot,
            hands=hands,
            leaks=confirmed(suspicions),
            tests=len(suspicions),
            situations=self._folding.rows(hands),
            calls=bluffing.call_rows(hands) if bluffing else [],
            bluffs=bluffing.bluff_rows() if bluffing else [],
            bidding=self._bidding.habits(hands),
            discarding=list(self._discarding.habits(hands)),
            notes=[*self._notes, *notes],
            seed=seed,
            run=run,
        )
