"""Working out the opponent's secret, such as its bounty rank, from the hands for which it lasts.

After each hand, the rules settle it again with every possible secret, and with random cards in
place of any that the opponent has not shown. A secret's likelihood is the share of those
settlements that pay and announce what the real one did. So no payoff needs code of its own here.
"""

import functools
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upcard.core.seeds import Key
from upcard.jit.kernels import i64, short_kernel
from upcard.jit.streams import open_stream
from upcard.poker.rules import FOLD, Variant, View, flow, rollouts
from upcard.poker.rules.dealer import add_to_hole
from upcard.poker.rules.hand_rules import HandRules
from upcard.poker.rules.records import HAND, MAX_SECRET_LENGTH, NOBODY, announcement_code, copy_hand

_MOST_SECRETS = 100
_SETTLEMENTS = 96
_LEAST_LIKELIHOOD = 1e-3
"""This allows for a case that no sample has met."""
_BELIEF_TO_ACT_ON = 0.6
_ROUNDING_CHIPS = 1
"""How a fraction of a chip is rounded may depend on more of the hand than is put back here."""


@functools.lru_cache(maxsize=16)
def lasting_secrets(rules: HandRules) -> Counter[bytes]:
    """Count a player's secrets in many draws, if it keeps one of a few for several hands."""
    rows = rules.secret_pool[:, :2].reshape(-1, MAX_SECRET_LENGTH)
    counts = Counter(row.tobytes() for row in rows)
    can_be_found = rules.payoff.secrets_last() > 1 and 1 < len(counts) <= _MOST_SECRETS
    return counts if can_be_found else Counter()


class SecretBelief:
    """The posterior probability of each secret that the opponent may have now.

    The game must have `lasting_secrets`.
    """

    def __init__(self, game: Variant) -> None:
        counts = lasting_secrets(game.rules)
        self._game = game
        self._secrets = np.array([list(secret) for secret in counts], np.uint8)
        self._prior = np.array(list(counts.values())) / counts.total()
        self._hands = 0
        """How many hands of the present series have been seen."""
        self._own_secret = ""
        self._posterior = self._prior

    def probabilities(self, view: View) -> dict[str, float]:
        """Return the probability of each secret in the hand of a view."""
        symbols = self._game.rules.payoff.symbols
        texts = (
            "".join(symbols[each] for each in row[: len(view.secret)]) for row in self._secrets
        )
        chances = self._posterior if self._is_same_series(view) else self._prior
        return dict(zip(texts, chances.tolist(), strict=True))

    def likely_secret(self, view: View) -> str:
        """Return the opponent's secret if there is good evidence for one, and otherwise ""."""
        if self._posterior.max() < _BELIEF_TO_ACT_ON:
            return ""
        secret, chance = max(self.probabilities(view).items(), key=lambda item: item[1])
        return secret if chance >= _BELIEF_TO_ACT_ON else ""

    def observe(self, view: View, payoff: float) -> None:
        """Update the belief from the last view of a hand, and what the bot won in it."""
        if not self._is_same_series(view):
            self._hands, self._own_secret, self._posterior = 0, view.secret, self._prior
        weights = self._posterior * self._likelihoods(view, payoff).clip(min=_LEAST_LIKELIHOOD)
        self._posterior = weights / weights.sum()
        self._hands += 1

    def _is_same_series(self, view: View) -> bool:
        return self._hands < self._game.series_deals and view.secret == self._own_secret

    def _likelihoods(self, view: View, payoff: float) -> NDArray[np.float64]:
        rules, seat = self._game.rules, view.seat
        theirs, dead = view.seen_cards()
        holes = [bytes(view.hole), bytes(theirs)][:: -1 if seat else 1]
        memory = rules.with_secrets(seat, view.secret)
        rollouts.arrange(memory, (holes[0], holes[1]), bytes(view.board), bytes(dead), 0)
        hands = np.frombuffer(memory * 2, HAND)
        hands["starting_stacks"] = self._game.stakes.stacks
        hands["stacks"][:, [seat, 1 - seat]] = view.stack, view.their_stack
        has_fold = view.moves and view.moves[-1].action == FOLD
        hands["folder"] = view.moves[-1].seat if has_fold else NOBODY

        announced = 0
        for kind, whose, _, _, value in view.history()[-1].events:
            if kind == "announced" and whose != seat:
                announced = announcement_code(value)
        outcome = round(payoff) * (1 - 2 * seat), announced
        unseen = 1 - seat, view.their_cards - len(theirs)
        matches = np.zeros(len(self._secrets))
        key = Key(self._hands)
        _count_matches(
            hands, rules.steps, rules.secret_pool, self._secrets, unseen, outcome, key, matches
        )
        return matches / _SETTLEMENTS


@short_kernel
def _count_matches(
    hands: NDArray[Any],
    steps: NDArray[Any],
    pool: NDArray[np.uint8],
    secrets: NDArray[np.uint8],
    unseen: tuple[int, int],
    outcome: tuple[int, int],
    key: Key,
    matches: NDArray[np.float64],
) -> None:
    """Count the settlements that have the real `outcome`: the payoff, and what was announced.

    `hands` has the finished hand as it was seen, and one for scratch. `unseen` has the opponent's
    seat, and the number of its cards that are missing there.
    """
    source, hand = hands[0], hands[1]
    seat, missing = unseen
    payoff, announced = outcome
    for sample in range(_SETTLEMENTS):
        copy_hand(hand, source)
        stream = rollouts.draw_secrets(hand, pool, 1 - seat, open_stream(key, sample))
        for _ in range(missing):
            card, hand.undealt, stream = rollouts.draw_card(hand.undealt, stream)
            add_to_hole(hand, seat, card)
        for number, secret in enumerate(secrets):
            for place in range(MAX_SECRET_LENGTH):
                hand.secrets[seat, place] = secret[place]
            hand.announced[seat] = 0
            flow.settle(hand, steps)
            is_paid_alike = abs(hand.payoff - payoff) <= _ROUNDING_CHIPS
            matches[number] += is_paid_alike and (
                not announced or i64(hand.announced[seat]) == announced
            )
