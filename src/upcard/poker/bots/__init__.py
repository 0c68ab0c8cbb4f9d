"""Bots that play poker."""
