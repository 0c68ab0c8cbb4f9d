"""`evolve_count`: the genetic algorithm's search for tags, and a fair trial of its winner.

An individual is ten tags, and its fitness is its SCORE by `tag_fitness`. That is only a model. So
the winner and the named systems each get their own indices and their best ramp, and are simulated.
"""

import contextlib
import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from upcard.blackjack.counting.betting import BetSettings, outlook
from upcard.blackjack.counting.count_table import MIN_ROUNDS, simulate_table
from upcard.blackjack.counting.game import DEFAULT_SHOE, CountedGame, ShoeSettings
from upcard.blackjack.counting.strategy import CountingStrategy
from upcard.blackjack.counting.systems import NAMED_TAGS, counting_system, tags_by_card
from upcard.blackjack.counting.tag_fitness import LinearModel
from upcard.blackjack.rules import DEFAULT_RULES, RULES_VERSION, Rules
from upcard.blackjack.simulation.simulator import MAX_ROUNDS
from upcard.blackjack.totals import CARDS, ONE_DECK
from upcard.core.displayable import Displayable
from upcard.core.errors import RunError, SettingError, require_type
from upcard.core.progress import OnProgress, Progress, ignore_progress
from upcard.core.results import json_of
from upcard.core.seeds import choose_seed, stream_key
from upcard.core.settings import between
from upcard.learn.genetic import GeneticSettings, Genome, breed, random_population
from upcard.runtime.executors import Workers, thread_workers
from upcard.runtime.files import PathLike
from upcard.runtime.manifests import Manifest, stored_settings
from upcard.runtime.runs import Run, start_run

RUN_KIND = "blackjack-evolve-count"
_PENALTY_FOR_IMBALANCE = 0.25
"""Each point of a deck's count costs this share of the population's best SCORE."""


class TagSettings(GeneticSettings):
    """How tags are bred and tried. Each field has the name of its command-line flag.

    Attributes:
        population: The number of systems in a generation.
        tournament: Each parent is the fittest of this many.
        elitism: The share of the fittest that pass on unchanged.
        crossover: The probability that two parents swap any one tag.
        mutation: The probability that a child mutates.
        mutated_genes: How many tags are drawn to change in a child that mutates.
        generations: How many generations are scored. The first is random.
        level: The largest tag, on either side of 0, from 1 to 10. Tags are whole numbers.
        balanced: Whether a deck must count to 0.
        spread: The largest bet, as a multiple of the least.
        rounds: The rounds on which the winner and each named system are simulated.

    Example:
        >>> TagSettings(level=2).balanced
        True
    """

    mutated_genes: Annotated[int, between(1, 100)] = 2
    generations: Annotated[int, between(1, 100_000)] = 100
    level: Annotated[int, between(1, 10)] = 1
    balanced: bool = True
    spread: Annotated[float, Field(ge=1, le=10_000)] = 12.0
    rounds: Annotated[int, between(MIN_ROUNDS, MAX_ROUNDS)] = 300_000_000


@dataclass(frozen=True)
class SystemTrial:
    """One system's result on simulated shoes, with all its indices and its best ramp.

    Attributes:
        system: Its name, or else its tags.
        tags: Its tags as text, from the ace to the ten.
        model_score: Its SCORE by the linear model, which is the fitness.
        score: Its simulated SCORE.
        score_stderr: The standard error of that.
        ramp: Its best ramp, from a least bet of one chip.
    """

    system: str
    tags: str
    model_score: float
    score: float
    score_stderr: float
    ramp: str


