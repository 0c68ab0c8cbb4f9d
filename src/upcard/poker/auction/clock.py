"""Dividing a contest's clock among its decisions."""

CONTEST_HANDS = 1000

# For boards of 3, 4 and 5 cards: the ratio of time, and a first guess at the decisions a hand.
_RATIOS = {3: 1.0, 4: 1.0, 5: 1.0}
_FIRST_GUESS, _GUESS_HANDS = {3: 1.3, 4: 1.1, 5: 1.0}, 30
# What instant play, and an engine's messages, take of the clock.
_SECONDS_A_HAND, _SPARE_SECONDS = 0.0015, 0.5
_MOST_OF_THE_REST = 0.1


class TimeManager:
    """Learns how often each street calls for thought, and spreads the clock by that."""

    def __init__(self) -> None:
        self._hands = 0
        self._decisions = {street: rate * _GUESS_HANDS for street, rate in _FIRST_GUESS.items()}

    @property
    def hands_left(self) -> int:
        """In the contest, this one included."""
        return max(CONTEST_HANDS - self._hands, 1)

    def allot(self, clock: float, street: int) -> float:
        """Count a decision that needs thought, and return its seconds."""
        self._decisions[street] += 1
        spare = max(clock - _SPARE_SECONDS - _SECONDS_A_HAND * self.hands_left, 0.0)
        so_far = sum(count * _RATIOS[each] for each, count in self._decisions.items())
        to_come = so_far / (self._hands + _GUESS_HANDS) * self.hands_left
        return spare * min(_RATIOS[street] / to_come, _MOST_OF_THE_REST)

    def end_hand(self) -> None:
        """Count a hand."""
        self._hands += 1
