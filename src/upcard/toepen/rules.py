"""The rules of Toepen, as kernels over one record.

A card is `4 * rank + suit`, with ranks J Q K A 7 8 9 T and suits d c h s, so a higher number is a
higher card. An action is a card, or one of the three numbers after the cards. Sets of either are
bit masks.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.core.kernels import i64, inline, instant, u64
from upcard.core.streams import draw_cards, open_stream

DECK_SIZE, HAND_SIZE = 32, 4
TOEP, CALL, FOLD = range(DECK_SIZE, DECK_SIZE + 3)
LOSING_SCORE = MOST_STAKE = 15
NOBODY = NO_CARD = -1

STATE = np.dtype(
    [
        ("seed", np.int64),
        ("hands", np.int64, 2),
        ("dealt", np.uint8, 2 * HAND_SIZE),
        ("scores", np.int8, 2),
        ("round", np.int8),
        ("stake", np.int8),
        ("seat", np.int8),  # To act; NOBODY once the game is over.
        ("card_seat", np.int8),  # To play the next card, once any toep is answered.
        ("last_toeper", np.int8),
        ("is_answering", np.bool_),
        ("led", np.int8),
    ],
    align=True,
)

Record = Any
Status = tuple[int, int, int, int, int, int, int, int, int, int]
"""Seat, legal actions, round, stake, led card, last toeper, both hands and both scores."""

_ONE_SUIT = 0x11111111


@inline
def take_up(game: Record) -> None:
    """Put the dealt cards into the two hands."""
    game.hands[0] = game.hands[1] = 0
    for place in range(2 * HAND_SIZE):
        game.hands[place // HAND_SIZE] |= 1 << i64(game.dealt[place])


@inline
def deal_round(game: Record, leader: int) -> None:
    """Deal round `game.round`, whose cards depend on nothing but the seed."""
    draw_cards(open_stream(game.seed, game.round), u64(DECK_SIZE), game.dealt)
    take_up(game)
    game.stake, game.seat, game.card_seat = 1, leader, leader
    game.last_toeper, game.is_answering, game.led = NOBODY, False, NO_CARD


@inline
def legal_actions(game: Record) -> int:
    """Return the actions of the seat to act."""
    if game.seat == NOBODY:
        return 0
    toep: int = (game.last_toeper != game.seat and game.stake < MOST_STAKE) << TOEP
    if game.is_answering:
        return toep | 1 << CALL | 1 << FOLD
    hand: int = game.hands[game.seat]
    following: int = 0 if game.led == NO_CARD else hand & _ONE_SUIT << (game.led & 3)
    return toep | (following if following else hand)


@inline
def _end_round(game: Record, loser: int, points: int) -> None:
    game.scores[loser] += points
    game.round += 1
    if game.scores[loser] >= LOSING_SCORE:
        game.seat = NOBODY
    else:
        deal_round(game, loser)


@inline
def apply(game: Record, action: int) -> None:
    """Play a legal action."""
    seat, other = i64(game.seat), 1 - game.seat
    if action == TOEP:
        game.stake, game.last_toeper = game.stake + 1, seat
        game.seat, game.is_answering = other, True
    elif action == CALL:
        game.seat, game.is_answering = game.card_seat, False
    elif action == FOLD:
        _end_round(game, seat, game.stake - 1)
    else:
        game.hands[seat] ^= 1 << action
        if game.led == NO_CARD:
            game.led, game.seat, game.card_seat = action, other, other
            return
        taker = seat if action & 3 == game.led & 3 and action > game.led else other
        game.led, game.seat, game.card_seat = NO_CARD, taker, taker
        if not game.hands[seat]:
            _end_round(game, 1 - taker, i64(game.stake))


@inline
def _status(game: Record) -> Status:
    turn = game.seat, legal_actions(game), game.round, game.stake, game.led, game.last_toeper
    return (*turn, game.hands[0], game.hands[1], game.scores[0], game.scores[1])


@inline
def start_game(game: Record, seed: int) -> None:
    """Begin a game, in which seat 0 leads."""
    game.seed, game.round = seed, 0
    game.scores[0] = game.scores[1] = 0
    deal_round(game, i64(0))


@instant
def begin(games: NDArray[np.void], seed: int) -> Status:
    """Begin a game in an array of one record."""
    start_game(games[0], seed)
    return _status(games[0])


@instant
def step(games: NDArray[np.void], action: int) -> Status:
    """Play a legal action in an array of one record."""
    apply(games[0], action)
    return _status(games[0])


@instant
def redeal(games: NDArray[np.void]) -> Status:
    """Take up other cards that were written into `dealt`, before the round's first action."""
    take_up(games[0])
    return _status(games[0])
