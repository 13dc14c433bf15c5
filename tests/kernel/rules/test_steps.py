"""Each rule of a derivation: tiny proofs that pass, and near misses with their reasons."""

import pytest
from handwritten import F, P, check, cover, steps

from exactnet.kernel.errors import Rejected

RELU, FLOOR, INVERSE = (["relu", P("x0")], ["floor", P("x0")], ["inverse", P("x0")])


def combine(relation, *summands):
    return ["combine", relation, [[P(multiplier), *rest] for multiplier, *rest in summands]]


def split(term, show, above, below):
    return ["split", P(term), F(*show), above, below]


CUBE_ROOT = ["root", P("x0"), ["3"]]
DOUBLING = steps(["x0 >="], ["2*x0 >="], combine(">=", ("2", 0)))
SWAP = steps(["x0 - x1 >="], ["2*x0 - 2*x1 >="], combine(">=", ("2", 0)))
RELU_ON = steps(["x0 >="], ["t0 - x0 ="], ["gate", "relu", P("x0")])
WHOLE = cover(["integer 0 3"], ["t0 - x0 ="], ["run"])

EXP_LOG = ["log", P("x0")], ["exp", P("t0")]


def slope_lemma(*assume):
    """The slope of x0^2 in x0, which the first hypothesis gives."""
    return steps(["2*x0 >=", *assume], ["2*x0 >="])


def rising(assume, low="x0", high="x1", index=0):
    show = f"{high}^2 - {low}^2 >="
    return steps(assume, [show], ["rise", 0, P("x0^2"), index, [P(low), P(high)]])


ORDERED = ["2*x0 >=", "2*x1 >=", "x1 - x0 >="]

ACCEPTED = {
    "a law": [*EXP_LOG, steps(["x0 >"], ["t1 - x0 ="], ["law", ["exp-log", P("x0")]])],
    "rise": [slope_lemma(), rising(ORDERED)],
    "rise with a parameter": [slope_lemma("x1 integer"), rising([*ORDERED, "x1 integer"])],
    "a row that names a term": [
        ["term", P("x0 - 1")],
        ["term", P("2")],
        {"assume": [[">=", 0]], "show": F("2*t0 >="), "steps": [["combine", ">=", [[1, 0]]]]},
        steps(["x0 - 1 >="], ["2*x0 - 2 >="], ["use", 0, []]),
    ],
    "a hypothesis": [steps(["x0 >"], ["x0 >"])],
    "constants": [steps([], ["1 >", "0 >=", "0 =", "-2 !=", "-3 integer"])],
    "positive is nonzero": [steps(["x0 >"], ["x0 !=", "-x0 !="])],
    "a sum": [steps(["x0 >=", "x1 >"], ["x0 + 2*x1 >"], combine(">", ("1", 0), ("2", 1)))],
    "a strict summand first": [
        steps(["x0 >=", "x1 >"], ["x0 + x1 >"], combine(">", ("1", 1), ("1", 0)))
    ],
    "a small multiplier": [steps(["x0 >"], ["1/9*x0 >"], combine(">", ("1/9", 0)))],
    "a zero multiplier": [steps(["x0 >="], [], combine(">=", ("0", 0)))],
    "a product": [steps(["x0 >", "x1 >"], ["x0*x1 >"], combine(">", ("1", 0, 1)))],
    "a positive constant": [steps(["x0 >="], ["x0 + 1 >"], combine(">", ("1", 0), ("1",)))],
    "an equation times a term": [steps(["x0 ="], ["-x0*x1 ="], combine("=", ("-x1", 0)))],
    "an equation before an inequality": [
        steps(["x0 =", "x1 >"], ["x1 - x0 >"], combine(">", ("-1", 0), ("1", 1)))
    ],
    "integers": [
        steps(["x0 integer"], ["-3*x0^2 + 1 integer"], combine("integer", ("-3", 0, 0), ("1",)))
    ],
    "a square": [steps([], ["x0^2 - 2*x0 + 1 >="], ["square", P("x0 - 1")])],
    "squeeze": [steps(["x0 >=", "-x0 >="], ["x0 ="], ["squeeze", P("x0")])],
    "round": [steps(["x0 >", "x0 integer"], ["x0 - 1 >="], ["round", P("x0")])],
    "relu": [RELU, steps([], ["t0 >=", "t0 - x0 >="], ["gate", "relu", P("x0")])],
    "relu on": [RELU, RELU_ON],
    "relu off": [RELU, steps(["-x0 >="], ["t0 ="], ["gate", "relu", P("x0")])],
    "floor": [
        FLOOR,
        steps([], ["t0 integer", "x0 - t0 >=", "t0 + 1 - x0 >"], ["gate", "floor", P("x0")]),
    ],
    "inverse": [INVERSE, steps(["x0 >"], ["x0*t0 - 1 =", "t0 >"], ["gate", "inverse", P("x0")])],
    "unfold a product": [
        ["product", P("x0 + 1"), P("x1")],
        steps([], ["t0 - x0*x1 - x1 ="], ["unfold", P("t0")]),
    ],
    "unfold a polynomial": [
        ["polynomial", P("2*x0"), ["5", "0", "0", "-1"]],
        steps([], ["t0 + 8*x0^3 - 5 ="], ["unfold", P("t0")]),
    ],
    "unfold a root": [RELU, CUBE_ROOT, steps([], ["t1^3 - t0 ="], ["unfold", P("t1")])],
    "use": [DOUBLING, steps(["x1^2 - 3 >="], ["2*x1^2 - 6 >="], ["use", 0, [P("x1^2 - 3")]])],
    "use swaps all at once": [
        SWAP,
        steps(["x1 - x0 >="], ["2*x1 - 2*x0 >="], ["use", 0, [P("x1"), P("x0")]]),
    ],
    "use keeps later variables": [
        SWAP,
        steps(["5 - x1 >="], ["10 - 2*x1 >="], ["use", 0, [P("5")]]),
    ],
    "use inside gates": [
        RELU,
        ["relu", P("2*x1")],
        RELU_ON,
        steps(["2*x1 >="], ["t1 - 2*x1 ="], ["use", 0, [P("2*x1")]]),
    ],
    "use a cover": [
        FLOOR,
        WHOLE,
        steps(["x0 >=", "3 - x0 >=", "x0 integer"], ["t0 - x0 ="], ["use", 0, []]),
    ],
    "rewrite": [
        ["sin", P("x0")],
        ["sin", P("x1")],
        steps(["x0 - x1 ="], ["t0 - t1 ="], ["rewrite", P("t0"), [P("x0")], [P("x1")]]),
    ],
    "split": [
        RELU,
        steps(
            [],
            ["t0^2 - t0*x0 ="],
            split(
                "x0",
                ["t0^2 - t0*x0 ="],
                [["gate", "relu", P("x0")], combine("=", ("t0", 3))],
                [combine(">=", ("1", 0)), ["gate", "relu", P("x0")], combine("=", ("t0 - x0", 4))],
            ),
        ),
    ],
}

