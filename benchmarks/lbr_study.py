"""Local best response: its exact figures, its speed, and every shipped poker bot's bound."""

import time

import upcard
from benchmarks.harness import Bench, heading, row
from upcard.catalog.names import bot_names
from upcard.core.progress import ignore_progress
from upcard.jobs.lbr_exploitation import LbrRequest, exploit_locally
from upcard.poker.evaluation.lbr_settings import LbrSettings
from upcard.runtime.executors import worker_count

_SEED = 4001
# In big blinds a hand, at 200 big blinds. Those against `call` come from enumerating all boards.
_EXACT = (("call", "1-4", 33.7906), ("call", "3-4", 48.6346), ("fold", "3-4", 0.75))
_HANDS_FOR_EXACT, _HANDS_FOR_A_BOUND, _HANDS_FOR_SPEED = 10_000, 2000, 2000
_HANDS_AGAINST_EXPERT = 400


def run(bench: Bench) -> None:
    """Print the agreement with exact figures, and the speed on one core."""
    heading("Against", "Rounds", "Exact", "LBR")
    for bot, rounds, exact in _EXACT:
        result = upcard.exploit("holdem", bot, _HANDS_FOR_EXACT, rounds=rounds, seed=_SEED)
        row(f"`{bot}`", rounds, exact, _in_big_blinds(result))

    heading("Bot at `leduc`", "Exact", "LBR")
    for bot in bot_names(upcard.load_game("leduc")):
        exact_result, result = (
            upcard.exploit("leduc", bot, method=method, seed=_SEED) for method in ("exact", "lbr")
        )
        row(
            f"`{bot}`",
            *(f"{each.exploitability:.3f} ± {each.stderr:.3f}" for each in (exact_result, result)),
        )

    heading("Against", "Hands a minute on a core, with the pilot")
    for bot in ("champion:river=false", "champion"):
        upcard.exploit("auction", bot, 2, rounds="4", workers=1)  # This compiles the kernels.
        started = time.process_time()
        result = upcard.exploit("auction", bot, _HANDS_FOR_SPEED, seed=_SEED, workers=1)
        hands = _HANDS_FOR_SPEED + sum(each.n for each in result.pilot)
        row(f"`{bot}`", f"{60 * hands / (time.process_time() - started):,.0f}")


def study_bounds(bench: Bench) -> None:
    """Print the bound of each simple bot in hold'em, and of those for Auction Hold'em."""
    heading("Game", "Bot", "Big blinds a hand", "The response may", "Its worst line")
    plain_bots = list(bot_names(upcard.load_game("holdem")))
    auction_bots = [bot for bot in bot_names(upcard.load_game("auction")) if bot not in plain_bots]
    plain_bots = [bot for bot in plain_bots if bot not in ("champion", "expert")]
    for game, bot in [
        *(("holdem", bot) for bot in plain_bots),
        *(("auction", bot) for bot in ("nimoa", *auction_bots, "champion:river=false")),
        ("auction", "champion"),
    ]:
        result = upcard.exploit(game, bot, _HANDS_FOR_A_BOUND, seed=_SEED)
        row(
            f"`{game}`",
            f"`{bot}`",
            _in_big_blinds(result),
            result.response,
            result.to_json()["leaks"][0]["line"],
        )


def study_expert(bench: Bench) -> None:
    """Print what pot-sized bets and all-ins in rounds 3-4 win. A pilot would take an hour."""
    heading("Bot", "Hands", "Big blinds a hand")
    for bot, hands in (
        ("champion:adapt=false,lock=false", 2000),
        ("expert", _HANDS_AGAINST_EXPERT),
    ):
        request = LbrRequest("holdem", bot, hands, None, None, _SEED, LbrSettings("pot", 3, 4))
        result = exploit_locally(request, worker_count(None), None, ignore_progress)
        row(f"`{bot}`", hands, _in_big_blinds(result))


def _in_big_blinds(result: upcard.Exploitation) -> str:
    blind = result.big_blind or 1
    return f"{result.exploitability / blind:.2f} ± {result.stderr / blind:.2f}"
