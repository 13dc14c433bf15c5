"""Benchmarks against other tools. Run `python -m benchmarks` from the project root."""
