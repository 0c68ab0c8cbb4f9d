"""Learning algorithms that know no game."""
