"""A strategy for the whole of an Auction Hold'em hand, found in an abstraction by sampled CFR."""
