"""Exact numbers, intervals, polynomials and Taylor models. Saved proofs rely on the rounding."""
