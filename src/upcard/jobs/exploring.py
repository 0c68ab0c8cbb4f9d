"""`upcard.explore`: a solve's page on a local server, which gives it each node when it is asked."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator

from upcard.poker import Situation, read_solution
from upcard.reports.rendering import render
from upcard.reports.solve import explorer_page
from upcard.reports.solve_nodes import NodeJson, next_cards_json, node_json
from upcard.runtime.files import PathLike
from upcard.runtime.local_server import LocalServer, Route
from upcard.runtime.runs import read_run

_KEPT_ANSWERS = 128


@contextlib.contextmanager
def explore(run: PathLike, *, port: int = 0) -> Iterator[str]:
    """Serve a finished solve to this machine's browser, for as long as the block lasts.

    Unlike a report, the page opens every line, with both ranges and the next cards one by one.

    Args:
        run: The folder of a finished solve.
        port: The port on 127.0.0.1, or 0 for any that is free.

    Returns:
        A context manager, which gives the address of the page.

    Raises:
        InputError: The folder is not a finished solve, or the port cannot be used.

    Example:
        >>> from upcard import poker
        >>> solution = poker.solve("river", iterations=5, out="to-explore")
        >>> with explore(solution.run) as address:
        ...     address.startswith("http://127.0.0.1:")
        True
    """
    solution, stored = read_solution(run), read_run(run)
    page = render(explorer_page(solution), stored)

    def for_a_line(describe: Callable[[Situation], NodeJson]) -> Route:
        cached = functools.lru_cache(_KEPT_ANSWERS)(lambda line: describe(solution.at(line)))
        return lambda query: cached(query.get("line", ""))

    routes: dict[str, Route] = {
        "/": lambda _: page,
        "/node": for_a_line(functools.partial(node_json, solution, has_both_ranges=True)),
        "/cards": for_a_line(functools.partial(next_cards_json, solution)),
    }
    with LocalServer(routes, port) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.url
        finally:
            server.shutdown()
