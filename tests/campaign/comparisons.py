"""The kernel's parts beside Fraction, mpmath and z3. Each function tries one random case."""

import math
from fractions import Fraction
from itertools import pairwise, product

import mpmath
import z3
from gmpy2 import mpq, mpz
from handwritten import P, check
from oracles import EVERY_ACTIVATION, evaluate_fraction, fraction, random_graph, random_number

from exactnet.kernel.arithmetic import bernstein, roots
from exactnet.kernel.arithmetic.interval import Interval
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.arithmetic.taylor import Arithmetic, Model, key_of
from exactnet.kernel.derivative import derivative
from exactnet.kernel.errors import Rejected
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.facts import Range, reals
from exactnet.kernel.gates import GATES, enclosed_value, taylor_series
from exactnet.kernel.lowering import lower
from exactnet.kernel.rules import cell
from exactnet.kernel.rules.enclosure import Encloser
from exactnet.kernel.rules.integral import absolute_integral
from exactnet.kernel.rules.pieces import pieces as swept
from exactnet.kernel.rules.region import Box
from exactnet.kernel.terms import Terms, variable, variables

from .reference import (
    SLACK,
    Rows,
    approximately,
    expect,
    gate_value,
    samples,
    smooth_gate,
    some_points,
)
from .solver import real, satisfiable

SMOOTH = tuple(name for name, record in GATES.items() if record.series)
PRECISIONS = (2, 3, 5, 10, 53, 200)


def inside(value, enclosure):
    return fraction(enclosure.low) - SLACK <= value <= fraction(enclosure.high) + SLACK


def random_range(rng, largest=6):
    low = random_number(rng, largest=largest)
    return reals(low, low + rng.choice([0, mpq(1, 1000), mpq(1, 7), mpq(1, 2), 1, 3]))


def points_of(ranges, rng, most=12):
    axes = [samples(fraction(r.low), fraction(r.high), r.integer) for r in ranges]
    return some_points(axes, rng, most)


def random_term(rng, inputs, gates):
    """Rows and a term over them, as a file spells them, and then as the kernel reads them."""
    rows = []

    def summands():
        names = [f"x{i}" for i in range(inputs)] + [f"t{i}" for i in range(len(rows))]
        last = f"{names[-1]}^{rng.choice([1, 1, 1, 2, 3])}"
        factors = ["", f"*{last}", f"*{rng.choice(names)}", f"*{last}*{rng.choice(names)}"]
        return P(
            " + ".join(f"{random_number(rng, largest=3)}{f}" for f in factors[: rng.randint(2, 4)])
        )

    for _ in range(rng.randint(1, 2)):
        gate = rng.choice(gates)
        coefficients = [str(random_number(rng)) for _ in range(rng.randint(3, 5))]
        extra = {
            "product": [summands()],
            "polynomial": [coefficients],
            "root": [[rng.choice("23")]],
            "power": [[rng.choice(["5/12", "11/5"])]],
        }
        rows.append(["pi"] if gate == "pi" else [gate, summands(), *extra.get(gate, [])])
    term, evidence = summands(), check(*rows)
    return (lambda x: Rows(rows, x).poly(term)), evidence.terms, evidence.table.poly(term)


def evaluation(rng):
    graph, terms = random_graph(rng, activations=EVERY_ACTIVATION), Terms()
    (output,), _, defined = lower(terms, graph, variables(2))
    point = [random_number(rng), random_number(rng)]
    has_pole = any(fact.fails_on(evaluate(terms, fact.poly, point)) for fact in defined)
    try:
        (wanted,) = evaluate_fraction(graph, point)
    except ZeroDivisionError:
        expect(has_pole, graph, point)
    else:
        expect(not has_pole and evaluate(terms, output, point) == Interval.of(mpq(wanted)), graph)


def smooth_evaluation(rng):
    f, terms, poly = random_term(rng, 2, (*SMOOTH, "relu", "pi", "product", "polynomial"))
    point = [random_number(rng, largest=2), random_number(rng, largest=2)]
    found = evaluate(terms, poly, point, rng.choice(PRECISIONS))
    expect(inside(f(list(map(fraction, point))), found), terms.atoms, poly, point)


