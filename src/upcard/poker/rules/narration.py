"""Showing the poker games to a person, and reading what a person types.

The commands `play` and `advise`, and the reports of matches, all work through these narrators.
"""

from typing import Any

from upcard.core.cards import format_cards
from upcard.core.game import Game, Narrator, State
from upcard.core.narration import HIDDEN, Event, PlayerArea, Scene
from upcard.core.positions import prefixes, views_in_last_deal
from upcard.poker.rules.actions import FOLD, Action, bid, read_action, word_for
from upcard.poker.rules.commentary import STREET_NAMES, card_names, events_of, street_name
from upcard.poker.rules.freezeout import MAX_HANDS
from upcard.poker.rules.hand_rules import HandRules
from upcard.poker.rules.stakes import Stakes
from upcard.poker.rules.typed_hands import TypedHand, gives_both_hands
from upcard.poker.rules.view import Stage, View

_BLIND_NAMES, _SEAT_NUMBERS = ("Small blind", "Big blind"), ("Seat 0", "Seat 1")
_OWN_FOLD, _THEIR_FOLD, _SHOWDOWN = _ENDINGS = ("It folded", "The other folded", "Showdown")
_WON, _LOST, _TIED, _NOT_HELD = _BID_OUTCOMES = ("Won", "Lost", "Tied", "None held")
_GAME_LENGTHS = {limit: f"Up to {limit:,} hands" for limit in (10, 30, 100, MAX_HANDS)}
_HANDS_REPLAYED = 2


