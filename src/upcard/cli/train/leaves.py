"""`upcard train leaves`: the value networks of a depth-limited solve."""

from typing import Annotated

from upcard.cli import output
from upcard.cli.options import (
    ClusterOption,
    Json,
    RunFolder,
    Seed,
    WorkersOption,
    flag,
    given_flags,
)
from upcard.core.errors import SettingError


def leaves(
    minutes: Annotated[
        float | None, flag("M", "Choose the states so that it takes about this long.")
    ] = None,
    states: Annotated[
        int | None, flag("N", "Belief states for the river's network.", default="24000")
    ] = None,
    rounds: Annotated[
        int | None, flag("N", "Rounds of training for all the networks.", default="2")
    ] = None,
    epochs: Annotated[int | None, flag("N", "Passes over the examples.", default="20")] = None,
    seed: Seed = None,
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
    out: RunFolder = None,
    as_json: Json = False,
) -> None:
    """Train the value networks that estimate a poker solve's leaves."""
    from upcard import poker
    from upcard.display.training import leaves_summary
    from upcard.poker.value_network.training.settings import states_in
    from upcard.runtime.executors import worker_count

    if minutes is not None:
        if states is not None:
            raise SettingError("minutes", "chooses the states, so give only one of the two.")
        states = states_in(minutes, worker_count(workers))
    flags = given_flags({"states": states, "rounds": rounds, "epochs": epochs})
    settings = poker.LeafSettings(**flags)
    with output.running("Training", out, "train") as (folder, progress):
        result = poker.train_leaves(
            settings, out=folder, seed=seed, workers=workers, cluster=cluster, progress=progress
        )
    output.report_run(result, leaves_summary, as_json=as_json)