def pieces(rng):
    graph, terms, whole = random_graph(rng, 1, 4), Terms(), reals(-1, 1)
    parts = list(swept(terms, lower(terms, graph, variables(1)).outputs[0], whole))
    first, last = parts[0][0], parts[-1][0]
    expect((first.low, first.low_open, last.high, last.high_open) == (-1, False, 1, False), graph)
    for (left, _), (right, _) in pairwise(parts):
        expect(left.high == right.low and left.high_open != right.low_open, graph)
    for values, form in parts[:20]:
        points = [values.low] * (not values.low_open) + [values.high] * (not values.high_open)
        for x in [*points, (values.low + values.high) / 2]:
            expect([evaluate(terms, form, [x]).low] == evaluate_fraction(graph, [x]), graph, x)


def windows(rng):
    """A cell's simplified floors and bits equal the originals at its integer points."""
    number = f"{rng.choice(['1', '1', '4', '-1', '1/2'])}*x0 + {rng.randint(-300, 300)}"
    position = rng.choice(["x1", "3 - x1", "2", "1/2*x1"])
    rows = [["bits", P(number), P(position), [rng.choice("123")]], ["floor", P(number)]]
    evidence, term = check(*rows), P("t0 + 8*t1")
    lows = rng.randint(-40, 40), rng.randint(-1, 4)
    ranges = [Range(mpq(a), mpq(a + rng.choice([0, 1, 3])), integer=True) for a in lows]
    poly = evidence.table.poly(term)
    (simple,) = cell.Cell.of(evidence.terms, Box.of(ranges), [poly]).simplified([poly])
    for x in points_of(ranges, rng, 16):
        found = evaluate(evidence.terms, simple, list(map(mpq, x))).low
        expect(fraction(found) == Rows(rows, x).poly(term), rows, ranges, x)


def regions(rng):
    """z3 decides whether a cut box is empty, and whether a form's bounds are attained."""
    count = rng.randint(1, 3)
    x, ranges = z3.RealVector("x", count), [reals(0, rng.randint(0, 2)) for _ in range(count)]
    region = Box.of(ranges)
    known = [z3.And(z >= 0, z <= real(r.high)) for z, r in zip(x, ranges, strict=True)]

    def form():
        slopes, constant = [rng.randint(-2, 2) for _ in x], rng.randint(-2, 2)
        slopes = slopes if rng.random() < 0.6 else [0] * count  # these leave a box open at an end
        slopes[rng.randrange(count)] = rng.choice([1, -1])
        ours = Poly.sum(c * variable(i) for i, c in enumerate(slopes)) + constant
        return ours, sum(c * z for c, z in zip(slopes, x, strict=True)) + constant

    for _ in range(rng.randint(1, 4)):
        (ours, theirs), strict = form(), rng.random() < 0.6
        region = region.where(ours, strict=strict)
        known.append(theirs > 0 if strict else theirs >= 0)
        if region is None:
            expect(not satisfiable(*known), known)
            return
    ours, theirs = rng.choice([form(), (ours, theirs)])
    found, gap = region.bounds(ours), z3.Q(1, 10**9)
    low, high = real(found.low), real(found.high)
    expect(not satisfiable(*known, z3.Or(theirs < low, theirs > high)), known, theirs)
    for end, is_open in ((low, found.low_open), (high, found.high_open)):
        expect(satisfiable(*known, theirs == end) != is_open, known, theirs)
        expect(not is_open or satisfiable(*known, theirs - end < gap, end - theirs < gap), known)


def _with_roots(rng):
    """A polynomial whose real roots are known, with their multiplicities."""
    x, zeros = variable(0), {mpq(rng.randint(-8, 8), rng.choice([3, 4])) for _ in range(3)}
    powers = {zero: rng.choice([0, 1, 1, 2, 3, 4, 5]) for zero in sorted(zeros)}
    start = ((x - random_number(rng)) ** 2 + mpq(1, 99)) * rng.choice([1, -1])
    return math.prod(((x - z) ** n for z, n in powers.items()), start=start), powers


def root_counts(rng):
    (poly, powers), (low, high, *_) = _with_roots(rng), random_range(rng, 3)
    coefficients = bernstein.dense(poly)
    odd = sum(n % 2 for zero, n in powers.items() if low < zero < high)
    expect(roots.sign_changes(coefficients, low, high) == odd, powers, low, high)
    some = any(n for zero, n in powers.items() if low <= zero <= high)
    expect(roots.has_root(coefficients, low, high) == some, powers, low, high)


