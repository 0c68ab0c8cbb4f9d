"""Bots whose play depends on their cards in made-up ways, and which can say how."""

from random import Random

import numpy as np

from upcard import Bot, poker


def some_actions(view):
    if view.is_bidding:
        return list(dict.fromkeys(poker.bid(min(chips, view.stack)) for chips in (0, 1, 3)))
    if view.discards:
        return list(view.actions)
    raises = [view.raise_or_call(view.min_raise), view.raise_or_call(view.max_raise)]
    return list(dict.fromkeys([view.check_or_fold(), view.check_or_call(), *raises]))


class ByItsLog(Bot):
    """Mixes by all that it has seen, such as the cards that it no longer holds. Some are 0."""

    remembers = False

    def __init__(self, seed=0):
        self.seed = seed

    def probabilities(self, view):
        actions = some_actions(view)
        rng = Random(f"{self.seed} {view.log} {view.secret} {view.moves}")
        weights = [rng.choice([0, 1, 6]) for _ in actions]
        weights[rng.randrange(len(weights))] += 1
        return {a: weight / sum(weights) for a, weight in zip(actions, weights, strict=True)}

    def act(self, view, rng):
        probabilities = self.probabilities(view)
        return rng.choices([*probabilities], [*probabilities.values()])[0]


class OnlyActs(Bot):
    """Plays as another bot does, and says nothing."""

    remembers = False

    def __init__(self, bot):
        self.bot = bot

    def act(self, view, rng):
        return self.bot.act(view, rng)


class HighCards(Bot):
    """Is bolder with a higher top card, and gives up its lowest card."""

    remembers = False

    def range_probabilities(self, view, hands):
        if view.discards:
            lowest = hands.min(axis=1)
            return {poker.discard(card): 1.0 * (lowest == card) for card in set(lowest.tolist())}
        boldness = (hands.max(axis=1, initial=0) / 51) ** 4
        actions = some_actions(view)
        weights = np.array([np.exp(place * (3 * boldness - 2)) for place in range(len(actions))])
        return dict(zip(actions, weights / weights.sum(axis=0), strict=True))

    def probabilities(self, view):
        stated = self.range_probabilities(view, np.array([view.hole]))
        return {action: float(chance) for action, [chance] in stated.items()}

    def act(self, view, rng):
        probabilities = HighCards.probabilities(self, view)
        return rng.choices([*probabilities], [*probabilities.values()])[0]
