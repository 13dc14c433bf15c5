"""Each move of a cover: tiny proofs that pass, and near misses with their reasons."""

import pytest
from handwritten import F, P, check, cover

from exactnet.kernel.errors import Rejected

UNIT, BOTH, SQUARE = ["real 0 1"], ["real -1 1"], ["real 0 1", "real 0 1"]
RELU, FLOOR, INVERSE, SIN = ([gate, P("x0")] for gate in ("relu", "floor", "inverse", "sin"))
RUN, EACH = ["run"], ["each"]
EPS = "0x1p-200"


def cut(form):
    return ["cut", P(form)]


def sign(*trees):
    return ["sign", [[tree] for tree in trees]]


def enclose(*trees, order=6, precision=64):
    return ["enclose", order, precision, list(trees or [""])]


def branch(term, level):
    return ["branch", P(term), level]


def bits(number, position, width=1):
    return ["bits", P(number), P(position), [str(width)]]


SECOND_DIGIT = [["floor", P("1/2*x0")], ["floor", P("1/4*x0")]]
DIGITS = ["divide", 0, ["2", "2"]]
CURVED_RELU, CURVED_FLOOR = ["relu", P("x0^2")], ["floor", P("x0^2")]
THIRD = "9*x0^2 - 6*x0 + 1"

