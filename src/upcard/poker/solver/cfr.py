"""Vector-form counterfactual regret minimisation (CFR), with an exact best response.

CFR is from Zinkevich, Johanson, Bowling and Piccione (2007), "Regret Minimization in Games with
Incomplete Information". Here a pass traverses the public tree, and each node has a vector with an
element for each private hand, as in Johanson, Waugh, Bowling and Zinkevich (2011), "Accelerating
Best Response Calculation in Large Extensive Games". A pass computes the counterfactual values v of
one player, the traverser, from the reach probabilities of its opponent:

    at a terminal node:           v(h) = sum of reach(h') * payoff(h, h') over the unblocked h'
    at a chance node:             v(h) = sum of chance(b) * v(h, b) over the next boards b
    at the opponent's decision:   v(h) = sum of v(h, a) over the actions a
    at the traverser's decision:  v(h) = sum of strategy(h, a) * v(h, a)

The regret of an action is v(h, a) - v(h), and `learn.cfr` says how regrets accumulate. A best
response takes the greatest v(h, a) in the last line. The mean of what the two best responses gain
against the average strategies is their exploitability.

Departures from the first paper:

- Updates alternate, as in CFR+. An iteration is a pass for player 0 and then one for player 1.
- A player's strategy sums are updated in the other player's pass, which computes its reach anyway.
- With `lookahead`, the value that a decision passes up is not that of the strategy just played, but
  lies part of the way towards that of its next strategy. Earlier decisions then learn in the same
  pass what later ones have learnt. We know of no proof that this converges, but the exploitability
  is measured in any case.
- Only one board of each orbit under suit isomorphism is solved.
- Nodes may be locked to given frequencies, and the tree may end in leaves at a depth limit.

Nothing is sampled or pruned, so a solve is deterministic. The arrays that `Solver` takes and
returns go by hand index.
"""

import functools
import itertools
import queue
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from upcard.jit.kernels import entry_point
from upcard.jit.simd_floats import LANES, FloatArray, StoredFloats, aligned_zeros, narrowed, widened
from upcard.learn.cfr.regrets import DEFAULT_VARIANT, NEGLIGIBLE, VARIANTS, CfrVariant
from upcard.poker.solver.deals import ROOT_BOARD, Deal, Records
from upcard.poker.solver.decision_nodes import BEST_RESPONSE, EVALUATE, UPDATE, CfrTables, PassSpec
from upcard.poker.solver.public_tree import FIRST_ROOT_ROW, FlatTree, Node
from upcard.poker.solver.schedule import TraversalSchedule
from upcard.poker.solver.terminal_nodes import TerminalBuffers
from upcard.poker.solver.traversal import DOWN, LOCK, NO_LOCK, FlatGame, TraversalScratch, traverse
from upcard.runtime.executors import Workers

Numbers = NDArray[np.float64]
_State = dict[str, NDArray[Any]]

LeafValues = Callable[[int, Sequence[Node], int, tuple[Numbers, Numbers]], Numbers]
"""Takes a board, some leaves, a player and both players' reach. Returns that player's
counterfactual values. The arrays are [leaf, hand]."""

TABLE_TYPES = {32: np.float32, 16: np.uint16}
"""By the bits of an entry. `jit.simd_floats` explains how 16 bits hold a float."""

_LOOKAHEAD = 0.6
"""The part of the way. It was chosen on random spots, where 0.5 to 0.7 do about as well."""
_THIS_THREAD = Workers()
_KEPT_EVALUATIONS = 8


class NodeLock(NamedTuple):
    """A node lock: fixed frequencies, [action, hand], at one decision on one board.

    A hand whose frequencies are all 0 is not locked.
    """

    board: int
    node: Node
    frequencies: Numbers


def table_names(variant: CfrVariant) -> tuple[str, ...]:
    """Return the names of the tables that a variant needs, as a checkpoint stores them."""
    return ("sums", "regrets", "predictions") if variant.is_predictive else ("sums", "regrets")


