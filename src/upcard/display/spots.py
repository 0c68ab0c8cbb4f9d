"""How solved poker spots are shown: on a terminal, in reports and in notebooks."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from rich.table import Table
from rich.text import Text

from upcard.core.cards import RANKS, format_cards, parse_cards
from upcard.display import html, palette
from upcard.display.commands import command_line
from upcard.display.grids import mixed_grid
from upcard.display.poker import starting_hands_html
from upcard.display.tables import facts, table
from upcard.display.views import Summary, notebook_view
from upcard.poker.ranges import Range
from upcard.poker.solver.betting import chips_text
from upcard.poker.spots import Estimate, Situation, Solution
from upcard.poker.spots.drills import SpotQuestion
from upcard.poker.spots.range_stats import HandStats
from upcard.poker.spots.spot import PLAYERS, is_depth_limited
from upcard.runtime.memory import bytes_text

LEAST_SHOWN_COMBOS = 0.005
"""A kind of hand with fewer combos would be shown as 0.00, and is left out."""


class ActionStyle(NamedTuple):
    """An action in words, such as "raise to 150", and its colour."""

    label: str
    colour: str


_PASSIVE_STYLES = {
    "f": ActionStyle("fold", palette.SKY),
    "x": ActionStyle("check", palette.GREEN),
    "c": ActionStyle("call", palette.GREEN),
}
_BET_VERBS = {"b": "bet", "r": "raise to", "a": "all-in to"}
_BET_COLOURS = (palette.YELLOW, palette.ORANGE, palette.VERMILION, palette.PURPLE)


def action_styles(actions: Sequence[str]) -> dict[str, ActionStyle]:
    """Return the style of each action of a decision. Larger bets get darker colours."""
    bets = [action for action in actions if action not in _PASSIVE_STYLES]
    shades = np.linspace(0, len(_BET_COLOURS) - 1, len(bets)).round().astype(int)
    styles = dict(_PASSIVE_STYLES)
    for bet, shade in zip(bets, shades.tolist(), strict=True):
        letter, amount = bet[0], bet[1:]
        colour = _BET_COLOURS[shade] if len(bets) > 1 else palette.ORANGE
        styles[bet] = ActionStyle(f"{_BET_VERBS[letter]} {amount}", colour)
    return {action: styles[action] for action in actions}


def pot_and_stacks(situation: Situation) -> str:
    """Return text such as "pot 40, 50 behind". Stacks that differ are each given their owner."""
    oop, ip = map(chips_text, situation.stacks)
    stacks = f"{oop} behind" if oop == ip else f"oop has {oop} behind and ip has {ip}"
    return f"pot {chips_text(situation.pot)}, {stacks}"


def how_often_played(situation: Situation) -> str:
    """Return text such as "played 12.50% of the time, given this card"."""
    played = f"played {situation.probability:.2%} of the time"
    if not situation.dealt:
        return played
    return f"{played}, given {'this card' if len(situation.dealt) == 1 else 'these cards'}"


def lock_note(situation: Situation) -> str:
    """Return a sentence that says that a decision is locked, or "" if it is not."""
    locked = len(situation.locked_hands)
    if not (locked and situation.player):
        return ""
    hands = len(getattr(situation, situation.player).hands)
    if locked == hands:
        return "This decision is locked: its strategy was given, not solved."
    return f"This decision is locked for {locked:,} of {hands:,} combos. The others were solved."


def solution_facts(solution: Solution) -> list[tuple[str, str]]:
    """Return labelled lines that give the spot, both EVs, the exploitability and the work done."""
    spot = solution.spot
    oop_ev, ip_ev = solution.ev
    exploitability = f"{solution.exploitability:.3g}% of the pot"
    if solution.target and solution.exploitability > solution.target:
        exploitability += f", short of the target of {solution.target:g}%"
    work = f"{solution.iterations:,} iterations, {solution.seconds:.2f} s"
    rows = [
        ("Spot", _board_and_chips(solution.at())),
        ("EV", f"oop {oop_ev:z,.2f}, ip {ip_ev:z,.2f}"),
        ("Exploitable", exploitability),
        ("Work", f"{work}, {bytes_text(solution.memory_bytes)}{_bits_note(solution.bits)}"),
    ]
    if spot.rake:
        cap = "" if spot.rake_cap is None else f", up to {chips_text(spot.rake_cap)}"
        rows.append(
            ("Rake", f"{100 * spot.rake:g}%{cap}: {spot.pot - oop_ev - ip_ev:z,.2f} on average")
        )
    if is_depth_limited(spot):
        boost = ", boost" if spot.boost else ""
        rows.append(("Depth limit", f"streets {spot.streets}, leaf {spot.leaf}{boost}"))
        rows.append(("An estimate", estimate_note(solution)))
    if spot.lock:
        rows.append(("Locks", f"{len(spot.lock)}, which the best responses also obey"))
    return rows


def question_text(question: SpotQuestion) -> str:
    """Return a drill's decision in a sentence or two."""
    situation = question.situation
    line = f" After {situation.line}:" if situation.line else ""
    return f"You are {situation.player} with {question.hand}.{line} {_board_and_chips(situation)}."


