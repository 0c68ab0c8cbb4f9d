"""`upcard solution`: show one node of a finished solve."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from upcard.cli import output
from upcard.cli.options import Json, path_argument, path_flag
from upcard.core.errors import SettingError


def solution(
    run: Annotated[Path, path_argument("RUN", "The folder of a finished solve.")],
    line: Annotated[
        list[str] | None, Argument(metavar="LINE", help="Actions and cards, such as x b50 c Qh.")
    ] = None,
    hands: Annotated[
        str | None, Option(metavar="RANGE", help="List these hands, or all.", show_default="kinds")
    ] = None,
    player: Annotated[
        str | None, Option(metavar="NAME", help="Show oop or ip.", show_default="who acts")
    ] = None,
    csv: Annotated[Path | None, path_flag("FILE", "Save both ranges by hand.")] = None,
    kinds_csv: Annotated[
        Path | None, path_flag("FILE", "Save both ranges by kind of hand.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show a solved spot at the end of a line."""
    from upcard import poker
    from upcard.display.spots import situation_json, situation_summary
    from upcard.poker.spots.spot import checked_player
    from upcard.runtime.files import require_replaceable, write_output

    player = checked_player(player)
    if hands == "all":
        hands = "random"
    chosen = None if hands is None else poker.Range(hands)

    requested = ((csv, False), (kinds_csv, True))
    files = [(path, by_kind) for path, by_kind in requested if path]
    if len({path.absolute() for path, _ in files}) < len(files):
        raise SettingError("kinds_csv", "must be another file than --csv.")
    for path, _ in files:
        require_replaceable(path, "a solution's table", '"realisation"')

    situation = poker.read_solution(run).at(" ".join(line or []))
    for path, by_kind in files:
        write_output(path, situation.to_csv(by_kind=by_kind))
        output.note(f"Wrote {path}")
    if as_json:
        output.show_json(situation_json(situation, player, chosen))
    else:
        output.show(*situation_summary(situation, player, chosen))
