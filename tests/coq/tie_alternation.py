"""The counts that sign-alternation's Python uses are those of Coq's statements."""

from itertools import product

from coq.internals import Poly, classes

ONE = Poly.of(1)


def pivot(numerator, denominator=0):
    return classes.Pivot([ONE] * (numerator + 1), [ONE] * (denominator + 1))


def test_changes_of_rationals(reader):
    for m, n, a, b in product([0, 1, 5], repeat=4):
        found = classes.Rational(Poly.of(m), Poly.of(n)).count(reader.terms, pivot(a, b))
        assert found.changes == reader.read(f"INR (rational_changes {m} {n} {a} {b})")


def test_changes_of_pieces(reader):
    for pieces, m in product([1, 2, 7], [0, 1, 3]):
        for name, is_continuous in (("piecewise_changes", False), ("joined_changes", True)):
            among = classes.Piecewise(Poly.of(pieces), Poly.of(m), is_continuous)
            found = among.count(reader.terms, pivot(m))
            assert found.changes == reader.read(f"INR ({name} {pieces} {m})")


def test_pieces_of_networks(reader):
    for most, depth in product([0, 1, 5, 12], [1, 2, 3]):
        bounds = {"size": f"most_pieces {depth} {most}", "width": f"(INR {most} + 1) ^ {depth}"}
        for measure, bound in bounds.items():
            among = classes.ReluNetworks(measure, Poly.of(most), Poly.of(depth))
            found, needs = among.as_pieces(reader.terms, None)
            assert (found, needs) == (classes.Piecewise(reader.read(bound), ONE, True), [])
