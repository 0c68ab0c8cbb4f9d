"""Playing blocks of a `Game` between `Bot`s."""

import contextlib
import functools
import json
import random
import sys
import traceback
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from upcard.arena import guards
from upcard.arena.aivat import CheckedCorrector, CorrectorFactory
from upcard.arena.dealing import NumberedDeals
from upcard.arena.examiners import Examiner, ExaminersEyes
from upcard.arena.game_log import log_line
from upcard.arena.runner import BlockResult, GameTraits, Pairing
from upcard.arena.seats import SeatedBot, Spectator, play_out, warm_up
from upcard.core.bot import Bot
from upcard.core.errors import RunError
from upcard.core.game import Game
from upcard.core.seeds import stream_key
from upcard.runtime.file_access import OpenedFiles, watching
from upcard.runtime.seals import FileSeal

_A, _B = 0, 1
_INSTANCES = ((False, _A), (False, _B), (True, _A), (True, _B))
"""Each side of each half has its own instance of a bot's file, so no global crosses over."""
SPARE_INSTANCE = len(_INSTANCES)
"""That of a bot which is only asked questions, and plays in no match."""


class _HalfBlock(NamedTuple):
    """A block's deals or their mirror, filled in as they are played. Payoffs are A's."""

    a: SeatedBot
    b: SeatedBot
    payoffs: list[float]
    luck: list[float]
    log: list[str]
    spectators: list[Spectator]
    aivat: CheckedCorrector | None


class _Seating(NamedTuple):
    """One of the two ways to seat A and B."""

    bots: list[SeatedBot]
    sign: int
    """It turns seat 0's payoff into A's."""
    logged: str
    """The places of the bots, by seat, as the log has them."""