def signs(rng):
    """Whenever a bisection tree is accepted, z3 finds no point of the other sign."""
    coefficients, strict = bernstein.dense(_with_roots(rng)[0]), rng.random() < 0.5
    low = mpq(rng.randint(-8, 8), 4)
    values = Range(low, low + rng.choice([1, 2]), rng.random() < 0.5, rng.random() < 0.5)
    tree = "0"
    for _ in range(rng.randint(0, 4)):
        tree = f"1{tree}{tree}"
    bernstein.check_tree(coefficients, values, tree, strict=strict)
    x, a, b = z3.Real("x"), real(values.low), real(values.high)
    p = z3.RealVal(0)
    for c in reversed(coefficients):
        p = p * x + real(c)
    sides = x > a if values.low_open else x >= a, x < b if values.high_open else x <= b
    expect(not satisfiable(*sides, p <= 0 if strict else p < 0), coefficients, values)


def polynomial_ranges(rng):
    coefficients, values = [random_number(rng) for _ in range(rng.randint(1, 7))], random_range(rng)
    found = bernstein.value_range(coefficients, Interval(*values[:2]), rng.randint(0, 6))
    for x in points_of([values], rng, 20):
        expect(inside(gate_value("polynomial", x, list(map(fraction, coefficients))), found), x)
    term = P(
        " + ".join(f"{random_number(rng)}*x0^{rng.randint(1, 3)}{y}" for y in ("", "*x1^2", "*x2"))
    )
    box = [random_range(rng, 2) for _ in range(3)]
    least = bernstein.least_on_box(check().table.poly(term), box)
    expect(all(Rows([], x).poly(term) >= fraction(least) for x in points_of(box, rng)), term, box)


def interval_arithmetic(rng):
    box, n, c = [random_range(rng), random_range(rng)], rng.randint(1, 4), random_number(rng)
    a, b = (Interval(*values[:2]) for values in box)
    formulas = [
        lambda x, y: x * y - c,
        lambda x, y: x**n + c * y,
        lambda x, y: c - abs(x - y),
    ]
    formula = rng.choice(formulas)
    found = formula(a, b)
    for x, y in points_of(box, rng):
        expect(found.low <= formula(mpq(x), mpq(y)) <= found.high, box, x, y)


def model_arithmetic(rng):
    """At a few bits, every unit of rounding has to be in the radius."""
    arithmetic, x, y = Arithmetic(2, rng.choice([2, 3])), key_of(0), key_of(1)
    powers = {0: (0, 0), x: (1, 0), y: (0, 1), 2 * x: (2, 0), x + y: (1, 1), 2 * y: (0, 2)}

    def model():
        keys = rng.sample(sorted(powers), rng.randint(1, 4))
        return Model({key: mpz(rng.randint(-9, 9)) for key in keys}, mpz(rng.choice([0, 0, 0, 1])))

    def ends(model, s, t):
        parts = (c * s ** powers[key][0] * t ** powers[key][1] for key, c in model[0].items())
        middle = sum(parts)
        return [mpq(middle + side * model.radius, arithmetic.unit) for side in (-1, 1)]

    a, b, weight, constant = model(), model(), random_number(rng), random_number(rng)
    times = arithmetic.product(a, b)
    plus = arithmetic.combination([(weight, a), (mpq(1), b)], Interval.of(constant))
    for s, t, i, j in product((-1, 0, 1), (-1, 1), (0, 1), (0, 1)):
        u, v = ends(a, s, t)[i], ends(b, s, t)[j]
        for found, value in ((times, u * v), (plus, weight * u + v + constant)):
            low, high = ends(found, s, t)
            whole = arithmetic.values(found)
            expect(whole.low <= low <= value <= high <= whole.high, a, b, weight, constant)


def gate_enclosures(rng):
    gate = rng.choice([*SMOOTH, "relu", "floor", "product", "polynomial", "pi"])
    parameter = {"root": (mpq(rng.randint(1, 5)),), "polynomial": (mpq(1, 3), mpq(-2), mpq(1))}
    parameter["power"] = (mpq(rng.randint(1, 30), 7),)
    box, extra = [random_range(rng), random_range(rng)], parameter.get(gate, ())
    found = enclosed_value(gate, [Interval(*r[:2]) for r in box], extra, rng.choice(PRECISIONS))
    for x in points_of(box, rng, 8):
        expect(inside(gate_value(gate, x, list(map(fraction, extra))), found), gate, box, x)


