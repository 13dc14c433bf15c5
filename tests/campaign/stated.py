"""What each result claims, written again from the papers, to check a replayed finding against.

On finite domains the check is exhaustive. Elsewhere it samples, so it can only find faults.
"""

import math
import re
from fractions import Fraction
from itertools import pairwise

import mpmath
from oracles import evaluate_fraction, fraction

from .reference import (
    SLACK,
    Undefined,
    approximately,
    divisors,
    expect,
    expression,
    samples,
    some_points,
)

UNIT = [(Fraction(0), Fraction(1))]
_GADGETS = {"3.1": "x^2", "3.2": "x1*x2", "3.5": "1/x", "3.6": "1/x"}


def ends(measure):
    if hasattr(measure, "low"):
        return fraction(measure.low), fraction(measure.high)
    return fraction(measure), fraction(measure)


def function(finding, text):
    """A list of expressions and networks, as a function from a point to a list."""

    def values(item, x):
        if item not in finding.given.graphs:
            return [expression(item, x)]
        try:
            return evaluate_fraction(finding.given.graphs[item], x)
        except ZeroDivisionError:
            raise Undefined from None

    items = [item.strip() for item in text.rstrip("; ").split(";")]
    return lambda x: [value for item in items for value in values(item, x)]


def box_of(text):
    """An open end is moved inwards, by less than any witness's distance from it."""
    factors = re.findall(
        r"([\[(])([^,]*),(.*?)([\])])\s*(?:(?:\^|\*\*)[\s+]*(\d+))?\s*(?:x|$)", text
    )
    return [
        (
            expression(a, ()) + (SLACK if opening == "(" else 0),
            expression(b, ()) - (SLACK if closing == ")" else 0),
        )
        for opening, a, b, closing, n in factors
        for _ in range(int(n or 1))
    ]


def points_in(box, rng, most=24):
    def axis(low, high):
        shares = (Fraction(rng.randrange(1001), 1000) for _ in range(8))
        return sorted({*samples(low, high), *(low + (high - low) * share for share in shares)})

    return some_points([axis(*side) for side in box], rng, most)


def _iterated(step, count):
    def target(x):
        (value,) = x
        for _ in range(count):
            value = step(value)
        return [value]

    return target


def _newman_bound(r):
    return approximately(lambda: 3 * mpmath.exp(-mpmath.sqrt(r)) / 2)


def _newman_error(r, x):
    def error(x):
        nodes = [mpmath.exp(-i / mpmath.sqrt(r)) for i in range(1, r)]
        plus, minus = (mpmath.fprod(sign * x + node for node in nodes) for sign in (1, -1))
        return abs(x * (plus - minus) / (plus + minus) - abs(x))

    return approximately(error, x)


def _modulus_bound(name, p, f, d):
    """Shen, Yang and Zhang's bound for one input, with the modulus of continuity overestimated."""
    N, L = (2, int(p["W"])) if "W" in p else (int(p["N"]), int(p["L"]))
    radius = tail = approximately(lambda: mpmath.mpf(N) ** -mpmath.sqrt(L))
    if name in ("theorem-2.1", "ceiling", "truncation"):
        radius, tail = Fraction(1, N**L), Fraction(1, 2 ** (N * L))
    if "mu" in p:
        return 3 * expression(p["mu"], ()) * approximately(mpmath.sqrt, Fraction(d)) * radius
    if d > 1:
        return None
    columns = list(zip(*(f([Fraction(k, 32)]) for k in range(33)), strict=True))
    step = max(abs(a - b) for column in columns for a, b in pairwise(column))
    reach = math.ceil(32 * radius)
    windows = [column[k : k + reach + 1] for column in columns for k in range(33)]
    near, far = (max(max(w) - min(w) for w in group) + step for group in (windows, columns))
    return near + 2 * far * tail


