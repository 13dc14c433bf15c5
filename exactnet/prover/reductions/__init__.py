"""Tactics that turn a goal into simpler goals, and hand those back to the prover."""
