"""The games that the blueprint's tests train, and a quick way to train one without a run."""

import functools

import upcard
from tests.evaluation.variants import PassACard, TellSuit
from tests.samples import ROOT
from upcard import poker
from upcard.poker import Betting, CardAuction, Dealing, Deck, Discard, MccfrSettings, Repeat
from upcard.poker.blueprint.trainer import BlueprintTrainer, build_abstract_game, survey
from upcard.runtime.executors import thread_workers

_FLOP = Dealing(3, "board"), Betting(1)
_MADE_UP = {
    "bids first": lambda: poker.Variant(
        [Dealing(1, "hands"), CardAuction(), Betting(1), *_FLOP, CardAuction(), Betting(0)],
        stack=(60, 90),
        ante=2,
        blinds=(1, 2),
    ),
    "passing": lambda: poker.Variant(
        [Dealing(3, "hands"), Betting(0), PassACard(), TellSuit(), *_FLOP, Discard(2), Betting(0)]
    ),
    "limit": lambda: poker.Variant(
        [
            *(Dealing(2, "hands"), Betting(0, size=2), Dealing(2, "board")),
            Repeat([Dealing(1, "board"), Betting(1, size=4, max_bets=3)], "black"),
        ],
        stack=30,
        deck=Deck("9TJQKA", 3),
    ),
}
GAMES = (
    *("holdem", "auction", "toss", "bounty", "swap", "blood-river", "leduc", "holdem:stack=2"),
    *("examples/auction_for_a_look.py", "examples/secret_ranks.py", *_MADE_UP),
)
SMALL = MccfrSettings(deals=1024, buckets=8, rollouts=8000, opens=(1,), bets=(0.5, 1))


@functools.cache
def game_named(name):
    if name in _MADE_UP:
        return _MADE_UP[name]()
    return upcard.load_game(str(ROOT / name) if name.endswith(".py") else name)


def trained(game, settings, seed=1):
    settings = settings.completed(workers=1)
    abstract = build_abstract_game(game, survey(game, settings, seed), settings, seed, lambda: None)
    trainer = BlueprintTrainer(game, abstract, settings, seed)
    with thread_workers(1) as workers:
        trainer.train(settings.deals, 10**9, workers)
    return trainer.blueprint()


@functools.cache
def small_blueprint(name):
    return trained(game_named(name), SMALL)


def champion_with(blueprint, folder, options="adapt=false,lock=false"):
    blueprint.write(folder / "blueprint.npz")
    return f"champion:weights={folder / 'blueprint.npz'},{options}"
