"""What a blueprint's training returns, and what it measures as it goes."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from upcard.core.results import json_of
from upcard.runtime.run_files import BLUEPRINT_FILE


@dataclass(frozen=True)
class StrengthCheck:
    """How strong a blueprint was at one point of its training. Amounts are in chips a hand.

    Attributes:
        deals: How many deals it had trained on.
        opponent: The fixed bot that it played.
        mean: What it won from that bot.
        stderr: The standard error of that.
        lbr: What a local best response won from it, which is a lower bound on its exploitability.
        lbr_stderr: The standard error of that.
    """

    deals: int
    opponent: str
    mean: float
    stderr: float
    lbr: float
    lbr_stderr: float


@dataclass(frozen=True)
class BlueprintTraining:
    """A finished training. Its folder can be given as a bot: `champion` with this blueprint.

    Attributes:
        game: The game, as it was named.
        deals: How many deals it trained on, with those of any run that it went on from.
        seconds: How long it trained, including the time before any resume.
        choices: The size of the abstract game: the number of actions in all infosets.
        settings: Its settings, as a dictionary, with all that was chosen for it.
        seed: The seed of the deals and of the sampling.
        run: The run's folder.
        method: Always "blueprint".
        strength: Its measurements, the earliest first. A very short training has none.
    """

    game: str
    deals: int
    seconds: float
    choices: int
    settings: dict[str, Any]
    seed: int
    run: Path
    method: str = "blueprint"
    strength: list[StrengthCheck] = field(default_factory=list)

    @property
    def weights(self) -> Path:
        """The blueprint's file, which `champion` takes as its option `weights`."""
        return self.run / BLUEPRINT_FILE

    def to_json(self) -> dict[str, Any]:
        """Return what `upcard train --json` prints."""
        return json_of(self) | {"weights": str(self.weights.absolute())}
