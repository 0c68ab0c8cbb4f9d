"""A solution's values by brute force: every card and pair of hands, read one line at a time."""

import functools
from typing import NamedTuple

import numpy as np

from upcard import poker
from upcard.core.cards import CARD_NAMES


class NaiveTerminal(NamedTuple):
    payoffs: np.ndarray


class NaiveChance(NamedTuple):
    probability: float
    children: list


class NaiveDecision(NamedTuple):
    player: int
    strategy: np.ndarray
    children: list


class BruteForce:
    """Matrices here are [oop's hand, ip's hand], and a payoff is oop's."""

    def __init__(self, solution):
        self.solution = solution
        root = solution.at()
        self.names = [list(side.hands) for side in (root.oop, root.ip)]
        self.cards = [[poker.parse_cards(name) for name in names] for names in self.names]
        self.priors = [
            np.array([row.weight for row in side.hands.values()]) for side in (root.oop, root.ip)
        ]
        self.apart = np.array([[not set(a) & set(b) for b in self.cards[1]] for a in self.cards[0]])
        self.held = len(self.cards[0][0]) + len(self.cards[1][0])
        self.subtree = functools.cache(self.subtree)
        self.root = self.subtree("")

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

    def subtree(self, line):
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
            children = [self.subtree(f"{line} {action}".lstrip()) for action in at.actions]
            return NaiveDecision(player, np.array(rows).T, children)
        if line.endswith("f"):
            oop_paid, ip_paid = np.subtract(spot.stack, at.stacks)
            return NaiveTerminal(self.alive(board) * stake * np.sign(oop_paid - ip_paid))
        is_at_depth_limit = len(board) - len(spot.board_cards) + 1 == spot.streets
        if len(board) == 5 or is_at_depth_limit:
            return NaiveTerminal(stake * self.margins(board, spot.leaf == "allin"))
        deck = [card for card in range(52) if card not in board]
        children = [self.subtree(f"{line} {CARD_NAMES[card]}") for card in deck]
        return NaiveChance(1 / (len(deck) - self.held), children)

    def payoffs(self, node):
        if isinstance(node, NaiveTerminal):
            return node.payoffs
        if isinstance(node, NaiveChance):
            return node.probability * sum(map(self.payoffs, node.children))
        shares = node.strategy[:, None, :] if node.player else node.strategy[:, :, None]
        pairs = zip(shares, node.children, strict=True)
        return sum(share * self.payoffs(child) for share, child in pairs)

    def best_response(self, node, player, reach):
        if isinstance(node, NaiveTerminal):
            return -reach @ node.payoffs if player else node.payoffs @ reach
        if isinstance(node, NaiveChance):
            values = (self.best_response(child, player, reach) for child in node.children)
            return node.probability * sum(values)
        if node.player == player:
            values = [self.best_response(child, player, reach) for child in node.children]
            return np.max(values, axis=0)
        pairs = zip(node.strategy, node.children, strict=True)
        return sum(self.best_response(child, player, reach * share) for share, child in pairs)

    def ev_and_exploitability(self):
        oop, ip = self.priors
        matchups = oop @ self.apart @ ip
        pot = self.solution.spot.pot
        gained = oop @ self.best_response(self.root, 0, ip)
        gained += ip @ self.best_response(self.root, 1, oop)
        ev = pot / 2 + oop @ self.payoffs(self.root) @ ip / matchups
        return ev, 50 * gained / matchups / pot
