"""The moves model, expand, least, pieces and either: tiny proofs, and near misses with reasons."""

import pytest
from handwritten import F, P, check, cover

from exactnet.kernel.errors import Rejected

UNIT, BOTH, OPEN = ["real 0 1"], ["real -1 1"], ["real 0 1 (]"]
NEAR, SQUARE = ["real 0 1/4 (]"], ["real -1 1", "real -1 1"]
SIN, EXP, LOG, RELU, INVERSE = (
    [gate, P("x0")] for gate in ("sin", "exp", "log", "relu", "inverse")
)
RUN, SIGN = ["run"], "does not show the sign"
BOWL = "x0^2 - x0*x1 + x1^2"
# x0 - x1/2 and 0.86 x1, in units of 2^-16
SQUARES = [["0", "65536", "-32768"], ["0", "0", "56700"]]
FAR_SIGMOID = [INVERSE, ["sigmoid", P("t0")]]
STEP = ["floor", P("x0^2")]


def model(*trees, anchor=0, order=12, precision=64):
    return ["model", anchor, order, precision, list(trees or ["0"])]


def expand(*trees, centre="0", far=0, count=4):
    return ["expand", centre, far, count, 64, list(trees or ["0"])]


def least(*squares, order=2):
    return ["least", order, 16, [list(squares)]]


def either(level):
    return ["either", P("t0"), level]


ACCEPTED = {
    "a model with slack": [EXP, cover(UNIT, ["2719/1000 - t0 >", "t0 !="], model("0", "0"))],
    "a model with a tree": [EXP, cover(BOTH, ["t0 - x0 - 99/100 >"], model("100"))],
    "a negative term is not 0": [EXP, cover(UNIT, ["t0 - 3 !="], model())],
    "a zero at an open anchor": [SIN, cover(OPEN, ["x0 - t0 >"], model(anchor=-1))],
    "a closed anchor is left over": [SIN, cover(UNIT, ["x0 - t0 >="], model(anchor=-1), expand())],
    "a zero at the high end": [LOG, cover(["real 1/2 1 [)"], ["-t0 >"], model(anchor=1))],
    "a quotient at its anchor": [SIN, INVERSE, cover(OPEN, ["t0*t1 - 4/5 >"], model(anchor=-1))],
    "an exponential far past the limit": [
        ["exp", P("1000000*x0")],
        ["inverse", P("1 + t0")],
        cover(["real 1 2"], ["t1 >", "1/1000 - t1 >"], model("0", "0")),
    ],
    "a tail of erfc": [
        ["erfc", P("x0")],
        ["exp", P("-x0^2")],
        cover(["real 1000 1100"], ["57/100*t1 - x0*t0 >", "x0*t0 - 56/100*t1 >"], model("0", "0")),
    ],
    "a logarithm at 0": [LOG, cover(NEAR, ["-t0 >", "x0*t0 + 1/2 >"], expand("0", "0"))],
    "a limit is never reached": [*FAR_SIGMOID, cover(NEAR, ["1 - t1 >"], expand())],
    "an expansion at infinity": [
        ["erf", P("x0")],
        cover(["real 9 900"], ["1 - t0 >"], expand(far=1)),
    ],
    "constants cancel at a point": [
        ["atan", P("x0")],
        ["pi"],
        cover(["real 1 1"], ["4*t0 - t1 ="], expand()),
    ],
    "squares show a bowl": [cover(SQUARE, [f"{BOWL} + 1/100 >"], least(*SQUARES))],
    "a monotone term is least at a corner": [
        cover(SQUARE, ["3*x0 + 3*x1 + x0*x1 + 501/100 >"], least())
    ],
    "pieces": [RELU, cover(BOTH, ["t0 - x0 >=", "t0 >="], ["pieces"], RUN, RUN)],
    "either value of a floor": [
        STEP,
        cover(
            ["real 1 3/2"],
            ["t0^2 - 3*t0 + 2 ="],
            either("1"),
            ["each"],
            *[["sign", [["0"]]]] * 2,
            RUN,
            RUN,
        ),
    ],
}