def answer_text(question: SpotQuestion, action: str, *, is_right: bool) -> Iterator[str]:
    """Yield what a drill's answer has cost, and then what the solution does."""
    loss = question.loss(action)
    cost = f"That costs {loss:,.2f}, or {loss / question.situation.pot:.1%} of the pot."
    yield "  Right." if is_right else f"  {cost}"
    situation, hand, evs = question
    styles = action_styles(situation.actions)
    yield "  " + ", ".join(
        f"{styles[each].label} {frequency:.0%} (EV {evs[each]:z,.2f})"
        for each, frequency in zip(situation.actions, situation.strategy_of(hand), strict=True)
    )


def estimate_note(solution: Solution) -> str:
    """Return what is known about the error of a depth-limited solve."""
    if error := solution.estimate_error:
        return (
            f"on test spots, such play lost {error.loss:g}% of the pot (at worst "
            f"{error.worst_loss:g}%), and the EV was off by {error.ev_error:g}%"
        )
    if solution.spot.leaf == "network":
        return "the error of these networks has not been measured in play"
    return "the leaf network is several times as accurate"


def estimate_summary(size: Estimate) -> Summary:
    """Yield the memory that a solve needs, and the size of its game."""
    verdict = "fits" if size.fits else "does not fit"
    oop_combos, ip_combos = size.combos
    yield facts(
        ("Memory", f"{bytes_text(size.memory_bytes)}{_bits_note(size.bits)}, which {verdict}"),
        ("Free", bytes_text(size.free_bytes)),
        ("Combos", f"{oop_combos:,} and {ip_combos:,}"),
        ("Decisions", f"{size.decisions:,}"),
        ("Boards", f"{size.boards:,}"),
    )
    if size.advice:
        yield from ("", size.advice)


def _bits_note(bits: int) -> str:
    return " in 16 bits" if bits == 16 else ""


def solution_summary(solution: Solution) -> Summary:
    """Yield both EVs, and the strategy at the root."""
    root = solution.at()
    yield facts(*solution_facts(solution))
    yield from _strategy_summary(root)
    if solution.run:
        command = command_line("solution", solution.run, *root.actions[:1])
        yield ""
        yield f"Walk any line: {command}"


def situation_summary(situation: Situation, player: str | None, hands: Range | None) -> Summary:
    """Yield the strategy at a node, the totals of both ranges, and one range in detail.

    That range is `player`'s, or else that of the player who acts. It is listed by kind of hand,
    unless some `hands` are chosen.
    """
    line = "the start"
    if situation.line:
        line = f"{situation.line}, {how_often_played(situation)}"
    yield facts(("Line", line), ("Spot", _board_and_chips(situation)))
    if not situation.probability:
        yield ""
        yield "The strategies never take this line, so some values are undefined."
    yield from _strategy_summary(situation)
    yield ""
    yield _stats_table("Range", [("oop", situation.oop.total), ("ip", situation.ip.total)], ())
    yield ""
    yield _range_details(situation, player or situation.player or "oop", hands)
    if situation.next_cards:
        yield ""
        yield f"A card comes next. Add one to the line, such as {situation.next_cards[0]}."