NEGATIVE, NOT_STRICT = "a factor may be negative", "no summand is strictly positive"
UNPROVED, DANGLING = "goal 0 has not been derived", "a reference points to nothing"
BETWEEN = "may fail between the ends"
NONNEGATIVE_INVERSE = [  # of x0 >= 0, which is fact 0
    split(
        "-x0",
        ["t1 >="],
        [
            ["squeeze", P("x0")],
            ["rewrite", P("t1"), [P("x0")], [P("0")]],
            combine(">=", ("1", 3)),
        ],
        [["gate", "inverse", P("x0")], combine(">=", ("1", 3))],
    )
]
REJECTED = {
    "a law without its premise": [
        "premise 0",
        *EXP_LOG,
        steps(["x0 >="], ["t1 - x0 ="], ["law", ["exp-log", P("x0")]]),
    ],
    "a law with too few arguments": ["2 items", steps([], [], ["law", ["exp-sum", P("x0")]])],
    "rise without a slope": ["slope fact 0", steps(["2*x0 >="], []), rising(ORDERED)],
    "rise in another variable": ["goal 0", slope_lemma(), rising([*ORDERED], index=2)],
    "rise from a low end outside": ["hypothesis 0", slope_lemma(), rising(ORDERED[1:])],
    "rise to a high end outside": [
        "hypothesis 1",
        slope_lemma("1 - x0 >="),
        rising([*ORDERED, "1 - x0 >="]),
    ],
    "rise backwards": ["premise 0", slope_lemma(), rising(ORDERED[:2])],
    "rise across a gap": [
        BETWEEN,
        slope_lemma("x0^2 - 1 >="),
        rising([*ORDERED, "x0^2 - 1 >=", "x1^2 - 1 >="]),
    ],
    "rise across a gap in a gate": [BETWEEN, RELU, slope_lemma("x0 - t0 >="), rising(ORDERED)],
    "rise between integers": [
        BETWEEN,
        slope_lemma("x0 integer"),
        rising([*ORDERED, "x0 integer", "x1 integer"]),
    ],
    "rise past a missing point": [
        BETWEEN,
        slope_lemma("x0 - 1 !="),
        rising([*ORDERED, "x0 - 1 !=", "x1 - 1 !="]),
    ],
    "rise across a pole": [
        "slope fact 1",
        INVERSE,
        ["polynomial", P("t0"), ["0", "0", "1"]],
        steps(
            [],
            ["t1 >="],
            ["unfold", P("t1")],
            ["square", P("t0")],
            combine(">=", ("1", 0), ("1", 1)),
        ),
        steps([], [], ["rise", 0, P("-t0"), 0, [P("-1"), P("1")]]),
    ],
    "rise from where a logarithm is only set to 0": [
        "slope fact 1",
        ["log", P("x0")],
        INVERSE,
        steps(["x0 >="], ["t1 >="], *NONNEGATIVE_INVERSE),
        steps([], [], ["rise", 0, P("t0"), 0, [P("0"), P("1/2")]]),
    ],
    "rise under a bound whose weight is a variable": [
        BETWEEN,
        slope_lemma("x0*x2 >="),
        rising(ORDERED),
    ],
    "rise to an end that moves with the variable": [
        "hypothesis 1",
        slope_lemma("1 - x0 >="),
        steps(
            ["2*x0 >=", "1 - x0 >=", "2*x0 + 2 >="],
            [],
            ["rise", 0, P("x0^2"), 0, [P("x0"), P("x0 + 1")]],
        ),
    ],
    "rise across a jump": [
        "no derivative",
        FLOOR,
        steps([], ["1 >="]),
        steps([], [], ["rise", 0, P("x0 - t0"), 0, [P("1/2"), P("1")]]),
    ],
    "no proof": (UNPROVED, steps([], ["x0 >="])),
    "a second goal": ("goal 1 has not been derived", steps(["x0 >"], ["x0 >", "x1 >"])),
    "zero is not positive": (UNPROVED, steps([], ["0 >"])),
    "zero is not nonzero": (UNPROVED, steps([], ["0 !="])),
    "a negative constant": (UNPROVED, steps([], ["-1/1000 >="])),
    "a constant is not zero": (UNPROVED, steps([], ["1 ="])),
    "a fraction": (UNPROVED, steps([], ["1/2 integer"])),
    "a constant term alone": (UNPROVED, steps([], ["x0 + 1 >"])),
    "nonnegative is not nonzero": (UNPROVED, steps(["x0 >="], ["x0 !="])),
    "positive is not zero": (UNPROVED, steps(["x0 >"], ["x0 ="])),
    "a negative multiplier": (NEGATIVE, steps(["x0 >="], [], combine(">=", ("-1/9", 0)))),
    "a negative summand": (NEGATIVE, steps([], [], combine(">=", ("-1",)))),
    "a nonzero factor": (NEGATIVE, steps(["x0 !="], [], combine(">=", ("1", 0)))),
    "an integer factor": (NEGATIVE, steps(["x0 integer"], [], combine(">=", ("1", 0)))),
    "a bad summand after an equation": (
        NEGATIVE,
        steps(["x0 =", "x1 >"], [], combine(">=", ("1", 0), ("-1", 1))),
    ),
    "a term as multiplier": (
        "only an equation may be multiplied",
        steps(["x0 >="], [], combine(">=", ("x1 + 1", 0))),
    ),
    "strict from weak": (NOT_STRICT, steps(["x0 >="], [], combine(">", ("1", 0)))),
    "strict from a zero multiplier": (NOT_STRICT, steps(["x0 >"], [], combine(">", ("0", 0)))),
    "strict times weak": (NOT_STRICT, steps(["x0 >", "x1 >="], [], combine(">", ("1", 0, 1)))),
    "strict times zero": (NOT_STRICT, steps(["x0 >", "x1 ="], [], combine(">", ("1", 0, 1)))),
    "strict from nothing": (NOT_STRICT, steps([], [], combine(">"))),
    "an equation from an inequality": (
        "an equation only follows from equations",
        steps(["x0 >="], [], combine("=", ("1", 0))),
    ),
    "half an integer": (
        "a factor is not an integer",
        steps(["x0 integer"], [], combine("integer", ("1/2", 0))),
    ),
    "a real as an integer": (
        "a factor is not an integer",
        steps(["x0 >="], [], combine("integer", ("1", 0))),
    ),
    "a sum of nonzeros": ("cannot derive", steps(["x0 !="], [], combine("!=", ("1", 0)))),
    "a relation that is a list": ("cannot derive", steps([], [], ["combine", [], []])),
    "a root of a negative number": (
        UNPROVED,
        CUBE_ROOT,
        steps([], ["t0^3 - x0 ="], ["unfold", P("t0")]),
    ),
    "unfolding a sine": ("takes a product", ["sin", P("x0")], steps([], [], ["unfold", P("t0")])),
    **{
        f"unfolding {text}": ("expected one gate", CUBE_ROOT, steps([], [], ["unfold", P(text)]))
        for text in ("2*t0", "t0 + 1", "t0^2", "t0*x0", "x0", "1")
    },
    "an empty summand": ("starts with its multiplier", steps([], [], ["combine", ">=", [[]]])),
    "a fact that refers to itself": (DANGLING, steps([], [], combine(">", ("1", 0)))),
    "a negative reference": (DANGLING, steps(["x0 >"], [], combine(">", ("1", -1)))),
    "a boolean reference": (DANGLING, steps(["x0 >"], [], combine(">", ("1", False)))),
    "a square is not strict": (UNPROVED, steps([], ["x0^2 >"], ["square", P("x0")])),
    "squeeze from below": ("premise 1", steps(["x0 >="], [], ["squeeze", P("x0")])),
    "squeeze from above": ("premise 0", steps(["-x0 >="], [], ["squeeze", P("x0")])),
    "round a real": ("premise 1", steps(["x0 >"], [], ["round", P("x0")])),
    "round zero": ("premise 0", steps(["x0 >=", "x0 integer"], [], ["round", P("x0")])),
    "relu is not strict": (UNPROVED, RELU, steps([], ["t0 >"], ["gate", "relu", P("x0")])),
    "relu on, unknown": (UNPROVED, RELU, steps([], ["t0 - x0 ="], ["gate", "relu", P("x0")])),
    "relu off, but on": (UNPROVED, RELU, steps(["x0 >="], ["t0 ="], ["gate", "relu", P("x0")])),
    "floor is not strict": (UNPROVED, FLOOR, steps([], ["x0 - t0 >"], ["gate", "floor", P("x0")])),
    "inverse at zero": ("premise 0", steps(["x0 >="], [], ["gate", "inverse", P("x0")])),
    "another gate": ("takes relu, floor or inverse", steps(["x0 >"], [], ["gate", "exp", P("x0")])),
    "use without its hypothesis": ("hypothesis 0", DOUBLING, steps([], [], ["use", 0, [P("x1")]])),
    "use at a false constant": ("hypothesis 0", DOUBLING, steps([], [], ["use", 0, [P("-1")]])),
    "use as it stands, without its hypothesis": (
        "hypothesis 0",
        DOUBLING,
        steps(["x1 >="], [], ["use", 0, []]),
    ),
    "use with arguments that are no list": (
        "expected a list",
        DOUBLING,
        steps([], [], ["use", 0, 0]),
    ),
    "use itself": (DANGLING, steps([], ["-1 >"], ["use", 0, []])),
    "use on another weight": (
        UNPROVED,
        RELU,
        ["relu", P("2*x1 + 1/1000")],
        RELU_ON,
        steps(["2*x1 >="], ["t1 - 2*x1 ="], ["use", 0, [P("2*x1")]]),
    ),
    "use a cover of integers on reals": (
        "hypothesis 2",
        FLOOR,
        WHOLE,
        steps(["x0 >=", "3 - x0 >="], [], ["use", 0, []]),
    ),
    "rewrite unequal terms": (
        "premise 0",
        steps(["x0 - x1 >="], [], ["rewrite", P("x0"), [P("x0")], [P("x1")]]),
    ),
    "rewrite with uneven lists": (
        "expected 1 items, found 0",
        steps([], [], ["rewrite", P("x0"), [P("1")], []]),
    ),
    "split with only its first case": (
        "step 0: goal 0",
        steps([], [], split("x0", ["x0 >="], [], [])),
    ),
    "split with only its second case": (
        "step 0: goal 0",
        steps([], [], split("x0", ["-x0 >"], [], [])),
    ),
    "split that leaves out zero": ("step 0: goal 0", steps([], [], split("x0", ["x0 !="], [], []))),
    "a case escapes its split": (UNPROVED, steps([], ["x0 >="], split("x0", [], [], []))),
    "a case's fact is referred to later": (
        DANGLING,
        steps([], [], split("x0", [], [], []), combine(">=", ("1", 0))),
    ),
    "one case's fact is used in the other": (
        "premise 0",
        steps([], [], split("x0", [], [], [combine(">=", ("1", 0)), ["squeeze", P("x0")]])),
    ),
    "an unknown rule": ("unknown name 'trust'", steps([], [], ["trust"])),
    "an empty step": ("starts with a name", steps([], [], [])),
    "a missing field": ("expected 1 items, found 0", steps([], [], ["square"])),
    "an unknown key": ("unknown key 'skip'", steps([], []) | {"skip": True}),
    "a missing key": ("'steps' is missing", {"assume": [], "show": []}),
}

