"""The rule for trained networks, against Fraction, mpmath and z3."""

import json
from collections import Counter
from fractions import Fraction
from functools import partial
from itertools import pairwise, product

import numpy as np
import z3
from gmpy2 import mpq

from exactnet.claims.evidence import Evidence
from exactnet.claims.sequent import Goal
from exactnet.kernel.arithmetic.numbers import write_number
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.document import parse_json, write_json
from exactnet.kernel.errors import Rejected
from exactnet.kernel.facts import Fact, domain_facts, reals
from exactnet.kernel.gates import GATES, OPAQUE
from exactnet.kernel.rules.linear.bounds import Bounder
from exactnet.kernel.rules.linear.closing import Closing, exact_least
from exactnet.kernel.rules.linear.fixed_point import FixedPoint
from exactnet.kernel.rules.linear.tree import Problem, cut_bounds
from exactnet.kernel.rules.steps import Lemma
from exactnet.kernel.terms import Terms, variables
from exactnet.kernel.work import metered
from exactnet.prover.proof.certificate import Proof
from exactnet.prover.relaxation.products import BlasFixedPoint
from exactnet.prover.relaxation.tactic import prove_linear
from exactnet.prover.tactic import Budget, Counterexample, Unknown

from .mutants import outcome, structural
from .reference import SLACK, Fault, expect, gate_value
from .solver import real, satisfiable

_OTHER_GATES = sorted(GATES.keys() - {"bits"} - OPAQUE)
_PARAMETERS = {"polynomial": (1, -2, "1/3", "1/2"), "root": (3,), "power": ("7/5",)}
_TINY = mpq(1, 2**200)


def fraction(value):
    return Fraction(int(value.numerator), int(value.denominator))


def _weight(rng):
    return mpq(rng.randint(-40, 40), rng.choice([16, 32, 21, 30, 1000]))


def _form(rng, parents):
    return Poly.combination([(_weight(rng), parent) for parent in parents], _weight(rng))


def random_box(rng, inputs):
    lows = [mpq(rng.randint(-10, 8), 10) for _ in range(inputs)]
    return [reals(low, low + rng.choice([0, mpq(1, 1000), mpq(1, 3), 1, 1, 2])) for low in lows]


def random_graph(rng, terms, inputs, gates):
    """Two outputs. A layer is dense, or a convolution, and may have a skip connection round it."""
    values = variables(inputs)
    for _ in range(rng.randint(1, 3)):
        if len(values) > 2 and rng.random() < 0.5:
            kernel, bias = (_weight(rng), _weight(rng)), _weight(rng)
            windows = pairwise(values)
            forms = [Poly.combination(zip(kernel, w, strict=True), bias) for w in windows]
        else:
            forms = [_form(rng, values) for _ in range(rng.randint(2, 4))]
        found = [_gate(rng, terms, rng.choice(gates), z, values) for z in forms]
        values = [h + rng.choice(values) if rng.random() < 0.3 else h for h in found]
    return [_form(rng, values) for _ in range(2)]


def _gate(rng, terms, gate, z, others):
    arguments = [z, _form(rng, others)][: GATES[gate].arity]
    if gate in ("inverse", "log"):
        arguments = [terms.relu(z) + mpq(1, 2)]
    return terms.apply(gate, *arguments, parameter=tuple(map(mpq, _PARAMETERS.get(gate, ()))))


class Values:
    """Terms at a point, without the kernel's arithmetic."""

    def __init__(self, terms, point):
        self.terms, self.known = terms, {-1 - i: fraction(x) for i, x in enumerate(point)}

    def of(self, poly):
        summands = poly.coefficients.items()
        return sum(fraction(c) * (self.atom(m[0][0]) if m else 1) for m, c in summands)

    def atom(self, name):
        if name not in self.known:
            gate, arguments, parameter = self.terms.atoms[name]
            found = [Fraction(self.of(z)) for z in arguments]
            self.known[name] = gate_value(gate, found, list(map(fraction, parameter)))
        return self.known[name]


def linear_bounds(rng, count):
    """Whatever the scales, cuts, slopes and multipliers, no point breaks a bound."""
    tally = Counter()
    for _ in range(count):
        terms, box = Terms(), random_box(rng, rng.randint(1, 4))
        gates = rng.choice([["relu"], ["relu", "floor"], ["relu", "sigmoid"], _OTHER_GATES])
        outputs = random_graph(rng, terms, len(box), gates)
        sequent = Lemma([Fact(">=", outputs[0])], [Fact(">", -outputs[1])])
        try:
            tally["points"] += _check_bounds(rng, terms, box, sequent)
            tally["graphs"] += 1
        except Rejected:
            tally["refused"] += 1
    return tally


