"""Which cards of a deal one seat has seen, as the kernels take it.

A local best response may use only its own view. AIVAT may also know where in the deal those cards
lay, and the random draws: that makes its imaginary hands exactly as likely as the real one.
"""

from typing import NamedTuple

import numpy as np

from upcard.poker.evaluation.kernels import Sighting
from upcard.poker.rules.deals import HandDeal
from upcard.poker.rules.hand_rules import HandRules
from upcard.poker.rules.records import (
    BOARD_PILE,
    HIDDEN_CARD,
    LOG_ENTRY_FIELDS,
    RESULT,
    SPARE_PILE,
)
from upcard.poker.rules.view import View

_TRIES_FOR_SPARE_CARDS = 200
"""The rarest sighting in a shipped variant, two cards swapped at once, takes about this many."""
_KIND, _CARD = 0, 2
"""Places within an entry of a log."""
_NO_CARDS = np.empty(0, np.int64)


class TakenIn(NamedTuple):
    """How much of a view has been taken in: the bytes of its log, and its moves."""

    log_size: int = 0
    move_count: int = 0


def sighting_with_deal(
    view: View, since: TakenIn, deal: HandDeal
) -> tuple[Sighting, dict[int, int]]:
    """Return what is new in a view of a known deal, and the cards that it shows by their places."""
    log = _new_entries(view, since)
    seen = set(log[_CARD::LOG_ENTRY_FIELDS].tolist()) - {HIDDEN_CARD}
    cards = {slot: card for slot, card in enumerate(deal.cards) if card in seen}
    slots = sum(1 << slot for slot in cards)
    return Sighting(view.seat, log, since.move_count, slots, _NO_CARDS, 0, True, 1), cards


def sighting_from_view(
    view: View, since: TakenIn, rules: HandRules, step: int
) -> tuple[Sighting, dict[int, int]]:
    """Return what is new in a view since a step, and the cards whose places follow from it."""
    cards: dict[int, int] = {}
    starts = np.array(rules.pile_starts[:-1])
    *earlier, latest = view.history()
    for stage in earlier:
        planned = rules.plan[stage.step]
        own = [each.card for each in stage.events if (each.kind, each.seat) == ("dealt", view.seat)]
        board = [each.card for each in stage.events if each.kind == "board"]
        for pile, dealt in (view.seat, own), (BOARD_PILE, board):
            slots = range(starts[pile], starts[pile] + planned.cards[pile])
            cards |= {
                slot: card for slot, card in zip(slots, dealt, strict=False) if card is not None
            }
        starts += planned.cards

    log = _new_entries(view, since)
    seen = set(log[_CARD::LOG_ENTRY_FIELDS].tolist()) - {HIDDEN_CARD, *cards.values()}
    spare_end = int(starts[SPARE_PILE])
    has_hidden_chance = any(
        each.needs.spare_cards or each.needs.draws for each in rules.plan[step : latest.step]
    )
    sighting = Sighting(
        seat=view.seat,
        log=log,
        move_count=since.move_count,
        slots=sum(1 << slot for slot in cards),
        spare_cards=np.array(sorted(seen), np.int64),
        spare_end=spare_end,
        knows_draws=False,
        tries=_TRIES_FOR_SPARE_CARDS if has_hidden_chance else 1,
    )
    return sighting, cards


def _new_entries(view: View, since: TakenIn) -> np.ndarray:
    """Return the new part of a view's log, up to where it tells who has won."""
    log = view.log[since.log_size :]
    entries = log[_KIND::LOG_ENTRY_FIELDS].partition(bytes([RESULT]))[0]
    return np.frombuffer(log, np.int8, len(entries) * LOG_ENTRY_FIELDS).copy()
