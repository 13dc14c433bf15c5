"""Models, expansions and lower bounds beside mpmath. Each function tries one random case."""

from fractions import Fraction
from itertools import pairwise
from math import comb

import mpmath
from gmpy2 import mpq, mpz
from handwritten import P, check
from oracles import fraction, random_number

from exactnet.kernel.arithmetic.balls import Balls
from exactnet.kernel.arithmetic.bernstein import Band
from exactnet.kernel.arithmetic.scales import UNIT
from exactnet.kernel.arithmetic.taylor import Model, key_of
from exactnet.kernel.errors import Rejected
from exactnet.kernel.facts import reals
from exactnet.kernel.rules.expansion import Approach, Expander
from exactnet.kernel.rules.integral import mean_size
from exactnet.kernel.rules.least import Minorant
from exactnet.kernel.rules.model import Frame, Modeller
from exactnet.kernel.rules.region import Box

from .reference import Rows, approximately, expect

GATES = (
    *("exp", "exp", "log", "sin", "cos", "atan", "erf", "erfc", "sigmoid", "inverse", "inverse"),
    *("root", "power", "relu", "floor", "product", "polynomial"),
)
_AT_ZERO = {"exp": "1", "cos": "1", "erfc": "1", "sigmoid": "1/2"}
_LARGEST = 20_000  # of an argument whose exponential the oracle will work out
_SLACK = Fraction(1, 2**250)


def delicate_term(rng, inputs=1):
    """A term whose parts tend to vanish at 0 and to cancel, as a file spells it and as read."""
    rows, names = [], [f"x{i}" for i in range(inputs)]

    def summands():
        recent = names[-1] if rows else rng.choice(names)
        factors = [recent, rng.choice(names), f"{rng.choice(names)}*{rng.choice(names)}"]
        weights = ["1", "1", "-1", "2", "1/2", str(random_number(rng) or 7)]
        parts = [f"{rng.choice(weights)}*{factor}" for factor in factors[: rng.randint(1, 3)]]
        return " + ".join(parts + rng.choice([[], [], ["1"], [str(random_number(rng))]]))

    def add(*row):
        rows.append(list(row))
        names.append(f"t{len(rows) - 1}")

    for _ in range(rng.randint(1, 4)):
        gate, z = rng.choice(GATES), summands()
        extra = {
            "product": [P(summands())],
            "polynomial": [[str(random_number(rng)) for _ in range(rng.randint(3, 9))]],
            "root": [[rng.choice("223")]],
            "power": [[rng.choice(["5/12", "11/5", "3/2"])]],
        }
        add(gate, P(f"1 + {z}" if gate == "log" else z), *extra.get(gate, []))
        if rng.random() < 0.4:
            add("term", P(f"{names[-1]} - {_AT_ZERO.get(gate, '0')} - {rng.choice('01')}*x0"))
    term, table = P(summands()), check(*rows).table

    def value(*point):
        values = Rows(rows, point)
        for gate, z, *_ in rows:
            size = abs(values.poly(z))
            if (
                gate in ("exp", "sigmoid", "erf", "erfc")
                and size ** (1 + ("erf" in gate)) > _LARGEST
            ):
                raise Rejected("too large for the oracle")
            # Rounding could put the oracle on the wrong side of a jump or a pole.
            offset = abs(size - round(size)) if gate == "floor" else size
            is_near = gate in ("floor", "inverse", "log", "root", "power") and offset**2 < _SLACK
            if is_near and not values.exact:
                raise Rejected("too near a singularity for the oracle")
        return values.poly(term)

    return value, table.terms, table.poly(term)


def _polynomial(coefficients, t):
    return sum(int(c) * t**k for k, c in enumerate(coefficients))


def _ends(ball, t):
    middle, unit = _polynomial(ball.coefficients, t), Fraction(2) ** ball.exponent
    return (middle - int(ball.radius)) * unit, (middle + int(ball.radius)) * unit


def _at_share(band, s):
    n = len(band.row) - 1
    middle = sum(int(c) * comb(n, k) * s**k * (1 - s) ** (n - k) for k, c in enumerate(band.row))
    return [(middle + side * int(band.radius)) * fraction(band.unit) for side in (-1, 1)]


def _within(value, ends):
    slack = _SLACK * (abs(value) + max(map(abs, ends))) + Fraction(1, 2**380)
    return min(ends) - slack <= value <= max(ends) + slack


