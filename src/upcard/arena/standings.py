"""Each pairing's running result, and the verdict on it."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from upcard.arena.aivat import AivatTally, with_aivat
from upcard.arena.contests import win_chance_interval
from upcard.arena.estimates import (
    FEWEST_SAMPLES,
    NEGLIGIBLE_ERROR,
    MeanEstimate,
    error_over_blocks,
    estimate,
    games_needed,
    standard_error,
    within,
)
from upcard.arena.results import BeforeLock, Contests, Dropouts, Match
from upcard.arena.runner import BlockResult, GameTraits
from upcard.arena.scoreboard import Scoreboard
from upcard.runtime.checkpoints import Arrays, json_array, json_in

_FRAGILE = (
    "A few games dominate the variance, or one more big one would, so the interval may miss far "
    "more often than 5% of the time. Play more games, or a match until decided."
)
_ALIKE = (
    "Every deal and its mirror cancelled exactly, so the bots seem to play alike, as two versions "
    "do that share a helper or data file. A difference that comes up rarely would need more games."
)
_UNEVEN = (
    "Blocks differ far more than their games explain, so a bot seems to have a memory although it "
    "claims none. The interval is over blocks. Leave `remembers` True for such a bot."
)
_FAULTS = "The default action stood in, so the result is affected."
_UNMIRRORED = "The logs do not confirm that the deals were mirrored, so the errors are unpaired."
_OVER_BLOCKS = (
    "A bot may remember earlier games, so only whole blocks are independent. If neither does, say "
    "so with --no-memory, or with `remembers = False` in the bot, and far fewer games will do."
)
_TOO_FEW = (
    "There are too few independent samples for an interval, and the standard error may be far "
    f"too small. It takes at least {FEWEST_SAMPLES}."
)


class Entrant(NamedTuple):
    """A bot, as the statistics know it."""

    name: str
    remembers: bool
    distrust: str = ""
    """Why its probabilities cannot be used for AIVAT, if that was found before the match."""


class ScoredBlock(NamedTuple):
    """A block's result with its own scoreboard, which its worker makes to spare the sender."""

    result: BlockResult
    board: Scoreboard

    @classmethod
    def from_result(cls, result: BlockResult, traits: GameTraits) -> "ScoredBlock":
        """Score a block."""
        return cls(result, Scoreboard.from_block(result, traits))


class Standings:
    """Each pairing's scoreboard, first faults and dropouts: all that a checkpoint needs."""

    def __init__(self, traits: GameTraits, count: int, saved: Arrays | None = None) -> None:
        self._traits = traits
        self.boards = [Scoreboard()] * count
        self._first_faults = [["", ""] for _ in range(count)]
        # For each pairing and side, the numbers of `Dropouts` by their cause.
        self._dropouts: list[list[dict[str, list[int]]]] = [[{}, {}] for _ in range(count)]
        if saved and "dropouts" in saved:
            self._dropouts = json_in(saved["dropouts"])
        if saved:
            self.boards = list(map(Scoreboard.from_flat, saved["scoreboards"].tolist()))
            self._first_faults = json_in(saved["first_faults"])
        self._aivat: dict[int, AivatTally] = {}
        if saved and "aivat" in saved:
            self._aivat = {key: AivatTally.from_json(each) for key, each in json_in(saved["aivat"])}
        self._sums = np.array([board.flat() for board in self.boards])
        self._changed: set[int] = set()  # The pairings whose `_sums` are out of date.

    def add(self, pairing: int, block: ScoredBlock) -> None:
        """Count a block of the numbered pairing."""
        result = block.result
        self.boards[pairing] = self.boards[pairing].after(block.board)
        self._changed.add(pairing)
        if result.aivat:
            self._aivat[pairing] = self._aivat.get(pairing, AivatTally()).after(
                result, self._traits
            )
        known = zip(self._first_faults[pairing], result.first_faults, strict=True)
        self._first_faults[pairing] = [earlier or new for earlier, new in known]
        for totals, dropouts in zip(self._dropouts[pairing], result.dropouts, strict=True):
            for cause, hand, missed in dropouts:
                contests, earliest_hand, missed_before = totals.get(cause, (0, hand, 0))
                totals[cause] = [contests + 1, min(earliest_hand, hand), missed_before + missed]

    def arrays(self) -> Arrays:
        """Return the arrays that the constructor takes as `saved`."""
        while self._changed:
            pairing = self._changed.pop()
            self._sums[pairing] = self.boards[pairing].flat()
        arrays = {"scoreboards": self._sums.copy(), "first_faults": json_array(self._first_faults)}
        if any(map(any, self._dropouts)):
            arrays["dropouts"] = json_array(self._dropouts)
        if self._aivat:
            arrays["aivat"] = json_array(
                [(key, each.to_json()) for key, each in self._aivat.items()]
            )
        return arrays

    def best_board(self, pairing: int) -> tuple[Scoreboard, GameTraits]:
        """Return AIVAT's scoreboard if it can be trusted, or else the usual one, and its traits."""
        board, tally = self.boards[pairing], self._aivat.get(pairing)
        if tally and not any(tally.failures) and tally.board.block_count == board.block_count:
            return tally.board, with_aivat(self._traits)
        return board, self._traits

    def match(
        self,
        pairing: int,
        a: Entrant,
        b: Entrant,
        *,
        until_decided: bool,
        seed: int,
        run: Path | None,
    ) -> Match:
        """Return the result of the numbered pairing."""
        board, traits = self.best_board(pairing)
        remembers = a.remembers or b.remembers
        found = estimate(board, traits, remembers=remembers, until_decided=until_decided)
        needed = None
        if found.verdict == "undecided" and (found.has_too_few_samples or found.sample == "block"):
            needed = games_needed(board, traits, remembers=remembers, until_decided=until_decided)
        plain_stderr = standard_error(board.plain_games, traits.bound)
        has_variance = found.stderr > NEGLIGIBLE_ERROR * traits.bound
        in_contests = traits.fold_cost > 0
        first_fault_of_a, first_fault_of_b = self._first_faults[pairing]
        dropouts_of_a, dropouts_of_b = (
            tuple(Dropouts(cause, *numbers) for cause, numbers in totals.items())
            for totals in self._dropouts[pairing]
        )
        notes = [_OVER_BLOCKS] if remembers and found.verdict == "undecided" else []
        for bot, failure in zip(
            (a, b), self._aivat.get(pairing, AivatTally()).failures, strict=True
        ):
            if reason := bot.distrust or failure:
                notes.append(f"AIVAT was not used, since {bot.name} {reason}")
        return Match(
            game=traits.name,
            bots=(a.name, b.name),
            n=int(board.plain_games.size),
            mean=found.mean,
            stderr=found.stderr,
            ci=found.ci,
            verdict=found.verdict,
            plain_mean=board.plain_games.mean,
            plain_stderr=plain_stderr,
            variance_ratio=(plain_stderr / found.stderr) ** 2 if has_variance else None,
            luck_corrected=traits.corrects_luck,
            win_rate=board.points / board.plain_games.size,
            contests=_contests(board, until_decided) if in_contests else None,
            before_lock=_before_lock(board, found, traits) if in_contests else None,
            faults=(int(board.faults), int(board.their_faults)),
            first_faults=(first_fault_of_a or None, first_fault_of_b or None),
            sample=found.sample,
            until_decided=until_decided,
            warnings=(
                *(_dropout_warning(a, each) for each in dropouts_of_a),
                *(_dropout_warning(b, each) for each in dropouts_of_b),
                *_warnings(board, traits, found, a, b),
            ),
            notes=tuple(notes),
            unit=traits.unit,
            seed=seed,
            run=run,
            games_needed=needed,
            dropouts=(dropouts_of_a, dropouts_of_b),
            estimator="aivat" if traits.is_aivat else "",
        )


