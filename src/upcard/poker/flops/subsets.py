"""Choosing flops, and the weight of each.

The 22,100 flops are 1,755 up to suits. Each of those weighs as much as it is likely, given that the
players hold hands of their ranges. A subset is a systematic sample in the order of texture and
equity, with chances in proportion to those weights. Its weights are then *calibrated* (Deville and
Särndal 1992, "Calibration Estimators in Survey Sampling"): they change as little as they can, so
that the subset has the same mean equity as all flops, and the same share of each common texture.
"""

import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.cards import format_cards, parse_cards
from upcard.core.errors import InputError, SettingError, quoted, whole_number
from upcard.core.progress import OnProgress, Progress
from upcard.core.seeds import stream_key
from upcard.poker.combos import all_combos, mask_of
from upcard.poker.equities import equity
from upcard.poker.evaluator.tables import SUIT_COUNT
from upcard.poker.flops.textures import textures_of
from upcard.poker.isomorphism import PERMUTATIONS, boards_of, canonical_boards, symmetries
from upcard.poker.ranges import Range
from upcard.poker.rules.streets import FLOP_BOARD
from upcard.poker.solver.card_removal import CardRemoval
from upcard.poker.solver.cfr import Numbers
from upcard.poker.spots.spot import Spot
from upcard.runtime.files import read_text, user_path

DISTINCT_FLOPS = 1755

_EQUITY_TRIALS = 10_000
_CALIBRATED_TEXTURES = (
    "rainbow",
    "unpaired",
    "ace high",
    "no straight possible",
    "monotone",
    "low",
)
_FLOPS_FOR_EACH_CONSTRAINT = 6
_NEWTON_STEPS = 30
_MAX_FILE_BYTES = 2_000_000
_WEIGHT_AT_THE_END = re.compile(
    r"(?P<board>.*?)(?:[\s:,;@=]+(?P<weight>-?[0-9.]+(?:e-?[0-9]+)?))?[\s,;]*"
)


class WeightedFlop(NamedTuple):
    """A flop to solve.

    Attributes:
        board: Its cards.
        weight: Its share of the mean. Those of a choice add up to 1.
        chance: How likely it was to be chosen, which is 1 unless the choice is a sample.
        covariates: The numbers by which a sample's weights were calibrated.
    """

    board: str
    weight: float
    chance: float = 1.0
    covariates: Sequence[float] = ()


def chosen_flops(spot: Spot, which: Any, seed: int, progress: OnProgress) -> list[WeightedFlop]:
    """Return the flops that `solve_flops` describes for its argument `flops`."""
    if isinstance(which, list | tuple):
        return _listed_flops(spot, [(f"flop {n}", str(each)) for n, each in enumerate(which, 1)])
    if isinstance(which, str) and which.lower() == "all":
        which = DISTINCT_FLOPS
    if isinstance(which, str | os.PathLike):
        if not (path := user_path(which)).exists():
            wanted = f"a number from 1 to {DISTINCT_FLOPS:,}, all, or a file"
            raise SettingError(
                "flops", f"must be {wanted}, and there is no file {quoted(str(path))}."
            )
        lines = enumerate(read_text(path, most_bytes=_MAX_FILE_BYTES).splitlines(), 1)
        return _listed_flops(spot, [(f"{path}, line {number}", line) for number, line in lines])
    count = whole_number("flops", which, 1, DISTINCT_FLOPS)
    flops = all_flops(spot)
    if count >= len(flops):
        return flops
    equities = []
    for flop in flops:
        equities.append(_sampled_equity(spot, flop.board))
        progress(Progress(len(equities), len(flops), "choosing the flops"))
    return sample_of(flops, np.array(equities), count, seed)


def all_flops(spot: Spot) -> list[WeightedFlop]:
    """Return each flop up to suits that both ranges allow, from the highest cards down."""
    ranges = [(player.hand_size, player.weights()) for player in spot.players]
    if len(symmetries([], ranges, among=PERMUTATIONS)) < len(PERMUTATIONS):
        raise InputError(
            "a range treats the suits differently, so one flop cannot stand for the others of its "
            "kind. Write the ranges without suits, or list the flops in a file."
        )
    keys, counts = np.unique(canonical_boards(all_combos(FLOP_BOARD).cards)[0], return_counts=True)
    boards = [sorted(cards, reverse=True) for cards in boards_of(keys).tolist()]
    weights = counts * _matchup_weights(spot, boards)
    total = weights.sum()
    highest_first = sorted(zip(boards, weights.tolist(), strict=True), key=_by_ranks, reverse=True)
    return [
        WeightedFlop(format_cards(cards), each / total) for cards, each in highest_first if each
    ]


