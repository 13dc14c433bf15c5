"""Identities by the gates' laws, and inequalities as sums of squares and products."""
