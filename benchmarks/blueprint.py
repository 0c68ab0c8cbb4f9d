"""The speed of MCCFR beside the trainer of format 1, and what each learns in the same time."""

import tempfile
from pathlib import Path
from typing import Any

import upcard
from benchmarks.harness import Bench, heading, mean_and_error, row
from upcard.poker import BlueprintSettings, MccfrSettings

_SEED = 5001
_MINUTES = 1.5
_HANDS = 20_000
_BLUEPRINT_ALONE = "river=false,adapt=false,lock=false"


def study(bench: Bench) -> None:
    """Train Auction Hold'em on one core with the same bet sizes, and play the results."""
    older = BlueprintSettings(seconds=60 * _MINUTES)
    sizes = {name: getattr(older, name) for name in ("opens", "reraises", "bets", "raises")}
    general = MccfrSettings(minutes=_MINUTES, measure=False, **sizes)
    trainings: dict[str, Any] = {
        "Format 1": older,
        "Any variant": general,
        "Any variant, `--prune 0 --explore 0.5`": general.replace(prune=0, explore=0.5),
    }
    heading("Trainer", "Deals a second", "Chips a hand against the first")
    with tempfile.TemporaryDirectory() as folder:
        for number, settings in enumerate(trainings.values()):  # This compiles the kernels.
            upcard.train("auction", settings.replace(deals=1), out=Path(folder, f"warm-{number}"))
        bots = []
        for number, (name, settings) in enumerate(trainings.items()):
            out = Path(folder, str(number))
            result: Any = upcard.train("auction", settings, out=out, seed=_SEED, workers=1)
            bots.append(f"{out}:{_BLUEPRINT_ALONE}")
            margin = ""
            if number:
                played = upcard.match("auction", bots[-1], bots[0], _HANDS, aivat=False, seed=_SEED)
                margin = mean_and_error(played.mean, played.stderr)
            row(name, f"{result.deals / result.seconds:,.0f}", margin)
