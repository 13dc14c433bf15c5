"""Exact evaluation: at rational points in integers or enclosures, and at irrational ones."""
