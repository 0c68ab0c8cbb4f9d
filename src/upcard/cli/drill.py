"""`upcard drill`: practice on the hands of a solved poker spot."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from upcard.cli import output
from upcard.cli.options import Json, Seed, flag, path_argument
from upcard.cli.prompts import ask, until_quit
from upcard.core.errors import InputError, whole_number

if TYPE_CHECKING:
    from upcard.poker.spots.drills import SpotQuestion

_MAX_QUESTIONS = 10**9
_LOSS_THAT_IS_RIGHT = 0.005
"""In pots. Actions that the solution mixes have the same EV, up to about this."""


def drill(
    run: Annotated[Path, path_argument("RUN", "The folder of a finished solve.")],
    n: Annotated[int, flag("N", "The number of decisions.", "-n", "--n")] = 20,
    player: Annotated[str | None, flag("NAME", "Play oop or ip.", default="both")] = None,
    line: Annotated[str, flag("LINE", 'Where each hand begins, as "x b50 c".')] = "",
    seed: Seed = None,
    as_json: Json = False,
) -> None:
    """Play hands in a solved poker spot, and see what each mistake costs."""
    from random import Random

    from upcard import poker
    from upcard.core.seeds import choose_seed
    from upcard.display.spots import answer_text
    from upcard.poker.spots import drills
    from upcard.poker.spots.spot import checked_player

    n, seed = whole_number("n", n, 1, _MAX_QUESTIONS), choose_seed(seed)
    answers = drills.drill(
        poker.read_solution(run), line, checked_player(player), Random(seed), _ask
    )
    losses, right = [], 0
    with output.dialogue(as_json=as_json):
        output.show("Type an action or its number. q leaves.")
        with until_quit():
            for question, action in itertools.islice(answers, n):
                losses.append(question.loss(action))
                is_right = losses[-1] <= _LOSS_THAT_IS_RIGHT * question.situation.pot
                right += is_right
                output.show(*answer_text(question, action, is_right=is_right))
        output.show(
            "", f"{right} of {len(losses)} right. You gave up {sum(losses):,.2f} chips of EV."
        )
    if as_json:
        output.show_json({"n": len(losses), "right": right, "cost": sum(losses), "seed": seed})


def _ask(question: "SpotQuestion") -> str:
    """Show a decision, and ask until the reply is one of its actions."""
    from upcard.display.spots import action_styles, question_text

    situation = question.situation
    styles = action_styles(situation.actions)
    numbered = {str(number): action for number, action in enumerate(styles, 1)}
    output.show("", question_text(question))
    while True:
        reply = ask(
            ", ".join(f"{styles[each].label} ({n})" for n, each in numbered.items()) + " > "
        )
        by_label = {style.label: action for action, style in styles.items()}
        try:
            return (
                numbered.get(reply) or by_label.get(reply.lower()) or situation.action_named(reply)
            )
        except InputError as error:
            output.show(f"  {error}")
