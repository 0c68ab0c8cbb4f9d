"""Regenerate the shipped equities of the 169 starting hands: `python scripts/starting_hands.py`."""

from upcard import poker
from upcard.poker.starting_hands import CELL_NAMES, EQUITIES_FILE


def main() -> None:
    """Enumerate a random hand against a random hand, and write out each starting hand's equity."""
    by_combo = poker.equity("random", "random", exact=True).players[0].by_combo
    equities = {name: by_combo[next(iter(poker.Range(name)))] for name in CELL_NAMES}
    ranked = sorted(equities.items(), key=lambda item: -item[1])
    rows = "".join(f"{name},{equity:.12f}\n" for name, equity in ranked)
    EQUITIES_FILE.write_text("hand,equity\n" + rows, "ascii", newline="\n")


if __name__ == "__main__":
    main()
