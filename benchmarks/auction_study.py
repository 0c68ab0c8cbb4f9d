"""Ablations: what the resolver's multiplier and boost, and each part of champion, are worth."""

import upcard
from benchmarks.harness import Bench, heading, mean_and_error, row

_MULTIPLIERS = (0.5, 1.0, 1.8, 2.5, 3.5, 5.0)
_RESOLVER = "resolver:iterations=10,noise=0,adapt=false"
_SOLVED_HANDS = 2000
_BLUEPRINT = "champion:river=false,adapt=false"
_VERSIONS = {
    "The blueprint alone": _BLUEPRINT,
    "With `river`": "champion:adapt=false",
    "With `adapt`": "champion:river=false",
}
_CHAMPION_HANDS = {_BLUEPRINT: 20_000, "nimoa": 10_000, "call": 4000, "bid-all": 4000}
_SEED = 8001


def study_resolver(bench: Bench) -> None:
    """Print the tournament of multipliers, the boost's match, and a still higher multiplier's."""
    bots = [f"{_RESOLVER},bid_multiplier={each}" for each in _MULTIPLIERS]
    result = upcard.tournament("auction", bots, n=_SOLVED_HANDS, seed=_SEED)
    overall = {standing.bot: standing for standing in result.ranking}
    heading("`bid_multiplier`", *map(str, _MULTIPLIERS), "Against all")
    for own, bot in enumerate(bots):
        cells = (
            ""
            if own == other
            else mean_and_error(result.mean[own][other], result.stderr[own][other])
            for other in range(len(bots))
        )
        row(_MULTIPLIERS[own], *cells, mean_and_error(overall[bot].mean, overall[bot].stderr))
    heading("Bot", "Against", "Hands", "Chips a hand")
    _duel(_RESOLVER, f"{_RESOLVER},boost=false", 3 * _SOLVED_HANDS)
    _duel(f"{_RESOLVER},bid_multiplier=10", bots[-1], 2 * _SOLVED_HANDS)


def study_champion(bench: Bench) -> None:
    """Print the matches of each version of champion, all on the same deals."""
    heading("Against", "Hands", *_VERSIONS)
    for other, hands in _CHAMPION_HANDS.items():
        results = (upcard.match("auction", b, other, hands, seed=_SEED) for b in _VERSIONS.values())
        row(
            f"`{other}`",
            f"{hands:,}",
            *(mean_and_error(each.mean, each.stderr) for each in results),
        )


def _duel(bot: str, other: str, hands: int) -> None:
    result = upcard.match("auction", bot, other, hands, seed=_SEED)
    row(f"`{bot}`", f"`{other}`", f"{hands:,}", mean_and_error(result.mean, result.stderr))
