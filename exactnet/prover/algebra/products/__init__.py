"""Nonlinear arithmetic by products of facts: normal forms, case splits and the exact simplex."""
