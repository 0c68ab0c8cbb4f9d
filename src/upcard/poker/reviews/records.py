"""A hand of no-limit hold'em as a history tells it, with any number of players."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Literal, NamedTuple

from upcard.poker.rules.streets import RIVER_BOARD

MoveKind = Literal["dead", "blind", "fold", "call", "raise"]

ZERO = Decimal(0)
CUT_SHORT = "it is cut short, or was cancelled"
UNFINISHED_ROUND = "a betting round is not finished"
OTHER_GAME = "it is not no-limit hold'em"


class SkippedHandError(Exception):
    """A hand cannot be reviewed. The argument is the reason, by which such hands are counted."""


class RecordedMove(NamedTuple):
    """What one player did.

    Attributes:
        street: 0 before the flop, and up to 3 for the river.
        player: Its place in `HandRecord.names`.
        kind: "dead" is money that counts towards no bet, such as an ante. A "call" may be a check,
            and a "raise" a bet.
        amount: The chips that are posted, or the total that is raised to.
    """

    street: int
    player: int
    kind: MoveKind
    amount: Decimal = ZERO


class HandRecord(NamedTuple):
    """One hand. Its players are in the order in which they act after the flop.

    Attributes:
        names: The players.
        stacks: Their chips at the start.
        holes: The cards of each whose cards are known.
        big_blind: In chips.
        moves: All that was posted and played.
        board: The board's cards, as far as they came.
        total_pot: The pot that the history states, with the rake and without an uncalled bet.
        final_stacks: The stacks that it states for the end.
    """

    names: list[str]
    stacks: list[Decimal]
    holes: dict[int, tuple[int, ...]]
    big_blind: Decimal
    moves: list[RecordedMove]
    board: tuple[int, ...]
    total_pot: Decimal | None = None
    final_stacks: list[Decimal] | None = None


class ChipsInPlay:
    """Follows the chips through a record's moves.

    Attributes:
        stacks: What each player has left.
        bets: What each has put in on this street.
        is_in: Whether each has not folded.
    """

    def __init__(self, record: HandRecord) -> None:
        self._record, self._street = record, 0
        self.stacks = list(record.stacks)
        self.bets = [ZERO] * len(record.names)
        self.is_in = [True] * len(record.names)

    @property
    def pot(self) -> Decimal:
        """All the chips that have been put in."""
        return sum(self._record.stacks, ZERO) - sum(self.stacks, ZERO)

    def played(self) -> Iterator[RecordedMove]:
        """Yield each move just before it is played, and then end the last street."""
        for move in self._record.moves:
            if move.street != self._street:
                players = zip(self.is_in, self.stacks, self.bets, strict=True)
                if any(is_in and stack and bet < max(self.bets) for is_in, stack, bet in players):
                    raise SkippedHandError(UNFINISHED_ROUND)
                self._end_street()
                self._street = move.street
            yield move
            self._play(move)
        self._end_street()

    def _play(self, move: RecordedMove) -> None:
        _, player, kind, amount = move
        if not self.is_in[player]:
            raise SkippedHandError("a player acts after folding")
        if kind == "call":  # A short big blind does not lower the price.
            amount = max(*self.bets, ZERO if move.street else self._record.big_blind)
        if kind in ("call", "raise"):
            amount -= self.bets[player]
        if amount < 0 or (kind == "raise" and amount > self.stacks[player]):
            raise SkippedHandError("a bet does not fit its player's stack")
        amount = min(amount, self.stacks[player])
        self.stacks[player] -= amount
        self.bets[player] += ZERO if kind == "dead" else amount
        self.is_in[player] = kind != "fold"

    def _end_street(self) -> None:
        *_, second, highest = sorted(self.bets)
        self.stacks[self.bets.index(highest)] += highest - second
        self.bets = [ZERO] * len(self.bets)


def require_consistent(record: HandRecord) -> None:
    """Raise `SkippedHandError` unless the moves add up to the pot or the stacks that are stated."""
    cards = [*record.board, *(card for hole in record.holes.values() for card in hole)]
    if len(set(cards)) < len(cards):
        raise SkippedHandError("a card is dealt twice")
    if len(record.board) > RIVER_BOARD:
        raise SkippedHandError("its board has over five cards")
    if len(record.names) < 2 or record.big_blind <= 0:
        raise SkippedHandError("it has no blinds, or fewer than two players")
    chips = ChipsInPlay(record)
    list(chips.played())
    is_wrong = record.total_pot not in (None, chips.pot)
    if record.final_stacks:
        ends = zip(record.final_stacks, chips.stacks, chips.is_in, strict=True)
        # A player who has not folded may have won some of the pot.
        is_wrong |= any(
            stated < left or (stated > left and not is_in) for stated, left, is_in in ends
        )
        is_wrong |= sum(record.final_stacks) > sum(record.stacks)
    if is_wrong:
        raise SkippedHandError("its bets do not add up to the pot that the file states")
