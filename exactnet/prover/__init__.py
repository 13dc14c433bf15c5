"""UNTRUSTED: searches for proofs and counterexamples. Only replay turns them into verdicts."""
