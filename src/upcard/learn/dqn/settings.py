"""The settings of a DQN."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from upcard.core.errors import SettingError
from upcard.core.settings import Settings, between

Activation = Literal["relu", "elu"]
_Positive = Annotated[float, Field(gt=0)]
_Share = Annotated[float, Field(ge=0, le=1)]
_Count = Annotated[int, between(1, 10**12)]
_PAIRS = ("temperature", "learning_rate")
_STEPS_A_ROW_MAY_WAIT = 64


class DqnSettings(Settings):
    """A *step* is one decision in one game. A pair of values falls evenly from first to second."""

    steps: _Count | None = 25_000_000
    games: _Count | None = None
    seconds: _Positive | None = None
    """Training ends at the first of these three limits. One in seconds does not repeat exactly."""
    anneal_steps: _Count | None = None
    """Over how many steps the pairs fall, after the warm-up. By default, over the whole run."""

    hidden: Annotated[
        tuple[Annotated[int, between(2, 4096)], ...], Field(min_length=1, max_length=8)
    ] = (192, 128)
    activation: Activation = "relu"
    dueling: bool = True
    """Half of the last layer gives the state's value, and half each action's advantage."""
    double: bool = True
    """The online network picks the next action, and the target network values it."""
    boltzmann: bool = True
    """Off, it explores by epsilon-greedy, with the temperature as epsilon."""
    temperature: tuple[_Positive, _Positive] = (0.25, 0.02)
    learning_rate: tuple[_Positive, _Positive] = (2e-3, 5e-5)

    games_at_once: Annotated[int, between(1, 2**16)] = 2048
    updates: Annotated[int, between(1, 4096)] = 4
    """After each step of all the games."""
    batch: Annotated[int, between(1, 2**14)] = 512
    replay: Annotated[int, between(64, 10**7)] = 500_000
    warm_up: Annotated[int, between(0, 10**9)] = 20_000
    """Random steps before the first update."""
    target_rate: Annotated[float, Field(gt=0, le=1)] = 0.02
    """How far each update moves the target network toward the online one."""
    average_rate: Annotated[float, Field(gt=0, le=1)] = 1e-4
    """The same for the network that is the result. At 1 it is simply the last."""
    pool: _Share = 0.25
    """The share of self-play games in which one seat is a past self."""
    pool_temperature: _Positive = 0.6
    """A past self explores this much throughout, so that loose play is not forgotten."""
    epoch_steps: _Count = 1_000_000
    """Between checkpoints."""

    @model_validator(mode="before")
    @classmethod
    def _settle(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Another limit replaces that on steps, and one number stands for a pair."""
        unlimited = {"steps": None} if given.get("games") or given.get("seconds") else {}
        level = [name for name in _PAIRS if isinstance(given.get(name), int | float)]
        return unlimited | given | {name: (given[name],) * 2 for name in level}

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if not (self.steps or self.games or self.seconds):
            raise SettingError("steps", "must be set, unless games or seconds is.")
        # A row waits for its seat's next decision, and must not be overwritten meanwhile.
        if self.replay < (least := _STEPS_A_ROW_MAY_WAIT * self.games_at_once):
            raise SettingError(
                "replay", f"must be at least {least:,} for {self.games_at_once:,} games at once."
            )
        return self
