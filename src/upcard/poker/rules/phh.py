"""Hold'em hands in the Poker Hand History format, which PokerKit reads."""

import json
from collections.abc import Sequence

from upcard.core.cards import format_cards
from upcard.poker.rules.hand import HandState

_PLAYERS = ("p2", "p1")  # Heads-up, PHH numbers the big blind first.
_STREETS = ((0, 3), (3, 4), (4, 5))


def hand_history(hand: HandState, names: Sequence[str]) -> str:
    """Return a finished hand without an auction, as TOML. `names` are by seat."""
    ending = hand.view(0)
    holes = [format_cards(hand.view(seat).hole) for seat in (0, 1)]
    actions = [f"d dh {_PLAYERS[seat]} {holes[seat]}" for seat in (1, 0)]
    streets = [(stop, f"d db {format_cards(ending.board[start:stop])}") for start, stop in _STREETS]
    for move in hand.moves:
        while streets and streets[0][0] <= move.board_size:
            actions.append(streets.pop(0)[1])
        verb = {"fold": "f", "raise": f"cbr {move.action.amount}"}.get(move.action.kind, "cc")
        actions.append(f"{_PLAYERS[move.seat]} {verb}")
    if hand.is_showdown:
        actions += [f"{_PLAYERS[seat]} sm {holes[seat]}" for seat in (1, 0)]
        actions += [deal for _, deal in streets]

    stack = min(hand.stacks)  # The hand is played for the smaller.
    fields = {
        "variant": "NT",
        "antes": [0, 0],
        "blinds_or_straddles": hand.blinds,
        "min_bet": hand.blinds[1],
        "starting_stacks": [stack, stack],
        "actions": actions,
        "players": [names[1], names[0]],
        "finishing_stacks": [stack - hand.payoff(), stack + hand.payoff()],
    }
    # These values are written alike in JSON and TOML, but for how characters beyond ASCII escape.
    return "".join(
        f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items()
    )
