"""Replaying logged hands by a variant's rules, so that they have positions and measured luck."""

import re
from typing import NamedTuple

from upcard.core.cards import parse_cards
from upcard.core.errors import InputError
from upcard.poker.pokerbots.dialect import Dialect
from upcard.poker.pokerbots.histories import AWARD, BOARD, is_complaint, logged_action
from upcard.poker.pokerbots.logs import LoggedHand
from upcard.poker.pokerbots.rebuilding import HandRebuilder, Played, Told
from upcard.poker.rules.hand import HandState
from upcard.poker.rules.payoffs import Secrets
from upcard.poker.rules.records import BOARD_PILE
from upcard.poker.rules.variant import Variant

_CARDS = re.compile(r"(?P<verb>[^\[]*)\[(?P<cards>[^\]]+)\]")
_WHOLE_HOLE = ("dealt", "received", "hand:", "shows")


class ReplayedHand(NamedTuple):
    """A logged hand, played to its end.

    Attributes:
        state: The hand. Its payoff is the variant's, which may differ from the log's.
        knows_holes: Whether the log names every card that a player held at the end.
    """

    state: HandState
    knows_holes: bool


class LogReplayer:
    """Replays the hands of one log, in their order, since secrets outlive a hand."""

    def __init__(self, game: Variant, dialect: Dialect) -> None:
        self._game, self._dialect = game, dialect
        self._secret_of_player: dict[int, str] = {}

    def replay(self, hand: LoggedHand, secrets: tuple[str, str] | None = None) -> ReplayedHand:
        """Play the next hand. Each seat's own secret is read from the log, unless it is given.

        Raises:
            InputError: The hand does not fit the variant. The message says where.
        """
        own, hidden = self._game.rules.sample_secrets
        if hidden:
            raise InputError("the variant has a secret that nobody is told, not even the log.")
        if any(own):
            own = secrets or self._logged_secrets(hand)
        rebuilder = HandRebuilder(self._game, self._dialect, Secrets(own))
        street = ""
        for seat, words in hand.history:
            if seat is not None and AWARD.fullmatch(words):
                break
            try:
                if fact := _fact_in(seat, words):
                    rebuilder.add(fact)
            except InputError as error:
                raise InputError(f'at "{words}"{street}, {error}') from None
            if seat is None and (board := BOARD.match(words)):
                street = f' after "{board[0]}"'

        state, known = rebuilder.state, rebuilder.known_cards
        if state.seat is not None:
            raise InputError(f"the hand ends, but by the variant it is seat {state.seat}'s turn.")
        views = state.view(0), state.view(1)
        rules = self._game.rules
        first_holes = tuple(
            card
            for start in rules.pile_starts[:BOARD_PILE]
            for card in state.cards[start : start + rules.plan[0].needs.hole_cards]
        )
        if not known.issuperset(views[0].board + first_holes):
            raise InputError("the hand ends, but the variant has dealt more cards than are logged.")
        return ReplayedHand(state, known.issuperset(views[0].hole + views[1].hole))

    def _logged_secrets(self, hand: LoggedHand) -> tuple[str, str]:
        pattern = self._dialect.secrets_in_log
        for seat, words in hand.history:
            if pattern and seat is None and (found := re.match(pattern, words)):
                self._secret_of_player = dict(zip(hand.seats, found.groups(), strict=True))
        if not self._secret_of_player:
            raise InputError("no line so far fits the dialect's secrets_in_log.")
        first, second = (self._secret_of_player[player] for player in hand.seats)
        return first, second


def _fact_in(seat: int | None, words: str) -> Played | Told | None:
    """Return what a line tells, if it is one that the engines of all years word alike."""
    if seat is None:
        board = BOARD.match(words)
        return Told("board", parse_cards(board["cards"])) if board else None
    if action := logged_action(words):
        return Played(action, seat)
    if not is_complaint(words) and (found := _CARDS.fullmatch(words)):
        is_whole = found["verb"].strip() in _WHOLE_HOLE
        return Told("hole" if is_whole else "news", parse_cards(found["cards"]), seat)
    return None