def approximation(finding):
    """(box, target, bound), for a result that says its network is within a bound of a target."""
    p, (paper, _, name) = finding.given.parameters, finding.id.partition("/")
    if paper == "floor-relu":
        if "f" not in p:
            return None
        f, d = function(finding, p["f"]), int(p["d"])
        return (
            UNIT * d,
            f,
            _modulus_bound(name, p, f, d) or ends(finding.evidence.measured["bound"])[1],
        )
    if name == "newman-network":
        return box_of("[-1,1]"), function(finding, "abs(x)"), _newman_bound(int(p["r"]))
    if name == "theorem-1.2":
        count = 1 if p["k"] == "all" else int(p["k"])
        return UNIT, _iterated(lambda x: 2 * min(x, 1 - x), count), 0
    if name == "corollary-1.4":
        return UNIT, _iterated(lambda x: 4 * x * (1 - x), int(p["k"])), 0
    if "eps" not in p:
        return None
    eps, box, lemma = Fraction(p["eps"]), UNIT * int(p.get("d", 1)), name.removeprefix("lemma-")
    text = _GADGETS.get(lemma) or p.get("network") or p.get("f")
    if "network" in p:
        box = box_of("[-1,1]") * finding.given.graphs[text].inputs
    elif "p" in p:
        text = f"({p['p']}) / ({p.get('q', 1)})"
    elif lemma == "3.3":
        text = f"x^{p['y']}"
    elif lemma == "3.7":
        knots = list(map(Fraction, p["knots"].split(";")))
        box, eps = [(knots[1], knots[-2])], 3 * eps
    elif lemma == "3.2":
        box = box_of(f"[0,{p['B']}]^2")
    elif lemma != "3.1":
        box = box_of(f"[2^-{p['k']},1]" if "k" in p else f"[{p['a']},{p['b']}]")
    return box, function(finding, text), eps


def _extraction_cases(finding):
    """(network, inputs, wanted output) for every string and index."""
    p, graph = finding.given.parameters, finding.goals.claim.graph
    N, width = int(p["N"]), int(p.get("J", 1))
    count = N if "J" in p else N ** int(p["L"])
    length = count * width
    strings = [p["bits"]] if "bits" in p else (f"{s:0{length}b}" for s in range(2**length))
    for bits in strings:
        s = Fraction(int(bits, 2), 2**length)
        for n in range(1, count + 1):
            block = int(bits[(n - 1) * width : n * width], 2)
            if finding.id.endswith("vc-dimension"):
                nodes = (graph.nodes[0], graph.nodes[1]._replace(bias=s), *graph.nodes[2:])
                yield type(graph)(1, nodes, graph.outputs), [n], block
            elif "J" in p:
                yield graph, [s, n], Fraction(block, 2**width)
            else:
                yield graph, [n] if "bits" in p else [s, n], block


def _check_figures(finding, errors):
    """Sampled errors cannot pass the kernel's upper bound."""
    for name in ("sup_error", "error_upper_bound"):
        if name in finding.evidence.measured:
            expect(
                max(errors) <= ends(finding.evidence.measured[name])[1] + SLACK, name, max(errors)
            )


def _numbered(approximant, target, count):
    """Unless the variables are among x1, x2, ..., they take the intervals in their order."""
    name = r"(?<![\w.:])(?!(?:pi|e|sha256)\b)([a-zA-Z_]+)(\d*)\b(?!\()"
    found = set(re.findall(name, f"{approximant} {target}"))
    if all(letters == "x" and 1 <= int(digits or 1) <= count for letters, digits in found):
        return approximant, target
    order = sorted(found, key=lambda parts: (parts[0], int(parts[1] or -1)))
    return [
        re.sub(name, lambda match: f"x{order.index(match.groups()) + 1}", text)
        for text in (approximant, target)
    ]


