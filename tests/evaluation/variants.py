"""Variants that hide things in every way that the rules allow, and whose deals can be listed."""

from upcard import poker
from upcard.poker import Betting, CardAuction, Dealing, Deck, Discard, Repeat, Swap, dealer


class PassACard(poker.Phase):
    def needs(self, hole_size):
        return poker.Needs(asks="card")

    def run(self, hand):
        for seat in range(2):
            dealer.give_up(hand, seat, hand.answers[seat], dealer.TO_OPPONENT)


class TellSuit(poker.Phase):
    def run(self, hand):
        for seat in range(2):
            dealer.announce(hand, seat, dealer.hole_of(hand, seat)[0] % 4)


class ReplaceJacks(poker.Phase):
    """How many cards are left in the deck is then hidden too."""

    def needs(self, hole_size):
        return poker.Needs(spare_cards=2)

    def run(self, hand):
        for seat in range(2):
            card = dealer.hole_of(hand, seat)[0]
            if card // 4 == 9:
                dealer.replace(hand, seat, card)


def _tiny(*phases, ranks="JQK", suits=2, **more):
    return poker.Variant(phases, stack=6, blinds=(0, 0), ante=1, deck=Deck(ranks, suits), **more)


_ONE, _TWO, _BOARD = Dealing(1, "hands"), Dealing(2, "hands"), Dealing(1, "board")
_BET = Betting(0, size=2, max_bets=1)

TINY = {
    "plain": _tiny(_ONE, Betting(0), _BOARD, Betting(1)),
    "auction": _tiny(_ONE, _BET, CardAuction(), _BOARD, _BET, ranks="9TJQK", suits=1),
    "toss": _tiny(_TWO, _BET, Discard(1, "board"), _BET, ranks="TJQKA", suits=1),
    "muck": _tiny(_TWO, Discard(1, "muck"), _BET, _BOARD, _BET, ranks="TJQKA", suits=1),
    "swap": _tiny(_ONE, _BET, Swap(0.4), _BOARD, _BET, ranks="TJQKA", suits=1),
    "loop": _tiny(_ONE, _BOARD, _BET, Repeat([_BOARD, _BET]), ranks="QK", suits=3),
    "bounty": _tiny(_ONE, _BET, _BOARD, _BET, payoff=poker.Bounty(2, 3, every=1)),
    "passing": _tiny(_TWO, _BET, PassACard(), _BET, ranks="TJQKA", suits=1),
    "telling": _tiny(_ONE, _BET, TellSuit(), _BOARD, _BET),
    "jacks": _tiny(_ONE, _BET, ReplaceJacks(), _BOARD, _BET, ranks="JQK"),
}
