"""Claims for all parameters: induction, guessed invariants, lemmas, and least counterexamples."""
