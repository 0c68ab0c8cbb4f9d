"""Deciding whether a job's bots and game run in a supervised process, and calling them there."""

import contextlib
import copy
import functools
import inspect
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from upcard.arena.guards import Guard
from upcard.catalog import Factory
from upcard.catalog.lookup import names_a_file
from upcard.core.bot import Bot
from upcard.core.errors import InputError, InputWarning, RunError, warn_about_input
from upcard.core.game import Game
from upcard.core.progress import OnProgress, Progress, ignore_progress
from upcard.runtime import activity
from upcard.runtime.supervision import CannotReceiveError, ProcessLostError, Supervisor
from upcard.runtime.tracebacks import what_went_wrong
from upcard.runtime.worker_processes import can_be_sent

DECISION_SECONDS = 10.0

_Result = TypeVar("_Result")


def needs_supervision(given: Sequence[Any], *, objects_stay: bool) -> bool:
    """Return whether some games and bots, as the user gave them, include the user's own Python.

    If `objects_stay`, an object of the user's keeps them all in this process, where whatever it
    changes can be seen. So does one that cannot be pickled.
    """
    objects = [each for each in given if not isinstance(each, str | os.PathLike)]
    has_own_objects = not all(map(_is_upcards, objects))
    if has_own_objects and objects_stay:
        return False
    return (has_own_objects or any(map(names_a_file, given))) and can_be_sent(objects)


@contextlib.contextmanager
def prepared(
    prepare: Callable[[], _Result], seconds: float, progress: OnProgress = ignore_progress
) -> Iterator[tuple[_Result, Supervisor | None]]:
    """Yield what `prepare` gives in a supervised process, and the supervisor for further work.

    It runs here instead, and there is no supervisor, if `seconds` is 0 or a child cannot load it.
    """
    if seconds:
        with Supervisor(seconds, progress) as supervisor:
            try:
                result = supervisor.call(prepare)
            except CannotReceiveError:
                pass
            else:
                yield result, supervisor
                return
    yield prepare(), None


def ask_supervised(
    ask: Callable[[], _Result], game: Any, bot: Any, progress: OnProgress = ignore_progress
) -> _Result:
    """Return what `ask` gives. It must make its bots by `guarded`, which times their calls.

    Wherever it runs, its warnings come out here, and so does what it gives to a `RelayedProgress`.
    """
    seconds = DECISION_SECONDS if needs_supervision([game, bot], objects_stay=True) else 0
    try:
        with prepared(functools.partial(_with_warnings, ask), seconds, progress) as (answer, _):
            result, messages = answer
    except ProcessLostError as lost:
        message = f"{bot} {lost.what_happened}." if lost.doing.step > 0 else str(lost)
        raise RunError(message) from None
    for message in messages:
        warn_about_input(message)
    return result


def _with_warnings(ask: Callable[[], _Result]) -> tuple[_Result, list[str]]:
    """Call `ask`, and in a supervised process keep its warnings about the input for the parent."""
    if not activity.is_shared():
        return ask(), []
    with warnings.catch_warnings(record=True, action="ignore") as caught:
        warnings.simplefilter("always", InputWarning)
        return ask(), list(dict.fromkeys(str(each.message) for each in caught))


class RelayedProgress:
    """A progress callback that can be sent to a supervised process, whose parent then gets it."""

    def __init__(self, progress: OnProgress) -> None:
        self._progress = progress

    def __call__(self, progress: Progress) -> None:
        self._progress(progress)

    def __reduce__(self) -> tuple[Any, ...]:
        return RelayedProgress, (activity.report,)


def guarded(factory: Factory, instance: int = 0) -> Callable[[], Bot]:
    """Return a factory whose bots' calls are timed, if they are the user's own code."""
    make_bot = functools.partial(factory, instance)
    if factory.is_users_code and activity.is_shared():
        return functools.partial(Guard(0).make, make_bot)
    return make_bot


@contextlib.contextmanager
def started(factory: Factory, game: Game, instance: int = 0) -> Iterator[Bot]:
    """Yield a `guarded` bot that is ready to be asked about a game, and close it afterwards."""
    bot = guarded(factory, instance)()
    try:
        try:
            bot.start(copy.copy(game))
        except (InputError, KeyboardInterrupt):
            raise
        except BaseException as error:
            raise RunError(f"{factory.name} failed to start: {what_went_wrong(error)}") from None
        yield bot
    finally:
        with contextlib.suppress(Exception):  # Its answers stand, however it ends.
            bot.close()


def _is_upcards(given: Any) -> bool:
    defined = given if inspect.isclass(given) or inspect.isfunction(given) else type(given)
    return str(defined.__module__).startswith("upcard.")
