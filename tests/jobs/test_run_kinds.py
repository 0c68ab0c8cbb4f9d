"""A new kind of run is one module, like the first half of this one, and a line in the registry."""

import pkgutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import upcard
from upcard.core.progress import Progress, ignore_progress
from upcard.core.results import json_of
from upcard.core.seeds import stream_key
from upcard.jit.streams import uniforms
from upcard.jobs import registry
from upcard.jobs.run_kind import RunKind
from upcard.runtime.manifests import Manifest
from upcard.runtime.runs import start_run


@dataclass(frozen=True)
class Flips:
    heads: int
    seed: int
    run: Path

    def to_json(self):
        return json_of(self)


def flip_coins(thousands, *, out, seed, progress=ignore_progress):
    manifest = Manifest(kind=FLIPS.name, settings={"steps": thousands}, seed=seed, rules_version=1)
    with start_run(out, manifest) as run:
        return complete(run, progress)


def complete(run, progress):
    if run.is_finished:
        return run.result(Flips)
    saved = run.begin()
    done, heads = saved["counts"].tolist() if saved else (0, 0)
    steps, seed = run.manifest.settings["steps"], run.manifest.seed
    for step in range(done, steps):
        heads += int((uniforms(stream_key(seed, "flips", step), 1000) < 0.5).sum())
        run.log({"heads": heads})
        run.commit({"counts": np.array([step + 1, heads])})
        progress(Progress(step + 1, steps))
    result = Flips(heads, seed, run.folder)
    run.finish(result.to_json())
    return result


FLIPS = RunKind(name="flips", resume=lambda run, options: complete(run, options.progress))


def test_it_is_resumed_printed_and_reported_like_any_other(cli, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setitem(registry.RUN_KINDS, FLIPS.name, f"{__name__}:FLIPS")
    whole = flip_coins(3, out="whole", seed=1)
    with pytest.raises(KeyboardInterrupt):
        flip_coins(3, out="cut", seed=1, progress=interrupt)
    assert "The run is interrupted" in upcard.report("cut").read_text("utf-8")
    assert str(whole.heads) in cli("resume cut").stdout
    assert cli.json("resume cut")["heads"] == whole.heads
    assert f"<dd>{whole.heads}</dd>" in upcard.report("cut").read_text("utf-8")


def test_a_kind_that_this_version_lacks_is_named(cli):
    flip_coins(1, out="run", seed=1)
    assert 'of the kind "flips"' in cli.error("resume run")


def test_each_kind_is_listed_under_its_own_name():
    kinds = map(pkgutil.resolve_name, registry.RUN_KINDS.values())
    assert [kind.name for kind in kinds] == list(registry.RUN_KINDS)