class GameRunner(NamedTuple):
    """The `BlockRunner` for upcard's own games, and for users' games."""

    traits: GameTraits
    game: Callable[[], Game]
    bots: Sequence[Callable[[int], Bot]]
    """Each makes a bot. Bots that are made for different numbers share no state."""
    seed: int
    keeps_log: bool
    clock: float | None
    users_bots: Collection[int] = ()
    """The places of the bots that are the user's own Python code."""
    seals_files: bool = False
    """Whether to watch which files are opened."""
    correctors: Mapping[Pairing, CorrectorFactory] = {}
    """For each pairing that uses AIVAT."""

    def play(self, pairing: Pairing, deals: range) -> BlockResult:
        """Play some deals, and then their mirror with the seats swapped and fresh bots."""
        with (
            contextlib.redirect_stdout(sys.stderr),  # What a bot prints must not mix with a result.
            global_generators_restored(),
            contextlib.chdir(Path.cwd()),  # It comes back here, wherever a bot has gone.
            watching(OpenedFiles()) if self.seals_files else contextlib.nullcontext() as opened,
        ):
            game = self.game()
            guard_of = self._guards(pairing)
            aivat = CheckedCorrector() if pairing in self.correctors else None
            first = self._play_half(game, pairing, deals, guard_of, aivat, is_mirror=False)
            mirror = self._play_half(game, pairing, deals, guard_of, aivat, is_mirror=True)
        a, b = _first_with_faults(first.a, mirror.a), _first_with_faults(first.b, mirror.b)
        return BlockResult(
            payoffs=[first.payoffs, mirror.payoffs],
            luck=[first.luck, mirror.luck] if self.traits.corrects_luck else None,
            faults=(first.a.faults + mirror.a.faults, first.b.faults + mirror.b.faults),
            first_faults=(a.first_fault, b.first_fault),
            log="".join(first.log + mirror.log),
            outputs=(a.output(), b.output()),
            dropouts=(first.a.dropouts + mirror.a.dropouts, first.b.dropouts + mirror.b.dropouts),
            seal=FileSeal.from_opened(opened) if opened else None,
            aivat=aivat.result() if aivat else None,
        )

    def _guards(self, pairing: Pairing) -> dict[int, guards.Guard]:
        """Return a guard for each side that has a user's bot, if this process is supervised."""
        if (outages := guards.outages.get()) is None:
            return {}
        sides = (side for side in (_A, _B) if pairing[side] in self.users_bots)
        return {side: guards.Guard(side, outages.get(side)) for side in sides}

    def _play_half(
        self,
        game: Game,
        pairing: Pairing,
        deals: range,
        guard_of: dict[int, guards.Guard],
        aivat: CheckedCorrector | None,
        *,
        is_mirror: bool,
    ) -> _HalfBlock:
        # A user's bot might change the game that it is shown, however deep inside.
        shown = [self.game() if bot in self.users_bots else game for bot in pairing]
        seed = int(stream_key(self.seed, *pairing, "globals", deals.start))
        random.seed(seed)  # For bots that use the global generators.
        np.random.seed(seed % 2**32)
        with contextlib.ExitStack() as closing:
            seated = {}
            # The mirror also swaps which bot draws first from the global generators.
            for side in (_B, _A) if is_mirror else (_A, _B):
                instance = _INSTANCES.index((is_mirror, side))
                make_bot = self._maker(pairing[side], instance, guard_of.get(side))
                if self.clock:
                    warm_up(make_bot(), shown[side], self.clock)
                seated[side] = SeatedBot(make_bot(), shown[side], self.clock)
                closing.callback(seated[side].close)
            half = _HalfBlock(seated[_A], seated[_B], [], [], [], [], aivat)
            if isinstance(half.a.bot, Examiner):
                make_spare = self._maker(pairing[_B], SPARE_INSTANCE, guard_of.get(_B))
                half.a.bot.examine(half.b.bot, make_spare)
                half.spectators.append(ExaminersEyes(half.a.bot))
            if aivat:
                aivat.begin_half(self.correctors[pairing](game, (half.a.bot, half.b.bot)))
                half.spectators.append(aivat)
            try:
                self._play_deals(game, pairing, deals, half, is_mirror=is_mirror)
            except RunError:
                raise
            except Exception as error:
                details = "".join(traceback.format_exception(error)).rstrip()
                name = type(game).__name__
                raise RunError(f"the game {name} itself failed:\n{details}") from None
        return half

    def _maker(self, bot: int, instance: int, guard: guards.Guard | None) -> Callable[[], Bot]:
        make_bot = functools.partial(self.bots[bot], instance)
        return functools.partial(guard.make, make_bot) if guard else make_bot

    def _play_deals(
        self, game: Game, pairing: Pairing, deals: range, half: _HalfBlock, *, is_mirror: bool
    ) -> None:
        """Seats alternate. A stream goes with the deal and the seat, so the mirror repeats it."""
        deck_key, seat_0_key, seat_1_key, luck_key, series_key, spectators_key = (
            int(stream_key(self.seed, *pairing, use))
            for use in ("deck", "seat 0", "seat 1", "luck", "series", "spectators")
        )
        first_luck_seed = luck_key >> 2  # It leaves room to add a deal's number in 63 bits.
        a, b = pairing
        seatings = (
            _Seating([half.a, half.b], 1, json.dumps([a, b])),
            _Seating([half.b, half.a], -1, json.dumps([b, a])),
        )
        numbered = NumberedDeals(game, deck_key, series_key, deals.start)
        bound, corrects_luck = self.traits.bound, self.traits.corrects_luck
        for deal in deals:
            seat_of_a = (deal + is_mirror) % 2
            seated, sign, seats = seatings[seat_of_a]
            seated[0].rng.open(seat_0_key, deal)
            seated[1].rng.open(seat_1_key, deal)
            state = numbered.deal(deal)
            for place, spectator in enumerate(half.spectators):
                spectator.begin(state, seat_of_a, (spectators_key, deal, is_mirror, place))
            payoff = play_out(state, seated, half.spectators)
            if not abs(payoff) <= bound:
                name = type(game).__name__
                raise RunError(f"{name} paid {payoff:g}, beyond its max_payoff of {bound:g}.")
            half.payoffs.append(sign * payoff)
            luck = 0.0
            if corrects_luck:
                luck = state.luck(first_luck_seed + deal)
                half.luck.append(sign * luck)
            aivat = half.aivat.end(state) if half.aivat else None
            if self.keeps_log:
                half.log.append(log_line(deal, seats, payoff, luck, str(state.position()), aivat))


def _first_with_faults(first: SeatedBot, mirror: SeatedBot) -> SeatedBot:
    """Of one bot's two halves, return the one whose messages tell the user more."""
    return mirror if mirror.faults and not first.faults else first


@contextlib.contextmanager
def global_generators_restored() -> Iterator[None]:
    """Put `random` and `numpy.random` back afterwards as they were."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
