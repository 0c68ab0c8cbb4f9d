"""Checking in whole games that a bot plays as it has answered."""

from random import Random

import numpy as np

from upcard.learn.tabular.bayes_factor import DECISIVE_LOG_FACTOR, log_likelihood
from upcard.learn.tabular.bot_strategy import BotReader
from upcard.learn.tabular.sequence_form import SEATS, Strategies
from upcard.learn.tabular.states import shown_position
from upcard.learn.tabular.walk import WalkedGame

_CHECKED_PAIRS_FOR_EACH_INFOSET, _MOST_CHECKED_PAIRS = 40, 500


def surprise_in_play(
    walked: WalkedGame, reader: BotReader, expected: Strategies, draws: float, rng: Random
) -> str:
    """Return where a bot's play in whole games is not what was expected, or else "".

    `draws` are those from which that was estimated, at each infoset.
    """
    form = walked.form
    pairs = min(
        _CHECKED_PAIRS_FOR_EACH_INFOSET * sum(map(len, walked.choices)), _MOST_CHECKED_PAIRS
    )
    watched = reader.watch((form.uniform(0), form.uniform(1)), pairs, rng)
    for seat in SEATS:
        treeplex = form.treeplexes[seat]
        taken = np.flatnonzero(watched.counts[seat]).tolist()
        for number in sorted(set(map(treeplex.infoset_of, taken))):
            places, infoset = treeplex.sequences_at(number), walked.choices[seat][number]
            counts, width = watched.counts[seat][places], len(infoset.actions)
            # An estimate is given one more draw of each action, since 0 may mean only "rare".
            estimate = expected[seat][places]
            chances = estimate + (1 - width * estimate) / (draws + width)
            alternative = log_likelihood(counts.tolist(), [1 / width] * width, width)
            as_expected = log_likelihood(counts.tolist(), chances.tolist(), draws + width)
            if alternative - as_expected > DECISIVE_LOG_FACTOR:
                index = int((counts / counts.sum() - chances).argmax())
                return (
                    f"in {shown_position(infoset.position)} it played {infoset.actions[index]} "
                    f"{counts[index]:.0f} times in {counts.sum():.0f}, not {chances[index]:.1%}."
                )
    return ""
