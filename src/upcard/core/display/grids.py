"""A square grid of labelled cells, shaded by how full each is."""

import math
from collections.abc import Sequence

from rich.color import Color, blend_rgb
from rich.text import Text

from upcard.core.display import palette


def shaded_grid(labels: Sequence[str], shares: Sequence[float]) -> Text:
    """Return the grid, row by row. A share of 0 shows as a dot, and one below 1 gets a star."""
    side, width = math.isqrt(len(labels)), max(map(len, labels)) + 1
    empty, full = (Color.parse(colour).get_truecolor() for colour in (palette.GREY, palette.GREEN))
    grid = Text(no_wrap=True)
    for cell, (label, share) in enumerate(zip(labels, shares, strict=True)):
        grid.append("\n" if cell and cell % side == 0 else "")
        if share:
            style = f"{palette.INK} on {blend_rgb(empty, full, share).hex}"
            grid.append(f" {label + '*' * (share < 1):<{width}}", style)
        else:
            grid.append(f" {'.':<{width}}", "dim")
    return grid
