"""The public `equity`, which enumerates whenever that is quick, and samples otherwise."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np

from upcard.core.cards import Cards, format_cards, parse_cards
from upcard.core.errors import InputError, SettingError, whole_number
from upcard.core.progress import OnProgress, ignore_progress
from upcard.core.seeds import choose_seed
from upcard.poker.equities.exact_multiway import multiway_seconds, multiway_tally
from upcard.poker.equities.exact_pairwise import pairwise_seconds, pairwise_tally
from upcard.poker.equities.exact_patterns import patterns_seconds, patterns_tally
from upcard.poker.equities.exact_sweep import sweep_seconds, sweep_tally
from upcard.poker.equities.matchup import DEALT, TIE_SHARE, TIED, WON, Matchup, Tally, make_matchup
from upcard.poker.equities.monte_carlo import EquitySampler, standard_error
from upcard.poker.equities.results import Equity, PlayerEquity
from upcard.poker.equities.runouts import MatchupSymmetry
from upcard.poker.equities.starting_point import VariantLike, require_no_seat, variant_rules
from upcard.poker.equities.variant_hands import Hands
from upcard.poker.equities.variant_matchup import Effort, VariantMatchup, variant_matchup
from upcard.poker.equities.variant_showdowns import AHEAD, BEHIND, LEVEL
from upcard.poker.ranges import Range, RangeLike, as_range
from upcard.poker.rules.records import MAX_HOLE_CARDS
from upcard.poker.sparse_range import SparseRange
from upcard.runtime.executors import Workers, thread_workers

MAX_PLAYERS = 9
MAX_TRIALS = 10**12

ExactEngine = Callable[[Matchup, Workers, OnProgress], Tally]

EXACT_ENGINES: dict[ExactEngine, Callable[[Matchup, float], float]] = {
    patterns_tally: patterns_seconds,
    sweep_tally: sweep_seconds,
    pairwise_tally: pairwise_seconds,
    multiway_tally: multiway_seconds,
}
"""Each engine, with an estimate of its seconds on one core for a matchup and a number of boards.

An estimate is infinite if the engine cannot take the matchup. It is a formula and not a
measurement, so that every machine makes the same choice.
"""

_QUICK_SECONDS = 1.5
_LONGEST_SECONDS = 1800

_MINUTE = 60
_HOUR = 60 * _MINUTE
_DAY = 24 * _HOUR
_YEAR = 365 * _DAY


def equity(
    *ranges: RangeLike,
    board: Cards | None = None,
    dead: Cards | None = None,
    exact: bool | None = None,
    trials: int | None = None,
    cards: Sequence[int] | None = None,
    seed: int | None = None,
    workers: int | None = None,
    progress: OnProgress = ignore_progress,
    game: VariantLike | None = None,
    seat: int | None = None,
) -> Equity:
    """Give each player's share of the pot if all of them go to the showdown.

    The chance of a deal is proportional to the product of the weights of its hands, and is 0 if
    two of them share a card.

    Args:
        *ranges: For each of 2 to 9 players, a `Range`, its text, or the cards of one hand.
        board: Up to five board cards, or as many as `game` has. The rest are dealt at random.
        dead: Cards that are out of play.
        exact: True enumerates every deal, and False samples. None enumerates if that is estimated
            to take at most 1.5 seconds on one core.
        trials: How many deals to sample, at least 2. Giving it implies `exact=False`. The default
            is 2,000,000, or 100,000 for ranges that rarely fit together.
        cards: Each player's number of hole cards, 2 or 3. With 3, a two-card range gets any third
            card. None takes the numbers from the ranges.
        seed: Decides the sample. None picks a seed, which the result reports.
        workers: The number of threads, which does not change the result. None uses every core.
        progress: Is called with a `Progress` after each chunk of the work.
        game: A poker variant, in any form that `upcard.load_game` takes. Two players then play its
            hand out from this board, with its deck, its hole cards and its ranking. The result's
            `start` says from where. The default is then at most 1,000,000 trials.
        seat: The first player's seat in `game`. None means 0, unless the hands fit 1 better.

    Returns:
        Each player's equity with its standard error, and whether it was enumerated or sampled.

    Raises:
        InputError: Cards or ranges cannot be read or cannot be dealt together, `exact=True` would
            take over half an hour on one core, `trials` is too few for these ranges, or the answer
            depends on weights that are too far apart for double precision.

    Example:
        >>> result = equity("AhKh", "QQ", board="2h7hTc")
        >>> result.exact, [round(player.equity, 4) for player in result.players]
        (True, [0.5323, 0.4677])
        >>> equity("Qc", "random", game="leduc").players[0].equity
        0.5
    """
    if not 2 <= len(ranges) <= MAX_PLAYERS:
        raise InputError(f"equity takes 2 to {MAX_PLAYERS} hands or ranges, not {len(ranges)}.")
    if trials is not None:
        if exact:
            raise SettingError(
                "trials", "cannot be set for an exact answer. Ask for one of the two."
            )
        trials = whole_number("trials", trials, 2, MAX_TRIALS)
        exact = False
    seed = choose_seed(seed)
    board_cards = parse_cards("" if board is None else board, "the board")
    dead_cards = parse_cards("" if dead is None else dead, "the list of dead cards")
    effort = Effort(exact, trials, seed, workers, progress)
    if game is not None:
        matchup = variant_matchup(
            variant_rules(game), ranges, board_cards, dead_cards, _checked_sizes(cards), seat
        )
        return _variant_equity(matchup, effort)
    require_no_seat(seat)
    player_ranges = list(map(_parse_player, ranges))
    holdings = list(map(SparseRange.from_range, player_ranges, _hand_sizes(player_ranges, cards)))
    return _holdem_equity(player_ranges, holdings, board_cards, dead_cards, effort)


def _holdem_equity(
    ranges: Sequence[Hands],
    holdings: Sequence[SparseRange],
    board: tuple[int, ...],
    dead: tuple[int, ...],
    effort: Effort,
) -> Equity:
    exact, trials, seed, workers, progress = effort
    matchup = make_matchup(ranges, holdings, board, dead)

    engine = None if exact is False else _choose_engine(matchup, must_enumerate=bool(exact))

    with thread_workers(workers) as pool:
        if engine:
            tally = engine(matchup, pool, progress)
            errors = [0.0] * len(ranges)
        else:
            sampler = EquitySampler(matchup)
            trials = trials or sampler.default_trials
            tally, errors = sampler.sample(trials, seed, pool, progress)

    matchup.require_precision(tally)
    tallies = matchup.split_by_player(tally)
    players = map(_player_equity, ranges, holdings, matchup.players, tallies, errors)
    return Equity(
        exact=engine is not None,
        players=tuple(players),
        board=format_cards(board),
        dead=format_cards(dead),
        trials=trials,
        seed=None if engine else seed,
    )


def _variant_equity(matchup: VariantMatchup, effort: Effort) -> Equity:
    start, dead = matchup.start, format_cards(matchup.dead)
    if start.ends_as_holdem:  # Hold'em's engines are much faster, and take wider ranges exactly.
        out_of_play = matchup.dead + start.missing_cards
        result = _holdem_equity(matchup.ranges, matchup.listed, start.board, out_of_play, effort)
        return dataclasses.replace(result, dead=dead, start=start)

    counts, trials = matchup.count(start.board_to_come, effort, compares_now=False)
    rows = np.split(counts.by_holding, [matchup.players[0].combo_count])
    tallies = [_as_tally(rows[0], AHEAD), _as_tally(rows[1], BEHIND)]
    shares = np.array([1, 0.5, 0])  # When ahead, tied and behind.
    totals = counts.table.sum(axis=0)
    errors = [standard_error(shares, totals, totals, trials) if trials else 0.0] * 2
    players = map(_player_equity, matchup.ranges, matchup.listed, matchup.players, tallies, errors)
    return Equity(
        exact=trials is None,
        players=tuple(
            dataclasses.replace(player, cards=size)
            for player, size in zip(players, start.hole_sizes, strict=True)
        ),
        board=format_cards(start.board),
        dead=dead,
        trials=trials,
        seed=effort.seed if trials else None,
        start=start,
    )


def _as_tally(by_standing: Tally, won: int) -> Tally:
    """Return the tally of the player who wins at one of the first player's standings."""
    ties = by_standing[:, LEVEL]
    return np.stack([by_standing.sum(axis=1), by_standing[:, won], ties, ties / 2], axis=1)


