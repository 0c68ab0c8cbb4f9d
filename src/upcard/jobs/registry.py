"""Every kind of run. A new kind is a module that defines a `RunKind`, and one entry here."""

from upcard.core.errors import InputError, quoted
from upcard.jobs.blueprint_training import AUCTION_TRAINING, BLUEPRINT_TRAINING
from upcard.jobs.cfr_training import CFR_TRAINING
from upcard.jobs.counting import COUNT, COUNT_EVOLUTION
from upcard.jobs.dqn_training import DQN_TRAINING
from upcard.jobs.evolution import EVOLUTION
from upcard.jobs.exact_exploitation import EXACT_EXPLOITATION
from upcard.jobs.flops import FLOPS
from upcard.jobs.lbr_exploitation import LBR_EXPLOITATION
from upcard.jobs.leaf_training import LEAF_TRAINING
from upcard.jobs.learned_exploitation import LEARNED_EXPLOITATION
from upcard.jobs.matches import MATCH, TOURNAMENT
from upcard.jobs.reviewing import REVIEW
from upcard.jobs.run_kind import RunKind
from upcard.jobs.selfplay_training import SELF_PLAY_TRAINING
from upcard.jobs.solve import SOLVE
from upcard.runtime.runs import Run

RUN_KINDS = [
    AUCTION_TRAINING,
    BLUEPRINT_TRAINING,
    CFR_TRAINING,
    COUNT,
    COUNT_EVOLUTION,
    DQN_TRAINING,
    EVOLUTION,
    EXACT_EXPLOITATION,
    FLOPS,
    LBR_EXPLOITATION,
    LEAF_TRAINING,
    LEARNED_EXPLOITATION,
    MATCH,
    REVIEW,
    SELF_PLAY_TRAINING,
    SOLVE,
    TOURNAMENT,
]


def kind_of(run: Run) -> RunKind:
    """Return the kind that a run's `run.json` names."""
    for kind in RUN_KINDS:
        if kind.name == run.manifest.kind:
            return kind
    raise InputError(
        f"{run.folder} is a run of the kind {quoted(run.manifest.kind)}, "
        "which this version of upcard does not know."
    )
