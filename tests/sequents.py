"""Running a tactic on sequents, with the kernel as the judge of its answer."""

import json

from exactnet.claims.evidence import Evidence
from exactnet.kernel import limits
from exactnet.kernel.document import write_json
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.facts import Range
from exactnet.kernel.work import metered, part
from exactnet.prover.proof.certificate import Proof
from exactnet.prover.tactic import Counterexample


def holds(terms, fact, point):
    value = evaluate(terms, fact.poly, point, 4096)
    return fact.holds_on(Range(value.low, value.high))


def fails(terms, goal, point):
    point = [*point, *[point[0] * 0 if point else 0] * 8]
    return all(holds(terms, fact, point) for fact in goal.hypotheses) and any(
        fact.fails_on(evaluate(terms, fact.poly, point, 4096)) for fact in goal.conclusions
    )


def replay(terms, proof, goals):
    """Check the proof from its bytes, within the limits on work, and return their number."""
    data = write_json(proof.write([]))
    with metered(len(data)), part(limits.ALGEBRA_WORK_PER_BYTE):
        theory = Evidence(terms, (), json.loads(data)).theory
    for hypotheses, conclusions in goals:
        theory.require(hypotheses, conclusions, "the goal")
    return len(data)


def verdict(tactic, terms, goals, **options):
    proof = Proof(terms)
    try:
        tactic(proof, goals, **options)
    except Counterexample as failure:
        assert any(fails(terms, goal, failure.point) for goal in goals), failure.point
        return "refuted"
    replay(terms, proof, goals)
    return "proved"
