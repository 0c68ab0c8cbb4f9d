"""Playing one block: some deals, and then their mirror with the seats swapped and fresh bots."""

import contextlib
import random
import sys
import traceback
from collections.abc import Callable, Iterator
from json.encoder import encode_basestring_ascii
from typing import NamedTuple

import numpy as np

from upcard.core.errors import IllegalActionError, RunError
from upcard.core.game import Bot, Game, State
from upcard.core.streams import Stream, stream_key

BotMaker = Callable[[int], Bot]
"""Bots that it makes for different numbers share no state."""
_BOT_FAULTS = (Exception, SystemExit)
_LONGEST_TRACEBACK = 4000


class Block(NamedTuple):
    """All that a worker needs to play some deals between two bots, A and B."""

    game: Callable[[], Game]
    bots: tuple[BotMaker, BotMaker]
    entrants: tuple[int, int]
    """Their places in the list of all bots."""
    seed: int
    deals: range
    keeps_log: bool


class Played(NamedTuple):
    """What came of a block."""

    payoffs: tuple[list[float], list[float]]
    """A's, on each deal and on its mirror."""
    faults: tuple[int, int]
    first_faults: tuple[str, str]
    """A traceback and its position, or nothing."""
    log: str


class _Player:
    """A bot at the table, and its record of faults."""

    def __init__(self, bot: Bot, game: Game) -> None:
        self.bot, self.rng = bot, Stream()
        self.faults, self.first_fault = 0, ""
        self.listens = getattr(self.bot.finish, "__func__", None) is not Bot.finish
        self.tell(None, self.bot.start, game)

    def tell(self, state: State | None, method: Callable[..., None], *news: object) -> None:
        try:
            method(*news)
        except _BOT_FAULTS as error:
            self.blame(error, state)

    def blame(self, error: BaseException, state: State | None, answer: str = "") -> None:
        self.faults += 1
        if not self.first_fault:
            own_frames = error.__traceback__.tb_next if error.__traceback__ else None
            lines = traceback.format_exception(type(error), error, own_frames)
            story = f"It answered {answer}: {error}\n" if answer else "".join(lines)
            where = f"Position: {state.position()}" if state else ""
            self.first_fault = (story[-_LONGEST_TRACEBACK:] + where).rstrip()


def play_block(block: Block) -> Played:
    """Play a block. Its result depends on nothing but the block, wherever it runs."""
    # What a bot prints must not mix with a result.
    with contextlib.redirect_stdout(sys.stderr):
        game, log = block.game(), list[str]()
        first, second = (_play_half(block, game, mirror, log) for mirror in (0, 1))
    by_bot = list(zip(first[1], second[1], strict=True))
    (a, a_mirror), (b, b_mirror) = by_bot
    return Played(
        payoffs=(first[0], second[0]),
        faults=(a.faults + a_mirror.faults, b.faults + b_mirror.faults),
        first_faults=(a.first_fault or a_mirror.first_fault, b.first_fault or b_mirror.first_fault),
        log="".join(log),
    )


def _play_half(
    block: Block, game: Game, mirror: int, log: list[str]
) -> tuple[list[float], list[_Player]]:
    """Return A's payoffs, and the players A and B. Seats alternate from deal to deal."""
    deck_key, *seat_keys = (
        int(stream_key(block.seed, *block.entrants, use)) for use in ("deck", "seat 0", "seat 1")
    )
    deck, payoffs = Stream(), []
    with (
        _global_generators(int(stream_key(deck_key, block.deals.start))),
        contextlib.ExitStack() as leaving,
    ):
        players = []
        # The mirror also swaps who draws first from the global generators.
        for side in (mirror, 1 - mirror):
            players.append(player := _Player(block.bots[side](2 * mirror + side), game))
            leaving.callback(player.tell, None, player.bot.close)
        players = players[:: -1 if mirror else 1]
        seatings = [(players[::sign], sign, str([*block.entrants[::sign]])) for sign in (1, -1)]
        for deal in block.deals:
            seated, sign, seats = seatings[(deal + mirror) % 2]
            # A stream goes with the deal and the seat, so that the mirror repeats it.
            deck.open(deck_key, deal)
            seated[0].rng.open(seat_keys[0], deal)
            seated[1].rng.open(seat_keys[1], deal)
            payoff, position = _play_game(game, deck, seated, block.keeps_log)
            payoffs.append(sign * payoff)
            if block.keeps_log:  # Written by hand, in a fifth of the time of `json.dumps`.
                log.append(
                    f'{{"deal": {deal}, "seats": {seats}, "payoff": {payoff}, '
                    f'"position": {encode_basestring_ascii(position)}}}\n'
                )
    return payoffs, players


def _play_game(game: Game, deck: Stream, seated: list[_Player], writes: bool) -> tuple[float, str]:
    """Return seat 0's payoff, and the final position if it `writes` one."""
    try:
        state = game.deal(deck)
        while (seat := state.seat) is not None:
            player, view = seated[seat], state.view(seat)
            try:
                action = player.bot.act(view, player.rng)
            except _BOT_FAULTS as error:
                player.blame(error, state)
                action = state.default_action()
            try:
                state.apply(action)
            except IllegalActionError as error:
                player.blame(error, state, answer=repr(action)[:200])
                state.apply(state.default_action())
        payoff = float(state.payoff())
        for seat in (0, 1):
            if (player := seated[seat]).listens:
                player.tell(state, player.bot.finish, state.view(seat), -payoff if seat else payoff)
        position, bound = str(state.position()) if writes else "", game.max_payoff
    except Exception as error:
        story = "".join(traceback.format_exception(error)).rstrip()
        raise RunError(f"the game {type(game).__name__} itself failed:\n{story}") from None
    if not abs(payoff) <= bound:
        raise RunError(
            f"{type(game).__name__} paid {payoff:g}, beyond its max_payoff of {bound:g}."
        )
    return payoff, position


@contextlib.contextmanager
def _global_generators(seed: int) -> Iterator[None]:
    """Seed `random` and `numpy.random` for bots that use them, and put them back afterwards."""
    before = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed % 2**32)
    try:
        yield
    finally:
        random.setstate(before[0])
        np.random.set_state(before[1])