def _contests(board: Scoreboard, until_decided: bool) -> Contests:
    won, lost, drawn = int(board.won), int(board.lost), int(board.drawn)
    return Contests(
        won,
        lost,
        drawn,
        win_chance=(won + drawn / 2) / (won + lost + drawn),
        ci=win_chance_interval(board.contest_shares, until_decided=until_decided),
    )


def _before_lock(board: Scoreboard, found: MeanEstimate, traits: GameTraits) -> BeforeLock:
    games_per_pair = int(board.plain_games.size / board.pairs.size)  # Imported logs have no mirror.
    pairs, blocks, bound = board.unlocked_pairs, board.unlocked_blocks, traits.bound
    stderr = standard_error(pairs, bound)
    if found.sample == "block":
        stderr = max(stderr, error_over_blocks(pairs, blocks, board.block_count, bound))
    is_known = not math.isnan(board.locks)
    return BeforeLock(
        n=games_per_pair * int(pairs.size),
        mean=within(pairs.mean, -bound, bound),
        stderr=stderr,
        fold_cost=traits.fold_cost,
        safe_leads=(int(board.safe_leads), int(board.their_safe_leads)) if is_known else None,
        locks=(int(board.locks), int(board.their_locks)) if is_known else None,
    )


def _dropout_warning(bot: Entrant, dropouts: Dropouts) -> str:
    when = f"at hand {dropouts.earliest_hand:,} of a contest"
    if dropouts.contests > 1:
        when = f"in {dropouts.contests:,} contests, as early as hand {dropouts.earliest_hand:,}"
    missed = dropouts.missed_decisions
    decisions = "1 decision" if missed == 1 else f"{missed:,} decisions"
    return f"{bot.name} {dropouts.cause} {when}, and missed {decisions}."


def _warnings(
    board: Scoreboard, traits: GameTraits, found: MeanEstimate, a: Entrant, b: Entrant
) -> Iterator[str]:
    for bot, count in (a, int(board.faults)), (b, int(board.their_faults)):
        if count:
            faults = "1 fault" if count == 1 else f"{count:,} faults"
            yield f"{bot.name} had {faults}. {_FAULTS}"
    if board.pairs.size > 1 and board.plain_pairs.mean == board.plain_pairs.squares == 0:
        yield _ALIKE
    elif found.is_fragile:
        yield _FRAGILE
    if found.has_too_few_samples:
        yield _TOO_FEW
    if found.sample == "block" and not (a.remembers or b.remembers or traits.has_series):
        yield _UNEVEN
    if board.unmirrored:
        yield _UNMIRRORED