def situation_json(situation: Situation, player: str | None, hands: Range | None) -> dict[str, Any]:
    """Return a situation's JSON, cut down to one `player` and to some `hands` if they are given."""
    fields = situation.to_json()
    for name in PLAYERS:
        if player not in (None, name):
            del fields[name]
        elif hands is not None:
            every = fields[name]["hands"].items()
            fields[name]["hands"] = {hand: row for hand, row in every if _is_among(hand, hands)}
    return fields


def _board_and_chips(situation: Situation) -> str:
    return f"{situation.board}, {pot_and_stacks(situation)}"


def _is_among(hand: str, hands: Range) -> bool:
    """Return whether a hand is in a range. Three cards are in a two-card range if any two are."""
    subsets = itertools.combinations(parse_cards(hand), hands.hand_size)
    return any(format_cards(cards) in hands for cards in subsets)


def _range_details(situation: Situation, player: str, hands: Range | None) -> Table | str:
    held = getattr(situation, player)
    if hands is None:
        least = LEAST_SHOWN_COMBOS * min(held.total.weight, 1)
        rows = [(kind, stats) for kind, stats in held.kinds.items() if stats.weight > least]
    else:
        rows = [(hand, stats) for hand, stats in held.hands.items() if _is_among(hand, hands)]
    if not rows:
        return f"{player} has no such hands here."
    return _stats_table(player, rows, situation.actions if player == situation.player else ())


def _strategy_summary(situation: Situation) -> Summary:
    if not situation.frequencies:
        return
    styles = action_styles(situation.actions)
    legend = Text(f"{situation.player}:")
    for action, (label, colour) in styles.items():
        legend.append("  ").append(f" {action} ", f"{palette.INK} on {colour}")
        legend.append(f" {label} {situation.frequencies[action]:.1%}")
    first_action = styles[situation.actions[0]].label
    yield ""
    yield legend
    if note := lock_note(situation):
        yield note
    yield ""
    yield mixed_grid(RANKS[::-1], situation.grid(), [style.colour for style in styles.values()])
    yield f"A number is the % that does not {first_action}. Suited hands are top right."


def _stats_table(
    title: str, rows: Iterable[tuple[str, HandStats]], actions: tuple[str, ...]
) -> Table:
    def cell(number: float | None, form: str) -> str:
        return "-" if number is None else format(number, form)

    return table(
        (title, "Combos", "EV", "Equity", "Realised", *actions),
        [
            (
                name,
                f"{stats.weight:,.2f}",
                cell(stats.ev, "z,.2f"),
                cell(stats.equity, ".1%"),
                cell(stats.realisation, "z.0%"),
                *(cell(stats.frequencies.get(action), ".0%") for action in actions),
            )
            for name, stats in rows
        ],
        text_columns=1,
    )


def _strategy_html(situation: Situation) -> Iterator[str]:
    if not situation.frequencies:
        return
    if note := lock_note(situation):
        yield note
    styles = action_styles(situation.actions)
    yield html.legend(
        (html.GridCell(action, colour), f"{label} {situation.frequencies[action]:.1%}")
        for action, (label, colour) in styles.items()
    )
    labels, colours = zip(*styles.values(), strict=True)
    yield starting_hands_html(situation.grid(), colours, labels)


@notebook_view.register
def _situation_view(situation: Situation) -> Iterator[str]:
    line = situation.line or "The start"
    yield f"{line}: {situation.player or 'nobody'} to act. {_board_and_chips(situation)}."
    yield from _strategy_html(situation)


@notebook_view.register
def _solution_view(solution: Solution) -> Iterator[str]:
    yield html.facts(*solution_facts(solution))
    yield from _strategy_html(solution.at())
