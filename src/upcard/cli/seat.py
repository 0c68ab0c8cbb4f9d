"""A person against a bot, at a terminal."""

import statistics

from upcard import catalog
from upcard.arena.players import Player
from upcard.cli.output import show
from upcard.cli.prompts import ask, has_suit_signs, until_left
from upcard.core.display.cards import event_text, scene_table
from upcard.core.errors import IllegalActionError
from upcard.core.game import Bot, State
from upcard.core.streams import Stream, choose_seed, stream_key
from upcard.jobs.advice import consult

_HINTS, _HINTS_SHOWN = ("?", "h", "hint", "help"), 4
_FEWEST_FOR_AN_ERROR = 10


class Sitting:
    """Game after game, changing seats."""

    def __init__(self, game: str, bot: str, hints: str | None, seed: int | None) -> None:
        self._game, self._seed = catalog.load_game(game), choose_seed(seed)
        self._narrator, self._names = self._game.narrator(), {"own": "You", "other": bot}
        self._hint_name = hints or self._narrator.hint_bot or bot
        self._hint_maker = catalog.bot_maker(self._game, self._hint_name)
        self._hint_bot: Bot | None = None
        self._bot = Player(catalog.ready_maker(self._game, bot)(), self._game)
        self._signs, self._told = has_suit_signs(), 0
        self._payoffs: list[float] = []

    def play(self, games: int) -> None:
        """Play so many, or until the person leaves."""
        show(f"You against {self._names['other']}, seed {self._seed}. ? gets a hint, and q leaves.")
        try:
            with until_left():
                for number in range(games):
                    self._play_one(number)
        finally:
            self._bot.close()
        show("", f"Final score: {self._score()}")

    def _play_one(self, number: int) -> None:
        deck, seat, name = Stream(0), number % 2, self._narrator.game_name
        deck.open(int(stream_key(self._seed, "deals")), number)
        self._bot.rng.open(int(stream_key(self._seed, "bot")), number)
        state, self._told = self._game.deal(deck), 0
        show("", f"=== {name.title()} {number + 1} ===")
        while state.seat is not None:
            if state.seat == seat:
                self._own_turn(state, seat)
            else:
                self._bots_turn(state, 1 - seat)
        payoff = float(state.payoff()) * (-1) ** seat
        self._payoffs.append(payoff)
        self._tell(state, seat)
        self._bot.tell(state, self._bot.finish, state.view(1 - seat), -payoff)
        outcome = "won" if payoff > 0 else "lost" if payoff < 0 else "drew"
        show(f"You {outcome} this {name}: {payoff:+zg}. Score: {self._score()}")

    def _own_turn(self, state: State, seat: int) -> None:
        view = state.view(seat)
        self._tell(state, seat)
        show("", scene_table(self._narrator.scene(view), self._names, signs=self._signs))
        while True:
            text = ask(f"{', '.join(self._narrator.choices(view))} > ")
            if text.lower() in _HINTS:
                self._hint(view)
            elif text:
                try:
                    return state.apply(self._narrator.read_action(view, text))
                except IllegalActionError as error:
                    show(f"  {str(error)[:1].upper()}{str(error)[1:]}")

    def _bots_turn(self, state: State, seat: int) -> None:
        faults = self._bot.faults
        self._bot.take_turn(state, seat)
        if self._bot.faults > faults:
            # The position, which ends a fault's story, would show its cards.
            story = self._bot.first_fault.rpartition("Position:")[0].splitlines()[-1:]
            show("  The bot had a fault, and the default action stood in.", *story * (not faults))

    def _tell(self, state: State, seat: int) -> None:
        events = self._narrator.events(state.view(seat))
        show(*(event_text(each, self._names, signs=self._signs) for each in events[self._told :]))
        self._told = len(events)

    def _hint(self, view: object) -> None:
        if self._hint_bot is None:
            self._hint_bot = self._hint_maker()
            self._hint_bot.start(self._game)
        advice = consult(self._hint_bot, self._hint_name, self._narrator, [view], self._seed)
        likeliest = (f"{row[0]} ({row[1]})" for row in advice.rows()[:_HINTS_SHOWN])
        show(f"  {self._hint_name} would play {', or '.join(likeliest)}.")

    def _score(self) -> str:
        count, name = len(self._payoffs), self._narrator.game_name
        total = f"{sum(self._payoffs):+zg} after {count} {name}{'s' * (count != 1)}"
        if count < _FEWEST_FOR_AN_ERROR:
            return f"{total}."
        mean, error = statistics.fmean(self._payoffs), statistics.stdev(self._payoffs) / count**0.5
        return f"{total}, which is {mean:+.2f} ± {error:.2f} a {name}."