def taylor_coefficients(rng):
    gate, x = rng.choice(SMOOTH), mpq(rng.randint(1, 20), 7)
    found = taylor_series(gate, (mpq(3),), Interval.of(x), 6, rng.choice(PRECISIONS))
    f = smooth_gate(gate)
    k = rng.randrange(6)
    wanted = approximately(lambda z: mpmath.diff(f, z, k), fraction(x)) / math.factorial(k)
    expect(len(found) == 6 and inside(wanted, found[k]), gate, x, k)


def taylor_models(rng):
    """At each point, the function is within the radius of the model's polynomial."""
    inputs = rng.randint(1, 2)
    f, terms, poly = random_term(
        rng, inputs, (*SMOOTH, "relu", "floor", "product", "polynomial", "pi")
    )
    box = [random_range(rng, 2) for _ in range(inputs)]
    encloser = Encloser(
        terms, Box.of(box), [poly], rng.choice([1, 2, 3, 8]), rng.choice(PRECISIONS)
    )
    enclosure = encloser.enclose(poly)
    bounds, (form, rest) = encloser.bounds(enclosure), encloser.linearised(enclosure.model)
    for x in points_of(box, rng, 6):
        value, line = f(x), fraction(evaluate(terms, form, list(map(mpq, x))).low)
        slack = max(abs(value), 1) * SLACK
        expect(bounds.low - mpq(slack) <= mpq(value) <= bounds.high + mpq(slack), terms.atoms, poly)
        expect(rest.low - mpq(slack) <= mpq(value - line) <= rest.high + mpq(slack), terms.atoms)
        low, high = map(fraction, box[0][:2])
        if inputs == 1 and low < high:
            coefficients, radius = encloser.as_polynomial(enclosure.model)
            t = (2 * x[0] - low - high) / (high - low)
            model = gate_value("polynomial", [t], list(map(fraction, coefficients)))
            expect(abs(value - model) <= fraction(radius) + slack, terms.atoms, poly, box, x)


def derivatives(rng):
    f, terms, poly = random_term(rng, 2, (*SMOOTH, "relu", "product", "polynomial", "pi"))
    index, point = rng.randrange(2), [mpq(rng.randint(-99, 99), 101), mpq(rng.randint(1, 99), 103)]
    slope, conditions = derivative(terms, poly, index)
    if any(fact.fails_on(evaluate(terms, fact.poly, point)) for fact in conditions):
        raise Rejected("not differentiable here")
    found, step = evaluate(terms, slope, point), Fraction(1, 2**150)
    before = list(map(fraction, point))
    after = [x + step * (i == index) for i, x in enumerate(before)]
    wanted = (f(after) - f(before)) / step
    expect(abs(wanted - fraction(found.middle)) <= (1 + abs(wanted)) / 2**60, terms.atoms, poly)


def integrals(rng):
    """|g(x) - g(c)| for a rising g has one bend, so mpmath can integrate either side of it."""
    name, c, terms = rng.choice(["exp", "erf", "sin", "cube"]), mpq(rng.randint(-6, 6), 7), Terms()
    g = (lambda x: x**3) if name == "cube" else getattr(mpmath, name)

    def term(z):
        return terms.product(z, z * z) if name == "cube" else terms.apply(name, z)

    points = sorted({mpq(rng.randint(-9, 9), 8) for _ in range(rng.randint(0, 9))})
    poly = term(variable(0)) - term(Poly.of(c))
    poly = rng.choice([poly, terms.absolute(poly)])
    found = absolute_integral(
        terms, poly, reals(-1, 1), points, rng.randint(1, 9), rng.choice(PRECISIONS)
    )
    bend = mpmath.mpf(int(c.numerator)) / int(c.denominator)
    wanted = Fraction(float(mpmath.quad(lambda x: abs(g(x) - g(bend)), [-1, bend, 1])))
    slack = Fraction(1, 10**12)
    expect(fraction(found.low) - slack <= wanted <= fraction(found.high) + slack, name, c, points)


COMPARISONS = (
    *(evaluation, smooth_evaluation, pieces, windows, regions, root_counts, signs),
    *(polynomial_ranges, gate_enclosures, taylor_coefficients, taylor_models),
    *(interval_arithmetic, model_arithmetic, derivatives, integrals),
)


def compare(comparison, rng, count):
    """The number of cases that agree. The kernel may refuse the others."""
    agreed = 0
    for _ in range(count):
        try:
            comparison(rng)
        except Rejected:
            continue
        agreed += 1
    return agreed
