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


def may_double(cards, rules, was_split):
    total, soft = count(cards)
    totals = {"9-11": (9, 10, 11), "10-11": (10, 11), "9-10": (9, 10)}.get(rules.double)
    fits = len(cards) == 2 and (totals is None or (not soft and total in totals))
    return fits and (not was_split or (rules.das and cards[0] != 1))


def must_stand(cards, rules, was_split):
    return was_split and cards[0] == 1 and not rules.hit_split_aces


def is_charlie(cards, rules, was_split=False):
    return len(cards) == rules.charlie and sum(cards) <= 21 and not was_split


def action(chart, cards, upcard, rules, was_split=False):
    total, soft = count(cards)
    is_first = len(cards) == 2 and not was_split
    may_split = is_first and cards[0] == cards[1] and rules.split_hands > 1
    row = f"{'soft' if soft else 'hard'} {total}"
    if may_split and "pair 2" in chart.rows:
        row = f"pair {({1: 'A', 10: 'T'}).get(cards[0], cards[0])}"
    code = chart[row, upcard].name.upper()
    allowed = {
        "D": may_double(cards, rules, was_split),
        "R": is_first and (rules.surrender or rules.early_surrender),
        "P": may_split and (rules.das or code in ("P", "RP")),
    }
    return next((letter for letter in code if allowed.get(letter, True)), "H")


def compare(player_count, dealer_count):
    if player_count > 21:
        return -1
    if dealer_count > 21:
        return 1
    return (player_count > dealer_count) - (player_count < dealer_count)


def play_round(chart, rules, key, number, insure=False):
    """Return the payoff of one round, dealt from its stream."""
    decks = 1 if rules.decks == "infinite" else rules.decks
    shoe = [rank for rank in RANKS for _ in range(decks * (16 if rank == 10 else 4))]
    stream, dealt = Stream(key, number), set()

    def draw():
        while (place := stream.below(len(shoe))) in dealt:
            pass
        if rules.decks != "infinite":
            dealt.add(place)
        return shoe[place]

    player, dealer = [draw(), draw()], [draw(), draw()]
    drawn_early = [draw(), draw()]
    while dealer_hits(dealer, rules):
        dealer.append(drawn_early.pop(0) if drawn_early else draw())
    insurance = (1 if is_natural(dealer) else -0.5) if insure and dealer[0] == 1 else 0
    return insurance + play_hands(chart, rules, player, dealer, draw)


def play_hands(chart, rules, player, dealer, draw):
    if is_natural(player):
        return 0 if is_natural(dealer) else rules.blackjack_pays
    if rules.early_surrender and action(chart, player, dealer[0], rules) == "R":
        return -0.5
    if is_natural(dealer) and rules.peek:
        return -1

    def play(cards, was_split):
        bet = 1
        while bet == 1 and sum(cards) <= 21:
            if is_charlie(cards, rules, was_split):
                return -1 if is_natural(dealer) else 1
            move = action(chart, cards, up, rules, was_split)
            if move == "S" or must_stand(cards, rules, was_split):
                break
            bet = 2 if move == "D" else 1
            cards.append(draw())
        return -bet if is_natural(dealer) else bet * compare(count(cards)[0], count(dealer)[0])

    def burn_until_bust(cards):
        while sum(cards) <= 21:
            cards.append(draw())

    first, up = player[0], dealer[0]
    if (move := action(chart, player, up, rules)) == "R":
        return -1 if is_natural(dealer) else -0.5
    if move != "P":
        return play(player, False)
    burn_until_bust(player)
    most = rules.split_hands if first != 1 or rules.resplit_aces else 2
    hands, payoff = [[first], [first]], 0
    for cards in hands:
        while (card := draw()) == first and len(hands) < most:
            hands.append([first])
        cards.append(card)
    for cards in hands:
        payoff += play(cards, True)
        burn_until_bust(cards)
    return payoff


def upcard_value(chart, rules, upcard):
    """Return a chart's exact value against one upcard, dealing the hole card when casinos do.

    It cannot split.
    """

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
        if is_charlie(player, rules):
            return -1 if is_natural(dealer) else 1
        move = "S" if sum(player) > 21 else action(chart, player, upcard, rules)
        if move == "S":
            return stand(player, dealer)
        if move == "R":
            return -1 if is_natural(dealer) else -0.5
        bet, then = (2, stand) if move == "D" else (1, play)
        return bet * sum(p * then(add(player, c), dealer) for c, p in draws(*player, *dealer))

    def start(player, dealer):
        if is_natural(player):
            return 0 if is_natural(dealer) else rules.blackjack_pays
        if rules.early_surrender and action(chart, player, upcard, rules) == "R":
            return -0.5
        return -1 if is_natural(dealer) and rules.peek else play(player, dealer)

    return sum(
        p * q * r * start(add((first,), second), add((upcard,), hole))
        for first, p in draws(upcard)
        for second, q in draws(upcard, first)
        for hole, r in draws(upcard, first, second)
    )


def split_value(chart, rules, shoe, pair, upcard):
    """Return the exact value of splitting, one hand after another. `shoe` must be of few ranks."""
    most = rules.split_hands if pair != 1 or rules.resplit_aces else 2

    def draws(left):
        for rank in set(left):
            place = left.index(rank)
            yield rank, left.count(rank) / len(left), left[:place] + left[place + 1 :]

    @functools.cache
    def settle(done, dealer, left):
        if is_natural(dealer):
            return -sum(bet for _, bet in done)
        if not dealer_hits(dealer, rules):
            return sum(bet * compare(total, count(dealer)[0]) for total, bet in done)
        return sum(p * settle(done, (*dealer, card), rest) for card, p, rest in draws(left))

    @functools.cache
    def play(cards, bet, waiting, done, hole, left):
        move = "H" if len(cards) == 1 else "S"
        if cards == (pair, pair) and len(done) + waiting + 1 < most:
            return play((pair,), 1, waiting + 1, done, hole, left)
        if len(cards) > 1 and bet == 1 and sum(cards) <= 21 and not must_stand(cards, rules, True):
            move = action(chart, cards, upcard, rules, was_split=True)
        if move != "S":
            bet = 2 if move == "D" else 1
            return sum(
                p * play((*cards, card), bet, waiting, done, hole, rest)
                for card, p, rest in draws(left)
            )
        done = tuple(sorted((*done, (min(count(cards)[0], 22), bet))))
        if waiting:
            return play((pair,), 1, waiting - 1, done, hole, left)
        return settle(done, (upcard, hole), left)

    holes = [each for each in draws(shoe) if not (rules.peek and is_natural((upcard, each[0])))]
    weighted_ev = sum(p * play((pair,), 1, 1, (), hole, rest) for hole, p, rest in holes)
    return weighted_ev / sum(p for _, p, _ in holes)
