"""`upcard table`: recomputes a table of poker data that is shipped with upcard."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import upcard
from upcard.cli import output
from upcard.cli.options import ClusterOption, Json, WorkersOption, path_flag


def table(
    name: Annotated[
        str, Argument(metavar="NAME", help="third-card, preflop, matchups or starting-hands.")
    ],
    out: Annotated[Path, path_flag("FILE", "A new file: .npz, or .csv for starting-hands.")],
    workers: WorkersOption = None,
    cluster: ClusterOption = None,
    as_json: Json = False,
) -> None:
    """Recompute one of the shipped poker tables."""
    with output.progress_bar("Working") as progress:
        path = upcard.make_table(name, out=out, workers=workers, cluster=cluster, progress=progress)
    output.report_path(path, f"Wrote {path}", as_json=as_json)
