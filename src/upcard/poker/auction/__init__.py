"""What bots need for Auction Hold'em: the third card's value, solutions, and a clock."""
