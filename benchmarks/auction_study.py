"""What the resolver's multiplier and boost, and each of champion's ingredients, are worth."""

import upcard
from benchmarks.harness import Bench, heading, row

_MULTIPLIERS = (0.5, 1.0, 1.8, 2.5, 3.5, 5.0)
_RESOLVER = "resolver:iterations=10"
_SOLVED_HANDS, _BLUEPRINT_HANDS = 2000, 40_000
_BLUEPRINT = "champion:river=false,adapt=false"
_SEED = 8001


def study_resolver(bench: Bench) -> None:
    """Print the tournament of multipliers, and the boost's match."""
    bots = [f"{_RESOLVER},bid_multiplier={each}" for each in _MULTIPLIERS]
    result = upcard.tournament("auction", bots, n=_SOLVED_HANDS, seed=_SEED)
    overall = {standing.bot: standing for standing in result.ranking}
    heading("`bid_multiplier`", *map(str, _MULTIPLIERS), "Against all")
    for own, bot in enumerate(bots):
        cells = (
            "" if own == other else _figure(result.mean[own][other], result.stderr[own][other])
            for other in range(len(bots))
        )
        row(_MULTIPLIERS[own], *cells, _figure(overall[bot].mean, overall[bot].stderr))
    heading("Bot", "Against", "Hands", "Chips a hand")
    _duel(_RESOLVER, f"{_RESOLVER},boost=false", 3 * _SOLVED_HANDS)


def study_champion(bench: Bench) -> None:
    """Print a paired match for each ingredient."""
    heading("Bot", "Against", "Hands", "Chips a hand")
    _duel(_BLUEPRINT, f"{_BLUEPRINT},threshold=0", _BLUEPRINT_HANDS)
    _duel("champion:adapt=false", _BLUEPRINT, _BLUEPRINT_HANDS)
    _duel("champion:river=false", _BLUEPRINT, _BLUEPRINT_HANDS)
    for bidder in ("nimoa", "bid-all"):
        for bot in (_BLUEPRINT, "champion:river=false"):
            _duel(bot, bidder, _BLUEPRINT_HANDS // 4)


def _duel(bot: str, other: str, hands: int) -> None:
    result = upcard.match("auction", bot, other, hands, seed=_SEED)
    row(f"`{bot}`", f"`{other}`", f"{hands:,}", _figure(result.mean, result.stderr))


def _figure(mean: float, stderr: float) -> str:
    return f"{mean:+.2f} ± {stderr:.2f}"
