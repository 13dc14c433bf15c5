"""Rewriting keeps every verdict: the plain decision procedure is the oracle."""

from random import Random

from formulas import random_sequent
from sequents import verdict

from exactnet.prover.deep.tactic import DeepProver
from exactnet.prover.smt.tactic import decide


def by_structure(proof, goals):
    DeepProver(proof, 4).prove(goals[0])


def test_random_sequents_get_the_same_verdict_in_normal_form():
    for seed in range(150):
        terms, goal = random_sequent(Random(seed), 8)
        assert verdict(by_structure, terms, [goal]) == verdict(decide, terms, [goal]), seed
