"""Blackjack as the rule book has it, with cards as points (an ace is 1) and no tables."""

import functools

from tests.naive.streams import Stream

RANKS = (2, 3, 4, 5, 6, 7, 8, 9, 10, 1)


def count(cards):
    """Return a hand's count, and whether it is soft."""
    soft = 1 in cards and sum(cards) <= 11
    return sum(cards) + 10 * soft, soft


def is_natural(cards):
    return sorted(cards) == [1, 10]


def dealer_hits(cards, rules):
    return count(cards)[0] < 17 or (rules.h17 and count(cards) == (17, True))


def action(chart, cards, upcard, rules):
    total, soft = count(cards)
    code = chart[f"{'soft' if soft else 'hard'} {total}", upcard].name
    lowest = {"9-11": 9, "10-11": 10}.get(rules.double)
    may_double = len(cards) == 2 and (lowest is None or (not soft and lowest <= total <= 11))
    return "D" if code[0] == "D" and may_double else code[-1].upper()


def compare(player_count, dealer_count):
    if player_count > 21:
        return -1
    if dealer_count > 21:
        return 1
    return (player_count > dealer_count) - (player_count < dealer_count)


def play_round(chart, rules, key, number):
    """Return the payoff of one round, dealt from its stream."""
    shoe = [rank for rank in RANKS for _ in range(rules.decks * (16 if rank == 10 else 4))]
    stream, dealt = Stream(key, number), set()

    def draw():
        while (place := stream.below(len(shoe))) in dealt:
            pass
        dealt.add(place)
        return shoe[place]

    player, dealer = [draw(), draw()], [draw(), draw()]
    set_aside = [draw(), draw()]
    while dealer_hits(dealer, rules):
        dealer.append(set_aside.pop(0) if set_aside else draw())
    if is_natural(player):
        return 0 if is_natural(dealer) else rules.blackjack_pays
    if is_natural(dealer) and rules.peek:
        return -1
    bet = 1
    while bet == 1 and sum(player) <= 21:
        move = action(chart, player, dealer[0], rules)
        if move == "S":
            break
        bet = 2 if move == "D" else 1
        player.append(draw())
    return -bet if is_natural(dealer) else bet * compare(count(player)[0], count(dealer)[0])


def upcard_value(chart, rules, upcard):
    """Return a chart's exact value against one upcard, dealing the hole card when casinos do."""

    def draws(*seen):
        left = {rank: rules.decks * (16 if rank == 10 else 4) - seen.count(rank) for rank in RANKS}
        return [(rank, n / (52 * rules.decks - len(seen))) for rank, n in left.items() if n]

    def add(cards, card):
        return tuple(sorted((*cards, card)))

    @functools.cache
    def stand(player, dealer):
        if is_natural(dealer):
            return -1
        if sum(player) > 21 or not dealer_hits(dealer, rules):
            return compare(count(player)[0], count(dealer)[0])
        return sum(p * stand(player, add(dealer, card)) for card, p in draws(*player, *dealer))

    @functools.cache
    def play(player, dealer):
        move = "S" if sum(player) > 21 else action(chart, player, upcard, rules)
        if move == "S":
            return stand(player, dealer)
        bet, then = (2, stand) if move == "D" else (1, play)
        return bet * sum(p * then(add(player, c), dealer) for c, p in draws(*player, *dealer))

    def start(player, dealer):
        if is_natural(player):
            return 0 if is_natural(dealer) else rules.blackjack_pays
        return -1 if is_natural(dealer) and rules.peek else play(player, dealer)

    return sum(
        p * q * r * start(add((first,), second), add((upcard,), hole))
        for first, p in draws(upcard)
        for second, q in draws(upcard, first)
        for hole, r in draws(upcard, first, second)
    )
