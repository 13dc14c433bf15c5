"""TRUSTED: the cited theorems. Each has its written proof in proofs/theorems/."""
