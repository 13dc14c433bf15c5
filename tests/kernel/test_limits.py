"""Past a limit the kernel refuses, before it does the work."""

import pytest
from campaign.bombs import bombs
from gmpy2 import mpq
from handwritten import P, box, check, cover, error_certificate, proof, steps

from exactnet.kernel import limits, work
from exactnet.kernel.arithmetic import bernstein, roots
from exactnet.kernel.arithmetic.interval import Interval
from exactnet.kernel.arithmetic.numbers import power, read_number, two_to
from exactnet.kernel.document import parse_json
from exactnet.kernel.errors import Rejected
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.facts import reals
from exactnet.kernel.gates import enclosed_value, exact_value, horner
from exactnet.kernel.graph import Graph, read_coefficients
from exactnet.kernel.lowering import lower
from exactnet.kernel.rules import pieces
from exactnet.kernel.terms import Terms, variable
from exactnet.statements.given import Given
from exactnet.statements.replay import replay

BOMBS = bombs()
PAST_A_LIMIT = (
    "passes|too (large|deep|many)|nested|not valid JSON|operator is missing|expand past"
    "|not seen to have a finite limit|no expansion"
)
X = variable(0)


@pytest.mark.parametrize("name", BOMBS)
def test_a_small_file_cannot_ask_for_enormous_work(name, monkeypatch):
    monkeypatch.setattr(limits, "PART_WORK", 2**15)  # the campaign runs these at the real limits
    monkeypatch.setattr(limits, "CLAIM_WORK", 2**15)
    for kind in ("ALGEBRA", "CLAIM", "MOVE"):
        monkeypatch.setattr(limits, f"{kind}_WORK_PER_BYTE", 2**4)
    with pytest.raises(Rejected, match=PAST_A_LIMIT):
        replay(BOMBS[name])


def test_each_part_has_its_own_allowance_within_the_total(monkeypatch):
    for name, value in {"TOTAL_WORK": 30, "TOTAL_WORK_PER_BYTE": 2, "PART_WORK": 4}.items():
        monkeypatch.setattr(limits, name, value)

    def spend(inner, apart, outer):
        with work.metered(3), work.part(2):
            work.spend(1)
            with work.part(2):
                work.spend(inner)
            work.spend_apart(apart)
            work.spend(outer - 1)

    spend(10, 16, 10)
    for amounts in ((11, 0, 1), (0, 0, 11), (10, 17, 10), (0, 36, 1)):
        with pytest.raises(Rejected, match="the work passes the limit"):
            spend(*amounts)
    work.spend(10**30)  # outside a replay, and after a refused one, work is free


def test_many_cheap_parts_reach_the_total(monkeypatch):
    monkeypatch.setattr(limits, "TOTAL_WORK", 1000)
    monkeypatch.setattr(limits, "TOTAL_WORK_PER_BYTE", 1)
    lemma = cover(["real 0 1"], ["x0^200 >="], ["sign", [["0"]]])
    with pytest.raises(Rejected, match=r"lemma \d+: move 0: the work passes"):
        replay(
            error_certificate(
                "x", "x", "[0,1]", "proved", proof(*[lemma] * 50, error={"upper": "0"})
            )
        )


def test_each_move_has_its_own_allowance_but_slopes_share_one(monkeypatch):
    monkeypatch.setattr(limits, "PART_WORK", 500)
    for kind in ("ALGEBRA", "MOVE"):
        monkeypatch.setattr(limits, f"{kind}_WORK_PER_BYTE", 0)

    slopes = cover(["real 0 1"], ["x0 + 1 >="], *[["slope", 0, 1], ["run"]] * 400, ["run"])
    with pytest.raises(Rejected, match="the work passes"), work.metered(0), work.part(0):
        check(slopes)
    with work.metered(0), work.part(0):
        cuts = [move for k in range(1, 200) for move in (["cut", P(f"x0 - {k}")], ["run"])]
        check(cover(["real 0 200"], ["x0 >="], *cuts, ["run"]))


