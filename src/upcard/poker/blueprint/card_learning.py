"""Learning a card abstraction from a variant's own rollouts.

A rollout is a hand in which both players check, bid at random, and give up the card that the
network likes best. So whatever a twist does to cards or payoffs is priced without any code for it.
The network learns by temporal differences: a stage's targets come from its prediction at the seat's
next stage. Only the values against good hands need the real payoff. Then k-means clusters the
features of fresh rollouts. A stage with few enough different hands gets a bucket for each.
"""

import math
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.core.seeds import Key, stream_key
from upcard.jit.kernels import i64, kernel, kernel_helper, short_kernel, u64
from upcard.jit.simd_floats import FloatArray, aligned_zeros
from upcard.jit.streams import next_below, next_uniform, open_stream
from upcard.poker.blueprint import feature_network as outputs
from upcard.poker.blueprint.card_abstraction import (
    BUCKET_SCRATCH,
    CHOICE,
    CardAbstraction,
    find_features,
    sight_for,
)
from upcard.poker.blueprint.card_inputs import NO_CARD, describe
from upcard.poker.blueprint.feature_network import (
    CLUSTERING_WEIGHTS,
    FEATURES,
    INPUT_WEIGHTS_SHAPE,
    OUTPUT_WEIGHTS_SHAPE,
    PREDICTION,
    FeatureNetwork,
    descend,
    predict,
)
from upcard.poker.blueprint.stages import first_steps
from upcard.poker.blueprint.training_table import TrainingTable, deal_hand, sign_for
from upcard.poker.rules import Variant, flow
from upcard.poker.rules.records import (
    BETS,
    BID,
    BIDS,
    CARDS,
    CHECK,
    DISCARD,
    HAND,
    NOBODY,
    Record,
    copy_hand,
)
from upcard.poker.rules.stakes import Stakes

_BATCH_ROLLOUTS, _PILOT_ROLLOUTS = 20_000, 2000
_LEARNING_RATE = 0.008
_FIRST_WEIGHT = 0.05
_RATE_OF_NOISY_TARGETS = 0.3
_MOST_ERROR = 4.0
"""A larger error, as from a rare jackpot, is cut down to this."""
_RANDOM_DISCARDS = 0.15
_BID_STEPS = 5
"""A bid is one of so many amounts, up to half of a player's part of the pot."""
_LEVELS = np.array([-0.7, -0.45, -0.2, 0.05, 0.3, 0.55, 0.75, 0.9])
_LEVEL_WIDTH = 0.25
_STRENGTH_POWERS = np.array([2, 8, 8])
"""For each value against good hands, a rollout counts as the opponent's equity to this power."""
_MEAN_WEIGHT_RATE = 0.002
_POINTS_PER_BUCKET, _LEAST_POINTS, _KMEANS_ROUNDS = 150, 4000, 15

_VISIT = np.dtype(
    [
        ("prediction", PREDICTION),
        ("stage", np.int64),
        ("seat", np.int64),
        ("asks", np.int64),
        ("best_value", np.float64),  # It differs from the prediction after a random discard.
        ("their_value", np.float64),
        ("bid_lead", np.int64),
        ("fold_payoffs", np.float64, 2),  # If the other seat folds, and if this one does.
    ],
    align=True,
)


class _RolloutWork(NamedTuple):
    """All that the kernels work on.

    `hands` has the rollout's hand and one for scratch, and `visits` each seat's stages in it.
    `mean_weights` is [stage, value against good hands]: the running mean of a rollout's weight.
    `points` is [stage, sample, feature], of which `point_counts` are filled in.
    """

    table: TrainingTable
    network: FeatureNetwork
    sight: NDArray[Any]
    scratch: NDArray[Any]
    choice: NDArray[Any]
    hands: NDArray[Any]
    visits: NDArray[Any]
    errors: FloatArray
    mean_weights: NDArray[np.float64]
    points: FloatArray
    point_counts: NDArray[np.int64]


