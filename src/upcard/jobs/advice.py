"""What a bot would do in a typed position."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from upcard import catalog
from upcard.catalog import BotLike, GameLike
from upcard.catalog.files import what_went_wrong
from upcard.core.errors import InputError, RunError, require_type, whole_number
from upcard.core.game import Bot
from upcard.core.narration import Narrator, Scene
from upcard.core.streams import choose_seed

DRAWS = 100
_MOST_SIZES, _LEAST_SHOWN = 6, 0.0005


@dataclass(frozen=True)
class Advice:
    """A bot's answer, from what one seat knows."""

    bot: str
    scene: Scene
    probabilities: dict[str, float]
    """Of each action, the likeliest first."""
    values: dict[str, float]
    """Of each action by the bot's own measure, or empty if it has none."""
    draws: int | None
    """How often it was asked, if it cannot say its probabilities."""
    seed: int

    @property
    def action(self) -> str:
        """The likeliest."""
        return next(iter(self.probabilities))

    @property
    def header(self) -> tuple[str, ...]:
        """That of `rows`."""
        chance = "Chosen ± standard error" if self.draws else "Probability"
        return ("Action", chance, *["Its value"] * bool(self.values))

    def rows(self) -> list[tuple[str, ...]]:
        """Return its actions for people, with many sizes of one kind taken in ranges."""
        rows = []
        for name, chance in sorted(_in_ranges(self.probabilities), key=lambda each: -each[1]):
            shown = f"{chance:.1%}"
            if self.draws:
                shown += f" ± {math.sqrt(chance * (1 - chance) / self.draws):.1%}"
            value = [f"{self.values[name]:+.3f}"] if name in self.values else []
            rows += [(name, shown, *value)] * bool(value or chance >= _LEAST_SHOWN)
        return rows

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard advise --json` prints."""
        fields = ("bot", "action", "probabilities", "values", "draws", "seed")
        return {name: getattr(self, name) for name in fields}

    def _repr_html_(self) -> str:
        from upcard.core.display import html

        scene = html.scene(self.scene, {"own": self.bot, "other": "The other"})
        return html.for_notebook(scene, html.table(self.header, self.rows(), text_columns=1))


def advise(
    game: GameLike, bot: BotLike, position: str, *, draws: int = DRAWS, seed: int | None = None
) -> Advice:
    """Return what a bot would do for the seat to act. Cards that it cannot see may be left out.

    A bot that cannot say its probabilities is asked `draws` times.
    """
    require_type("position", position, str)
    rules, draws = catalog.load_game(game), whole_number("draws", draws, 1, 10**6)
    narrator, maker = rules.narrator(), catalog.bot_maker(rules, bot)
    views, made = narrator.views_at(position), maker()
    if made.is_program:
        raise InputError("a Pokerbots folder plays whole hands only, so it cannot give advice.")
    made.start(rules)
    try:
        return consult(made, maker.name, narrator, views, choose_seed(seed), draws)
    finally:
        made.close()


def consult(
    bot: Bot, name: str, narrator: Narrator, views: Sequence[Any], seed: int, draws: int = DRAWS
) -> Advice:
    """Ask a started bot about the last of a seat's views. It sees the others first."""
    rng, view = Random(seed), views[-1]
    try:
        for earlier in views[:-1]:
            bot.act(earlier, rng)
        told, values = bot.probabilities(view), bot.action_values(view) or {}
        drawn = [] if told else [bot.act(view, rng) for _ in range(draws)]
        weights = Counter[str](map(narrator.name_of, drawn))
        weights.update({narrator.name_of(action): p for action, p in (told or {}).items()})
    except Exception as error:
        raise RunError(f"{name} failed in this position: {what_went_wrong(error)}") from None
    return Advice(
        bot=name,
        scene=narrator.scene(view),
        probabilities={each: float(w / weights.total()) for each, w in weights.most_common()},
        values={narrator.name_of(action): float(value) for action, value in values.items()},
        draws=len(drawn) or None,
        seed=seed,
    )


def _in_ranges(chances: Mapping[str, float]) -> list[tuple[str, float]]:
    """Join the sizes of an action that has many into ranges of about equal chance."""
    sizes: dict[str, list[tuple[int, float]]] = {}
    joined = []
    for name, chance in chances.items():
        verb, _, amount = name.rpartition(" ")
        if verb and amount.isdecimal():
            sizes.setdefault(verb, []).append((int(amount), chance))
        else:
            joined.append((name, chance))
    for verb, each in sizes.items():
        step = sum(chance for _, chance in each) / _MOST_SIZES if len(each) > _MOST_SIZES else 0
        ranges: list[list[tuple[int, float]]] = []
        for size in sorted(each):
            if not ranges or sum(chance for _, chance in ranges[-1]) >= step:
                ranges.append([])
            ranges[-1].append(size)
        for members in ranges:
            ends = dict.fromkeys(str(members[end][0]) for end in (0, -1))
            joined.append((f"{verb} {'-'.join(ends)}", sum(chance for _, chance in members)))
    return joined