@dataclass(frozen=True)
class CountEvolution(Displayable):
    """The result of a search for tags.

    Attributes:
        winner: The fittest system, with its `tags`, its `model_score`, and its simulated `score`,
            `score_stderr` and `ramp`.
        named: The same for each named system.
        generations: The best fitness so far, after each generation.
        rules: The table's rules.
        shoe: How the shoes were dealt and counted.
        settings: The settings that were used.
        seed: The seed that was used.
        run: The run's folder, or None if nothing was written.
    """

    winner: SystemTrial
    named: tuple[SystemTrial, ...]
    generations: tuple[float, ...]
    rules: Rules
    shoe: ShoeSettings
    settings: TagSettings
    seed: int
    run: Path | None

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard blackjack evolve-count --json` prints."""
        settings = {
            name: getattr(self, name).model_dump() for name in ("rules", "shoe", "settings")
        }
        return json_of(self) | settings


def evolve_count(
    rules: Rules = DEFAULT_RULES,
    shoe: ShoeSettings = DEFAULT_SHOE,
    settings: TagSettings = TagSettings(),  # noqa: B008 - it is immutable.
    *,
    seed: int | None = None,
    workers: int | None = None,
    out: PathLike | None = None,
    progress: OnProgress = ignore_progress,
) -> CountEvolution:
    """Evolve the tags with the best SCORE, and simulate them beside the named systems.

    Args:
        rules: The table's rules.
        shoe: The penetration, the other players, and how the true count is rounded.
        settings: The level, the spread, and how tags are bred and tried.
        seed: Decides every random draw. With None, a seed is chosen and reported.
        workers: The number of threads, which does not change the result. None uses every core.
        out: A folder for the run, from which `upcard.resume` can continue it. With None, nothing
            is written.
        progress: Is called as each system has been simulated.

    Returns:
        The winner's tags and SCORE, and those of the named systems.

    Raises:
        InputError: If an argument cannot be used, or `out` cannot be used for a new run.

    Example:
        >>> quick = TagSettings(generations=20, rounds=1000)
        >>> evolve_count(Rules(split_hands=1), settings=quick, seed=1).winner.tags
        '-1,1,1,1,1,1,0,0,0,-1'
    """
    require_type("settings", settings, TagSettings)
    game = CountedGame.checked("hi-lo", rules, shoe)
    if shoe.running_count:
        raise SettingError("running_count", "cannot be evolved for. The search uses true counts.")
    seed = choose_seed(seed)
    stored = {"rules": rules, "shoe": shoe, "evolution": settings}
    manifest = Manifest(
        kind=RUN_KIND,
        settings={name: each.model_dump() for name, each in stored.items()},
        seed=seed,
        rules_version=RULES_VERSION,
    )
    with (
        thread_workers(workers) as pool,
        contextlib.nullcontext() if out is None else start_run(out, manifest) as run,
    ):
        return _run_to_end(game, settings, seed, run, pool, progress)


def resume_count_evolution(run: Run, workers: int, progress: OnProgress) -> CountEvolution:
    """Continue a reopened run. The search is quick, so it is repeated. The trials are kept."""
    if run.is_finished:
        return run.result(CountEvolution)
    run.require_rules(RULES_VERSION)
    stored = run.manifest.settings
    with stored_settings(run.folder):
        game = CountedGame.checked(
            "hi-lo", Rules(**stored["rules"]), ShoeSettings(**stored["shoe"])
        )
        settings = TagSettings(**stored["evolution"])
    with thread_workers(workers) as pool:
        return _run_to_end(game, settings, run.manifest.seed, run, pool, progress)


def search_tags(
    model: LinearModel, settings: TagSettings, seed: int
) -> tuple[list[int], list[float]]:
    """Return the fittest tags that were met, and the best fitness so far after each generation."""
    genome = Genome(np.full(CARDS, 2 * settings.level + 1, np.uint8), np.ones(CARDS))
    population = random_population(genome, settings, stream_key(seed, "breed", 1))
    best_tags: list[int] = []
    best, history = -np.inf, []
    for number in range(1, settings.generations + 1):
        distinct, copy_of = np.unique(population, axis=0, return_inverse=True)
        tags = distinct.astype(np.int64) - settings.level
        by_card = tags_by_card(tags.astype(float))
        scores = model.scores(by_card)
        imbalance = np.abs(by_card @ ONE_DECK) * settings.balanced
        allowed = np.where((imbalance == 0) & (np.ptp(tags, axis=1) > 0), scores, -np.inf)
        if allowed.max() > best:
            best_tags, best = tags[allowed.argmax()].tolist(), float(allowed.max())
        history.append(best if best_tags else float(scores.min()))
        # A penalty, unlike a ban, lets the search cross unbalanced tags on its way.
        fitness = (
            scores - _PENALTY_FOR_IMBALANCE * np.abs(scores).max() * imbalance / ONE_DECK.max()
        )
        key = stream_key(seed, "breed", number + 1)
        population = breed(population, fitness[copy_of.ravel()], genome, settings, key)
    if not best_tags:
        raise RunError("no balanced tags were met. Use a larger population, or more generations.")
    return best_tags, history


def _run_to_end(
    game: CountedGame,
    settings: TagSettings,
    seed: int,
    run: Run | None,
    workers: Workers,
    progress: OnProgress,
) -> CountEvolution:
    trials = list(run.records(SystemTrial)) if run and run.begin() else []
    model = LinearModel(game, settings.spread, workers)
    tags, history = search_tags(model, settings, seed)
    systems = [counting_system(tags), *map(counting_system, NAMED_TAGS)]
    for system in systems[len(trials) :]:
        played = dataclasses.replace(game, system=system)
        shoes = CountingStrategy.named(played, None, "all", workers).new_shoe()
        table = simulate_table(shoes, stream_key(seed, "shoes"), settings.rounds, workers)
        found = outlook(table, BetSettings(spread=settings.spread))
        (model_score,) = model.scores(system.by_card[None]).tolist()
        trials.append(
            SystemTrial(
                system.name,
                system.tag_text,
                model_score,
                found.score,
                found.score_stderr,
                found.ramp,
            )
        )
        if run:
            run.log(dataclasses.asdict(trials[-1]))
            run.save({"trials": np.array(len(trials))})
        progress(Progress(len(trials), len(systems), system.name))

    winner, *named = trials
    folder = run.folder if run else None
    result = CountEvolution(
        winner, tuple(named), tuple(history), game.rules, game.shoe, settings, seed, folder
    )
    if run:
        run.finish(result.to_json())
    return result
