"""A poker bot. Try it: upcard match holdem examples/pot_odds.py nimoa"""

from random import Random

from upcard import Bot, poker


class PotOdds(Bot):
    def act(self, view: poker.View, rng: Random) -> poker.Action:
        if not view.board:
            return view.check_or_call() if view.to_call <= 20 else view.check_or_fold()
        chance = poker.strength(view.hole, view.board, trials=200, seed=rng.getrandbits(32)).ehs
        if chance > 0.75:
            return view.raise_or_call(view.bet + view.to_call + view.pot)
        worth_it = chance**2 * (view.pot + view.to_call) > view.to_call
        return view.check_or_call() if worth_it else view.check_or_fold()
