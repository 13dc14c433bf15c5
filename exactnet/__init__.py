"""Exact verification for neural-network approximation theory."""
