"""`upcard blackjack drill --count`: a quiz on the count, the bets and the plays of a shoe."""

import itertools
from collections import Counter
from typing import TYPE_CHECKING

from upcard.cli import output
from upcard.cli.blackjack.action_prompt import ask_for_action
from upcard.cli.prompts import ask, until_quit

if TYPE_CHECKING:
    from upcard.blackjack import Rules, ShoeSettings
    from upcard.blackjack.counting.shoe_drill import ShoeQuestion

_NUMBER_PROMPTS = {"count": "The running count", "bet": "Your bet"}
_KINDS = ("count", "bet", "insurance", "play", "index play")


def drill_shoe(
    system: str,
    rules: "Rules",
    shoe: "ShoeSettings",
    chart: list[str] | None,
    indices: list[str],
    ramp: str | None,
    *,
    n: int,
    seed: int,
    as_json: bool,
) -> None:
    """Ask `n` questions, or fewer if the person leaves, and give the marks by kind."""
    from upcard.blackjack.counting.game import CountedGame
    from upcard.blackjack.counting.ramps import Ramp
    from upcard.blackjack.counting.shoe_drill import shoe_questions
    from upcard.blackjack.counting.strategy import CountingStrategy
    from upcard.display.counting import game_facts
    from upcard.runtime.executors import Workers

    game, bets = (
        CountedGame.checked(system, rules, shoe),
        None if ramp is None else Ramp.parse(ramp),
    )
    strategy = CountingStrategy.named(game, chart, indices, Workers())
    output.note_warnings(strategy.warnings)
    asked, right = Counter[str](), Counter[str]()
    with output.dialogue(as_json=as_json):
        output.show(*(f"{name}: {text}" for name, text in game_facts(game)))
        if game.system.imbalance and not shoe.running_count:
            output.show(
                f"For the true count, first take {game.system.imbalance:+g} off the running count "
                "for each deck dealt. Or use --running-count."
            )
        output.show("The round goes on with the right play, whatever you answer. q leaves.")
        with until_quit():
            for question in itertools.islice(shoe_questions(strategy, bets, seed), n):
                is_right = _ask(question) == question.answer
                kind = "index play" if question.is_index_play else question.kind
                asked[kind] += 1
                right[kind] += is_right
                output.show("  Right." if is_right else f"  No. {question.reason}")
        kinds = [kind for kind in _KINDS if asked[kind]]
        output.show("", f"{right.total()} of {asked.total()} right.")
        output.show(*(f"  {kind}: {right[kind]} of {asked[kind]}" for kind in kinds))
    if as_json:
        marks = {kind: {"n": asked[kind], "right": right[kind]} for kind in kinds}
        totals = {"n": asked.total(), "right": right.total(), "kinds": marks, "seed": seed}
        output.show_json(totals | game.to_json())


def _ask(question: "ShoeQuestion") -> str | float:
    if question.events:
        output.show("", *question.events)
    if question.choices:
        return ask_for_action(question.choices)
    while True:
        try:
            return float(ask(f"{_NUMBER_PROMPTS[question.kind]} > "))
        except ValueError:
            output.show("  Type a number.")
