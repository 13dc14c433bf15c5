"""Recursions, sequences and lemmas that use themselves: tiny proofs, and near misses."""

import pytest
from handwritten import F, P, check, cover, steps

from exactnet.kernel.errors import Rejected


def combine(relation, *summands):
    return ["combine", relation, [[P(multiplier), *rest] for multiplier, *rest in summands]]


def recursion(base, step, start=0, arity=2, conditions=()):
    return ["recursion", start, [[arity, [[], P(base)], [F(*conditions), P(step)]]]]


def call(*arguments, row=1, member=0):
    return ["call", row, member, list(map(P, arguments))]


def inductive(measure, *lemma):
    return steps(*lemma) | {"measure": P(measure)}


PREVIOUS = ["previous", 0, [P("x1")]]
# Rows 2 and 3 are g(n, x) and g(n - 1, x), where g(0, x) = x and g(n + 1, x) = 2 g(n, x).
CALLS = [call("x0", "x1"), call("x0 - 1", "x1")]
DOUBLING = [PREVIOUS, recursion("x1", "2*t0"), *CALLS]
GUARDED = [PREVIOUS, recursion("x1", "2*t0", conditions=["x1 >"]), *CALLS]
LATER = [PREVIOUS, recursion("x1", "2*t0", start=3), *CALLS]
UNFOLD = ["unfold", P("t2")]
STEP = ["t2 - 2*t3 ="]


def positive(measure="x0", arguments=("x0 - 1", "x1"), assume=("x0 integer", "x0 >=", "x1 >")):
    """g(n, x) > 0, by induction on n."""
    at_start = [["squeeze", P("x0")], UNFOLD, combine(">", ("1", 5), ("1", 2))]
    later = [
        ["round", P("x0")],
        combine("integer", ("1", 0), ("-1",)),
        ["recur", list(map(P, arguments))],
        UNFOLD,
        combine(">", ("1", 7), ("2", 6)),
    ]
    split = ["split", P("-x0"), F("t2 >"), at_start, later]
    return inductive(measure, assume, ["t2 >"], split)


def circular(measure, assume, argument, *before):
    return inductive(measure, assume, ["0 >"], *before, ["recur", [P(argument)]])


ACCEPTED = {
    "the base": [*DOUBLING, steps(["x0 ="], ["t2 - x1 ="], UNFOLD)],
    "the step": [*DOUBLING, steps(["x0 integer", "x0 - 1 >="], STEP, UNFOLD)],
    "the base at a later start": [*LATER, steps(["x0 - 3 ="], ["t2 - x1 ="], UNFOLD)],
    "a step with its condition": [
        *GUARDED,
        steps(["x0 integer", "x0 - 1 >=", "x1 >"], STEP, UNFOLD),
    ],
    "induction": [*DOUBLING, positive()],
    "equal recursions are one": [
        *DOUBLING,
        recursion("x1", "2*t0"),
        call("x0", "x1", row=4),
        steps([], ["t2 - t5 ="]),
    ],
    "a previous value in an argument is not the recursion's own": [
        *DOUBLING[:2],
        call("1", "t0"),
        call("0", "t0"),
        steps([], STEP, UNFOLD),
    ],
}
REJECTED = {
    "the step at the base": (
        [*DOUBLING, steps(["x0 integer", "x0 >="], STEP, UNFOLD)],
        "premise 1",
    ),
    "the step between integers": ([*DOUBLING, steps(["x0 - 1 >="], STEP, UNFOLD)], "premise 0"),
    "the base after the start": (
        [*DOUBLING, steps(["x0 - 1 ="], ["t2 - x1 ="], UNFOLD)],
        "premise 0",
    ),
    "the base as far below 0 as the start is above": (
        [*LATER, steps(["x0 + 3 ="], ["t2 - x1 ="], UNFOLD)],
        "premise 0",
    ),
    "the step before a later start": (
        [*LATER, steps(["x0 integer", "x0 + 2 >="], STEP, UNFOLD)],
        "premise 1",
    ),
    "a free variable beside an argument": ([recursion("x1 + x2", "0")], "no argument"),
    "a condition dropped": (
        [*GUARDED, steps(["x0 integer", "x0 - 1 >="], STEP, UNFOLD)],
        "premise 2",
    ),
    "recursions that differ by a weight": (
        [*DOUBLING, recursion("x1", "3*t0"), call("x0", "x1", row=4), steps([], ["t2 - t5 ="])],
        "goal 0",
    ),
    "a previous value on its own": (
        [PREVIOUS, steps([], [], ["unfold", P("t0")])],
        "this rule takes",
    ),
    "a previous value in the base": ([PREVIOUS, recursion("t0 + 1", "0")], "no previous value"),
    "a clause with a free variable": ([recursion("x2", "0")], "no argument"),
    "a condition with a free variable": ([recursion("0", "0", conditions=["x2 >"])], "no argument"),
    "a previous value of no member": (
        [["previous", 1, [P("x1")]], recursion("0", "t0")],
        "not one of this recursion",
    ),
    "a previous value with too few arguments": (
        [["previous", 0, []], recursion("0", "t0")],
        "not one of this recursion",
    ),
    "a call with too few arguments": ([*DOUBLING[:2], call("x0")], "takes 2 argument"),
    "a call of no member": ([*DOUBLING[:2], call("x0", "x1", member=1)], "points to nothing"),
    "a call before its recursion": ([["term", P("0")], call("x0", row=0)], "points to nothing"),
    "a call of half a recursion": (
        [*DOUBLING[:2], ["term", P("1/2")], call("x0", "x1", row=2)],
        "points to nothing",
    ),
    "a call of a varying recursion": (
        [*DOUBLING[:2], call("x0", "x1", row=0)],
        "points to nothing",
    ),
    "a sequence that the claim lacks": ([["entry", 0, P("1")]], "points to nothing"),
    "no measure": ([steps([], ["0 >"], ["recur", []])], "only a lemma with a measure"),
    "no decrease": ([circular("x0", ["x0 >="], "x0")], "measure fact 1"),
    "no arguments": ([inductive("1", [], ["0 >"], ["recur", []])], "measure fact 1"),
    "no lower bound": ([circular("x0", [], "x0 - 1")], "measure fact 0"),
    "a decrease by less than 1": (
        [circular("x0", ["x0 >="], "1/2*x0", combine(">=", ("1/2", 0)))],
        "measure fact 1",
    ),
    "hypotheses not shown again": ([circular("x0", ["x0 - 1 >="], "x0 - 1")], "hypothesis 0"),
    "a measure that rises": ([*DOUBLING, positive("-x0")], "measure fact 0"),
    "a hypothesis lost at other arguments": (
        [*DOUBLING, positive(arguments=("x0 - 1", "-x1"))],
        "hypothesis 2",
    ),
    "a cover of a call": (
        [*DOUBLING, cover(["real 0 1"] * 2, ["t2 >="], ["run"])],
        "cannot compute",
    ),
    "a measure on a cover": ([cover(["real 0 1"], []) | {"measure": P("x0")}], "unknown key"),
    "the next lemma has no measure": (
        [inductive("x0", [], []), steps([], [], ["recur", [P("0")]])],
        "only a lemma with a measure",
    ),
}


@pytest.mark.parametrize("name", ACCEPTED)
def test_a_sound_proof_is_accepted(name):
    assert check(*ACCEPTED[name]).theory


@pytest.mark.parametrize("name", REJECTED)
def test_a_near_miss_is_rejected(name):
    items, reason = REJECTED[name]
    with pytest.raises(Rejected, match=reason):
        check(*items)
