"""A poker bot for upcard. Try it: upcard match auction THIS_FILE nimoa"""

from random import Random

from upcard import Bot, poker


class Starter(Bot):
    remembers = False  # Make it True once the bot learns from one hand to the next.

    def __init__(self, raise_above: float = 0.7) -> None:
        self.raise_above = raise_above

    def act(self, view: poker.View, rng: Random) -> poker.Action:
        if not view.board:
            return view.check_or_call() if view.to_call <= 20 else view.check_or_fold()
        chance = poker.strength(
            view.hole,
            view.board,
            their_cards=view.their_cards,
            trials=200,
            seed=rng.getrandbits(32),
        ).ehs
        if view.is_bidding:
            return poker.bid(min(view.stack, round(2 * chance * view.pot)))
        if chance > self.raise_above:
            return view.raise_or_call(view.bet + view.to_call + view.pot)
        worth_it = chance**2 * (view.pot + view.to_call) > view.to_call
        return view.check_or_call() if worth_it else view.check_or_fold()
