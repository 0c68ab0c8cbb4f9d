"""`train_leaves`: making examples and fitting each network in turn, as a run.

The checkpoint has the networks of the finished stages. The examples of the present stage are in
the folder `examples`, with a file for each chunk, until its network is fitted.
"""

import contextlib
import dataclasses
import functools
import shlex
import shutil
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from upcard.core.errors import InputError, require_type
from upcard.core.extras import needs_extra
from upcard.core.progress import OnProgress, Progress, ignore_progress
from upcard.core.seeds import Key, choose_seed, stream_key
from upcard.poker.value_network.network import ValueNetwork
from upcard.poker.value_network.network_file import (
    NETWORKS_FILE,
    STREET_EDGES,
    StreetEdge,
    ValueNetworks,
)
from upcard.poker.value_network.training.examples import BYTES_PER_STATE, Examples, make_examples
from upcard.poker.value_network.training.results import HeldOutError, LeafTraining
from upcard.poker.value_network.training.settings import LeafSettings, TrainingStage
from upcard.runtime.checkpoints import (
    Checkpoint,
    json_array,
    json_in,
    read_checkpoint,
    write_checkpoint,
)
from upcard.runtime.cluster import cluster_at
from upcard.runtime.executors import Workers, even_chunks, worker_count
from upcard.runtime.files import PathLike
from upcard.runtime.manifests import Manifest, stored_settings
from upcard.runtime.memory import require_memory
from upcard.runtime.runs import Run, start_run
from upcard.runtime.worker_processes import process_workers

RUN_KIND = "leaves-train"
RULES_VERSION = 1

_EXAMPLES_FOLDER = "examples"
_STATES_IN_A_CHUNK = 64
_COPIES_OF_EXAMPLES = 3
_SHARE_OF_FITTING = 0.2
"""Of a stage's time, for the progress that is shown."""
_DEFAULT_SETTINGS = LeafSettings()


def train_leaves(
    settings: LeafSettings = _DEFAULT_SETTINGS,
    *,
    out: PathLike,
    seed: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    progress: OnProgress = ignore_progress,
) -> LeafTraining:
    """Train the value networks of the leaf "network" on upcard's own solves. It needs JAX.

    Args:
        settings: The size of the training. The default is that of the shipped networks.
        out: The folder for the run, from which `upcard.resume` can continue it.
        seed: Decides every random draw. With None, a seed is chosen and reported.
        workers: The number of processes, which does not change the result. None uses every core.
        cluster: The address of a Dask scheduler. If it is given, the examples are made there.
        progress: Is called after each chunk of work.

    Returns:
        Each network's error on held-out boards, and the folder that has the networks.

    Raises:
        InputError: An argument is out of range, the examples would not fit in memory, the extra
            `train` is missing, or `out` cannot be used for a new run.

    Example:
        >>> tiny = train_leaves(LeafSettings(states=16, rounds=1, epochs=1), out="tiny", workers=1)
        >>> [each.network for each in tiny.errors]
        ['river start', 'turn end', 'turn start', 'flop end']
    """
    require_type("settings", settings, LeafSettings)
    seed, workers = choose_seed(seed), worker_count(workers)
    _require_jax_and_memory(settings)
    manifest = Manifest(
        kind=RUN_KIND, settings=settings.model_dump(), seed=seed, rules_version=RULES_VERSION
    )
    with cluster_at(cluster) as connected, start_run(out, manifest) as run:
        return resume_leaves(run, workers, progress, connected)


def resume_leaves(
    run: Run, workers: int, progress: OnProgress, cluster: Workers | None
) -> LeafTraining:
    """Take a run to its end, or return its result if it is finished."""
    if run.is_finished:
        return run.result(LeafTraining)
    run.require_rules(RULES_VERSION)
    with stored_settings(run.folder):
        settings = LeafSettings(**run.manifest.settings)
    _require_jax_and_memory(settings)
    with _solving_workers(workers, cluster) as pool:
        return _LeafTrainer(run, settings, pool, workers, progress).complete()


def _require_jax_and_memory(settings: LeafSettings) -> None:
    with needs_extra("train", "training value networks"):
        import upcard.poker.value_network.training.fitting  # noqa: F401
    per_state = _COPIES_OF_EXAMPLES * BYTES_PER_STATE
    require_memory(
        "this training",
        per_state * settings.states,
        lambda free: f"One of {free // per_state:,} states would fit.",
    )


@contextlib.contextmanager
def _solving_workers(workers: int, cluster: Workers | None) -> Iterator[Workers]:
    """Open processes, since much of a small solve's time is spent in Python."""
    if cluster or workers == 1:
        yield cluster or Workers()
    else:
        with process_workers(workers) as processes:
            yield processes


