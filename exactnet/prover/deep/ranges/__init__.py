"""Bounds on normal forms, each with its proof."""