def _check_bounds(rng, terms, box, sequent):
    polys = [fact.poly for fact in (*sequent.hypotheses, *sequent.conclusions)]
    order = terms.reachable(polys)[1]
    problem = Problem(terms, domain_facts(box), [sequent], rng.sample(order, len(order)))
    layout, bits = problem.layout, rng.choice([16, 16, 20, 26, 31, 40])
    scales = np.zeros(len(layout.arguments), np.int64)
    for layer in layout.layers:
        if layer.gate in (None, "relu"):
            scales[layer.neurons] = [rng.randint(-2, 5) for _ in range(layer.shape[0])]
    scales[0] = 0
    bounder = Bounder(layout, scales, FixedPoint(bits))
    other = Bounder(layout, scales, BlasFixedPoint(bits))
    cells = bounder.cells(*bounder.whole(problem.box), np.array([0]))
    for _ in range(2):
        which = np.repeat(np.arange(len(cells.empty)), 2)
        neurons = np.repeat([rng.randrange(layout.count) for _ in cells.empty], 2)
        ends = cells.low[neurons[::2], which[::2]], cells.high[neurons[::2], which[::2]]
        cuts = [
            rng.choice([0, cells.low[0, 0], rng.randint(a, b)]) for a, b in zip(*ends, strict=True)
        ]
        low, high = cut_bounds(cells, which, neurons, np.repeat(cuts, 2))
        narrowed = [i for i in range(len(which)) if rng.random() < 0.8]
        cells = bounder.cells(low.copy(), high.copy(), np.array(narrowed, int))
        for i in range(len(which)):
            chosen = np.array([0] if i in narrowed else [], int)
            alone = other.cells(low[:, [i]], high[:, [i]], chosen)
            same = all(map(np.array_equal, alone, cells.take(np.array([i]))))
            expect(same, "a cell's bounds depend on its batch")

    each, loose = np.arange(4), cells.loose.sum(axis=0)
    has_product = "product" in terms.gates(polys)
    slopes = [b"" if has_product else rng.randbytes(rng.randint(0, n)) for n in loose]
    cells = bounder.with_slopes(cells, each, slopes)
    multipliers = np.zeros((len(scales), 4), np.int64)
    for neuron, i in product(range(len(scales)), each):
        if neuron >= layout.count or rng.random() < 0.1:
            multipliers[neuron, i] = rng.randint(-(2**bits), 2**bits)
    least = [Fraction(int(n), 2**bits) for n in bounder.least(cells, multipliers)]
    for i in each:
        exactly = {n: mpq(int(m), 2**bits) for n, m in enumerate(multipliers[:, i])}
        closing, cell = Closing(0, exactly, b"", True), cells.take(np.array([i]))
        least[i] = max(least[i], fraction(exact_least(bounder, problem.box, cell, closing)))
    for _ in range(12):
        shares = [rng.choice([0, 1, mpq(rng.randint(0, 97), 97)]) for _ in box]
        point = [r.low + share * (r.high - r.low) for r, share in zip(box, shares, strict=True)]
        _check_point(Values(terms, point), bounder, cells, multipliers, least)
    return 12


def _check_point(values, bounder, cells, multipliers, least):
    layout, one = bounder.layout, bounder.fixed.one
    units = [one / Fraction(2) ** int(exponent) for exponent in bounder.scales]
    z = [values.of(poly) * unit for poly, unit in zip(layout.arguments, units, strict=True)]
    h = {n: (values.atom(m[0][0]) if m else 1) * units[n] for m, n in layout.neuron_of.items()}
    z[: len(layout.variables) + 1] = [h[n] for n in range(len(layout.variables) + 1)]
    inside = [
        i
        for i in np.flatnonzero(~cells.empty)
        if all(int(cells.low[n, i]) <= z[n] < int(cells.high[n, i]) for n in range(layout.count))
    ]
    expect(inside, "a point of the box is in no cell")
    for i in inside:
        for holder, value in h.items():
            own = [n for n in range(layout.count) if layout.holders[n] == holder]
            for side, sign in enumerate((1, -1)):
                line = sum(
                    int(cells.slopes[side, n, i]) * z[n] / one + int(cells.offsets[side, n, i])
                    for n in own
                )
                ends = line, int(cells.values[side, holder, i])
                expect(all(sign * (value - end) >= -SLACK for end in ends), "a line crosses a gate")
        total = sum(int(multipliers[n, i]) * z[n] for n in range(layout.count, len(z))) / one**2
        expect(least[i] <= total + SLACK, "a lower bound is too high")


def decided(terms, goal, effort=20_000_000):
    """The proof, replayed; or the point at which the goal fails."""
    proof = Proof(terms)
    try:
        prove_linear(proof, [goal], Budget(effort))
    except Counterexample as failure:
        return failure.point
    document = json.loads(write_json(proof.write([])))
    _accepted(write_json(document), goal, terms)
    return document


