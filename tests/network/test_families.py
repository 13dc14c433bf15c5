"""Families of networks: their members, and the sizes that claims bound."""

from fractions import Fraction

import pytest

import exactnet as en

DEFINITIONS = """
let T(t) = 2*relu(t) - 4*relu(t - 1/2)
let g(0, x) = x
let g(m+1, x) = T(g(m, x))
let f(m, x) = x - sum(s in 1..m: g(s, x)/4^s)
network Square(m)(x) = f(m, x)
network Product(m)(x, y) = 2*f(m, (x + y)/2) - f(m, x)/2 - f(m, y)/2
network Fourth(m)(x) = f(m, f(m, x))
network Hinges(m)(x) = sum(k in 1..m: relu(x - k))
network Bank(m, n)(x) = sum(k in 1..n: g(m, x/k))
let rest(0, s) = floor(2*s)
let rest(k+1, s) = rest(k, 2*s - floor(2*s))
network Digit(k)(s) = rest(k, s)
network Sorted(x, y) = [min(x, y), max(x, y)]
network Scaled(m)(x) = relu(x)/m
network Root(m)(x) = sqrt(m)*relu(x)
sequence w in [-1,1]
let res(0, x) = x
let res(k+1, x) = res(k, x) + w[k+1]*relu(res(k, x))
network Residual(L)(x) = res(L, x)
"""
TEXT = DEFINITIONS.strip().replace("\n", "; ") + "; "


@pytest.fixture
def family(tmp_path):
    path = tmp_path / "paper.claims"
    path.write_text(DEFINITIONS)
    return lambda name: en.family(path, name)


def square(m, x):
    """The interpolant of x^2 at the multiples of 2^-m."""
    left = Fraction(x * 2**m // 1, 2**m)
    return left**2 + (x - left) * (2 * left + Fraction(1, 2**m))


X, Y = Fraction(3, 11), Fraction(5, 7)


@pytest.mark.parametrize(
    ("name", "parameters", "point", "value", "sizes"),
    [
        ("Square", [0], [X], X, (0, 0, 0)),
        ("Square", [40], [X], square(40, X), (6, 40, 240)),
        ("Fourth", [5], [X], square(5, square(5, X)), (6, 10, 60)),
        (
            "Product",
            [4],
            [X, Y],
            2 * square(4, (X + Y) / 2) - (square(4, X) + square(4, Y)) / 2,
            (14, 4, 56),
        ),
        ("Hinges", [7], [4], 6, (7, 1, 7)),
        ("Hinges", [0], [4], 0, (0, 0, 0)),
        ("Bank", [2, 3], [Fraction(1, 4)], Fraction(11, 6), (6, 2, 12)),
        ("Digit", [3], [Fraction(1, 16)], 1, (3, 4, 10)),
        ("Sorted", [], [Y, X], (X, Y), (4, 1, 4)),
        ("Residual", [2, [1, "-1/2"]], [3], 3, (3, 2, 6)),
        ("Residual", [1, {1: "1/3"}], [3], 4, (3, 1, 3)),
    ],
)
def test_a_member_has_its_values_and_the_sizes_that_are_proved(
    family, name, parameters, point, value, sizes
):
    network = family(name)(*parameters)
    assert network(*point) == value
    assert (network.width, network.depth, network.size) == sizes
    network.flat.require_layered()
    counters = ", ".join(str(p) for p in parameters if isinstance(p, int))
    member = f"{name}({counters})" if counters else name
    for kind, size in zip(("width", "depth", "size"), sizes, strict=True):
        assert en.prove(f"{TEXT}{kind}({member}) <= {size}").verdict == "proved"
        assert en.prove(f"{TEXT}{kind}({member}) < {size}").verdict == "refuted"


def test_a_member_is_saved_and_proved_like_any_network(family, tmp_path):
    network = family("Square")(m=8)
    assert en.Network(network.graph, network.inputs, network.outputs)(X) == square(8, X)
    network.save(tmp_path / "square.json")
    assert en.prove("forall x in [0,1]: abs(f(x) - x^2) <= 4^-9", f=tmp_path / "square.json")
    assert en.prove(TEXT + "forall x in [0,1]: Square(8)(x) = h(x)", h=network)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("forall m in 0..inf: width(Square(m)) <= 6 and depth(Square(m)) <= m", "proved"),
        ("forall m in 1..inf: 12*m >= size(Fourth(m))", "proved"),
        ("forall m, n in 1..inf: size(Bank(m, n)) <= 2*m*n", "proved"),
        ("forall m in 0..inf: depth(Hinges(m)) <= min(m, 1)", "proved"),
        ("forall m in 1..inf: depth(Square(2*m)) <= m", "refuted"),
        ("forall m in 1..inf: width(Hinges(m)) <= 1 and depth(Hinges(m)) <= 1", "refuted"),
        ("forall m in 0..inf: width(Scaled(m)) <= 1", "refuted"),
    ],
)
def test_sizes_are_bounded_for_every_parameter(claim, verdict):
    result = en.prove(TEXT + claim)
    assert (result.verdict, result.scope) == (verdict, "all-parameters")