def _long_monomial():
    rows = [["sin", P(f"x0 + {k}")] for k in range(256)]
    return rows + [["term", P(f"t{2 * k}*t{2 * k + 1}")] for k in range(255)]


def _long_slope():
    total = P(" + ".join(f"x{k}" for k in range(1, 400)))
    return [["term", total], ["product", P("x0"), 0], ["term", P("t0*t1")]]


@pytest.mark.parametrize("term", [_long_monomial, _long_slope])
def test_a_derivative_pays_for_being_quadratically_longer_than_its_term(term, monkeypatch):
    monkeypatch.setattr(limits, "PART_WORK", 2**14)
    rows = term()
    rise = steps([], [], ["rise", 0, len(rows) - 1, 0, [P("0"), P("1")]])
    with pytest.raises(Rejected, match="step 0: the work passes"), work.metered(0):
        check(*rows, steps([], []), rise)


def test_a_rise_walks_once_through_the_gates_that_its_hypotheses_share(monkeypatch):
    """A walk is charged by the gate and not by the edge, so repeating it would be nearly free."""
    walks, walk = [], Terms.reachable
    monkeypatch.setattr(Terms, "reachable", lambda *given: walks.append(given) or walk(*given))

    def count(hypotheses):
        walks.clear()
        rise = steps(["t0 >="], [], ["rise", 0, P("x0"), 0, [P("0"), P("1")]])
        check(["relu", P("x1")], steps(["t0 >="] * hypotheses, []), rise)
        return len(walks)

    assert count(50) == count(1)


def _close_roots():
    return roots.sign_changes(
        bernstein.dense((3 * X - 1) * (3 * X - 1 - mpq(1, 2**40))), *reals(0, 1)[:2]
    )


def _pieces():
    terms = Terms()
    return list(pieces.pieces(terms, terms.floor(9 * X), reals(0, 1)))


def _corners():
    return check(cover(["real 0 1"] * 3, [], ["cut", P("x0 + x1 + x2 - 1")], ["run"], ["run"]))


def _expanded_degree():
    rows = [["polynomial", P(z), ["1"] * 5] for z in ("x0", "t0")]
    return check(*rows, cover(["real 0 1"], ["t1 >="], ["sign", [["0"]]]))


def _taylor_terms():
    return check(["sin", P("x0")], cover(["real 0 1"], ["t0 + 2 >"], ["enclose", 9, 64, [""]]))


def _long_place():
    return check(cover(["integer 0 1"], [], ["divide", 0, ["1024"] * 10], ["run"]))


def _long_chain():
    nodes = [["identity", "0", [[k, "1024"]]] for k in range(10)]
    return lower(Terms(), Graph.read({"inputs": 1, "nodes": nodes, "outputs": [10]}), [X])


def _shifted_row():
    return bernstein.shifted([mpq(1), mpq(99), mpq(1, 7), mpq(1)], mpq(0), mpq(5))


def _enclosed(gate, low, high, length):
    return lambda: enclosed_value(gate, [Interval(mpq(low), mpq(high))], (mpq(1),) * length, 64)


def _long_constant():
    nodes = [["relu", "0", [[0, "1"]]], ["relu", "1024", []]]
    return lower(Terms(), Graph.read({"inputs": 1, "nodes": nodes, "outputs": [2]}), [X])


def _on_a_box():
    return bernstein.least_on_box(X**2 * variable(1), [reals(0, 1)] * 2)


def _common_factor():
    return roots.common_factor([mpq(1)] * 4, [mpq(1)] * 4)


def _tree(text):
    return lambda: bernstein.check_tree([mpq(1)], reals(0, 1), text, strict=True)


def _parsed(text):
    return lambda: Given({"f": text}, {}).expression("f", 1)