def _checked_sizes(cards: Sequence[int] | None) -> Sequence[int | None]:
    if cards is None:
        return None, None
    if not hasattr(cards, "__len__") or len(cards) != 2:
        raise SettingError("cards", "must give a number for each of the two players.")
    return [whole_number("cards", size, 1, MAX_HOLE_CARDS) for size in cards]


def _parse_player(given: RangeLike) -> Range:
    try:
        return as_range(given)
    except InputError as error:
        # On the command line, `--board 2h 7h Tc` makes players of the last two cards.
        hint = " A board is one word, as in 2h7hTc." if "a lone card" in str(error) else ""
        raise InputError(f"{error}{hint}") from None


def _hand_sizes(ranges: list[Range], cards: Sequence[int] | None) -> list[int]:
    if cards is None:
        return [hands.hand_size for hands in ranges]
    if not hasattr(cards, "__len__") or len(cards) != len(ranges):
        raise SettingError("cards", f"must give a 2 or a 3 for each of the {len(ranges)} players.")
    return [whole_number("cards", size, 2, 3) for size in cards]


def _choose_engine(matchup: Matchup, *, must_enumerate: bool) -> ExactEngine | None:
    """Return the fastest exact engine, or None if the matchup should be sampled."""
    boards = MatchupSymmetry(matchup).estimated_runout_count()
    seconds = {engine: estimate(matchup, boards) for engine, estimate in EXACT_ENGINES.items()}
    fastest = min(seconds, key=lambda engine: seconds[engine])
    if seconds[fastest] <= _QUICK_SECONDS:
        return fastest
    if not must_enumerate:
        return None
    EquitySampler(matchup)  # Its pilot run finds out at once if the ranges cannot be dealt.
    if seconds[fastest] > _LONGEST_SECONDS:
        duration = _duration_text(seconds[fastest])
        raise SettingError(
            "exact", f"would take about {duration}. Narrow a range, or sample instead."
        )
    return fastest


def _duration_text(seconds: float) -> str:
    for unit, length in (("years", _YEAR), ("days", _DAY), ("hours", _HOUR)):
        if seconds >= 2 * length:
            return f"{seconds / length:.3g} {unit}"
    return f"{seconds / _MINUTE:.0f} minutes"


def _player_equity(
    hands: Hands,
    before_removal: SparseRange,
    after_removal: SparseRange,
    tally: Tally,
    stderr: float,
) -> PlayerEquity:
    totals = tally.sum(axis=0)
    shares = (totals / totals[DEALT]).clip(0, 1).tolist()
    return PlayerEquity(
        equity=min(shares[WON] + shares[TIE_SHARE], 1.0),
        win=shares[WON],
        tie=shares[TIED],
        stderr=stderr,
        combos=before_removal.combo_count,
        range=hands,
        cards=after_removal.size,
        _holdings=after_removal,
        _tally=tally,
    )
