"""Random piecewise-linear sequents, and z3's verdict on them."""

import z3
from gmpy2 import mpq

from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.facts import Fact
from exactnet.kernel.rules.steps import Lemma
from exactnet.kernel.terms import Terms, variables


def random_sequent(rng, most_gates=6):
    terms, xs = Terms(), variables(rng.randint(1, 4))
    pool, hypotheses = list(xs), []

    def number():
        return mpq(rng.randint(-6, 6), rng.choice([1, 1, 1, 2, 3]))

    def form():
        chosen = rng.sample(pool, min(rng.randint(1, 3), len(pool)))
        return Poly.combination([(number(), term) for term in chosen], number())

    for x in xs:
        if rng.random() < 0.35:
            hypotheses.append(Fact("integer", x))
        for sign in (1, -1):
            if rng.random() < 0.5:
                hypotheses.append(Fact(rng.choice([">=", ">"]), sign * x + rng.randint(0, 5)))
    floors = rng.choice([0, 0, 0.3, 0.8])
    for _ in range(rng.randint(0, most_gates)):
        pool.append((terms.floor if rng.random() < floors else terms.relu)(form()))
    for _ in range(rng.randint(0, 4)):
        hypotheses.append(Fact(rng.choice([">=", ">=", ">", ">", "=", "integer"]), form()))
    relation = rng.choice([">=", ">=", ">", "=", "!=", "!=", "integer", "false"])
    goal = Fact(">", Poly.of(0)) if relation == "false" else Fact(relation, form())
    return terms, Lemma(hypotheses, [goal])


def z3_verdict(terms, goal, milliseconds=2000):
    """None if z3 cannot tell."""
    values = {-1 - i: z3.Real(f"x{i}") for i in range(8)}

    def term(poly):
        parts = [z3.RealVal(str(c)) * values[m[0][0]] for m, c in poly.coefficients.items() if m]
        return z3.Sum([z3.RealVal(str(poly.constant)), *parts])

    def formula(fact):
        z = term(fact.poly)
        return {">=": z >= 0, ">": z > 0, "=": z == 0, "!=": z != 0, "integer": z3.IsInt(z)}[
            fact.relation
        ]

    for name in terms.reachable([fact.poly for facts in goal for fact in facts])[1]:
        z = term(terms.atoms[name].arguments[0])
        is_relu = terms.atoms[name].gate == "relu"
        values[name] = z3.If(z > 0, z, 0) if is_relu else z3.ToReal(z3.ToInt(z))
    solver = z3.Solver()
    solver.set(timeout=milliseconds)
    solver.add(*map(formula, goal.hypotheses), z3.Not(z3.And(*map(formula, goal.conclusions))))
    return {"sat": "refuted", "unsat": "proved"}.get(str(solver.check()))