def learn_card_abstraction(
    game: Variant,
    bucket_counts: list[int],
    rollouts: int,
    seed: int,
    on_batch: Callable[[], None] = lambda: None,
) -> CardAbstraction:
    """Return a card abstraction that has at most `bucket_counts` buckets at each stage.

    Args:
        game: The variant.
        bucket_counts: A number for each of its stages.
        rollouts: How many the network learns from. Each takes about 5 microseconds.
        seed: Decides the result.
        on_batch: It is called every tenth of a second or so.
    """
    sees_suits = game.rules.may_tell_suits_apart
    samples = max(_POINTS_PER_BUCKET * max(bucket_counts), _LEAST_POINTS)
    work = _new_work(game, sees_suits, samples, seed)
    unit = _roll_out(work, stream_key(seed, "pilot"), _PILOT_ROLLOUTS, 1.0, 0.0) or 1.0
    first_weights = work.network.input_weights.copy()
    batches = math.ceil(rollouts / _BATCH_ROLLOUTS)
    for batch in range(batches):
        rate = _LEARNING_RATE * (1 - batch / batches) ** 2
        _roll_out(work, stream_key(seed, "learn", batch), rollouts // batches, unit, rate)
        on_batch()

    # Both of these make the file smaller. An input that was never set says nothing.
    input_weights, output_weights = work.network
    input_weights[input_weights == first_weights] = 0
    input_weights[:] = input_weights.astype(np.float16)
    output_weights.reshape(-1, FEATURES)[:] *= CLUSTERING_WEIGHTS

    work.point_counts[:] = 0
    _roll_out(work, stream_key(seed, "sample"), samples, unit, 0.0)
    centroids = []
    for stage, (points, count) in enumerate(zip(work.points, work.point_counts, strict=True)):
        rng = np.random.default_rng(stream_key(seed, "cluster", stage))
        centroids.append(_cluster(points[: max(count, 1)], bucket_counts[stage], rng))
        on_batch()
    return CardAbstraction.from_centroids(work.network, centroids, sees_suits)


def _new_work(game: Variant, sees_suits: bool, samples: int, seed: int) -> _RolloutWork:
    stages = len(first_steps(game.rules))
    network = FeatureNetwork(
        aligned_zeros(stages * math.prod(INPUT_WEIGHTS_SHAPE)),
        aligned_zeros(stages * math.prod(OUTPUT_WEIGHTS_SHAPE)),
    )
    rng = np.random.default_rng(stream_key(seed, "weights"))
    network.input_weights[:] = _FIRST_WEIGHT * rng.standard_normal(len(network.input_weights))
    return _RolloutWork(
        TrainingTable.for_rules(game.rules, _typical_stakes(game)),
        network,
        sight_for(game.rules, sees_suits),
        np.zeros(1, BUCKET_SCRATCH),
        np.zeros(1, CHOICE),
        np.zeros(2, HAND),
        np.zeros(2 * len(game.rules.steps), _VISIT),
        np.zeros(FEATURES, np.float32),
        np.ones((stages, len(_STRENGTH_POWERS))),
        np.zeros((stages, samples, FEATURES), np.float32),
        np.zeros(stages, np.int64),
    )


def _typical_stakes(game: Variant) -> Stakes:
    """Return stakes whose ante makes a pot of a usual size, between the least and the most."""
    stacks, (_, big_blind), ante = game.stakes
    least = max(big_blind + ante, 1)
    typical = max(round(least * (min(*stacks, game.max_payoff) / least) ** (1 / 3)), 1)
    stack = max(*stacks, 4 * typical)
    return Stakes((stack, stack), (0, 0), typical)


def _cluster(points: FloatArray, count: int, rng: np.random.Generator) -> FloatArray:
    """Return up to `count` centroids, from the least valuable up."""
    from scipy.cluster.vq import kmeans2

    # The same inputs in another order give a sum that is rounded otherwise.
    _, firsts = np.unique(points.round(3), axis=0, return_index=True)
    centroids = points[firsts]
    if len(centroids) > count:
        with warnings.catch_warnings(action="ignore"):  # A centroid may be left without hands.
            initial = _spread_out(centroids, count, rng)
            centroids, _ = kmeans2(points, initial, _KMEANS_ROUNDS, minit="matrix")
    return centroids[centroids[:, outputs.VALUE].argsort()]


def _spread_out(points: FloatArray, count: int, rng: np.random.Generator) -> FloatArray:
    """Choose the first centroids by k-means++. SciPy's own takes time as the square of `count`."""
    chosen, distances = [], np.full(len(points), np.finfo(np.float32).max, np.float64)
    for _ in range(count):
        chosen.append(rng.choice(len(points), p=distances / distances.sum()))
        differences = points - points[chosen[-1]]
        distances = np.minimum(distances, np.einsum("ij,ij->i", differences, differences))
    return points[chosen]


@kernel
def _roll_out(work: _RolloutWork, key: Key, count: int, unit: float, rate: float) -> float:
    """Play rollouts, learn from them if `rate` is above 0, and return their payoffs' RMS."""
    hand, squares = work.hands[0], 0.0
    for number in range(count):
        stream = deal_hand(work.table, hand, work.sight[0], open_stream(key, number))
        visits = 0
        while hand.seat != NOBODY:
            visits, stream = _play_stage(work, visits, unit, stream)
        squares += float(hand.payoff) ** 2
        if rate > 0:
            _learn(work, visits, hand.payoff / unit, rate)
    return math.sqrt(squares / count)


@short_kernel
def _play_stage(work: _RolloutWork, first: int, unit: float, stream: int) -> tuple[int, int]:
    """Play one stage, and add a visit for each seat that is asked. Return the number of visits."""
    hand, steps = work.hands[0], work.table.steps
    number, step, end = hand.step, steps[hand.step], first
    for seat in range(2):
        if step.asks == BETS or seat in (step.first_seat, step.last_seat):
            stream = _visit(work, work.visits[end], seat, unit, stream)
            end += 1
    for place in range(first, end):
        visit = work.visits[place]
        visit.their_value = 0.0
        for other in range(end):
            if work.visits[other].seat != visit.seat:
                visit.their_value = work.visits[other].best_value
        visit.bid_lead = hand.answers[visit.seat] - hand.answers[1 - visit.seat]
    kind = CHECK if step.asks == BETS else BID if step.asks == BIDS else DISCARD
    while hand.seat != NOBODY and hand.step == number:
        flow.apply(hand, steps, kind, hand.answers[hand.seat])
    return end, stream


@kernel_helper
def _visit(work: _RolloutWork, visit: Record, seat: int, unit: float, stream: int) -> int:
    """Predict a seat's features, keep them as a sample, and put its answer into the hand."""
    hand, sight, scratch, choice = work.hands[0], work.sight[0], work.scratch[0], work.choice[0]
    stage, asks = work.table.stage_of_step[hand.step], work.table.steps[hand.step].asks
    visit.stage, visit.seat, visit.asks = stage, seat, asks
    card = i64(NO_CARD)
    is_sampled = work.point_counts[stage] < work.points.shape[1]
    if is_sampled or asks == CARDS:
        find_features(work.network, sight, scratch, hand, (stage, seat, asks == CARDS), choice)
    if is_sampled:
        for feature in range(FEATURES):
            work.points[stage, work.point_counts[stage], feature] = scratch.point[feature]
        work.point_counts[stage] += 1

    if asks == CARDS:
        draw, stream = next_uniform(stream)
        index, stream = next_below(stream, u64(hand.hole_sizes[seat]))
        card = i64(hand.holes[seat, index]) if draw < _RANDOM_DISCARDS else i64(choice.discards[0])
        hand.answers[seat] = card
    elif asks == BIDS:
        share, stream = next_below(stream, u64(_BID_STEPS))
        bid = math.ceil(i64(share) * work.table.stakes.ante / (2 * (_BID_STEPS - 1)))
        hand.answers[seat] = min(bid, hand.stacks[seat])
    else:
        for is_folder in range(2):
            folded = work.hands[1]
            copy_hand(folded, hand)
            folded.folder = seat if is_folder else 1 - seat
            flow.settle(folded, work.table.steps)
            visit.fold_payoffs[is_folder] = sign_for(seat) * folded.payoff / unit

    describe(sight, hand, seat, card, visit.prediction.inputs)
    predict(work.network, stage, visit.prediction)
    features = scratch.point if asks == CARDS else visit.prediction.features
    visit.best_value = features[outputs.VALUE]
    return stream


@short_kernel
def _learn(work: _RolloutWork, visits: int, payoff: float, rate: float) -> None:
    """Move each visit's prediction towards its targets. `payoff` is seat 0's."""
    for seat in range(2):
        own_payoff = next_value = sign_for(seat) * payoff
        their_first_value = 0.0
        for place in range(visits - 1, -1, -1):
            if work.visits[place].seat != seat:
                their_first_value = work.visits[place].best_value
        for place in range(visits - 1, -1, -1):
            visit = work.visits[place]
            if visit.seat == seat:
                _set_errors(work, visit, next_value, own_payoff, their_first_value)
                for output in range(FEATURES):
                    work.errors[output] *= rate
                descend(work.network, visit.stage, visit.prediction, work.errors)
                next_value = visit.best_value


@kernel_helper
def _set_errors(
    work: _RolloutWork, visit: Record, next_value: float, payoff: float, their_first_value: float
) -> None:
    """Fill in each output's weighted error, or 0 if this visit has no target for it."""
    errors = work.errors
    for output in range(FEATURES):
        errors[output] = 0
    errors[outputs.VALUE] = _error(visit, i64(outputs.VALUE), next_value)
    for number, power in enumerate(_STRENGTH_POWERS):
        output = outputs.AGAINST_STRONG + number
        theirs = their_first_value if output == outputs.AGAINST_STRONG_START else visit.their_value
        weight = min(max((theirs + 1) / 2, 0.01), 1.0) ** power
        mean = work.mean_weights[visit.stage, number]
        mean += _MEAN_WEIGHT_RATE * (weight - mean)
        work.mean_weights[visit.stage, number] = mean
        errors[output] = _RATE_OF_NOISY_TARGETS * weight / mean * _error(visit, output, payoff)
    if visit.asks == BETS:
        for is_folder in range(2):
            output = outputs.IF_THEY_FOLD + is_folder
            errors[output] = _error(visit, output, visit.fold_payoffs[is_folder])
    elif visit.asks == BIDS and visit.bid_lead:
        output = outputs.IF_OUTBIDDING if visit.bid_lead > 0 else outputs.IF_OUTBID
        errors[output] = _error(visit, output, next_value)
    for number, level in enumerate(_LEVELS):
        is_under = min(max(0.5 + (level - next_value) / _LEVEL_WIDTH, 0.0), 1.0)
        output = outputs.NEXT_VALUES + number
        errors[output] = _error(visit, output, is_under)


@kernel_helper
def _error(visit: Record, output: int, target: float) -> float:
    error: float = target - visit.prediction.features[output]
    return min(max(error, -_MOST_ERROR), _MOST_ERROR)