BAD_ROWS = {
    "a row that refers to itself": (DANGLING, ["relu", P("t0")]),
    "a term that names itself": (DANGLING, ["term", 0]),
    "a row counted from the end": (DANGLING, RELU, ["term", -1]),
    "a boolean for a row": ("expected a list", RELU, ["term", False]),
    "two terms in a row": ("expected 1 items", ["term", P("x0"), P("x1")]),
    "a node of no network": (DANGLING, ["node", 0]),
    "an unknown gate": ("unknown name 'tan'", ["tan", P("x0")]),
    "too many arguments": ("expected 1 items", ["relu", P("x0"), P("x1")]),
    "a root of degree 0": ("root takes a positive integer", ["root", P("x0"), ["0"]]),
    "a root of degree 3/2": ("root takes a positive integer", ["root", P("x0"), ["3/2"]]),
    "two widths": ("bits takes a positive integer", ["bits", P("x0"), P("x1"), ["1", "1"]]),
    "a huge width": ("bits takes a positive", ["bits", P("x0"), P("x1"), ["67108865"]]),
    "no coefficients": ("too few or too many", ["polynomial", P("x0"), []]),
    "too many coefficients": ("too few or too many", ["polynomial", P("x0"), ["1"] * 10_002]),
    "an exponent of 0": ("an integer from 1 to", ["relu", [["1", "x0", 0]]]),
    "no exponent": ("a coefficient and then pairs", ["relu", [["1", "x0"]]]),
    "a number that is no string": ("written as a string", ["relu", [[1]]]),
    "a term that is no list": ("expected a list", ["relu", "x0"]),
    **{
        f"the variable {name!r}": ("is not a variable", ["relu", [["1", name, 1]]])
        for name in ("x", "y0", "x-1", "x²", "x٣", "x100000", "")
    },
}


