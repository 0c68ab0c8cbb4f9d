"""MIT Pokerbots: their bots in our arena, ours in their engine, their engines and their logs."""
