"""What a training of the value networks returns."""

import dataclasses
from pathlib import Path
from typing import Any

from upcard.poker.value_network.network_file import NETWORKS_FILE
from upcard.poker.value_network.training.settings import LeafSettings


@dataclasses.dataclass(frozen=True)
class HeldOutError:
    """How far one network is from its examples, on boards that it was not fitted on.

    Errors are the mean absolute error in a hand's EV, in pots. They are None if a very small
    training has too few such boards.

    Attributes:
        round: The round of the training.
        network: Its name, such as "turn end".
        states: The belief states that were made for it, with those that were held out.
        error: The network's error.
        stderr: The standard error of that.
        equity_error: The error of taking a hand to be worth its equity, as the leaf "allin" does.
    """

    round: int
    network: str
    states: int
    error: float | None
    stderr: float | None
    equity_error: float | None


@dataclasses.dataclass(frozen=True)
class LeafTraining:
    """The result of `train_leaves`.

    Attributes:
        errors: Those of the finished networks, from the river's to the flop's.
        seconds: The time that it took.
        settings: The settings that were used.
        seed: The seed that was used.
        run: The run's folder, which a spot or `expert` takes as `networks`.
    """

    errors: tuple[HeldOutError, ...]
    seconds: float
    settings: LeafSettings
    seed: int
    run: Path

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard train leaves --json` prints."""
        return {
            "method": "leaves",
            "errors": list(map(dataclasses.asdict, self.errors)),
            "seconds": self.seconds,
            "settings": self.settings.model_dump(),
            "seed": self.seed,
            "run": str(self.run.absolute()),
            "weights": str(self.run.absolute() / NETWORKS_FILE),
        }