def ball_arithmetic(rng):
    """Power series with a rest of the greatest allowed norm stay inside the results' radii."""
    balls = Balls(rng.choice([1, 2, 5, 12]), rng.choice([16, 24, 60]))

    def ball():
        size = 2 ** rng.choice([3, 20, 70])
        row = [
            mpz(rng.randint(-size, size) >> rng.randint(k, 3 * k)) for k in range(rng.randint(1, 7))
        ]
        return balls.ball(
            row, mpz(rng.choice([0, 1, size >> 6])), -size.bit_length() + rng.randint(-2, 3)
        )

    def member(z):
        row = [*map(int, z.coefficients), 0, 0, 0]
        row[rng.randrange(len(row))] += rng.choice([-1, 1]) * int(z.radius)
        return lambda t: _polynomial(row, t) * mpmath.ldexp(1, z.exponent)

    a, b, weight = ball(), ball(), random_number(rng)
    f, g = member(a), member(b)

    def moved(t):
        return f(t) - mpmath.ldexp(int(a.coefficients[0]), a.exponent)

    found, wanted = rng.choice(
        [
            lambda: (balls.product(a, b), lambda t: f(t) * g(t)),
            lambda: (
                balls.combination([(weight, a), (mpq(1), b)]),
                lambda t: f(t) * int(weight.numerator) / int(weight.denominator) + g(t),
            ),
            lambda: (balls.inverse(a), lambda t: 1 / f(t)),
            lambda: (balls.exponential(a)[0], lambda t: mpmath.exp(moved(t))),
            lambda: (balls.exponential(a, waves=True)[0], lambda t: mpmath.cos(moved(t))),
            lambda: (balls.exponential(a, waves=True)[1], lambda t: mpmath.sin(moved(t))),
        ]
    )()

    # The norm of a power series is at least its size anywhere on the complex unit circle.
    with mpmath.workprec(400):
        for k in range(8):
            t = mpmath.expjpi(mpmath.mpf(k) / 7)
            miss = abs(
                mpmath.ldexp(1, -found.exponent) * wanted(t) - _polynomial(found.coefficients, t)
            )
            expect(miss <= int(found.radius) + mpmath.ldexp(1, -200), a, b, found, k)
    expect(found.norm >= sum(map(abs, found.coefficients)) + found.radius, found)


def models(rng):
    """At each point, the term is its model's factors times something in the ball."""
    f, terms, poly = delicate_term(rng)
    anchor, width = rng.choice([-1, 0, 0, 1]), rng.choice([mpq(1, 64), mpq(1, 5), 1, 6, 30])
    start = (
        mpq(0) if anchor and rng.random() < 0.8 else random_number(rng, largest=rng.choice([2, 20]))
    )
    low, high = (start - width, start) if anchor > 0 else (start, start + width)
    frame = Frame(low, high, anchor, rng.choice([1, 2, 4, 9, 25]), rng.choice([16, 30, 100]))
    modeller = Modeller(terms, 0, frame)
    model = rng.choice([modeller.reduced, modeller.plain])(poly)
    for s in (Fraction(1, 1024), Fraction(1, 3), Fraction(1, 2), Fraction(9, 10), Fraction(1)):
        t = s if anchor else 2 * s - 1
        value = f(fraction(modeller.origin) + fraction(modeller.step) * t)
        growths = _ends(model.growth, t) if model.growth else [Fraction(0)]
        if max(map(abs, growths)) > _LARGEST:
            raise Rejected("too large for the oracle")
        factors = [t**model.power * approximately(mpmath.exp, growth) for growth in growths]
        ends = _ends(model.ball, t)
        expect(sorted(_at_share(modeller.band(model.ball), s)) == list(ends), frame)
        expect(_within(value, [a * b for a in factors for b in ends]), terms.atoms, poly, frame, t)
        if model.values:
            expect(_within(value, [*map(fraction, (model.values.low, model.values.high))]), frame)


def _scale_at(expander, scale, t):
    constant = expander.constants.enclosed
    parts = (fraction(constant(c).low) * _scale_at(expander, part, t) for part, c in scale.growth)
    growth = sum(parts, Fraction(0))
    if abs(growth) > _LARGEST:
        raise Rejected("too large for the oracle")

    def size(t, growth, power, logs):
        return mpmath.exp(growth) * t**power * mpmath.log(1 / t) ** logs

    return approximately(size, t, growth, fraction(scale.power), fraction(scale.logs))