class Solver:
    """A game, and the cumulative regrets and strategy sums of the iterations so far.

    Args:
        tree: The betting.
        deal: The boards and hands.
        weights: Each player's range, as a weight for each hand.
        variant: The rule by which regrets are updated.
        lookahead: Whether to back up values as the module's docstring describes.
        locks: The decisions whose frequencies are fixed.
        leaf_values: Evaluates the leaves, if the tree has a depth limit.
        workers: The threads that share each pass. Their number changes no result.
        bits: The size of a regret or a strategy sum, if the tables are not `saved`.
        saved: What `state` returned. With "sums" alone, the solver can be read but cannot iterate.
    """

    def __init__(
        self,
        tree: FlatTree,
        deal: Deal,
        weights: Sequence[Numbers],
        *,
        variant: CfrVariant = VARIANTS[DEFAULT_VARIANT],
        lookahead: bool = False,
        locks: Iterable[NodeLock] = (),
        leaf_values: LeafValues | None = None,
        workers: Workers = _THIS_THREAD,
        bits: int = 32,
        saved: _State | None = None,
    ) -> None:
        self.tree = tree
        self.deal = deal
        self.variant = variant
        self._lookahead = _LOOKAHEAD * lookahead
        self.workers = workers
        self.schedule = TraversalSchedule(tree, deal.boards)
        self._weights = list(weights)
        self._leaf_values = leaf_values
        self._evaluations: dict[tuple[int, int, PassSpec], FloatArray] = {}
        self._branch_chunks = self.schedule.branch_chunks(workers.count)

        sizes = self.schedule.sizes
        self._frontier_buffers = aligned_zeros(sizes.frontier_buffers, sizes.buffer_floats)
        self._scratch = self._new_scratch(self._frontier_buffers)
        self._idle_scratch = queue.SimpleQueue[TraversalScratch]()
        self._idle_scratch.put(self._scratch)

        self._state = saved or {
            name: aligned_zeros(sizes.entries, dtype=TABLE_TYPES[bits])
            for name in table_names(variant)
        }
        self.iterations = int(self._state.get("iterations", 0))
        sums = self._state["sums"]
        regrets = self._state.get("regrets", sums)
        self.current = CfrTables(self._state.get("predictions", regrets), regrets, sums)
        self._average = CfrTables(sums, regrets, sums)

        root_reach = aligned_zeros(2, deal.max_width)
        self._game = FlatGame(
            deal, tree.segments, tree.decisions, tree.batches, root_reach, *self._add_locks(locks)
        )
        for player in (0, 1):
            self.set_range(player, weights[player])

    def load(self) -> None:
        """Load or compile the kernel now, so that a clock need not count that time."""
        no_steps = self.schedule.steps[:0]
        _traverse(self._game, self.current, self._scratch, no_steps, PassSpec(0, UPDATE))

    def iterate(self, count: int = 1) -> None:
        """Run `count` iterations. Each updates one player's regrets, and then the other's."""
        for _ in range(count):
            for spec in self._next_updates():
                self._run_pass(self.current, spec)
            self.iterations += 1

    def iterate_once(self, values_of: int) -> Numbers:
        """Run one iteration, and return a player's counterfactual values at the root in it."""
        for spec in self._next_updates():
            self._run_pass(self.current, spec)
            if spec.traverser == values_of:
                values = self._root_values(values_of)
        self.iterations += 1
        return values

    def set_range(self, player: int, weights: Numbers) -> None:
        """Change a player's range at the root. The regrets and strategy sums stay."""
        indices = self.deal.hand_indices(ROOT_BOARD, player)
        self._weights[player] = weights
        self._game.root_reach[player, : len(indices)] = weights[indices]

    def state(self) -> _State:
        """Return all that later iterations depend on. The tables are not copied."""
        return self._state | {"iterations": np.array(self.iterations)}

    def value(self, player: int, *, best_response: bool = False) -> float:
        """Return a player's payoff under the average strategies, summed over all pairs of hands.

        Each pair counts with the product of its weights. With `best_response`, the player plays
        one in place of its average strategy.
        """
        self._run_pass(
            self._average, PassSpec(player, BEST_RESPONSE if best_response else EVALUATE)
        )
        values = self._root_values(player)
        return float((values * self._weights[player]).sum())

    def exploitability(self) -> float:
        """Return the mean gain of the two best responses, summed over pairs of hands like `value`.

        In a zero-sum game the players' own values cancel out, and need not be computed.
        """
        gains = sum(self.value(player, best_response=True) for player in (0, 1))
        return (gains if self.tree.is_zero_sum else gains - self.value(0) - self.value(1)) / 2

    def counterfactual_values(
        self, board: int, nodes: Sequence[Node], player: int, *, best_response: bool = False
    ) -> Numbers:
        """Return the values, [node, hand], at nodes of one segment. `value` explains the rest."""
        addresses = [self.tree.addresses[node] for node in nodes]
        key = (
            board,
            addresses[0].segment,
            PassSpec(player, BEST_RESPONSE if best_response else EVALUATE),
        )
        rows = self._evaluations.get(key)
        if rows is None:
            rows = self._segment_values(*key)
            if "regrets" not in self._state:  # Its strategies are final, so its values are too.
                kept = list(self._evaluations.items())[1 - _KEPT_EVALUATIONS :]
                self._evaluations = dict([*kept, (key, rows.copy())])
        return self._by_hand_index(rows[[address.row for address in addresses]], board, player)

    def strategy(self, board: int, node: Node) -> Numbers:
        """Return a decision's average strategy, [action, hand], with zeros for a blocked hand."""
        if len(node.children) == 1:
            return self._by_hand_index(np.ones((1, self.deal.max_width)), board, node.player)
        sums = widened(self._entries(self._average.strategy_sums, board, node)).astype(np.float64)
        is_unreached = sums.sum(axis=0) < NEGLIGIBLE
        sums += is_unreached  # Such a hand plays uniformly.
        return self._by_hand_index(sums / sums.sum(axis=0), board, node.player)

    def _segment_values(self, board: int, segment: int, spec: PassSpec) -> FloatArray:
        """Evaluate the average strategies. Return a segment's scratch rows, [row, position]."""
        steps = self.schedule.steps
        visit = self.schedule.visit_steps(board, segment)
        if board == ROOT_BOARD:
            self._run_pass(self._average, spec)
        else:
            needed = np.concatenate([self.schedule.path_to(visit.start), steps[visit]])
            self._run_steps(self._average, spec, needed)
        rows = self._scratch.rows.reshape(-1, self.deal.max_width)
        return rows[steps[visit.start]["first_row"] :][: self.tree.summaries[segment].rows]

    def _next_updates(self) -> tuple[PassSpec, PassSpec]:
        """Return the two passes of the next iteration."""
        rule = (
            self.variant.discount(self.iterations + 1),
            self.variant.is_predictive,
            self._lookahead,
        )
        return PassSpec(0, UPDATE, *rule), PassSpec(1, UPDATE, *rule)

    def _run_pass(self, tables: CfrTables, spec: PassSpec) -> None:
        """Traverse the whole tree, with the branches shared among the threads if possible."""
        steps = self.schedule.steps
        if self._leaf_values or len(self._branch_chunks) < 2:
            self._run_steps(tables, spec, steps)
            return

        def run_branches(chunks: Iterator[Records]) -> None:
            try:
                scratch = self._idle_scratch.get_nowait()
            except queue.Empty:
                scratch = self._new_scratch(self._frontier_buffers)
            for chunk in chunks:
                _traverse(self._game, tables, scratch, chunk, spec)
            self._idle_scratch.put(scratch)

        root_down, root_up = steps[:1], steps[-1:]
        _traverse(self._game, tables, self._scratch, root_down, spec)
        self.workers.share(run_branches, self._branch_chunks)
        _traverse(self._game, tables, self._scratch, root_up, spec)

    def _run_steps(self, tables: CfrTables, spec: PassSpec, steps: Records) -> None:
        """Take steps on this thread, and pause at the depth limit to evaluate its leaves."""
        start = 0
        if self._leaf_values:
            is_down = steps["directions"] == DOWN
            reaches_leaves = is_down & self._is_last_street[steps["board"]]
            # A leaf's value may depend on both ranges, and a pass carries only the opponent's. So
            # the opponent's pass goes down beside this one, to carry the traverser's.
            opponent_spec = PassSpec(1 - spec.traverser, EVALUATE)
            opponent_scratch = self._opponent_scratch
            for pause in np.flatnonzero(reaches_leaves).tolist():
                chunk = steps[start : pause + 1]
                steps_down = chunk[is_down[start : pause + 1]]
                _traverse(self._game, tables, opponent_scratch, steps_down, opponent_spec)
                _traverse(self._game, tables, self._scratch, chunk, spec)
                self._evaluate_leaves(chunk[-1], spec.traverser, opponent_scratch.frontier_buffers)
                start = pause + 1
        _traverse(self._game, tables, self._scratch, steps[start:], spec)

    def _evaluate_leaves(self, step: Any, traverser: int, traverser_reach: FloatArray) -> None:
        """Fill the value buffers of a step's leaves. Their reach buffers have the opponent's."""
        assert self._leaf_values
        board = int(step["board"])
        segment = self.tree.summaries[step["segment"]]
        leaves, batches = segment.frontier, segment.frontier_batches
        first_reach_buffer = step["first_buffer"]
        first_value_buffer = first_reach_buffer + batches

        def reach_of(player: int) -> Numbers:
            buffers = traverser_reach if player == traverser else self._frontier_buffers
            by_batch = buffers[first_reach_buffer:first_value_buffer].reshape(batches, -1, LANES)
            by_leaf = by_batch.swapaxes(1, 2).reshape(batches * LANES, -1)
            return self._by_hand_index(by_leaf[: len(leaves)], board, player)

        values = self._leaf_values(board, leaves, traverser, (reach_of(0), reach_of(1)))
        indices = self.deal.hand_indices(board, traverser)
        by_position = values[:, indices]
        for batch in range(batches):
            by_lane = by_position[batch * LANES : (batch + 1) * LANES]
            buffer = self._frontier_buffers[first_value_buffer + batch].reshape(-1, LANES)
            buffer[: len(indices), : len(by_lane)] = by_lane.T

    @functools.cached_property
    def _is_last_street(self) -> NDArray[np.bool_]:
        is_last: NDArray[np.bool_] = self.deal.boards["street"] == self.tree.streets - 1
        return is_last

    @functools.cached_property
    def _opponent_scratch(self) -> TraversalScratch:
        return self._new_scratch(aligned_zeros(*self._frontier_buffers.shape))

    def _add_locks(self, locks: Iterable[NodeLock]) -> tuple[Records, FloatArray]:
        """Start the locked hands at their frequencies. Return the locks as `FlatGame` has them."""
        records: list[tuple[int, int]] = []
        all_frequencies = [np.zeros(0, np.float32)]
        first_frequency = 0
        in_table_order = sorted(locks, key=lambda lock: self._first_entry(lock.board, lock.node))
        for board, node, by_index in in_table_order:
            frequencies = np.zeros(
                (len(node.children), self._width(board, node.player)), np.float32
            )
            indices = self.deal.hand_indices(board, node.player)
            frequencies[:, : len(indices)] = by_index[:, indices]
            if "regrets" in self._state:
                is_locked = frequencies.any(axis=0)
                for table in (self.current.strategy, self.current.regrets):
                    stored = narrowed(frequencies, table.dtype)
                    np.copyto(self._entries(table, board, node), stored, where=is_locked)
            step_up = self.schedule.steps[self._visit_steps(board, node)[-1]]
            if step_up["first_lock"] == NO_LOCK:
                step_up["first_lock"] = len(records)
            records.append((self._first_entry(board, node), first_frequency))
            all_frequencies.append(frequencies.ravel())
            first_frequency += frequencies.size
        return np.array(records, LOCK), np.concatenate(all_frequencies)

    def _new_scratch(self, frontier_buffers: FloatArray) -> TraversalScratch:
        lengths = self.schedule.sizes.scratch_floats
        memory = aligned_zeros(sum(lengths))
        edges = itertools.accumulate(lengths, initial=0)
        rows, *terminal_buffers = (memory[start:end] for start, end in itertools.pairwise(edges))
        return TraversalScratch(rows, TerminalBuffers(*terminal_buffers), frontier_buffers)

    def _visit_steps(self, board: int, node: Node) -> range:
        return self.schedule.visit_steps(board, self.tree.addresses[node].segment)

    def _width(self, board: int, player: int) -> int:
        return int(self.deal.boards[board]["width"][player])

    def _first_entry(self, board: int, node: Node) -> int:
        step = self.schedule.steps[self._visit_steps(board, node).start]
        earlier = self.tree.addresses[node].earlier_actions * self._width(board, node.player)
        return int(step["table"][node.player]) + earlier

    def _entries(self, table: StoredFloats, board: int, node: Node) -> StoredFloats:
        """Return a view of a decision's entries in a table, [action, position]."""
        start = self._first_entry(board, node)
        actions = len(node.children)
        width = self._width(board, node.player)
        return table[start : start + actions * width].reshape(actions, width)

    def _root_values(self, player: int) -> Numbers:
        """Return the values that the latest pass has left in the root's row."""
        by_position = self._scratch.rows[FIRST_ROOT_ROW * self.deal.max_width :]
        return self._by_hand_index(by_position, ROOT_BOARD, player)

    def _by_hand_index(self, by_position: NDArray[Any], board: int, player: int) -> Numbers:
        indices = self.deal.hand_indices(board, player)
        by_index = np.zeros((*by_position.shape[:-1], len(self._weights[player])))
        by_index[..., indices] = by_position[..., : len(indices)]
        return by_index


_machine_code: dict[np.dtype[Any], Callable[..., None]] = {}


def _traverse(game: FlatGame, tables: CfrTables, *arguments: Any) -> None:
    """Call `traverse` without Numba's check of the types, which takes longer than a small pass."""
    dtype = tables.regrets.dtype
    if dtype not in _machine_code:
        _machine_code[dtype] = entry_point(traverse, game, tables, *arguments)
    _machine_code[dtype](game, tables, *arguments)
