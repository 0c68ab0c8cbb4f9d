"""`upcard blackjack drill`: a quiz on a strategy chart."""

import dataclasses
import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from upcard.cli import output
from upcard.cli.blackjack.action_prompt import ask_for_action
from upcard.cli.blackjack.count_flags import IndexSets, shoe_flags
from upcard.cli.blackjack.rule_flags import rule_flags
from upcard.cli.blackjack.shoe_drill import drill_shoe
from upcard.cli.options import Json, Seed, flag, flag_group
from upcard.cli.prompts import until_quit
from upcard.core.errors import InputError, SettingError, whole_number

if TYPE_CHECKING:
    from upcard.blackjack import Rules, ShoeSettings
    from upcard.blackjack.drills import Question

_MAX_QUESTIONS = 10**9


@dataclasses.dataclass
class _DrillResult:
    """How many answers were right, and the EV that each wrong answer lost."""

    right: int = 0
    costs: list[float] = dataclasses.field(default_factory=list)

    @property
    def answered(self) -> int:
        return self.right + len(self.costs)


@flag_group("rules", rule_flags)
@flag_group("shoe", shoe_flags)
def drill(
    rules: "Rules",
    shoe: "ShoeSettings",
    chart: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="CHART", help="The chart to learn. By default, the best one for the rules."
        ),
    ] = None,
    mistakes: Annotated[
        bool, typer.Option("--mistakes", help="Ask for the best play where CHART goes wrong.")
    ] = False,
    count: Annotated[
        str | None, flag("SYSTEM", "Deal from a shoe, and ask for this system's count too.")
    ] = None,
    indices: IndexSets = None,
    ramp: Annotated[str | None, flag("RAMP", "Ask for the bets of a ramp, as 0:1,2:4.")] = None,
    n: Annotated[int, flag("N", "The number of questions.", "-n", "--n")] = 20,
    seed: Seed = None,
    as_json: Json = False,
) -> None:
    """Take a quiz on a chart, or with --count on the rounds of a shoe."""
    from upcard.blackjack import ShoeSettings
    from upcard.core.seeds import choose_seed

    n = whole_number("n", n, 1, _MAX_QUESTIONS)
    seed = choose_seed(seed)
    if count is not None:
        if mistakes:
            raise SettingError(
                "mistakes", "asks about a chart's cells, so it cannot go with --count."
            )
        drill_shoe(count, rules, shoe, chart, indices or [], ramp, n=n, seed=seed, as_json=as_json)
        return
    if indices or ramp or shoe != ShoeSettings():
        raise InputError("--indices, --ramp and the flags of a shoe need --count SYSTEM too.")
    with output.dialogue(as_json=as_json):
        result = _run_drill(rules, chart, n, seed, only_mistakes=mistakes)
    if as_json:
        counts = {"n": result.answered, "right": result.right, "cost": sum(result.costs)}
        output.show_json(counts | {"seed": seed, "rules": rules.model_dump()})


def _run_drill(
    rules: "Rules", chart: list[str] | None, count: int, seed: int, *, only_mistakes: bool
) -> _DrillResult:
    from random import Random

    from upcard import blackjack
    from upcard.blackjack.drills import questions
    from upcard.blackjack.exact.chart_search import basic_strategy

    if only_mistakes and not chart:
        raise InputError("--mistakes needs a CHART, whose mistakes are to be drilled.")
    score = blackjack.score(chart or basic_strategy(rules), rules)
    output.note_warnings(score.warnings)
    if not only_mistakes:
        to_ask = questions(score.chart, rules, Random(seed))
    elif score.mistakes:
        cells = [(mistake.row, mistake.upcard) for mistake in score.mistakes]
        to_ask = questions(basic_strategy(rules), rules, Random(seed), cells)
    else:
        output.show("No cell plays differently from the best chart, so there is nothing to drill.")
        return _DrillResult()

    output.show(f"Rules: {rules}", "Type an action or its letter. q leaves.")
    chart_name = "the best chart" if only_mistakes else "the chart"
    return _quiz(itertools.islice(to_ask, count), chart_name)


def _quiz(questions: Iterable["Question"], chart_name: str) -> _DrillResult:
    """Ask the questions until they run out or the person leaves."""
    result = _DrillResult()
    with until_quit():
        for question in questions:
            decision = question.decision
            hand = ",".join(decision.hand)
            output.show("", f"You have {hand}, and the dealer shows {decision.upcard}.")
            action = ask_for_action(list(decision.actions))
            if action == question.answer:
                result.right += 1
                output.show("  Right.")
            else:
                result.costs.append(question.cost(action))
                output.show(_correction(question, action, chart_name))
    summary = f"{result.right} of {result.answered} right."
    total_cost = sum(result.costs)
    if total_cost > 0:
        summary += f" Your mistakes cost {total_cost:.1%} of one bet in all."
    output.show("", summary)
    return result


def _correction(question: "Question", action: str, chart_name: str) -> str:
    cost = question.cost(action)
    if cost < 0:
        effect = f"With just these cards, though, to {action} gains {-cost:.2%} of your bet."
    else:
        effect = f"That costs {cost:.2%} of your bet."
    cell = f"{question.row} against {question.decision.upcard}"
    return f"  On {cell} {chart_name} says to {question.answer}. {effect}"