def test_a_result_names_the_gates_of_its_families():
    result = en.prove(TEXT + "Digit(1)(1/4) = 1 and Square(0)(1) = 1")
    assert result.to_json()["families"] == {"Square": ["relu"], "Digit": ["floor", "relu"]}


@pytest.mark.parametrize(
    "claim",
    [
        "width(Square(3)) >= 1",
        "width(Square(3)) = 6",
        "1 <= width(Square(3)) <= 6",
        "6 >= width(Square(3)) >= 1",
        "exists m in 1..3: width(Square(m)) <= 1",
        "not width(Square(3)) <= 1",
        "-width(Square(3)) <= 0",
        "width(Square(3)) <= 1 implies 0 = 1",
        "width(Square(3)) <= width(Square(4))",
        "forall m in 1..inf where width(Square(m)) <= 1: m = 0",
        "let K = width(Square(3)); K <= 6",
    ],
)
def test_a_size_stands_only_on_the_smaller_side(claim):
    with pytest.raises(en.BadInput, match="is an upper bound"):
        en.prove(TEXT + claim)


@pytest.mark.parametrize(
    ("step", "body", "message"),
    [
        ("y(m, x)*(2 - x*y(m, x))", "y(m, x)", "multiplies two signals"),
        ("y(m, x)^2", "y(m, x)", "multiplies two signals"),
        ("1/y(m, x)", "y(m, x)", "divides by a signal"),
        ("sin(y(m, x))", "y(m, x)", "goes through a smooth function"),
        ("relu(y(m, x))", "y(floor(x), 1)", "used as a counter"),
        ("relu(y(m, x))", "w[floor(x)]", "used as an index"),
        ("relu(y(m, x - 1))", "y(m, x)", "keep its other arguments, or be a tail call"),
        ("relu(y(m, x) - 1)", "sum(k in 1..m: y(2*k, x))", "inner loop or sum varies"),
        ("relu(y(m, x) - 1)", "sum(k in 1..m: y(k, x - k))", "inner loop starts afresh"),
        ("y(m, relu(x - 1))", "sum(k in 1..m: y(k, x))", "inner loop starts afresh"),
    ],
)
def test_what_is_not_a_network_is_refused(step, body, message):
    text = f"sequence w in R; let y(0, x) = x; let y(m+1, x) = {step}; network F(m)(x) = {body}; "
    for claim in ("forall m in 1..inf: width(F(m)) <= 100", "F(1)(1) = F(1)(1)"):
        with pytest.raises(en.BadInput, match=f"F is not a network.*{message}"):
            en.prove(text + claim)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("Square", {}, "takes m"),
        ("Square", {"m": 1, "n": 2}, "takes m"),
        ("Square", {"m": -1}, "not an integer from its start"),
        ("Square", {"m": "1/2"}, "not an integer from its start"),
        ("Square", {"m": 10**9}, "passes|more than"),
        ("Bank", {"m": 2000, "n": 2000}, "more than"),
        ("Scaled", {"m": 0}, "a weight is undefined"),
        ("Root", {"m": 2}, "not rational"),
        ("Residual", {"L": 2, "w": [1]}, r"w\[2\]' is not given"),
        ("Residual", {"L": 1, "w": [2]}, "outside its range"),
        ("Residual", {"L": 1, "w": 1}, "a list of its entries"),
        ("Sqare", {}, "no family 'Sqare'"),
    ],
)
def test_a_member_that_does_not_exist_is_bad_input(family, name, arguments, message):
    with pytest.raises(en.BadInput, match=message):
        family(name)(**arguments)