class PokerNarrator(Narrator):
    """Narrates one hand of any variant.

    Args:
        game: The game, which reads positions.
        rules: The rules of its hands.
        stakes: Those of its first hand.
        hint_bot: The bot whose advice a person gets.
    """

    game_name = "hand"

    def __init__(self, game: Game, rules: HandRules, stakes: Stakes, hint_bot: str) -> None:
        super().__init__(game)
        self.hint_bot = hint_bot
        self._rules = rules
        self._stakes = stakes
        self._last_parsed: tuple[str, State] | None = None
        self._seat_names = _BLIND_NAMES if any(stakes.blinds) else _SEAT_NUMBERS
        outcomes = *STREET_NAMES, *_ENDINGS, *_BID_OUTCOMES, *_GAME_LENGTHS.values()
        self.outcomes = (*self._seat_names, *outcomes)

    def scene(self, view: View) -> Scene:
        """Return the table as a seat sees it."""
        stages, plan = view.history(), self._rules.plan
        is_over = any(event.kind == "won" for event in stages[-1].events)
        title = "" if is_over else plan[stages[-1].step].phase.title
        seen, _ = view.seen_cards()
        theirs = card_names(seen) + (HIDDEN,) * (view.their_cards - len(seen))
        own_note = f"{view.stack:,} chips, {self._seat_names[view.seat].lower()}"
        if view.secret:
            own_note += f", {self._rules.payoff.secret_name} {view.secret}"
        their_note = f"{view.their_stack:,} chips, {self._seat_names[1 - view.seat].lower()}"
        return Scene(
            f"{title or street_name(stages)}, pot {view.pot:,}",
            card_names(view.board),
            PlayerArea(card_names(view.hole), own_note),
            PlayerArea(theirs, their_note),
        )

    def infoset_name(self, view: View) -> str:
        """Return a seat's cards, the board and the actions, as in "Ks/Jh r2 c"."""
        cards = f"{format_cards(view.hole)}/{format_cards(view.board)}".rstrip("/")
        secret = f"/secret={view.secret}" if view.secret else ""
        return " ".join([cards + secret, *(word_for(move.action) for move in view.moves)])

    def events(self, view: View) -> list[Event]:
        """Return all that has happened, in this hand and in any earlier ones."""
        hands = (*view.earlier, view._replace(earlier=()))
        return [
            event
            for number, hand in enumerate(hands)
            for event in events_of(self._rules, hand, number)
        ]

    def choices(self, view: View) -> list[str]:
        """Return the legal actions as a person may type them."""
        if view.is_bidding:
            return [f"bid 0 to {view.stack}"]
        if view.discards:
            return [f"discard {name}" for name in card_names(view.discards)]
        choices = ["fold"] if view.can_fold else []
        choices.append(f"call ({view.to_call})" if view.to_call else "check")
        verb = "raise to" if view.to_call or view.bet else "bet"
        if view.min_raise < view.max_raise:
            choices.append(f"{verb} {view.min_raise} to {view.max_raise}")
        if view.max_raise:
            is_all_in = view.max_raise == view.bet + min(
                view.stack, view.their_stack + view.to_call
            )
            choices.append("all-in" if is_all_in else f"{verb} {view.max_raise}")
        return choices

    def name_of(self, action: Any) -> str:
        """Return an action in its usual words."""
        return str(self._action(action))

    def allows(self, view: View, action: Any) -> bool:
        """Return whether an action is legal."""
        action = self._action(action)
        if action.kind == "bid":
            return view.is_bidding and 0 <= action.amount <= view.stack
        if action.kind == "discard":
            return action.amount in view.discards
        if action == FOLD:
            return view.can_fold
        return action in (view.check_or_call(), view.raise_or_call(action.amount))

    def _action(self, given: Any) -> Action:
        return read_action(given, has_bids=self._rules.has_bids)

    def read_action(self, view: View, text: str) -> Any:
        """Read a typed action. It may be a bare number or card, all-in, c to check, or b to bet."""
        text = text.lower()
        if view.discards:
            return f"d{text}" if text in map(str.lower, card_names(view.discards)) else text
        if text in ("a", "allin", "all-in", "all in"):
            return bid(view.stack) if view.is_bidding else view.raise_or_call(view.max_raise)
        if text in ("b", "r", "bet", "raise") and 0 < view.min_raise == view.max_raise:
            return view.raise_or_call(view.max_raise)
        amount = text.removeprefix("b").strip()
        if amount.isdigit() or text == "b":
            return f"{'bid' if view.is_bidding else 'raise'} {amount}"
        is_passive = text in ("c", f"call ({view.to_call})", f"call {view.to_call}")
        return view.check_or_call() if is_passive and not view.is_bidding else text

    def moments(self, position: str) -> list[str]:
        """Return the position after each action of the last hands, for a replay."""
        return prefixes(position, _HANDS_REPLAYED)

    def views_at(self, position: str) -> list[View]:
        """Return the views that the player to act has had in this hand, ending with the present.

        The position may give only that player's cards and the board, as `TypedHand` explains.
        """
        earlier_hands, separator, last_hand = position.strip().rstrip(";").rpartition(";")
        if gives_both_hands(self._rules, last_hand):
            return views_in_last_deal(self.game, position)
        return TypedHand(self._rules, last_hand).views(
            self._stakes,
            lambda whole: views_in_last_deal(self.game, f"{earlier_hands}{separator}{whole}"),
        )

    def facets(self, position: str, seat: int) -> dict[str, str]:
        """Return the labels by which a report groups a finished hand: seat, ending and bids."""
        # A report asks about both seats in turn, and parsing is most of the work.
        if self._last_parsed is None or self._last_parsed[0] != position:
            self._last_parsed = position, self.game.parse(position)
        view: View = self._last_parsed[1].view(seat)
        stages = view.history()
        last_with_moves = max((index for index, each in enumerate(stages) if each.moves), default=0)
        facets = {
            "Seat": self._seat_names[seat],
            "Street of the last move": street_name(stages[:last_with_moves]),
            "Ending": _ending(view),
        }
        bidding = [
            number for number, step in enumerate(self._rules.plan) if step.needs.asks == "bid"
        ]
        if bidding:
            title = self._rules.plan[bidding[0]].phase.title or "Bids"
            stage = next((each for each in stages if each.step == bidding[0]), None)
            facets[title] = _outcome_of_bids(stage, seat)
        return facets


class FreezeoutNarrator(PokerNarrator):
    """Narrates a game of many hands."""

    game_name = "game"

    def facets(self, position: str, seat: int) -> dict[str, str]:
        """Return the labels by which a report groups a finished game: first blind and length."""
        hands = position.count(";")
        length = next(name for limit, name in _GAME_LENGTHS.items() if hands <= limit)
        return {"First hand": self._seat_names[seat], "Length": length}


def _ending(view: View) -> str:
    if not (view.moves and view.moves[-1].action == FOLD):
        return _SHOWDOWN
    return _OWN_FOLD if view.moves[-1].seat == view.seat else _THEIR_FOLD


def _outcome_of_bids(stage: Stage | None, seat: int) -> str:
    if stage is None:
        return _NOT_HELD
    lead = sum(move.action.amount * (1 if move.seat == seat else -1) for move in stage.moves)
    if lead == 0:
        return _TIED
    return _WON if lead > 0 else _LOST
