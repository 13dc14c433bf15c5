"""A term's pieces hold each point once, and equal the term there."""

import pytest
from campaign.reference import Rows
from gmpy2 import mpq
from handwritten import P, check
from oracles import fraction

from exactnet.kernel.arithmetic.interval import Interval
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.facts import Range
from exactnet.kernel.rules.pieces import pieces
from exactnet.kernel.terms import variable

TERMS = {
    "a ReLU that falls from 0": [["relu", P("-x0 - 1")]],
    "a rising floor": [["floor", P("2*x0")]],
    "a falling floor": [["floor", P("-2*x0")]],
    "a square beside a ReLU": [["relu", P("x0")], ["term", P("x0^2 + x0*t0 + t0^2")]],
    "a bend that only shows on a piece": [
        ["floor", P("x0")],
        ["product", P("t0"), P("x0")],
        ["relu", P("t1 - 1/2")],
    ],
}


@pytest.mark.parametrize("rows", TERMS.values(), ids=TERMS)
@pytest.mark.parametrize("is_open", [False, True])
def test_each_point_is_in_one_piece_which_has_its_value(rows, is_open):
    table, term = check(*rows).table, len(rows) - 1
    found = list(pieces(table.terms, table.poly(term), Range(mpq(-1), mpq(1), is_open, is_open)))

    def value(poly, x):
        return evaluate(table.terms, poly, [x])

    for x in (mpq(k, 4) for k in range(-4, 5)):
        values = [
            value(piece, x)
            for part, piece in found
            if all(fact.holds_on(value(fact.poly, x)) for fact in part.facts(variable(0)))
        ]
        wanted = Interval.of(mpq(Rows(rows, [fraction(x)]).poly(term)))
        assert values == ([] if is_open and abs(x) == 1 else [wanted]), x