class _LeafTrainer:
    def __init__(
        self, run: Run, settings: LeafSettings, pool: Workers, cores: int, progress: OnProgress
    ) -> None:
        self._run, self._settings, self._stages = run, settings, settings.stages()
        self._pool, self._cores, self._progress = pool, cores, progress
        self._networks, self._errors, seconds = ValueNetworks.zeros(), [], 0.0
        if saved := run.begin():
            self._networks, seconds = ValueNetworks.from_arrays(saved), float(saved["seconds"])
            self._errors = [HeldOutError(**each) for each in json_in(saved["errors"])]
        self._started = time.monotonic() - seconds

    def complete(self) -> LeafTraining:
        run, seed = self._run, self._run.manifest.seed
        for stage in self._stages[len(self._errors) :]:
            chunks = self._examples(stage)
            network = self._fitted(stage, Examples.joined(chunks))
            self._networks = ValueNetworks({**self._networks.by_edge, stage.edge: network})
            self._errors.append(_held_out_error(stage, network, chunks))
            run.log(dataclasses.asdict(self._errors[-1]))
            self._save()
            shutil.rmtree(run.path_to_write(_EXAMPLES_FOLDER))
        command = ["upcard", "train", "leaves", "--seed", str(seed), *self._settings.flags()]
        self._networks._replace(command=shlex.join(command)).write(run.path_to_write(NETWORKS_FILE))
        last_errors = tuple(self._errors[-len(STREET_EDGES) :])
        seconds = time.monotonic() - self._started
        result = LeafTraining(last_errors, seconds, self._settings, seed, run.folder)
        run.finish(result.to_json())
        return result

    def _save(self) -> None:
        errors = json_array(list(map(dataclasses.asdict, self._errors)))
        seconds = np.array(time.monotonic() - self._started)
        self._run.save(self._networks.to_arrays() | {"errors": errors, "seconds": seconds})

    def _examples(self, stage: TrainingStage) -> list[Examples]:
        """Return a stage's chunks. It makes and stores those that are missing or damaged."""
        sizes = [len(chunk) for chunk in even_chunks(stage.states, _STATES_IN_A_CHUNK)]
        keys = [self._key(stage, number) for number in range(len(sizes))]
        self._run.path_to_write(_EXAMPLES_FOLDER).mkdir(exist_ok=True)
        chunks: dict[Key, Examples] = {}
        for key in keys:
            with contextlib.suppress(InputError):
                chunks[key] = Examples(**read_checkpoint(self._path_of(key), str(key)).arrays)
        missing = [(key, size) for key, size in zip(keys, sizes, strict=True) if key not in chunks]
        make = functools.partial(_make_chunk, self._networks, stage.edge)
        for _, (key, chunk) in self._pool.as_finished(make, missing):
            write_checkpoint(self._path_of(key), Checkpoint(chunk._asdict(), 0, 0), str(key))
            chunks[key] = chunk
            if self._run.is_stale:
                self._save()
            self._report(stage, "solving", (1 - _SHARE_OF_FITTING) * len(chunks) / len(keys))
        return [chunks[key] for key in keys]

    def _fitted(self, stage: TrainingStage, examples: Examples) -> ValueNetwork:
        from upcard.learn.cores import limited_cores
        from upcard.poker.value_network.training.fitting import fit_network

        def report(share: float) -> None:
            self._report(stage, "fitting", 1 - _SHARE_OF_FITTING * (1 - share))

        if not examples.is_held_out.all():
            examples = examples.select(~examples.is_held_out)
        with limited_cores(self._cores):
            return fit_network(examples, self._settings.epochs, self._key(stage, "fit"), report)

    def _key(self, stage: TrainingStage, purpose: int | str) -> Key:
        return stream_key(self._run.manifest.seed, stage.round, stage.edge.name, purpose)

    def _path_of(self, key: Key) -> Path:
        return self._run.path_to_write(_EXAMPLES_FOLDER) / f"{key:016x}.safetensors"

    def _report(self, stage: TrainingStage, work: str, share: float) -> None:
        states = [each.states for each in self._stages]
        done = sum(states[: len(self._errors)]) + int(share * stage.states)
        note = f"round {stage.round}, {stage.edge.name}: {work}"
        self._progress(Progress(done, sum(states), note))


def _make_chunk(
    networks: ValueNetworks, edge: StreetEdge, key_and_size: tuple[Key, int]
) -> tuple[Key, Examples]:
    key, size = key_and_size
    return key, make_examples(networks, edge, size, key)


def _held_out_error(
    stage: TrainingStage, network: ValueNetwork, chunks: Sequence[Examples]
) -> HeldOutError:
    """Return a network's error. Examples of one board are alike, so the sample is the chunks."""
    from upcard.poker.value_network.training.fitting import errors

    held_out = [chunk.select(chunk.is_held_out) for chunk in chunks if chunk.is_held_out.any()]
    if len(held_out) < 2:
        return HeldOutError(stage.round, stage.edge.name, stage.states, None, None, None)
    examples, counts = Examples.joined(held_out), np.array([len(each.scales) for each in held_out])
    by_example = np.abs(errors(network, examples)).mean(axis=1)
    sums = np.add.reduceat(by_example, counts.cumsum() - counts)
    mean = float(by_example.mean())
    stderr = float(np.std(sums - mean * counts, ddof=1) / counts.mean() / len(counts) ** 0.5)
    equity_error = float(np.abs(examples.corrections).mean())
    return HeldOutError(stage.round, stage.edge.name, stage.states, mean, stderr, equity_error)