ACCEPTED = {
    "a bound that is attained": [cover(UNIT, ["x0 >=", "1 - x0 >=", "x0 + 1 >"], RUN)],
    "one point": [cover(["real 5 5"], ["x0 - 5 =", "x0 integer"], RUN)],
    "integer ends are tightened": [cover(["integer 1/2 5/2"], ["x0 - 1 >=", "2 - x0 >="], RUN)],
    "an integer form": [cover(["integer 0 9"], ["3*x0 - 2 integer"], RUN)],
    "relu by cases": [RELU, cover(BOTH, ["t0 - x0 >="], cut("x0"), RUN, RUN)],
    "a half-open cell": [FLOOR, cover(UNIT, ["t0 + 1 - x0 >"], cut("x0 - 1"), RUN, RUN)],
    "an empty part is dropped": [cover(UNIT, ["x0 >="], cut("x0"), RUN)],
    "a gap between integers": [cover(["integer 0 1"], ["x0 - 1/4 !="], cut("x0 - 1/2"), RUN, RUN)],
    "a slanted cut": [
        ["relu", P("x0 - x1")],
        cover(SQUARE, ["x0 - t0 >="], cut("x0 - x1"), RUN, RUN),
    ],
    "a slanted open face": [
        ["floor", P("x0 + x1")],
        cover(SQUARE, ["x0 + x1 - t0 >="], cut("x0 + x1 - 1"), RUN, cut("x0 + x1 - 2"), RUN, RUN),
    ],
    "floor of an integer": [FLOOR, cover(["integer -5 5"], ["t0 - x0 ="], RUN)],
    "a digit": [
        *SECOND_DIGIT,
        bits("x0", "1"),
        cover(["integer -9 99"], ["t0 - 2*t1 - t2 ="], DIGITS, RUN),
    ],
    "bits at a moving position": [
        bits("173", "x0"),
        bits("3", "x0 - 2"),
        cover(["integer 2 3"], ["t0 - t1 ="], RUN),
    ],
    "a curved relu, on": [
        CURVED_RELU,
        cover(BOTH, ["t0 - x0^2 ="], branch("t0", "1"), sign("100"), RUN),
    ],
    "a curved relu, off": [
        ["relu", P("-x0^2")],
        cover(UNIT, ["t0 ="], branch("t0", "0"), sign("0"), RUN),
    ],
    "a curved floor": [
        CURVED_FLOOR,
        cover(["real 1 5/4"], ["t0 - 1 ="], branch("t0", "1"), EACH, sign("0"), sign("0"), RUN),
    ],
    "rising from a root": [SIN, cover(UNIT, ["t0 >="], ["slope", 0, 1], enclose(), RUN)],
    "falling to a root": [
        SIN,
        cover(["real -1 0"], ["-t0 >="], ["slope", 0, 0], enclose(), RUN),
    ],
    "a polynomial": [cover(UNIT, ["x0 - x0^2 >="], sign("0"))],
    "a bisected polynomial": [cover(BOTH, ["x0^2 + 1/100 >"], sign("100"))],
    "strict up to an open end": [
        ["relu", P("x0")],
        cover(UNIT, ["x0^2 + t0 - x0 + 1/9 >"], cut("-x0"), sign("0"), sign("0")),
    ],
    "a double root": [cover(UNIT, [f"{THIRD} >="], ["sign", [["0", P("3*x0 - 1"), P("1")]]])],
    "a quotient": [INVERSE, cover(["real 1 2"], ["1 - t0 >="], sign("0", "0"))],
    "a negative divisor": [INVERSE, cover(["real -2 -1"], ["t0 + 1 >="], sign("0", "0"))],
    "divisors in their stated order": [
        ["inverse", P("x0 + 2")],
        ["inverse", P("x0^2 + 1/9")],
        cover(BOTH, ["t0*t1 >"], sign("100", "0", "0")),
    ],
    "a sign off centre": [cover(["real 10 11"], ["x0^2 - 99 !="], sign("0"))],
    "a polynomial of a quotient": [
        ["inverse", P("x0 + 1")],
        ["polynomial", P("x0*t0"), ["0", "0", "1"]],
        cover(UNIT, ["1/4 - t1 >="], sign("0", "0")),
    ],
    "a polynomial of the second variable": [
        ["polynomial", P("x1"), ["0", "0", "1"]],
        cover(["real 0 2", "real 0 1"], ["1 - t0 >="], sign("0")),
    ],
    "a negative term is nonzero": [cover(UNIT, ["-x0^2 - 1 !="], sign("0"))],
    "a rational identity": [INVERSE, cover(["real 1 2"], ["x0*t0 - 1 ="], sign("0", "0", "0"))],
    "the sign at the centre": [cover(["real 1 2"], ["9 - x0^2 !="], sign("0"))],
    "two variables": [cover(SQUARE, ["x0 - x0*x1 >="], sign("0"))],
    "two variables, strictly": [cover(SQUARE, ["x0*x1 + 1/9 >"], sign("0"))],
    "an enclosure": [SIN, cover(UNIT, ["1 - t0 >", "t0 + 1 !="], enclose("", ""))],
    "a model's own tree": [SIN, cover(UNIT, ["x0 - t0 + 1/1000 >"], enclose("0"))],
    "a root from zero": [["root", P("x0"), ["2"]], cover(UNIT, ["t0 >="], enclose())],
    "a slanted cut in 6 variables": [cover(UNIT * 6, [], cut("x0 - x1"), RUN, RUN)],
    "a slope of a negative divisor": [
        INVERSE,
        cover(["real -2 -1"], ["t0 + 1 >="], ["slope", 0, 0], EACH, RUN, enclose(), RUN),
    ],
    "pi": [["pi"], cover([], ["t0 - 314/100 >"], enclose())],
    "a linear part on a polytope": [
        ["relu", P("x0 - x1")],
        ["sin", P("1/100*x0")],
        cover(SQUARE, ["2*t0 - x0 + x1 + t1 + 1/99 >"], cut("x0 - x1"), enclose(), enclose()),
    ],
}

