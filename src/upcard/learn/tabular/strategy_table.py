"""A strategy as a table of infosets, its file, and the bot that plays it.

The table names an infoset by one of its positions, and an action by its name. So a person can read
it, and it does not depend on how the game's views are laid out.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, Field, ValidationError

from upcard.core.bot import Bot, TrainedBy, draw_action
from upcard.core.errors import BotFaultError, InputError, WrongGameError, quoted
from upcard.core.game import Game, seat_to_act
from upcard.learn.tabular.states import PROBABILITY_TOLERANCE, actions_of, shown_position
from upcard.runtime.files import read_text, write_atomic
from upcard.runtime.run_files import STRATEGY_FILE
from upcard.runtime.tracebacks import what_went_wrong

FORMAT = 1
SOLVING_RUN_KIND, EXPLOITING_RUN_KIND = "cfr-train", "exploit-exact"

_MAX_BYTES = 4 * 10**9
_TABLES_KEPT = 4

_Probability = Annotated[float, Field(ge=0, allow_inf_nan=False)]
_Policy = dict[Any, dict[Any, float]]
"""The probability of each action, by the view."""
_loaded: dict[tuple[Any, ...], _Policy] = {}
"""The arena makes a fresh bot for each block, and that must not read the file again."""


@dataclass(frozen=True)
class TableRow:
    """The strategy at one infoset.

    Attributes:
        seat: The seat to act.
        infoset: What that seat knows, for a person to read.
        position: One position in the infoset.
        reach: The probability that a game passes through the infoset.
        probabilities: The probability of each legal action, by its name.
    """

    seat: Annotated[int, Field(ge=0, le=1)]
    infoset: str
    position: str
    reach: _Probability
    probabilities: dict[str, _Probability]


class _TableFile(BaseModel):
    format: Annotated[int, Field(le=FORMAT)]
    infosets: list[TableRow]


def write_table(path: Path, rows: Iterable[TableRow]) -> None:
    """Write a table as JSON, with one line for each infoset."""

    def lines() -> Iterator[str]:
        yield f'{{"format": {FORMAT}, "infosets": ['
        for number, row in enumerate(rows):
            yield f"{',' if number else ''}\n{json.dumps(vars(row))}"
        yield "\n]}\n"

    write_atomic(path, lines())


def read_table(path: Path) -> list[TableRow]:
    """Return the rows of a file, or raise `InputError` if it is not a sound table."""
    try:
        table = _TableFile.model_validate_json(read_text(path, most_bytes=_MAX_BYTES))
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format",) and first["type"] == "less_than_equal":
            raise InputError(f"{path} has format {first['input']}. Upgrade upcard.") from None
        place = "".join(f"[{key!r}]" for key in first["loc"])
        raise InputError(f"{path}{place} is damaged: {first['msg']}.") from None
    for row in table.infosets:
        if abs((total := sum(row.probabilities.values())) - 1) > PROBABILITY_TOLERANCE:
            raise InputError(
                f"{path}: the probabilities in {shown_position(row.position)} add up to "
                f"{total:.7g}, and not to 1."
            )
    return table.infosets


class TableBot(Bot):
    """Plays the strategy that `upcard train` has found for a game by CFR.

    Args:
        weights: The table's file.
    """

    remembers = False
    trained_by: ClassVar[TrainedBy] = TrainedBy(SOLVING_RUN_KIND, STRATEGY_FILE)

    def __init__(self, weights: str) -> None:
        self._path = Path(weights)
        self._policy: _Policy = {}

    def start(self, game: Game) -> None:
        """Find the view of each of the table's positions in this game."""
        file = self._path.stat()
        key = self._path, file.st_mtime_ns, file.st_size, type(game), repr(vars(game))
        if key not in _loaded:
            if len(_loaded) == _TABLES_KEPT:
                _loaded.clear()
            _loaded[key] = _read_policy(self._path, game)
        self._policy = _loaded[key]

    def probabilities(self, view: Any) -> Mapping[Any, float]:
        """Return the table's row for a view."""
        if (probabilities := self._policy.get(view)) is not None:
            return probabilities
        if len(view.actions) == 1:
            return dict.fromkeys(view.actions, 1.0)
        raise BotFaultError(
            f"Its table lacks {quoted(str(view))}. Its own play never leads there, or it was made "
            "for other rules."
        )

    def act(self, view: Any, rng: Random) -> Any:
        """Draw an action from the table's row."""
        probabilities = self.probabilities(view)
        return draw_action(probabilities, rng)


class BestResponseBot(TableBot):
    """Plays the best response that `upcard exploit` has found."""

    trained_by = TrainedBy(EXPLOITING_RUN_KIND, STRATEGY_FILE)


def _read_policy(path: Path, game: Game) -> _Policy:
    """Return a table by views. Where both seats have the same view, the first row counts."""
    try:
        rows = read_table(path)
    except InputError as error:
        raise WrongGameError(str(error)) from None
    narrator, policy = game.narrator(), _Policy()
    for row in rows:
        try:
            state = game.parse(row.position)
            view = state.view(seat_to_act(state))
            actions = {narrator.name_of(action): action for action in actions_of(view)}
            if actions.keys() != row.probabilities.keys():
                raise InputError("the legal actions there are not the same.")
            by_action = {actions[name]: chance for name, chance in row.probabilities.items()}
            policy.setdefault(view, by_action)
        except Exception as error:
            cause = error if isinstance(error, InputError) else what_went_wrong(error)
            raise WrongGameError(
                f"{path} was made for other rules than this {type(game).__name__}'s. "
                f"It has the position {shown_position(row.position)}, but: {cause}"
            ) from None
    return policy