@pytest.mark.parametrize(
    ("limit", "value", "action", "reason"),
    [
        ("FILE_BYTES", 3, lambda: parse_json(b"[10]"), "the file passes 3 bytes"),
        ("EXPANDED_BITS", 9, lambda: parse_json(b'["0x1p5","0x1p-5/0x3"]'), "expand past"),
        ("EXPANDED_BITS", 9, lambda: parse_json(rb'["0x1\u007010"]'), "expand past"),
        ("EXPANDED_BITS", 9, lambda: parse_json(rb'["0x1p10\/0x3"]'), "expand past"),
        ("NUMBER_BITS", 99, lambda: two_to(-100), "a number passes"),
        ("NUMBER_BITS", 99, lambda: power(mpq(1, 2), 100), "a number passes"),
        ("NUMBER_BITS", 135, lambda: read_number(f"0x{'f' * 30}p0"), "a number passes"),
        ("NUMBER_BITS", 908, _enclosed("polynomial", 0, 2**100, 9), "a number passes"),
        ("NUMBER_BITS", 100, _enclosed("relu", -(2**100), 0, 0), "a number passes"),
        ("NUMBER_BITS", 10, _long_constant, "a number passes"),
        ("NUMBER_BITS", 6_291_455, _parsed("2^7"), "a number passes"),
        (
            "EXPANDED_BITS",
            8_388_609,
            lambda: (X * two_to(2**22)) ** 2,
            "a polynomial product passes",
        ),
        ("NUMBER_BITS", 99, lambda: evaluate(Terms(), X**100, [mpq(2)]), "a number passes"),
        ("ROW_WORK", 4095, _common_factor, "too large to count its roots"),
        ("DEGREE", 9, lambda: X**10, "a monomial's degree"),
        ("DENSE_DEGREE", 9, lambda: bernstein.dense(X**10), "a degree passes"),
        ("DENSE_DEGREE", 9, lambda: read_coefficients(["1"] * 11), "too many coefficients"),
        ("DENSE_DEGREE", 9, _parsed("x^10"), "an exponent passes"),
        ("VARIABLES", 2, lambda: box("[0,1]^3"), "must be from 1 to 2"),
        ("EXP_ARGUMENT", 9, _enclosed("exp", 0, 10, 0), "the argument of exp"),
        ("BISECTIONS", 2, _tree("1110000"), "too deep"),
        ("BISECTIONS", 2, _tree("1010100"), "too deep"),
        ("BERNSTEIN_COEFFICIENTS", 5, _on_a_box, "too many Bernstein"),
        ("NUMBER_BITS", 16_777_217, lambda: (X * two_to(2**23)) ** 2, "a number passes"),
        ("NUMBER_BITS", 99, lambda: horner([mpq(1)] * 11, mpq(2**9)), "a number passes"),
        (
            "NUMBER_BITS",
            99,
            lambda: exact_value("product", [mpq(2**49)] * 2, ()),
            "a number passes",
        ),
        ("NUMBER_BITS", 99, lambda: Terms().bits(X, X, 100), "a number passes"),
        ("NUMBER_BITS", 100, _long_place, "a number passes"),
        ("NUMBER_BITS", 100, _long_chain, "a number passes"),
        ("NUMBER_BITS", 629, _taylor_terms, "a number passes"),
        ("ROW_WORK", 170, _shifted_row, "too large to expand"),
        ("TERM_PAIRS", 15, lambda: (X + 1) ** 6, "a polynomial product passes"),
        ("TERM_PAIRS", 17, _taylor_terms, "a Taylor model has too many terms"),
        ("TERMS", 1, lambda: check(["relu", P("x0")], ["relu", P("t0")]), "number of terms"),
        ("PIECES", 9, _pieces, "more than 9 pieces"),
        ("CORNERS", 6, _corners, "over 6 corners"),
        ("BISECTIONS", 40, _close_roots, "too close to separate"),
        ("DENSE_DEGREE", 15, _expanded_degree, "a degree passes 15"),
        ("ROW_WORK", 383, lambda: bernstein.halves([mpq(9).numerator] * 8), "too large to bisect"),
        ("ROW_WORK", 44_031, _close_roots, "too large to count its roots"),
    ],
)
def test_each_limit_is_exact(limit, value, action, reason, monkeypatch):
    """A limit that crept lower would refuse certificates that users have saved."""
    monkeypatch.setattr(limits, limit, value + 1)
    action()
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(Rejected, match=reason):
        action()
