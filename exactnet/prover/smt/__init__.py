"""Deciding piecewise-linear formulas: an exact simplex, with case splits and learned clauses."""
