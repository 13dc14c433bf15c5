"""Telgarsky: the entries, and the tactics that follow his constructions."""
