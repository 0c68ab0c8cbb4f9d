"""Every kind of run. A new kind is a module that defines a `RunKind`, and one entry here."""

import pkgutil

from upcard.core.errors import InputError, quoted
from upcard.jobs.run_kind import RunKind
from upcard.runtime.runs import Run

RUN_KINDS = {
    "auction-train": "upcard.jobs.blueprint_training:AUCTION_TRAINING",
    "blackjack-count": "upcard.jobs.counting:COUNT",
    "blackjack-evolve": "upcard.jobs.evolution:EVOLUTION",
    "blackjack-evolve-count": "upcard.jobs.counting:COUNT_EVOLUTION",
    "blueprint-train": "upcard.jobs.blueprint_training:BLUEPRINT_TRAINING",
    "cfr-train": "upcard.jobs.cfr_training:CFR_TRAINING",
    "exploit-exact": "upcard.jobs.exact_exploitation:EXACT_EXPLOITATION",
    "exploit-lbr": "upcard.jobs.lbr_exploitation:LBR_EXPLOITATION",
    "exploit-learned": "upcard.jobs.learned_exploitation:LEARNED_EXPLOITATION",
    "leaves-train": "upcard.jobs.leaf_training:LEAF_TRAINING",
    "match": "upcard.jobs.matches:MATCH",
    "review": "upcard.jobs.reviewing:REVIEW",
    "self-play": "upcard.jobs.selfplay_training:SELF_PLAY_TRAINING",
    "solve": "upcard.jobs.solve:SOLVE",
    "solve-flops": "upcard.jobs.flops:FLOPS",
    "toepen-train": "upcard.jobs.dqn_training:DQN_TRAINING",
    "tournament": "upcard.jobs.matches:TOURNAMENT",
}
"""Where each kind is defined, by its name. A run loads only its own."""


def kind_of(run: Run) -> RunKind:
    """Return the kind that a run's `run.json` names."""
    if run.manifest.kind not in RUN_KINDS:
        raise InputError(
            f"{run.folder} is a run of the kind {quoted(run.manifest.kind)}, "
            "which this version of upcard does not know."
        )
    kind: RunKind = pkgutil.resolve_name(RUN_KINDS[run.manifest.kind])
    return kind
