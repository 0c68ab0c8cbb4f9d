"""What a review of a player's hands returns."""

import dataclasses
from collections import Counter
from pathlib import Path
from typing import Any


@dataclasses.dataclass(frozen=True)
class ReviewedDecision:
    """One of the player's decisions after the flop.

    Attributes:
        hand: The hand's number or name.
        file: The file that has it.
        cards: The player's cards.
        board: The board.
        earlier: The actions and cards from the flop up to this street.
        line: The actions of this street so far. They lead to this node in `spot`.
        action: What the player did.
        best: The action with the highest EV.
        loss: The EV that it gave up, in big blinds.
        loss_chips: The same in the history's own chips or money.
        pot: The pot, in those.
        evs: The EV of each action, in those.
        frequencies: How often the solution takes each action with these cards.
        is_estimate: Whether a value network stood for the later streets.
        spot: The street's spot file, from the run's folder.
    """

    hand: str
    file: str
    cards: str
    board: str
    earlier: str
    line: str
    action: str
    best: str
    loss: float
    loss_chips: float
    pot: float
    evs: dict[str, float]
    frequencies: dict[str, float]
    is_estimate: bool
    spot: str


@dataclasses.dataclass(frozen=True)
class SkippedHand:
    """A hand that was not reviewed: its number or name, its file, and the reason."""

    hand: str
    file: str
    reason: str


@dataclasses.dataclass(frozen=True)
class Review:
    """The result of `review`.

    Attributes:
        player: Whose hands they are.
        hands: The number of hands in the files.
        decisions: The player's decisions in those that were reviewed, the costliest first.
        skipped_hands: Each of the others, with its reason.
        seconds: The time that the solves took.
        run: The run's folder, which has the spot files.
    """

    player: str
    hands: int
    decisions: tuple[ReviewedDecision, ...]
    skipped_hands: tuple[SkippedHand, ...]
    seconds: float
    run: Path

    @property
    def reviewed(self) -> int:
        """The number of hands that were reviewed."""
        return self.hands - len(self.skipped_hands)

    @property
    def skipped(self) -> dict[str, int]:
        """The number of hands that were skipped for each reason, the commonest first."""
        return dict(Counter(each.reason for each in self.skipped_hands).most_common())

    @property
    def loss(self) -> float:
        """The EV that all the decisions gave up, in big blinds."""
        return sum(each.loss for each in self.decisions)

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard review --json` prints. A decision's `spot` is a whole path."""
        folder = self.run.absolute()
        return {
            "player": self.player,
            "hands": self.hands,
            "reviewed": self.reviewed,
            "skipped": self.skipped,
            "loss": self.loss,
            "unit": "big blinds",
            "decisions": [
                vars(each) | {"spot": str(folder / each.spot)} for each in self.decisions
            ],
            "skipped_hands": list(map(vars, self.skipped_hands)),
            "seconds": self.seconds,
            "run": str(folder),
        }
