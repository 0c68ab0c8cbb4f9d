"""SplitMix64 in Python's unbounded integers."""

WORD = 2**64
STRIDE = 0x9E3779B97F4A7C15


def scramble(z):
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % WORD
    z = (z ^ z >> 27) * 0x94D049BB133111EB % WORD
    return z ^ z >> 31


class Stream:
    def __init__(self, key, number):
        self.state = scramble((int(key) + number * STRIDE) % WORD)

    def bits(self):
        self.state = (self.state + STRIDE) % WORD
        return scramble(self.state)

    def below(self, bound):
        return self.bits() * bound // WORD