def expansions(rng):
    """At each point, the term is within the sum of its coefficients' ranges times their scales."""
    f, terms, poly = delicate_term(rng)
    centre = mpq(0) if rng.random() < 0.8 else random_number(rng)
    reach = rng.choice([mpq(2), mpq(1, 4), mpq(1, 16), mpq(1, 300)])
    approach = Approach(centre, rng.choice([-1, 1]), rng.random() < 0.5, reach)
    expander = Expander(terms, 0, approach, rng.choice([2, 3, 5, 9]), 400)
    z = expander.expand(poly)
    lead = next(iter(z), UNIT)
    band, values = expander.band(z, lead, mpq(0)), expander.values(z, lead)
    for share in (Fraction(1), Fraction(5, 7), Fraction(1, 3), Fraction(1, 20)):
        s = share * fraction(reach)
        t = s / fraction(expander.stretch)
        value = f(fraction(centre) + approach.side * (1 / s if approach.far else s))
        sizes = [
            (expander.constants.enclosed(c), _scale_at(expander, scale, t))
            for scale, c in z.items()
        ]
        ends = [
            sum(fraction(getattr(c, end)) * size for c, size in sizes) for end in ("low", "high")
        ]
        unit, details = (
            _scale_at(expander, lead, t),
            (terms.atoms, poly, approach, expander.count, s),
        )
        expect(_within(value, ends), *details)
        expect(_within(value, [end * unit for end in _at_share(band, share)]), *details)
        expect(
            _within(value, [fraction(end) * unit for end in (values.low, values.high)]), *details
        )


def lower_bounds(rng):
    """No point of a box is below the bound, whichever squares are taken off."""
    count = rng.randint(2, 3)
    f, terms, poly = delicate_term(rng, count)
    lows = [random_number(rng, largest=2) for _ in range(count)]
    box = [reals(low, low + rng.choice([0, mpq(1, 20), mpq(1, 2), 2])) for low in lows]
    order, precision = rng.randint(1, 4), rng.choice([4, 20, 64])
    minorant = Minorant(terms, Box.of(box), [poly], order, precision, {})
    keys, unit = [0, *map(key_of, minorant.indices)], 1 << precision
    squares = [
        Model({key: mpz(rng.randint(-unit, unit) >> 3) for key in keys}, mpz(0))
        for _ in range(rng.choice([0, 0, 1, 2]))
    ]
    least = minorant.least(minorant.on_lowest_faces(minorant.enclose(poly).model), squares)
    for _ in range(20):
        shares = [rng.choice([0, 1, Fraction(rng.randint(0, 16), 16)]) for _ in box]
        x = [
            fraction(r.low) + s * fraction(r.high - r.low) for r, s in zip(box, shares, strict=True)
        ]
        value = f(*x)
        expect(
            _within(value, [fraction(least), max(value, fraction(least))]), terms.atoms, poly, box
        )


def mean_sizes(rng):
    """A polynomial with known roots has an exact integral of its size."""
    roots = [Fraction(rng.randint(-2, 12), 10) for _ in range(rng.randint(1, 6))]
    coefficients = [Fraction(1)]
    for root in roots:
        coefficients = [
            a - root * b for a, b in zip([0, *coefficients], [*coefficients, 0], strict=True)
        ]
    n = len(roots)
    row = [
        sum(c * Fraction(comb(k, j), comb(n, j)) for j, c in enumerate(coefficients))
        for k in range(n + 1)
    ]
    scale = 60 * 10**n
    band, bits = Band([mpz(int(c * scale)) for c in row], mpz(0), mpq(1, scale)), rng.randint(0, 24)
    found = mean_size(band, bits)
    areas = [
        sum(c * x ** (k + 1) / (k + 1) for k, c in enumerate(coefficients))
        for x in sorted({Fraction(0), Fraction(1), *(root for root in roots if 0 < root < 1)})
    ]
    wanted = sum(abs(b - a) for a, b in pairwise(areas))
    expect(fraction(found.low) <= wanted <= fraction(found.high), roots, bits)
    expect(bits < 12 or found.width <= found.high * 64 / 2**bits, roots, bits)


ANALYSIS = (ball_arithmetic, models, expansions, lower_bounds, mean_sizes)