REJECTED = {
    "a model just short": (SIGN, EXP, cover(UNIT, ["2718/1000 - t0 >"], model())),
    "a model's radius counts": (SIGN, EXP, cover(UNIT, ["27/10 - t0 >"], model(order=2))),
    "a model cannot show an attained bound": (SIGN, SIN, cover(UNIT, ["x0 - t0 >="], model())),
    "a change of sign": (SIGN, SIN, cover(BOTH, ["t0 !="], model())),
    "an equation with a radius": (SIGN, SIN, cover(UNIT, ["t0 - t0^3 ="], model())),
    "an integer": ("is an integer", SIN, cover(UNIT, ["t0 integer"], model())),
    "the anchor is not skipped": ("cut short", SIN, cover(UNIT, ["x0 - t0 >"], model(anchor=-1))),
    "strictness at the anchor": (SIGN, SIN, cover(UNIT, ["x0 - t0 >"], model(anchor=-1), expand())),
    "a tiny value is not a zero": (
        SIGN,
        SIN,
        cover(OPEN, ["x0 - t0 - 0x1p-200 >"], model(anchor=-1)),
    ),
    "a tiny slope is not a zero": (
        SIGN,
        SIN,
        cover(OPEN, ["x0 - t0 - 0x1p-200*x0 >"], model(anchor=-1)),
    ),
    "a zero has its order on the cell's side of the anchor": (
        SIGN,
        SIN,
        ["relu", P("t0")],
        cover(OPEN, ["x0 - t0 - 0x1p-200*t1 >"], model(anchor=-1)),
    ),
    "a logarithm does not lose the zero beside a steep factor": (
        "not separated from zero",
        ["exp", P("30*x0")],
        ["log", P("x0*t0")],
        cover(OPEN, ["t1 + 1 >"], model(anchor=-1)),
    ),
    "the wrong side of an odd zero": (
        SIGN,
        SIN,
        cover(["real -1 0 [)"], ["x0 - t0 >"], model(anchor=1)),
    ),
    "a pole at the anchor": (
        "not seen to be bounded",
        INVERSE,
        ["sin", P("t0")],
        cover(OPEN, ["t1 + 2 >"], model(anchor=-1)),
    ),
    "a pole inside": ("not separated", INVERSE, cover(["real -1 2"], ["t0 + 9 >"], model())),
    "an anchor at a point": ("needs a length", cover(["real 1 1"], ["x0 >"], model(anchor=1))),
    "a model of two variables": ("one variable", cover(SQUARE, ["x0*x1 + 2 >"], model())),
    "a model of bits": (
        "no model",
        ["bits", P("x0"), P("x0"), ["1"]],
        cover(UNIT, ["t0 + 1 >"], model()),
    ),
    "an order of 129": ("from 1 to 128", cover(UNIT, ["1 >"], model(order=129))),
    "an expansion that fails far from its centre": (
        SIGN,
        SIN,
        cover(["real 0 4 (]"], ["t0 >"], expand(count=12)),
    ),
    "a limit is not a bound": (SIGN, *FAR_SIGMOID, cover(NEAR, ["t1 - 1 >="], expand())),
    "a logarithm is unbounded": (SIGN, LOG, cover(NEAR, ["t0 + 1000000 >"], expand())),
    "an oscillation has no limit": (
        SIGN,
        INVERSE,
        ["sin", P("t0")],
        cover(NEAR, ["t1 + 1/2 >"], expand()),
    ),
    "a term that is not yet small": (
        "not seen to be small",
        INVERSE,
        ["exp", P("-t0")],
        cover(NEAR, ["1 - t0^20*t1 >"], expand()),
    ),
    "the centre is not skipped": ("cut short", LOG, cover(["real 0 1/4"], ["-t0 >"], expand())),
    "a centre inside": ("inside the cell", SIN, cover(BOTH, ["t0 >="], expand())),
    "infinity at the centre": ("touches the cell", SIN, cover(UNIT, ["t0 >="], expand(far=1))),
    "a bowl without its squares": ("too wide", cover(SQUARE, [f"{BOWL} - x0 + 1/2 >"], least())),
    "a bowl below 0": ("too wide", cover(SQUARE, [f"{BOWL} - 1/1000 >="], least(*SQUARES))),
    "a saddle": ("too wide", cover(SQUARE, ["x0^2 - 3*x0*x1 + x1^2 + 1/2 >"], least(*SQUARES))),
    "a term that is not monotone": (
        "too wide",
        cover(SQUARE, ["x0 + 2*x0*x1 + x1 + 199/100 >"], least()),
    ),
    "a short form": ("expected 3 items", cover(SQUARE, [f"{BOWL} + 2 >"], least(["0", "1"]))),
    "a lower bound for an equation": (
        "only shows an inequality",
        cover(SQUARE, ["x0*x1 ="], least()),
    ),
    "a piece is not skipped": ("cut short", RELU, cover(BOTH, ["t0 >="], ["pieces"], RUN)),
    "a lone point is a piece": (
        "does not show goal",
        ["floor", P("x0")],
        cover(UNIT, ["-t0 >="], ["pieces"], RUN, RUN),
    ),
    "pieces of a square": ("one real variable", cover(SQUARE, ["x0 + 2 >"], ["pieces"])),
    "a floor with a third value": (
        SIGN,
        STEP,
        cover(
            ["real 1 2"], ["2 - t0 >="], either("1"), ["each"], *[["sign", [["0"]]]] * 2, RUN, RUN
        ),
    ),
    "a floor that reaches its third value at one point": (
        "move 3: running the terms does not show",
        ["floor", P("x0")],
        cover(["real 0 2"], ["1 - t0 >="], either("0"), ["each"], RUN, RUN, RUN, RUN),
    ),
    "a floor between two fractions": (
        "no such branch",
        ["floor", P("x0")],
        cover(["real 1/2 2"], ["t0 >"], either("1/2"), RUN, RUN, RUN),
    ),
    "either side of a ReLU": (
        "no such branch",
        ["relu", P("x0^2")],
        cover(UNIT, ["t0 >="], either("0")),
    ),
    "a power that is not positive": ("positive number", ["power", P("x0"), ["0"]]),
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
