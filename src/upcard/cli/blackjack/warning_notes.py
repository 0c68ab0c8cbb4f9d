"""Prints the warnings that a blackjack result carries, such as those about its chart."""

from collections.abc import Iterable

from upcard.cli import output


def note_warnings(warnings: Iterable[str]) -> None:
    """Print each warning on a line of standard error."""
    for warning in warnings:
        output.note(f"warning: {warning}")