NOT_SHOWN, LEAF, WIDE = "does not show goal 0", "a leaf does not show", "the enclosure is too wide"
COEFFICIENTS, NO_RANGE = "the coefficients do not show", "a variable has no range"
REJECTED = {
    "no moves": ("cut short", cover(UNIT, ["x0 >="])),
    "a skipped part": ("cut short", cover(UNIT, ["x0 >="], cut("x0 - 1/2"), RUN)),
    "a spare move": ("move 1: nothing is left", cover(UNIT, ["x0 >="], RUN, RUN)),
    "an empty domain": ("the domain is empty", cover(["real 0 1", "real 1 0"], ["-1 >"], RUN)),
    "no integer in range": ("the domain is empty", cover(["integer 1/3 2/3"], ["-1 >"], RUN)),
    "an unknown kind of range": ("unknown name 'open'", cover(["open 0 1"], [], RUN)),
    "a free variable": (NO_RANGE, cover(UNIT, ["x1 >="], RUN)),
    "strict at a closed end": (NOT_SHOWN, cover(UNIT, ["x0 >"], RUN)),
    "nonzero at a closed end": (NOT_SHOWN, cover(["real -1 0"], ["x0 !="], RUN)),
    "false by 2^-200": (NOT_SHOWN, cover(UNIT, [f"x0 - {EPS} >="], RUN)),
    "zero at one end only": (NOT_SHOWN, cover(UNIT, ["x0 ="], RUN)),
    "a second goal": ("does not show goal 1", cover(UNIT, ["x0 >=", "-x0 >="], RUN)),
    "a real as an integer": (NOT_SHOWN, cover(UNIT, ["x0 integer"], RUN)),
    "half an integer": (NOT_SHOWN, cover(["integer 0 2"], ["1/2*x0 integer"], RUN)),
    "a curve as a line": (NOT_SHOWN, cover(["real 0 2"], ["1 - x0^2 >="], RUN)),
    "an undecided relu": (NOT_SHOWN, RELU, cover([f"real -{EPS} 1"], ["t0 - x0 ="], RUN)),
    "a relu that is barely on": (NOT_SHOWN, RELU, cover([f"real -1 {EPS}"], ["t0 ="], RUN)),
    "floor on a closed interval": (NOT_SHOWN, FLOOR, cover(UNIT, ["t0 ="], RUN)),
    "floor of a real": (NOT_SHOWN, FLOOR, cover(["real 0 5"], ["t0 - x0 ="], RUN)),
    "floor is not truncation": (NOT_SHOWN, FLOOR, cover(["real -1/2 -1/4"], ["t0 ="], RUN)),
    "the point of a cut": ("move 2", cover(BOTH, ["x0 !="], cut("x0"), RUN, RUN)),
    "a cut that leaves one point": ("cut short", FLOOR, cover(UNIT, ["t0 ="], cut("x0 - 1"), RUN)),
    "a slanted cut that leaves one corner": (
        "cut short",
        cover(SQUARE, ["2 - x0 - x1 >"], cut("x0 + x1 - 2"), RUN),
    ),
    "the face of a slanted cut": (
        "move 2",
        cover(SQUARE, ["x0 - x1 !="], cut("x0 - x1"), RUN, RUN),
    ),
    "a curved cut": ("along an affine form", cover(UNIT, [], cut("x0^2"))),
    "a constant cut": ("along an affine form", cover(UNIT, [], cut("1"))),
    "a cut along a gate": ("along an affine form", RELU, cover(UNIT, [], cut("t0"))),
    "a cut along a free variable": (NO_RANGE, cover(UNIT, [], cut("x1"))),
    "a slanted cut along a free variable": (NO_RANGE, cover(UNIT, [], cut("x0 + x1"))),
    "a slanted cut in 7 variables": ("too many variables", cover(UNIT * 7, [], cut("x0 - x1"))),
    "digits of a real": ("only an integer variable", cover(UNIT, [], DIGITS)),
    "a base of 0": ("a base is a positive", cover(["integer 0 9"], [], ["divide", 0, ["0"]])),
    "a base of 3/2": ("a base is a positive", cover(["integer 0 9"], [], ["divide", 0, ["3/2"]])),
    "too many digits": (
        "more than 65536",
        cover(["integer 0 9"], [], ["divide", 0, ["1"] * 2**16]),
    ),
    "digits miss the top": (NOT_SHOWN, cover(["integer 0 7"], ["6 - x0 >="], DIGITS, RUN)),
    "digits miss the bottom": (NOT_SHOWN, cover(["integer -4 7"], ["x0 + 3 >="], DIGITS, RUN)),
    "the wrong digit": (
        NOT_SHOWN,
        *SECOND_DIGIT,
        bits("x0", "0"),
        cover(["integer 0 7"], ["t0 - 2*t1 - t2 ="], DIGITS, RUN),
    ),
    "bits between positions": (
        NOT_SHOWN,
        bits("7", "x0"),
        cover(["real 1/2 1"], ["t0 - 1 ="], RUN),
    ),
    "bits at a negative position": (
        NOT_SHOWN,
        bits("7", "x0"),
        cover(["integer -1 0"], ["t0 - 1 ="], RUN),
    ),
    "bits that differ at the top": (
        NOT_SHOWN,
        bits("173", "x0"),
        bits("1", "x0 - 2"),
        cover(["integer 2 3"], ["t0 - t1 ="], RUN),
    ),
    "a branch left unproved": ("cut short", CURVED_RELU, cover(UNIT, ["t0 >="], branch("t0", "1"))),
    "the wrong branch": (
        LEAF,
        CURVED_RELU,
        cover(UNIT, ["t0 ="], branch("t0", "0"), sign("0"), RUN),
    ),
    "a third branch": ("no such branch", CURVED_RELU, cover(UNIT, ["t0 ="], branch("t0", "2"))),
    "a fractional floor": (
        "no such branch",
        CURVED_FLOOR,
        cover(UNIT, ["t0 ="], branch("t0", "1/2")),
    ),
    "a branch of bits": (
        "no such branch",
        bits("x0", "x0"),
        cover(UNIT, ["t0 ="], branch("t0", "0")),
    ),
    "a floor's branch at its closed end": (
        "move 3: a leaf",
        CURVED_FLOOR,
        cover(UNIT, ["t0 ="], branch("t0", "0"), EACH, sign("0"), sign("0"), RUN),
    ),
    "a branch of a multiple": (
        "undecided gate",
        CURVED_RELU,
        cover(UNIT, ["t0 ="], branch("2*t0", "0")),
    ),
    "a branch of a smooth gate": ("undecided gate", SIN, cover(UNIT, ["t0 ="], branch("t0", "0"))),
    "a branch of a constant": (
        "undecided gate",
        CURVED_RELU,
        cover(UNIT, ["t0 ="], branch("1", "0")),
    ),
    "each skips a goal": ("cut short", cover(UNIT, ["x0 >=", "-1 >"], EACH, RUN)),
    "a slope the wrong way": ("move 1", cover(UNIT, ["x0 - 1 >="], ["slope", 0, 0], RUN, RUN)),
    "a slope's low face": ("move 2", cover(UNIT, [f"x0 - {EPS} >="], ["slope", 0, 1], RUN, RUN)),
    "a slope's high face": ("move 2", cover(UNIT, ["1 - x0 >"], ["slope", 0, 0], RUN, RUN)),
    "a slope for an equation": ("only shows an inequality", cover(UNIT, ["x0 ="], ["slope", 0, 1])),
    "a slope for two goals": (
        "one goal at a time",
        cover(UNIT, ["x0 >=", "-1 >"], ["slope", 0, 1]),
    ),
    "a slope across a jump": (
        "floor has no derivative",
        FLOOR,
        cover(UNIT, ["-t0 >="], ["slope", 0, 1], RUN, RUN),
    ),
    "a slope across a pole": (
        "move 2: running",
        INVERSE,
        cover(BOTH, ["-t0 >="], ["slope", 0, 1], EACH, RUN),
    ),
    "a slope of log from zero": (
        "move 2: running",
        ["log", P("x0")],
        cover(UNIT, ["t0 >="], ["slope", 0, 1], EACH, RUN),
    ),
    "a slope of a root from zero": (
        "move 1: .*zero",
        ["root", P("x0"), ["2"]],
        cover(UNIT, ["9*x0 - t0 >="], ["slope", 0, 1], enclose(), RUN),
    ),
    "a slope in no variable": ("points to nothing", cover(UNIT, ["x0 >="], ["slope", 1, 1])),
    "a slope that is a boolean": (
        "an integer from 0 to 1",
        cover(UNIT, ["x0 >="], ["slope", 0, True]),
    ),
    "a dip of 2^-200": (LEAF, cover(BOTH, [f"x0^2 - {EPS} >="], sign("100"))),
    "a root at the low end": (LEAF, cover(UNIT, ["x0^2 >"], sign("0"))),
    "a root at the high end": (LEAF, cover(UNIT, ["1 - x0^2 >"], sign("0"))),
    "a root where a tree halves": (LEAF, cover(BOTH, ["x0^2 >"], sign("100"))),
    "zero is not positive": (COEFFICIENTS, cover(UNIT, ["0 >"], sign("0"))),
    "a sign on the first variable's range": (
        LEAF,
        cover(["real 0 1", "real 0 2"], ["1 - x1^2 >="], sign("0")),
    ),
    "a sign on the last variable's range": (
        LEAF,
        cover(["real 0 2", "real 0 1"], ["1 - x0^2 >="], sign("0")),
    ),
    "a short tree": ("tree is cut short", cover(UNIT, ["x0^2 >="], sign("10"))),
    "an empty tree": ("halving does not show", cover(UNIT, ["-x0^2 >="], sign(""))),
    "a long tree": ("tree is too long", cover(UNIT, ["x0^2 >="], sign("00"))),
    "a deep tree": ("tree is too deep", cover(UNIT, ["x0^2 >="], sign("1" * 1001))),
    "a tree that is deep on the right": (
        "tree is too deep",
        cover(UNIT, ["x0^2 >="], sign("10" * 1001)),
    ),
    "a tree of letters": ("string of 0 and 1", cover(UNIT, ["x0^2 >="], sign("x"))),
    "a tree that is a number": ("expected a string", cover(UNIT, ["x0^2 >="], sign(0))),
    "a tree in two variables": ("in one variable", cover(SQUARE, ["x0*x1 >="], sign("100"))),
    "a zero in two variables": (COEFFICIENTS, cover(SQUARE, ["x0*x1 >"], sign("0"))),
    "a dip in two variables": (COEFFICIENTS, cover(SQUARE, [f"x0*x1 - {EPS} >="], sign("0"))),
    "too many coefficients": ("too many Bernstein", cover(SQUARE, ["x0^512*x1^512 >="], sign("0"))),
    "one side of an equation": (LEAF, cover(UNIT, ["x0^2 ="], sign("0", "0"))),
    "the other side of an equation": (LEAF, cover(UNIT, ["-x0^2 ="], sign("0", "0"))),
    "a nonzero term with a root": (LEAF, cover(UNIT, ["x0^2 !="], sign("0"))),
    "a sign for an integer": ("does not show that a term is", cover(UNIT, ["x0 integer"], sign())),
    "a sign of sin": ("the gate sin is left", SIN, cover(UNIT, ["t0 >="], sign("0"))),
    "no reason for the divisor": ("expected 2 items", INVERSE, cover(UNIT, ["t0 >="], sign("0"))),
    "a divisor that cancels": (LEAF, INVERSE, cover(UNIT, ["x0*t0 - 1 >="], sign("0", "0"))),
    "a divisor that changes sign": (LEAF, INVERSE, cover(["real -1 2"], ["t0 >"], sign("0", "0"))),
    "a negative divisor, ignored": (
        COEFFICIENTS,
        INVERSE,
        cover(["real -2 -1"], ["t0 >"], sign("0", "0")),
    ),
    "a square factor, strictly": (
        "cannot show strictness",
        cover(UNIT, [f"{THIRD} >"], ["sign", [["0", P("3*x0 - 1"), P("1")]]]),
    ),
    "wrong factors": (
        "do not multiply back",
        cover(UNIT, [f"{THIRD} - {EPS} >="], ["sign", [["0", P("3*x0 - 1"), P("1")]]]),
    ),
    "a negative cofactor": (
        COEFFICIENTS,
        cover(UNIT, ["-x0^2 >="], ["sign", [["0", P("x0"), P("-1")]]]),
    ),
    "a cofactor with a gate": (
        "a polynomial in the variables",
        SIN,
        cover(UNIT, ["0 >="], ["sign", [["0", P("0"), P("t0")]]]),
    ),
    "a cofactor with a free variable": (
        NO_RANGE,
        cover(UNIT, ["0 >="], ["sign", [["0", P("0"), P("x1")]]]),
    ),
    "an enclosure of a false bound": (WIDE, SIN, cover(UNIT, ["84/100 - t0 >="], enclose())),
    "an enclosure of a second goal": (WIDE, SIN, cover(UNIT, ["1 >", "-t0 >="], enclose("", ""))),
    "an enclosure skips a goal": (
        "expected 2 items",
        SIN,
        cover(UNIT, ["1 >", "-t0 >="], enclose()),
    ),
    "a model that is only within its radius of the goal": (
        LEAF,
        ["cos", P("x0")],
        cover(BOTH, ["t0 - 3/5 >="], enclose("0", order=1)),
    ),
    "a model whose radius hides a dip at the centre": (
        LEAF,
        ["relu", P("x0")],
        cover(BOTH, ["t0 - 1/4*x0 - 1/8 >="], enclose("0", order=1)),
    ),
    "a model without its radius": (
        LEAF,
        SIN,
        cover(["real -2 2"], ["x0 - t0 >="], enclose("0", order=1)),
    ),
    "a model's tree for an equation": (
        "only shows an inequality",
        SIN,
        cover(UNIT, ["t0 ="], enclose("0")),
    ),
    "a model's tree in two variables": (
        "in one variable",
        cover(SQUARE, ["x0*x1 + 1 >"], enclose("0")),
    ),
    "a model's tree at a root": (LEAF, cover(UNIT, ["x0 >"], enclose("0"))),
    "an enclosure across a pole": (
        "divisor is not separated",
        INVERSE,
        cover(UNIT, ["t0 >="], enclose()),
    ),
    "an enclosure of log at zero": (
        "log is not separated",
        ["log", P("x0")],
        cover(UNIT, ["-t0 >="], enclose()),
    ),
    "an enclosure of a huge exp": (
        "argument of exp",
        ["exp", P("65537*x0")],
        cover(UNIT, ["t0 >"], enclose()),
    ),
    "an enclosure of bits": (
        "bits has no enclosure",
        bits("x0", "x0"),
        cover(UNIT, ["t0 >="], enclose()),
    ),
    "an order of 0": ("from 1 to 60", cover(UNIT, [], ["enclose", 0, 64, []])),
    "an order of 61": ("from 1 to 60", cover(UNIT, [], ["enclose", 61, 64, []])),
    "a precision of 1": ("from 2 to 16384", cover(UNIT, [], ["enclose", 1, 1, []])),
    "an unknown move": ("move 0: unknown name 'sample'", cover(UNIT, [], ["sample"])),
}


@pytest.mark.parametrize("name", ACCEPTED)
def test_accepted(name):
    evidence = check(*ACCEPTED[name])
    with pytest.raises(Rejected, match="no lemma proves a falsehood"):
        evidence.theory.require([], evidence.table.facts(F("-1 >=")), "a falsehood")


@pytest.mark.parametrize("name", REJECTED)
def test_rejected(name):
    reason, *items = REJECTED[name]
    with pytest.raises(Rejected, match=reason):
        check(*items)
