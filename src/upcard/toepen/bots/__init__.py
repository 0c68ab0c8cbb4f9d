"""Bots that play Toepen."""
