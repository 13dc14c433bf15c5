import pytest

from exactnet import BadInput
from exactnet.catalog.index import CATALOG
from exactnet.runner.plan import plan, select


def planned(result_id, **parameters):
    return [request.parameters for request in plan(select([result_id]), parameters).requests]


def test_ids_and_papers():
    assert [entry.id for entry in select([])] == list(CATALOG)
    paper = [entry.id for entry in select(["rational/", "rational/newman"])]
    assert paper == [name for name in CATALOG if name.startswith("rational/")]
    assert len(select(["rational/newman"])) == 1


@pytest.mark.parametrize(
    ("sweep", "values"),
    [
        ("3..5", "3 4 5"),
        ("9, 3 .. 4, 2^5", "9 3 4 32"),
        ("3,3,6/2", "3"),
        ("4,all", "4 all"),
        (range(3, 8, 2), "3 5 7"),
    ],
)
def test_sweeps(sweep, values):
    assert [found["r"] for found in planned("rational/newman", r=sweep)] == values.split()


def test_sweeps_multiply_and_defaults_follow():
    found = planned("floor-relu/proposition-2.2", N="2,3", L="1..2")
    assert [len(parameters["bits"]) for parameters in found] == [2, 4, 3, 9]


def test_only_integer_parameters_are_swept():
    assert [p["f"] for p in planned("floor-relu/theorem-2.1", f="max(x,0)")] == ["max(x,0)"]
    with pytest.raises(BadInput, match="bits"):
        planned("floor-relu/proposition-2.2", N="2", L="1", bits="10,11")
    with pytest.raises(BadInput, match="a comma only separates"):
        planned("rational/lemma-3.2", B="1,5")


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ("5..3", "is empty"),
        ("3..", "write a sweep as"),
        ("3...9", "write a sweep as"),
        ("1,000", "a thousand as 1000"),
        ("3,4.5", "takes integers"),
        ("3..x", "not a number"),
        ("1..1e9", "limit of 100000"),
        (range(10**30), "limit of 100000"),
        ([], "is empty"),
    ],
)
def test_bad_sweeps(sweep, message):
    with pytest.raises(BadInput, match=message):
        planned("rational/newman", r=sweep)


def test_the_limit_is_on_the_product():
    with pytest.raises(BadInput, match="limit of 100000"):
        planned("floor-relu/lemma-3.1", N="1..1000", J="1..1000")


def test_values_out_of_range_are_refused_once_and_the_rest_kept():
    found = plan(select(["rational/theorem-1.2"]), {"k": "0..4"})
    assert [request.parameters["k"] for request in found.requests] == ["3", "4"]
    (refusal,) = found.refusals
    assert refusal.startswith("rational/theorem-1.2 k=0: k must be an integer from 3")