def _accepted(data, goal, terms):
    with metered(len(data)):
        theory = Evidence(terms, (), parse_json(data)).theory
    theory.require(goal.hypotheses, goal.facts, "the goal")
    return True


def _encoded(terms, poly, x):
    def value(name):
        if name < 0:
            return x[-1 - name]
        z = _encoded(terms, terms.atoms[name].arguments[0], x)
        return z3.If(z > 0, z, 0) if terms.atoms[name].gate == "relu" else z3.ToReal(z3.ToInt(z))

    summands = poly.coefficients.items()
    return sum((real(c) * value(m[0][0]) for m, c in summands if m), real(poly.constant))


def _holds(fact, value):
    return {">=": value >= 0, ">": value > 0, "=": value == 0, "!=": value != 0}[fact.relation]


def _can_fail(terms, goal):
    x = z3.RealVector("x", goal.dimension)
    assumed, shown = (
        [_holds(fact, _encoded(terms, fact.poly, x)) for fact in facts]
        for facts in (goal.hypotheses, goal.facts)
    )
    return satisfiable(*assumed, z3.Not(z3.And(*shown)))


def _attained_bound(terms, domain, output):
    """The exact maximum of a term in ReLUs."""
    x = z3.RealVector("x", domain.dimension)
    optimiser, height = z3.Optimize(), _encoded(terms, output, x)
    optimiser.add(*(_holds(fact, _encoded(terms, fact.poly, x)) for fact in domain.hypotheses))
    optimiser.maximize(height)
    expect(optimiser.check() == z3.sat, "z3 found no maximum")
    return mpq(str(optimiser.model().eval(height, model_completion=True).as_fraction()))


def linear_claims_against_z3(rng, count):
    """Bounds at the maximum and just beside it, with and without a hypothesis and strictness."""
    tally = Counter()
    for _ in range(count):
        terms, box = Terms(), random_box(rng, rng.randint(2, 4))
        gates = rng.choice([["relu"], ["relu"], ["relu", "relu", "floor"]])
        first, second = random_graph(rng, terms, len(box), gates)
        domain = Goal.on(box, [], "")
        if "floor" in gates:
            top = mpq(Values(terms, [r.high for r in box]).of(first))
            gaps = [mpq(1, 7), mpq(7, 5), mpq(9)]
        else:
            top, gaps = _attained_bound(terms, domain, first), [0, 0, -_TINY, mpq(1, 10**6), 1]
        level = mpq(Values(terms, [(r.low + r.high) / 2 for r in box]).of(second))
        for gap in gaps:
            assumed = rng.choice([[], [], [Fact(rng.choice([">=", ">", "="]), second - level)]])
            fact = Fact(rng.choice([">=", ">=", ">", "!="]), top + gap - first)
            goal = domain._replace(hypotheses=(*domain.hypotheses, *assumed), facts=[fact])
            try:
                found = decided(terms, goal, 1_000_000)
            except Unknown:
                tally["unknown"] += 1
                continue
            is_refuted = isinstance(found, list)
            expect(_can_fail(terms, goal) in (None, is_refuted), "z3 disagrees", goal)
            if is_refuted:
                values = Values(terms, found)
                truths = [_holds(f, values.of(f.poly)) for f in (*goal.hypotheses, fact)]
                expect(all(truths[:-1]) and not truths[-1], "the witness is not one", goal)
            tally["refuted" if is_refuted else "proved"] += 1
    return tally


def false_linear_claims(rng, count):
    """A true bound's proof, as it is and damaged, is offered for a bound that is 2^-200 too low."""
    tally = Counter()
    for _ in range(count):
        terms, box = Terms(), random_box(rng, rng.randint(2, 4))
        output, domain = random_graph(rng, terms, len(box), ["relu"])[0], Goal.on(box, [], "")
        top = _attained_bound(terms, domain, output)
        true = top + rng.choice([0, mpq(1, 10**5), mpq(1, 50)]) - output
        false = domain._replace(facts=[Fact(">=", top - _TINY - output)])
        if true.is_constant or not true.constant:
            continue
        document = decided(terms, domain._replace(facts=[Fact(">=", true)]))
        for row in document["terms"]:
            if row[0] == "term" and [write_number(true.constant)] in row[1]:
                row[1][row[1].index([write_number(true.constant)])] = [
                    write_number(false.facts[0].poly.constant)
                ]
        try:
            _accepted(write_json(document), false, terms)
            raise Fault("a false bound was accepted", document)
        except Rejected as error:
            expect("does not rule out its case" in str(error), "the graft missed its goal", error)
        for _ in range(50):
            lemmas = json.loads(structural(json.dumps(document["lemmas"]), rng))
            data = write_json(document | {"lemmas": lemmas})
            accepted = outcome(partial(_accepted, goal=false, terms=terms), data)
            expect(accepted is None, "a false bound was accepted", data)
        tally["rejected"] += 51
    return tally