def _check_error(finding, rng):
    p, witness, box = (
        finding.given.parameters,
        finding.evidence.witness,
        box_of(finding.given.parameters["domain"]),
    )
    texts = _numbered(p["approximant"], p["target"], len(box))
    a, t = (function(finding, text) for text in texts)

    def error(x):
        try:
            pairs = list(zip(a(x), t(x), strict=True))
        except Undefined:
            return math.inf
        if p["relative"] == "false":
            return max(abs(u - v) for u, v in pairs)
        return max(abs(u - v) / abs(v) if v else math.inf if u else 0 for u, v in pairs)

    def size(x):
        return math.inf if error(x) == math.inf else max(map(abs, a(x) + t(x)))

    def reciprocal(x):
        """0/(x^2 - 2) is undefined at a point near which it stays small."""
        return max((1 / abs(z) for text in texts for z in divisors(text, x)), default=0)

    bound = Fraction(p["bound"]) if "bound" in p else None
    if finding.verdict == "proved":
        errors = list(map(error, points_in(box, rng)))
        expect(max(errors) < math.inf and (bound is None or max(errors) <= bound + SLACK), errors)
        _check_figures(finding, errors)
        worst = finding.evidence.worst
        if worst.x is not None and not worst.approached:
            expect(error(list(map(fraction, worst.x))) >= ends(worst.error)[0] - SLACK, worst)
        return
    given = [witness.x] if witness.x is not None else witness.pole
    points = [list(map(fraction, x)) for x in given]
    inside = (low <= z <= high for x in points for z, (low, high) in zip(x, box, strict=True))
    expect(all(inside), "a witness outside the domain")
    if witness.x is None:
        measures = (error, size, reciprocal)
        expect(any(_blows_up(measure, *points) for measure in measures), "no pole on the segment")
        return
    found = error(points[0])
    expect(found == math.inf or (bound is not None and found > bound), "no witness")
    if "error_at_witness" in finding.evidence.measured:
        low, high = ends(finding.evidence.measured["error_at_witness"])
        expect(low - SLACK <= found <= high + SLACK, "a wrong error at the witness")


def _blows_up(error, start, end):
    """Close in on the greatest error along a segment."""
    for _ in range(24):
        line = [[a + (b - a) * k / 16 for a, b in zip(start, end, strict=True)] for k in range(17)]
        errors = list(map(error, line))
        k = errors.index(max(errors))
        start, end = line[max(k - 1, 0)], line[min(k + 1, 16)]
    return max(errors) > 2**40


def _check_newman(finding, rng):
    r = finding.given.parameters["r"]
    for each in range(3, 40) if r == "all" else [int(r)]:
        errors = [_newman_error(each, x) for (x,) in points_in(UNIT, rng)]
        expect((max(errors) <= _newman_bound(each)) == (finding.verdict == "proved"), each)
        _check_figures(finding, errors)


def check_finding(finding, rng):
    """Raise Fault if the finding is seen to be false."""
    p, graph, proved = (
        finding.given.parameters,
        finding.goals.claim.graph,
        finding.verdict == "proved",
    )
    if finding.id == "error":
        _check_error(finding, rng)
    elif finding.id == "rational/newman":
        _check_newman(finding, rng)
    elif finding.id == "floor-relu/equation-3-as-printed":
        expect(not proved, "the printed equation gives 2^(J-1) for the block 1/2")
        (s, n), J = map(fraction, finding.evidence.witness.x), int(p["J"])
        whole, before = math.floor(2 ** (n * J) * s), math.floor(2 ** ((n - 1) * J) * s)
        expect(whole / 2 ** ((n - 1) * J) - before != Fraction(whole, 2**J) - before, s, n)
    elif finding.id == "rational/proposition-1.5":
        # On each of n equal pieces of [1/2,3/4], the best line is within h^3 max f'' / 32 in L1.
        pieces = fraction(finding.evidence.measured["pieces"])
        expect(
            proved and ends(finding.evidence.measured["l1_lower_bound"])[1] <= 1 / (128 * pieces**2)
        )
    elif (stated := approximation(finding)) is not None:
        box, target, bound = stated
        points = (
            points_in(box, rng) if proved else [list(map(fraction, finding.evidence.witness.x))]
        )
        pairs = (zip(evaluate_fraction(graph, x), target(x), strict=True) for x in points)
        errors = [abs(u - v) for pair in pairs for u, v in pair]
        expect(max(errors) <= bound + SLACK if proved else max(errors) > 0, max(errors), bound)
        _check_figures(finding, errors)
    elif graph is not None:
        cases = _extraction_cases(finding)
        right = (evaluate_fraction(net, x) == [wanted] for net, x, wanted in cases)
        expect(all(right) == proved, "the extractor's verdict is wrong")
    else:
        expect(proved, "a recipe for all sizes was refuted")
