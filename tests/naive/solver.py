"""A solution's values by brute force: every card and pair of hands, read one line at a time."""

import numpy as np

from upcard import poker
from upcard.core.cards import CARD_NAMES


class Audit:
    """Matrices here are [oop's hand, ip's hand], and the money is oop's gain."""

    def __init__(self, solution):
        self.solution, root = solution, solution.at()
        self.names = [list(side.hands) for side in (root.oop, root.ip)]
        self.cards = [[poker.parse_cards(name) for name in names] for names in self.names]
        self.priors = [
            np.array([row.weight for row in side.hands.values()]) for side in (root.oop, root.ip)
        ]
        self.apart = np.array([[not set(a) & set(b) for b in self.cards[1]] for a in self.cards[0]])
        self.held = len(self.cards[0][0]) + len(self.cards[1][0])
        self.root = self.grow("")

    def alive(self, board):
        free = [np.array([not set(hand) & set(board) for hand in hands]) for hands in self.cards]
        return self.apart * np.outer(*free)

    def margins(self, board, to_the_end=True):
        if len(board) < 5 and to_the_end:
            deck = [card for card in range(52) if card not in board]
            return sum(self.margins([*board, card]) for card in deck) / (len(deck) - self.held)
        first, second = (
            np.array([0 if set(h) & set(board) else poker.evaluate([*h, *board]) for h in hands])
            for hands in self.cards
        )
        return np.sign(first[:, None] - second) * self.alive(board)

    def grow(self, line):
        """Return (player, strategy, children), ("deal", chance, children) or ("end", gains)."""
        at, spot = self.solution.at(line), self.solution.spot
        board = poker.parse_cards(at.board)
        stake = spot.pot / 2 + min(np.subtract(spot.stack, at.stacks))
        if at.player:
            player = ("oop", "ip").index(at.player)
            hands, nothing = getattr(at, at.player).hands, [0] * len(at.actions)
            rows = [
                list(hands[name].frequencies.values()) if name in hands else nothing
                for name in self.names[player]
            ]
            return player, np.array(rows).T, [self.grow(f"{line} {a}") for a in at.actions]
        if line.endswith("f"):
            oop_paid, ip_paid = np.subtract(spot.stack, at.stacks)
            return "end", self.alive(board) * stake * np.sign(oop_paid - ip_paid)
        is_cut = len(board) - len(spot.board_cards) + 1 == spot.streets
        if len(board) == 5 or is_cut:
            return "end", stake * self.margins(board, spot.leaf == "allin")
        deck = [card for card in range(52) if card not in board]
        children = [self.grow(f"{line} {CARD_NAMES[card]}") for card in deck]
        return "deal", 1 / (len(deck) - self.held), children

    def gains(self, node):
        if node[0] == "end":
            return node[1]
        if node[0] == "deal":
            return node[1] * sum(map(self.gains, node[2]))
        shares = node[1][:, None, :] if node[0] else node[1][:, :, None]
        return sum(share * self.gains(child) for share, child in zip(shares, node[2], strict=True))

    def best(self, node, player, reach):
        if node[0] == "end":
            return -reach @ node[1] if player else node[1] @ reach
        if node[0] == "deal":
            return node[1] * sum(self.best(child, player, reach) for child in node[2])
        if node[0] == player:
            return np.max([self.best(child, player, reach) for child in node[2]], axis=0)
        pairs = zip(node[1], node[2], strict=True)
        return sum(self.best(child, player, reach * share) for share, child in pairs)

    def ev_and_exploitability(self):
        first, second = self.priors
        matchups, pot = first @ self.apart @ second, self.solution.spot.pot
        gained = first @ self.best(self.root, 0, second) + second @ self.best(self.root, 1, first)
        ev = pot / 2 + first @ self.gains(self.root) @ second / matchups
        return ev, 50 * gained / matchups / pot