def sample_of(
    flops: Sequence[WeightedFlop], equities: Numbers, count: int, seed: int
) -> list[WeightedFlop]:
    """Return some of all the flops, with calibrated weights."""
    weights = np.array([flop.weight for flop in flops])
    textures = [textures_of(parse_cards(flop.board)) for flop in flops]
    order = sorted(range(len(flops)), key=lambda place: (textures[place][:2], equities[place]))
    chances = _chances(weights, count)
    start = np.random.default_rng(stream_key(seed, "flops")).random()
    picks = np.searchsorted(chances[order].cumsum(), start + np.arange(count))
    chosen = np.sort(np.array(order)[picks.clip(max=len(order) - 1)])

    has_texture = [[name in each for each in textures] for name in _CALIBRATED_TEXTURES]
    centred = equities - weights @ equities
    columns = [np.ones(len(flops)), centred / (centred.std() or 1), *has_texture]
    covariates = np.array(columns[: 1 + count // _FLOPS_FOR_EACH_CONSTRAINT]).T
    calibrated = _raked((weights / chances)[chosen], covariates[chosen], weights @ covariates)
    return [
        WeightedFlop(flops[place].board, weight, float(chances[place]), covariates[place].tolist())
        for place, weight in zip(chosen.tolist(), calibrated.tolist(), strict=True)
    ]


def _chances(weights: Numbers, count: int) -> Numbers:
    """Return chances that add up to `count`, and are in proportion to the weights up to 1."""
    is_sure = np.zeros(len(weights), bool)
    while True:
        chances: Numbers = weights * (count - is_sure.sum()) / weights[~is_sure].sum()
        if (chances[~is_sure] <= 1).all():
            return np.where(is_sure, 1.0, chances)
        is_sure |= chances > 1


def _raked(weights: Numbers, covariates: Numbers, totals: Numbers) -> Numbers:
    """Tilt weights exponentially until the covariates have their totals, by Newton's method."""
    for _ in range(_NEWTON_STEPS):
        slopes = covariates.T @ (weights[:, None] * covariates)
        step, *_ = np.linalg.lstsq(slopes, totals - weights @ covariates)
        weights = weights * np.exp((covariates @ step).clip(-1, 1))
    normalised: Numbers = weights / weights.sum()
    return normalised


def _sampled_equity(spot: Spot, board: str) -> float:
    ranges = (Range.from_weights(player.weights()) for player in spot.players)
    found = equity(*ranges, board=board, trials=_EQUITY_TRIALS, seed=0, workers=1)
    return found.players[0].equity


def _matchup_weights(spot: Spot, boards: Sequence[Sequence[int]]) -> Numbers:
    """Return, for each board, the total weight of the pairs of hands that it allows."""
    held = [np.flatnonzero(player.weights()) for player in spot.players]
    combos = [all_combos(player.hand_size) for player in spot.players]
    masks: list[NDArray[np.uint64]] = [combos[each].mask[held[each]] for each in (0, 1)]
    weights = [spot.players[each].weights()[held[each]] for each in (0, 1)]
    removal = CardRemoval(*(combos[each].cards[held[each]] for each in (0, 1)))
    totals = []
    for board in map(mask_of, boards):
        oop, ip = (weights[each] * (masks[each] & board == 0) for each in (0, 1))
        totals.append(oop @ removal.unblocked_reach(ip))
    return np.array(totals)


def _by_ranks(flop: tuple[list[int], float]) -> tuple[list[int], list[int]]:
    cards, _ = flop
    return [card // SUIT_COUNT for card in cards], cards


def _listed_flops(spot: Spot, lines: Sequence[tuple[str, str]]) -> list[WeightedFlop]:
    """Read some lines, each after its place. A flop that is listed twice has both weights."""
    weights: dict[str, float] = {}
    for place, line in lines:
        if text := line.partition("#")[0].replace('"', " ").strip():
            try:
                board, weight = _flop_and_weight(text)
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
            if not _matchup_weights(spot, [parse_cards(board)]).any():
                raise InputError(f"{place}: the ranges have no two hands that {board} allows.")
            weights[board] = weights.get(board, 0.0) + weight
    if not weights:
        raise InputError("the list has no flop. Write one on each line, as Ks8h4d or Ks8h4d:2.5.")
    return [WeightedFlop(board, each / sum(weights.values())) for board, each in weights.items()]


def _flop_and_weight(text: str) -> tuple[str, float]:
    found = _WEIGHT_AT_THE_END.fullmatch(text)
    assert found
    cards = parse_cards(found["board"], "the flop")
    if len(cards) != FLOP_BOARD:
        raise InputError(f"a flop has 3 cards, not {len(cards)}. Write one flop on each line.")
    try:
        weight = float(found["weight"] or 1)
    except ValueError:
        weight = 0.0
    if not 0 < weight < np.inf:
        raise InputError(f"a weight is a number above 0, not {quoted(found['weight'])}.")
    return format_cards(sorted(cards, reverse=True)), weight