@pytest.mark.parametrize("name", ACCEPTED)
def test_accepted(name):
    evidence = check(*ACCEPTED[name])
    with pytest.raises(Rejected, match="no lemma proves a falsehood"):
        evidence.theory.require([], evidence.table.facts(F("-1 >=")), "a falsehood")


@pytest.mark.parametrize("name", REJECTED | BAD_ROWS)
def test_rejected(name):
    reason, *items = (REJECTED | BAD_ROWS)[name]
    with pytest.raises(Rejected, match=reason):
        check(*items)


def test_a_lemma_only_counts_under_its_own_hypotheses():
    evidence = check(DOUBLING, steps(["x1 >"], ["x1 >"]))
    theory, facts = evidence.theory, evidence.table.facts
    theory.require(facts(F("x0 >=", "x5 =")), facts(F("2*x0 >=", "x5 =")), "it")
    for hypotheses, goals in (([], ["2*x0 >="]), (["x0 >="], ["2*x0 >=", "x1 >"])):
        with pytest.raises(Rejected, match="no lemma proves it"):
            theory.require(facts(F(*hypotheses)), facts(F(*goals)), "it")


def test_a_rejection_names_its_place():
    with pytest.raises(Rejected, match=r"^lemma 1: step 1: premise 0 has not been derived$"):
        check(DOUBLING, steps([], [], ["square", P("x0")], ["round", P("x0")]))
    with pytest.raises(Rejected, match=r"^term 1: "):
        check(RELU, ["relu"])


def test_splits_nest_to_the_limit_and_no_further():
    def nested(depth):
        return [split("x0", [], nested(depth - 1), [])] if depth else []

    check(steps([], [], *nested(100)))
    with pytest.raises(Rejected, match="nested too deeply"):
        check(steps([], [], *nested(101)))
