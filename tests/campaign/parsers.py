"""Random text for the parsers. Each refuses it cleanly, or reads what an oracle reads."""

from collections import Counter

from handwritten import box, parsed
from oracles import EVERY_ACTIVATION, fraction, random_graph, random_number

from exactnet.claims.parser import parse_domain
from exactnet.kernel.arithmetic.numbers import read_number
from exactnet.kernel.document import parse_json, write_json
from exactnet.kernel.errors import Rejected
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.graph import Graph
from exactnet.reader.numbers import parse_number
from exactnet.statements.given import Given

from .mutants import bytewise, outcome, structural
from .reference import SLACK, Undefined, expect, expression, number
from .stated import box_of

_NOISE = [
    *"0123456789.e+-*/^(),; x_[]\0\x1b\n٣²",
    "\ud800",
    "\u202e",
    "0x",
    "p",
    "nan",
    "sin",
    "**",
]
_FUNCTIONS = ("abs", "relu", "sqrt", "log", "sin", "cos", "tanh", "erf")


def random_expression(rng, depth, rational=False):
    """With few brackets, so that precedence matters. Floors only meet rational values."""
    if not depth or rng.random() < 0.15:
        return rng.choice(
            ["x", "x", "x", "x^2", "2", "0.5", "3e-1", "0", *["pi", "e"] * (not rational)]
        )
    a, b = (random_expression(rng, depth - 1, rational) for _ in range(2))
    forms = [f"{a}{rng.choice('+-**/')}{b}"] * 5 + [f"({a})", f"-{a}", f"x*({a})"]
    forms += [
        f"({a})^{rng.choice(['0', '2', '3', '-1', '-2'])}",
        f"{rng.choice(['min', 'max'])}({a}, {b})",
    ]
    if not rational:
        forms += [f"{rng.choice(_FUNCTIONS)}({a})", f"exp(sin({a}))", f"2^cos({a})", f"({a})^(2/3)"]
        forms.append(f"floor({random_expression(rng, depth - 1, rational=True)})")
    return rng.choice(forms)


def _noisy(text, rng):
    for _ in range(rng.choice([0, 1, 1, 2])):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(["", *_NOISE]) + text[at + rng.randint(0, 1) :]
    return text


def _one_line(text):
    return " ".join(text.split())


def _typed_number(rng):
    text = _noisy(
        rng.choice(["-1/3", "0.125", "1e-9", "2^-6", "3/2^4", "+.5", "7.", "2**(-3)"]), rng
    )
    found = outcome(lambda text: parse_number(_one_line(text)), text)
    if found is not None and len(str(found)) < 1000:
        expect(fraction(found) == expression(_one_line(text), ()), text)
    return found


def _file_number(rng):
    text = _noisy(rng.choice(["-1/3", "12", "0x3p-20", "-0x1fp4/0x5"]), rng)
    found = outcome(read_number, text)
    expect(found is None or fraction(found) == number(text), text)
    return found


def _domain(rng):
    """A domain is read as its text says, and prints as a text that reads the same."""
    clean = rng.choice(["[-1,1]", "[0,1]x[0,2]", "[0,1/2]^3", "[1e-3,2^2]^2 x [5,5]"])
    sides = [(fraction(values.low), fraction(values.high)) for values in box(clean)]
    expect(sides == box_of(clean), clean)
    found = outcome(parse_domain, _noisy(clean, rng))
    expect(found is None or str(parse_domain(str(found))) == str(found), found)
    return found


def _expression(rng):
    clean = random_expression(rng, rng.randint(1, 4))
    text = rng.choice([clean, _noisy(clean, rng)])
    given, x = Given({"f": text}, {}), random_number(rng, largest=3)
    found = outcome(lambda _: parsed(given), text)
    if found is None or text != clean:
        return found
    try:
        values = [(f, evaluate(given.terms, f.poly, [x], 400)) for f in found[1]]
        value = evaluate(given.terms, found[0], [x], 400)
    except Rejected:  # an irrational divisor that is 0
        return found
    if any(v.low <= 0 <= v.high and v.width for _, v in values):
        return found
    try:
        wanted = expression(text, [fraction(x)])
    except Undefined:
        wanted = None
    expect((wanted is None) == any(fact.fails_on(v) for fact, v in values), text, x)
    if wanted is not None:
        slack = SLACK * (1 + abs(wanted)) * 2**200
        expect(fraction(value.low) - slack <= wanted <= fraction(value.high) + slack, text, x)
    return found


def _network(rng):
    data = write_json(random_graph(rng, nodes=3, activations=EVERY_ACTIVATION).write())
    mutant = rng.choice([structural, bytewise])(data, rng)
    found = outcome(lambda data: Graph.read(parse_json(data)), mutant)
    if found is not None:
        earlier = (p < index for index, node in enumerate(found.nodes) for p, _ in node.edges)
        expect(all(earlier) and Graph.read(found.write()) == found, mutant)
    return found


def fuzz_parsers(rng, count):
    tally = Counter()
    for _ in range(count):
        parser = rng.choice(
            [_typed_number, _file_number, _domain, _expression, _expression, _network]
        )
        tally["rejected" if parser(rng) is None else "read"] += 1
    return tally
