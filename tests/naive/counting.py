"""A counter's round at a casino's table, card by card, with fractions and no tables."""

import math
from fractions import Fraction

from tests.naive import blackjack as rule_book
from tests.naive.blackjack import count, is_charlie, is_natural

NAMES = {1: "A", 10: "T"}


def stated_count(seen, tags, decks, shoe):
    """Return the count that decides, given the cards `seen`, with an ace as 1."""
    running = sum(Fraction(tags[card - 1]) for card in seen)
    one_deck = 4 * sum(map(Fraction, tags)) + 12 * Fraction(tags[9])
    if shoe.running_count:
        initial = one_deck * (1 - decks) if shoe.initial_count is None else shoe.initial_count
        exact = initial + running
    else:
        left = Fraction(52 * decks - len(seen), 52)
        if parts := {"quarter": 4, "half": 2, "whole": 1}.get(shoe.deck_estimate):
            left = Fraction(max(math.floor(left * parts + Fraction(1, 2)), 1), parts)
        exact = (running - one_deck * (decks - left)) / left
    if shoe.rounding == "nearest":
        return math.floor(exact + Fraction(1, 2))
    return math.trunc(exact) if shoe.rounding == "truncate" else math.floor(exact)


class Table:
    """Deals from `cards`, which go on beyond the shoe with the shuffled discards."""

    def __init__(self, cards, tags, rules, shoe, chart, plays):
        self.cards, self.dealt, self.seen = list(cards), 0, []
        self.tags, self.rules, self.shoe, self.chart = tags, rules, shoe, chart
        self.plays = {(play.hand, play.up, play.action): play for play in plays}

    def draw(self, face_up=True):
        card = self.cards[self.dealt]
        self.dealt += 1
        if face_up:
            self.seen.append(card)
        return card

    def count(self):
        seen = self.seen if len(self.seen) < 52 * self.rules.decks else []
        return max(-120, min(stated_count(seen, self.tags, self.rules.decks, self.shoe), 120))

    def index_says(self, row, up, action, is_counter):
        """Return whether an index play takes the action, or None if there is none."""
        play = self.plays.get((row, NAMES.get(up, str(up)), action))
        if play is None or not is_counter:
            return None
        return (self.count() >= play.index) == (play.when == "at or above")

    def splits(self, card, up, is_counter):
        says = self.index_says(f"pair {NAMES.get(card, card)}", up, "split", is_counter)
        no_surrender = self.rules.replace(surrender=False, early_surrender=False)
        by_chart = rule_book.action(self.chart, [card, card], up, no_surrender) == "P"
        return by_chart if says is None else says

    def action(self, cards, up, was_split, is_counter):
        """It serves for charts whose unsplit pairs play as their totals do."""
        rules, (total, soft) = self.rules, count(cards)
        row = f"{'soft' if soft else 'hard'} {total}"
        code = self.chart[row, up].name.upper()

        def wants(action, letter):
            says = self.index_says(row, up, action, is_counter)
            return letter in code if says is None else says

        is_first = len(cards) == 2 and not was_split
        may_surrender = is_first and (rules.surrender or rules.early_surrender)
        if is_first and cards[0] == cards[1] and rules.split_hands > 1:
            by_chart = self.chart[f"pair {NAMES.get(cards[0], cards[0])}", up].name.upper()
            if "P" in by_chart and may_surrender:
                if "R" in by_chart:
                    return "R"
                may_surrender = False
            if not (may_surrender and wants("surrender", "R")) and self.splits(
                cards[0], up, is_counter
            ):
                return "P"
        if may_surrender and wants("surrender", "R"):
            return "R"
        if rule_book.may_double(cards, rules, was_split) and wants("double", "D"):
            return "D"
        return "S" if wants("stand", "S") else "H"

    def finish(self, cards, move, up, was_split, is_counter):
        """Play a hand from its first move, and return its cards and its bet."""
        while move in "HD":
            cards.append(self.draw())
            if move == "D" or sum(cards) > 21 or is_charlie(cards, self.rules, was_split):
                break
            move = self.action(cards, up, was_split, is_counter)
        return cards, 2 if move == "D" else 1, was_split

    def play_seat(self, cards, move, up, is_counter):
        if move == "R":
            return []
        if move != "P":
            return [self.finish(cards, move, up, False, is_counter)]
        rules, pair, waiting, done = self.rules, cards[0], 2, []
        most = rules.split_hands if pair != 1 or rules.resplit_aces else 2
        while waiting:
            hand = [pair, self.draw()]
            if hand[1] == pair and len(done) + waiting < most and self.splits(pair, up, is_counter):
                waiting += 1
                continue
            stands = rule_book.must_stand(hand, rules, True)
            move = "S" if stands else self.action(hand, up, True, is_counter)
            done.append(self.finish(hand, move, up, True, is_counter))
            waiting -= 1
        return done

    def play_round(self):
        """Return what the counter wins for each unit bet."""
        rules, seats = self.rules, [[self.draw()] for _ in range(self.shoe.players)]
        up = self.draw()
        for cards in seats:
            cards.append(self.draw())
        dealer = [up, self.draw(face_up=False)]
        payoff = 0
        if up == 1 and self.index_says("any", 1, "insure", True):
            payoff += 1 if is_natural(dealer) else -0.5

        early_move = self.action(seats[-1], up, False, True)
        live = False
        for cards in seats:
            is_counter = cards is seats[-1]
            move = self.action(cards, up, False, is_counter)
            move = early_move if is_counter and rules.early_surrender else move
            is_peeked = is_natural(dealer) and rules.peek
            if is_natural(cards) or (is_peeked and not (move == "R" and rules.early_surrender)):
                move = "S"
            hands = self.play_seat(cards, move, up, is_counter)
            live |= any(
                sum(held) <= 21 and (split or not (is_natural(held) or is_charlie(held, rules)))
                for held, _, split in hands
            )
        self.seen.append(dealer[1])
        while live and rule_book.dealer_hits(dealer, rules):
            dealer.append(self.draw())

        if not hands:
            return payoff - (1 if is_natural(dealer) and not rules.early_surrender else 0.5)
        for held, bet, split in hands:
            if is_natural(held) and not split:
                payoff += 0 if is_natural(dealer) else rules.blackjack_pays
            elif is_natural(dealer):
                payoff -= bet
            elif is_charlie(held, rules, split):
                payoff += bet
            else:
                payoff += bet * rule_book.compare(count(held)[0], count(dealer)[0])
        return payoff
