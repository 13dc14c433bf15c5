"""Tactics that follow the structure of one family of constructions."""
