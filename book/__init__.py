"""The generated parts of proofs/: `python -m book [--check | --reprove] [DIR]`."""
