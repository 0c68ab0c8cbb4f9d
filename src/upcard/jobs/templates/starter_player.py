"""A bot for Pokerbots 2024 that needs only Python. The strategy is `decide`.

Try it: upcard match auction THIS_FOLDER nimoa
"""

from __future__ import annotations

import socket
import sys

STACK, BIG_BLIND = 400, 2


class Hand:
    """What is known of the hand in play. Lists are by seat, and seat 0 posts the small blind."""

    def __init__(self, seat: int, hole: list[str]) -> None:
        self.seat, self.hole = seat, hole
        self.board: list[str] = []
        self.bids: list[int] = []
        self.stacks, self.bets, self.turn = [STACK - 1, STACK - BIG_BLIND], [1, BIG_BLIND], 0

    def hear(self, letter: str, text: str) -> None:
        if letter == "B":
            self.board, self.bets, self.turn = text.split(","), [0, 0], 1
        elif letter == "N":
            stacks, bids, self.hole = (part.split(",") for part in text.split("_"))
            self.stacks, self.bids = list(map(int, stacks)), list(map(int, bids))
        elif letter in "KCR":
            total = int(text) if letter == "R" else max(self.bets)
            self.stacks[self.turn] -= total - self.bets[self.turn]
            self.bets[self.turn], self.turn = total, 1 - self.turn


def decide(hand: Hand) -> str:
    """Return F to fold, K to check, C to call, R6 to raise to 6, or A17 to bid 17."""
    stack, their_stack = hand.stacks[hand.seat], hand.stacks[1 - hand.seat]
    pot, to_call = 2 * STACK - stack - their_stack, max(hand.bets) - hand.bets[hand.seat]
    if hand.board and not hand.bids:
        return f"A{min(stack, pot)}"
    ranks = [card[0] for card in hand.hole + hand.board]
    has_pair = any(ranks.count(card[0]) > 1 for card in hand.hole)
    most = min(stack, their_stack + to_call)
    if has_pair and most > to_call and to_call <= 10:
        return f"R{hand.bets[hand.seat] + min(most, to_call + pot)}"
    if not to_call:
        return "K"
    return "C" if has_pair or to_call <= 6 else "F"


def main() -> None:
    seat, hand = 0, None
    with socket.create_connection(("127.0.0.1", int(sys.argv[-1]))) as engine:
        for message in engine.makefile():
            for letter, text in ((clause[0], clause[1:]) for clause in message.split()):
                if letter == "Q":
                    return
                if letter == "P":
                    seat = int(text)
                elif letter == "H":
                    hand = Hand(seat, text.split(","))
                elif letter == "D":
                    hand = None
                elif hand:
                    hand.hear(letter, text)
            engine.sendall(f"{decide(hand) if hand else 'K'}\n".encode())


if __name__ == "__main__":
    main()
