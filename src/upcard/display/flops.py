"""How a solve of many flops is shown, on a terminal and in its report."""

from upcard.display.tables import facts, table
from upcard.display.views import Summary
from upcard.poker.flops.results import FlopFigures, FlopMean, FlopSolutions
from upcard.poker.flops.solving import FLOPS_FILE, TEXTURES_FILE
from upcard.poker.solver.betting import chips_text
from upcard.poker.spots.spot import is_depth_limited


def flops_summary(result: FlopSolutions) -> Summary:
    """Yield the means over all flops, and over each texture."""
    yield facts(*flops_facts(result))
    yield ""
    header = ("Flops", "Count", "Weight", "EV of oop", "oop bets", "ip bets")
    yield table(header, texture_rows(result), text_columns=1)
    yield ""
    yield '"ip bets" is after a check.'
    if result.run:
        yield f"Each size is in {result.run / FLOPS_FILE} and {result.run / TEXTURES_FILE}."


def flops_facts(result: FlopSolutions) -> list[tuple[str, str]]:
    """Return labelled lines that give the spot, how its flops were chosen, and the work done."""
    spot, count = result.spot, len(result.flops)
    is_sample = any(flop.chance < 1 for flop in result.choice)
    how = (
        f", a sample with seed {result.seed}. ± is its error against all flops" if is_sample else ""
    )
    worst = max(flop.exploitability for flop in result.flops)
    rows = [
        ("Spot", f"pot {chips_text(spot.pot)}, {chips_text(min(spot.stack))} behind"),
        ("Flops", f"{count:,}{how}"),
        ("Exploitable", f"at most {worst:.3g}% of the pot"),
        ("Work", f"{result.seconds:,.1f} s"),
    ]
    if is_depth_limited(spot):
        rows.append(("An estimate", f"streets {spot.streets}, leaf {spot.leaf}"))
    return rows


def texture_rows(result: FlopSolutions) -> list[tuple[str, ...]]:
    """Return the name, count, weight and `headline_figures` of all flops and of each texture."""
    return [
        (name, f"{mean.flops:,}", f"{mean.weight:.1%}", *_means_with_errors(mean))
        for name, mean in {"all": result.mean, **result.textures}.items()
    ]


def headline_figures(figures: FlopFigures) -> tuple[str, ...]:
    """Return oop's EV, and how often each player bets."""
    checks = (each.get("x", 1.0) for each in (figures.frequencies, figures.ip_frequencies))
    return f"{figures.ev[0]:z,.2f}", *(f"{1 - check:z.1%}" for check in checks)


def _means_with_errors(mean: FlopMean) -> tuple[str, ...]:
    texts, errors = headline_figures(mean.figures), mean.stderr
    if errors is None:
        return tuple(f"{text} ± ?" for text in texts)
    if not any(errors.numbers()):
        return texts
    checks = (f"{each.get('x', 0):.1%}" for each in (errors.frequencies, errors.ip_frequencies))
    return tuple(map("{} ± {}".format, texts, (f"{errors.ev[0]:.2f}", *checks)))
