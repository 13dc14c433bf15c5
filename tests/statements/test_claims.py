"""What each claim says, against the formulas of the book, with no prover in between.

The prover reads its goals from the claim. So a claim that says too little is still proved, and
only a second statement of it can show the difference.
"""

import math
from itertools import count

import mpmath
import pytest
from catalog.support import TINY, assert_encloses
from gmpy2 import mpq

from exactnet.claims.goals import Goals
from exactnet.constructions.staircase import Layout
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.kernel.errors import Rejected
from exactnet.kernel.evaluation import evaluate
from exactnet.kernel.facts import FALSE, Fact, integers, reals
from exactnet.kernel.graph import INPUT, Graph, Node
from exactnet.kernel.terms import variable, variables
from exactnet.prover.points.domain import box_of
from exactnet.statements import budgets
from exactnet.statements.given import Given
from exactnet.statements.rational import degree_allowed
from exactnet.statements.replay import state
from exactnet.statements.theorems.common_denominator import SingleQuotient
from exactnet.statements.theorems.descartes_oscillation import SawtoothForAll

ONE, UNIT = mpq(1), reals(0, 1)
X, Y = variables(2)
EXTRACT = {"variant": "paper", "N": 1}
APPROXIMATE = {"variant": "paper", "normalisation": "midpoint", "f": "x1", "d": 1}
SMALLEST = {
    "floor-relu/lemma-3.1": EXTRACT | {"J": 1},
    "floor-relu/lemma-3.2": EXTRACT | {"L": 1},
    "floor-relu/vc-dimension": EXTRACT | {"L": 1},
    "floor-relu/proposition-2.2": EXTRACT | {"L": 1, "bits": "1"},
    "floor-relu/equation-3-as-printed": {"N": 1, "J": 1},
    "floor-relu/theorem-2.1": APPROXIMATE | {"N": 1, "L": 1},
    "floor-relu/theorem-1.1": APPROXIMATE | {"N": 1, "L": 1},
    "floor-relu/corollary-1.2": APPROXIMATE | {"N": 1, "L": 1, "mu": 1},
    "floor-relu/corollary-1.3": APPROXIMATE | {"W": 1},
    "floor-relu/corollary-4.2": APPROXIMATE | {"N": 1, "L": 1},
    "rational/newman": {"r": 1},
    "rational/newman-network": {"r": 1},
    "rational/theorem-1.2": {"k": 3},
    "rational/corollary-1.4": {"k": 3},
    "rational/proposition-1.5": {"layers": 1, "nodes": 1},
    "rational/lemma-3.1": {"eps": 1},
    "rational/lemma-3.2": {"eps": 1, "B": 1},
    "rational/lemma-3.3": {"eps": 1, "y": 1},
    "rational/lemma-3.4": {"eps": 1, "d": 1, "p": "x1"},
    "rational/lemma-3.5": {"eps": 1, "k": 0, "variant": "doubling"},
    "rational/lemma-3.6": {"eps": 1, "a": 1, "b": 1, "variant": "doubling"},
    "rational/lemma-3.7": {"eps": 1, "B": 1, "f": "x", "knots": "0; 1; 2", "branches": "x"},
    "rational/theorem-1.1-part-1": {
        "eps": 1,
        "k": 0,
        "d": 1,
        "p": "x1",
        "q": 1,
        "variant": "doubling",
    },
}


class Stated:
    """A result's claim and goals at some parameters, and then also for a network."""

    def __init__(self, result_id, parameters, graphs):
        self._id, self._graphs = result_id, graphs
        self._texts = {name: str(value) for name, value in parameters.items()}
        self.about(None)

    def about(self, graph):
        self.given = Given(self._texts, self._graphs, graph)
        claim = state(self._id, self.given)
        vars(self).update(vars(Goals(claim)), text=claim.text)
        self.limits = claim.subject.limits if claim.subject else {}


def claim_of(result_id, **changes):
    return Stated(result_id, SMALLEST[result_id] | changes, {})


def claim_on(result_id, source, **parameters):
    return Stated(result_id, parameters | {"network": source.digest}, {source.digest: source})


def network(*nodes, inputs=1):
    return Graph(inputs, (INPUT,) * inputs + nodes, (inputs + len(nodes) - 1,))


def relu(*parents, bias=0, weight=1):
    return Node("relu", mpq(bias), tuple((parent, mpq(weight)) for parent in parents))


def about_a_sum(claim, inputs=1):
    """Give the claim the network relu(x1 + x2 + ... + 1), and return its output."""
    claim.about(network(relu(*range(inputs), bias=1), inputs=inputs))
    return claim.terms.relu(Poly.sum(variables(inputs)) + 1)


def said(conditions):
    return [
        (box_of(condition), set(condition.facts)) for condition in conditions if condition.facts
    ]


def rates(claim):
    return tuple(map(claim.interpreter.constant, (claim.cited.radius, claim.cited.tail)))


def inside(low, poly, high):
    return {Fact(">=", poly - low), Fact(">=", high - poly)}


def at(claim, poly, *point):
    enclosure = evaluate(claim.terms, poly, list(map(mpq, point)))
    return enclosure.low if enclosure.width == 0 else (enclosure.low, enclosure.high)


@pytest.mark.parametrize(
    ("result_id", "name", "low", "high"),
    [
        ("floor-relu/lemma-3.1", "N", 1, 512),
        ("floor-relu/lemma-3.1", "J", 1, 2**24),
        ("floor-relu/lemma-3.2", "L", 1, 1000),
        ("floor-relu/equation-3-as-printed", "N", 1, 64),
        ("floor-relu/equation-3-as-printed", "J", 1, 4096),
        ("floor-relu/theorem-2.1", "d", 1, 64),
        ("floor-relu/theorem-2.1", "N", 1, 1024),
        ("floor-relu/theorem-2.1", "L", 1, 1000),
        ("floor-relu/theorem-1.1", "N", 1, 2**20),
        ("floor-relu/theorem-1.1", "L", 1, 2**20),
        ("floor-relu/corollary-1.3", "W", 1, 2**20),
        ("rational/newman", "r", 1, 2_000_000),
        ("rational/newman-network", "r", 1, 400),
        ("rational/theorem-1.2", "k", 3, 20_000),
        ("rational/corollary-1.4", "k", 3, 20_000),
        ("rational/proposition-1.5", "layers", 1, 10**4),
        ("rational/proposition-1.5", "nodes", 1, 10**9),
        ("rational/lemma-3.3", "y", 1, 2**20),
        ("rational/lemma-3.4", "d", 1, 64),
        ("rational/lemma-3.5", "k", 0, 64),
        ("rational/theorem-1.1-part-1", "k", 0, 64),
        ("rational/theorem-1.1-part-1", "d", 1, 64),
    ],
)
def test_the_range_of_each_integer(result_id, name, low, high):
    with pytest.raises(Rejected, match=f"^{name} must be an integer from {low} to {high}$"):
        claim_of(result_id, **{name: low - 1})


@pytest.mark.parametrize(
    ("name", "last", "beyond", "reason"),
    [
        ("3.2", {"B": 1}, {"B": 1 - TINY}, "B must be from 1"),
        ("3.2", {"B": 2**256}, {"B": 2**256 + 1}, "B must be from 1"),
        ("3.6", {"a": 1}, {"a": 1 + TINY}, "0 < a <= b"),
        ("3.6", {"a": "1/2"}, {"a": 0}, "0 < a <= b"),
        ("3.6", dict.fromkeys("ab", "2^-256"), dict.fromkeys("ab", "2^-257"), "must be from"),
        ("3.6", dict.fromkeys("ab", 2**256), dict.fromkeys("ab", 2**256 + 1), "must be from"),
        ("3.6", {"a": "1/6000"}, {"a": "1/12000"}, "over 65536 terms"),
        ("3.7", {"B": TINY}, {"B": 0}, "B must be above 0"),
        ("3.7", {"B": 2**256}, {"B": 2**256 + 1}, "B must be above 0"),
        ("3.7", {}, {"knots": "0; 1"}, "from 3 to 200"),
        (
            "3.7",
            {"knots": ";".join(map(str, range(200))), "branches": "0;" * 198},
            {"knots": ";".join(map(str, range(201))), "branches": "0;" * 199},
            "from 3 to 200",
        ),
        ("3.7", {}, {"knots": "0; 1; 1"}, "increase strictly"),
        ("3.7", {}, {"branches": "floor(x)"}, "must be a ReLU"),
        ("3.7", {}, {"branches": "0/x"}, "must be a ReLU"),
    ],
)
def test_the_ends_of_the_other_ranges(name, last, beyond, reason):
    assert claim_of(f"rational/lemma-{name}", **last).limits
    with pytest.raises(Rejected, match=reason):
        claim_of(f"rational/lemma-{name}", **beyond)


@pytest.mark.parametrize(
    ("variant", "N", "most"), [("paper", 1, 2**24), ("compact", 1, 2**22), ("paper", 128, 2**14)]
)
def test_the_longest_string_that_can_be_stored(variant, N, most):
    assert (
        f"2^{most} - 1" in claim_of("floor-relu/lemma-3.1", variant=variant, N=N, J=most // N).text
    )
    with pytest.raises(Rejected, match=f"is {most:,}$|to {most}$"):
        claim_of("floor-relu/lemma-3.1", variant=variant, N=N, J=most // N + 1)


@pytest.mark.parametrize(("N", "L"), [(1, 1), (2, 3), (5, 2)])
def test_the_sizes_of_the_extractors(N, L):
    for name, parameters, paper, compact in [
        ("lemma-3.1", {"J": L}, (2 * N, 4), (max(N, 2), 2)),
        ("lemma-3.2", {"L": L}, (2 * N + 2, 7 * L - 3), (max(N, 4), 2 * L)),
        ("vc-dimension", {"L": L}, (2 * N + 2, 7 * L - 2), (max(N, 4), 2 * L + 1)),
        (
            "proposition-2.2",
            {"L": L, "bits": "1" * N**L},
            (2 * N + 2, 7 * L - 2),
            (max(N, 4), 2 * L + 1),
        ),
    ]:
        for variant, (width, depth) in (("paper", paper), ("compact", compact)):
            claim = claim_of(f"floor-relu/{name}", N=N, variant=variant, **parameters)
            assert claim.limits == {"width": width, "depth": depth}
            assert f"width <= {width} and depth <= {depth}." in claim.text


@pytest.mark.parametrize(
    ("name", "parameters", "groups"),
    [
        ("lemma-3.1", {"N": 3, "J": 3}, [mpq(5, 8), mpq(1, 8), mpq(6, 8)]),
        ("lemma-3.2", {"N": 3, "L": 2}, [1, 0, 1, 0, 0, 1, 1, 1, 0]),
        ("vc-dimension", {"N": 3, "L": 2}, [1, 0, 1, 0, 0, 1, 1, 1, 0]),
    ],
)
def test_an_extractor_is_asked_for_every_string_and_index(name, parameters, groups):
    claim, string = claim_of(f"floor-relu/{name}", **parameters), 0b101_001_110
    # The bias of the shattering network is to be replaced, and not added to.
    claim.about(network(relu(0, bias=7)) if "vc" in name else network(relu(0, 1), inputs=2))
    (goal,) = claim.goals
    domain, (fact,), inputs = box_of(goal), goal.facts, goal.shown
    assert "forall s in 0..2^9 - 1" in claim.text
    assert domain == [integers(0, 511), integers(1, len(groups))]
    assert (fact.relation, inputs) == ("=", [X / 512, Y])
    for n, wanted in enumerate(groups, 1):
        assert at(claim, fact.poly, string, n) == mpq(string, 512) + n - wanted


@pytest.mark.parametrize(
    ("name", "size", "nested"), [("lemma-3.1", "J", False), ("lemma-3.2", "L", True)]
)
def test_each_recipe_is_stated_for_its_own_lemma(name, size, nested):
    claim = claim_of(f"floor-relu/{name}", N="all", **{size: "all"})
    assert claim.cited.nested == nested
    assert claim.text.startswith(f"For all N and {size},")
    assert "corrected recipe" in claim.text


def test_a_fitted_string_is_asked_for_at_every_index():
    claim = claim_of("floor-relu/proposition-2.2", N=2, L=2, bits="0010")
    about_a_sum(claim)
    ((domain, (fact,)),) = said(claim.goals)
    assert (domain, fact.relation) == ([integers(1, 4)], "=")
    assert [m + 1 - at(claim, fact.poly, m) for m in range(1, 5)] == [0, 0, 1, 0]


@pytest.mark.parametrize("graph", [network(), network(relu(0, 1), inputs=2)])
def test_a_shattering_network_has_one_input_and_a_bias_to_vary(graph):
    with pytest.raises(Rejected, match="needs one input and a node"):
        claim_of("floor-relu/vc-dimension").about(graph)


def test_the_printed_equation_is_stated_as_printed():
    claim, s = claim_of("floor-relu/equation-3-as-printed", N=3, J=2), mpq(0b10_01_11, 64)
    assert "s in 0..2^6 - 1" in claim.text
    for n, goal, block in zip((1, 2, 3), claim.goals, (2, 1, 3), strict=True):
        (fact,), before = goal.facts, 4 ** (n - 1)
        printed = mpq(math.floor(4**n * s), before) - math.floor(before * s)
        assert (box_of(goal), goal.shown) == ([integers(0, 63)], [X / 64, Poly.of(n)])
        assert (fact.relation, at(claim, fact.poly, 64 * s)) == ("=", printed - mpq(block, 4))


@pytest.mark.parametrize(("d", "N", "L"), [(1, 1, 1), (2, 5, 3), (40, 3, 4), (3, 4, 9)])
def test_the_sizes_and_rates_of_the_approximations(d, N, L):
    claim = claim_of("floor-relu/theorem-2.1", d=d, N=N, L=L)
    assert claim.limits == {"width": max(d, 2 * N * N + 5 * N), "depth": 7 * d * L * L + 3}
    assert rates(claim) == (Poly.of(mpq(1, N**L)), Poly.of(mpq(1, 2 ** (N * L))))
    assert claim.cited.cube == [UNIT] * d
    compact = claim_of("floor-relu/theorem-2.1", d=d, N=N, L=L, variant="compact")
    assert compact.limits == {"width": max(d, N, 4), "depth": 2 * d * L + 2}

    for name, parameters, outputs, base in [
        ("theorem-1.1", {"N": N, "L": L}, 1, N),
        ("corollary-1.2", {"N": N, "L": L}, 1, N),
        ("corollary-4.2", {"N": N, "L": L, "f": "x1; 0; 1"}, 3, N),
        ("corollary-1.3", {"W": L}, 1, 2),
    ]:
        claim = claim_of(f"floor-relu/{name}", d=d, **parameters)
        width, depth = outputs * max(d, 5 * base + 13), 64 * d * L + 3
        assert (claim.limits["width"], claim.limits["depth"]) == (width, depth)
        radius, tail = rates(claim)
        assert radius == tail
        assert radius.is_constant == (L != 3)
        assert_encloses(at(claim, radius), base ** -mpmath.sqrt(L), 14)
    assert claim.limits["nonzero_parameters"] == depth * (width**2 + width) + width + 1


def test_a_lipschitz_constant_is_a_defined_constant():
    claim = claim_of("floor-relu/corollary-1.2", f="x1 + 2*x2", d=2, mu=3)
    assert said(claim.premises)[-1] == ([UNIT] * 2, {Fact(">=", Poly.of(c)) for c in (3, 4)})
    with pytest.raises(Rejected, match="mu: "):
        claim_of("floor-relu/corollary-1.2", mu="x")


def test_newmans_network_is_compared_with_the_absolute_value_on_both_sides():
    claim = claim_of("rational/newman-network", r=5)
    claim.about(network(Node("rational", mpq(0), ((0, ONE),), (ONE,), (ONE, mpq(0), ONE))))
    (error,) = claim.deviation.errors
    assert (box_of(claim.deviation.domain), claim.limits) == ([reals(-1, 1)], {"degree": 5})
    assert (claim.sizes["degree"], at(claim, error, "-1/2")) == (2, mpq(3, 10))
    assert_encloses(at(claim, claim.deviation.bound), 1.5 * mpmath.exp(-mpmath.sqrt(5)), 14)


@pytest.mark.parametrize(
    ("name", "k", "limits", "value"),
    [
        ("theorem-1.2", 5, {"width": 2, "depth": 10}, mpq(4, 7)),
        ("theorem-1.2", "all", {"width": 2, "depth": 2}, mpq(2, 7)),
        ("corollary-1.4", 3, {"size": 3, "depth": 3, "degree": 2}, mpq(4 * 2400, 2401**2)),
    ],
)
def test_the_separations_name_their_iterates(name, k, limits, value):
    claim = claim_of(f"rational/{name}", k=k)
    claim.about(network(Node("identity")))
    ((domain, (fact,)),) = said(claim.goals)
    assert (claim.limits, domain, fact.relation) == (limits, [UNIT], "=")
    assert at(claim, fact.poly, "1/7") == -value
    assert f"at most 2^{'(k-2)' if k == 'all' else k - 2} terms" in claim.text


def test_a_product_node_has_degree_two():
    claim = claim_of("rational/corollary-1.4")
    claim.about(network(Node("identity"), Node("product", mpq(0), ((0, ONE), (1, ONE)))))
    assert claim.sizes["degree"] == 2


def test_the_inequality_for_every_k_covers_every_k_and_term_count():
    hypotheses, conclusions = SawtoothForAll.inequality(mpq(1, 10))[2:4]
    assert set(hypotheses) == inside(0, X, mpq(1, 8)) | inside(0, Y, mpq(1, 4))
    assert conclusions == [Fact(">=", (1 - Y) / 4 - mpq(1, 10))]


@pytest.mark.parametrize(
    ("g", "terms", "variations", "crossings", "value"),
    [
        ("x/(1+x^2)", 3, 2, 0, mpq(2, 5)),
        ("(x^2-1/4)/(x-1/2)", 4, 1, 0, 1),
        ("(x-1/4)*x/(x-1/4)", 4, 2, 1, mpq(1, 2)),
        ("1/(x+1/2)", 3, 1, 0, 1),
        ("2/5 + x", 3, 1, 1, mpq(9, 10)),
        ("1/2", 2, 0, 0, mpq(1, 2)),
        ("1/(2*x-1)", 3, 1, 0, None),
    ],
)
def test_a_rival_is_counted_as_written_and_made_continuous(g, terms, variations, crossings, value):
    claim = claim_of("rational/theorem-1.2", k=4, g=g)
    counts = {"g_terms": terms, "sign_variations": variations, "g_crossings": crossings}
    rival, goals = claim.cited.rival, Goals(claim.claim, claim.terms)
    assert rival.counts == counts
    assert (None if rival.has_pole else at(claim, rival.term(goals), "1/2")) == value
    assert ("has a pole" in claim.text) == (value is None)


@pytest.mark.parametrize(
    ("graph", "layers", "nodes"),
    [(network(Node("identity")), 1, 1), (network(relu(0), relu(0), relu(1, 2)), 2, 3)],
)
def test_a_shallow_network_is_given_its_own_sizes(graph, layers, nodes):
    claim = claim_on("rational/proposition-1.5", graph)
    assert (claim.cited.layers, claim.cited.nodes) == (layers, nodes)


HALVES = {"weight": "1/2"}


@pytest.mark.parametrize(
    ("source", "r", "degree"),
    [
        (network(relu(0)), 7, 7),
        (network(relu(0), relu(0), relu(1, 2, **HALVES)), 11, 22 * 11),
        (network(relu(0), relu(0), relu(0, 1, **HALVES), relu(2)), 11, 23 * 23),
        (network(relu(0), relu(1), relu(0, 2, **HALVES)), 13, 14**3),
    ],
)
def test_the_degree_of_one_quotient(source, r, degree):
    claim = claim_on("rational/theorem-1.1-part-2", source, eps="1/15")
    assert r - 2 < math.log(3 * source.depth * 15 / 4) ** 2 <= r
    assert claim.limits == {"activation_degree": r, "degree": degree}


def test_the_allowed_degree_is_rounded_up():
    with mpmath.workprec(300):  # ln(3 / (4 eps))^2 is just above 9
        above = int(mpmath.exp(3) * 2**250) + 1
    assert degree_allowed(1, mpq(3 * 2**250, 4 * above)) == 11


def test_a_replacement_is_compared_on_the_whole_cube_and_needs_positive_denominators():
    source = network(relu(0, 1, **HALVES), inputs=2)
    node = source.nodes[2]._replace(activation="rational", numerator=(ONE,), denominator=(ONE, ONE))
    claim, z = claim_on("rational/theorem-1.1-part-2", source, eps="1/2"), (X + Y) / 2
    claim.about(network(node, inputs=2))
    cube, (error,) = [reals(-1, 1)] * 2, claim.deviation.errors
    goals = [*claim.goals, SingleQuotient.positive(claim)]
    assert said(goals) == [(cube, {Fact("!=", 1 + z)}), (cube, {Fact(">", 1 + z)})]
    assert (box_of(claim.deviation.domain), claim.deviation.bound) == (cube, Poly.of(mpq(1, 2)))
    assert at(claim, error, 1, 0) == mpq(2, 3) - mpq(1, 2)


@pytest.mark.parametrize("result_id", ["rational/lemma-1.3", "rational/theorem-1.1-part-2"])
def test_a_heavy_node_is_refused_by_the_statement_itself(result_id):
    assert (
        claim_on(result_id, network(relu(0, bias="-1/2", weight="-1/2")), eps=1).limits["degree"]
        == 3
    )
    with pytest.raises(Rejected, match="node 1 has"):
        claim_on(result_id, network(relu(0, bias=-TINY, weight=-1)), eps=1)


def test_the_denominators_of_the_replacements_must_agree_too():
    source = network(relu(0), relu(1))
    nodes = [
        node._replace(activation="rational", numerator=(ONE,), denominator=(mpq(i),))
        for i, node in enumerate(source.nodes[1:], 1)
    ]
    with pytest.raises(Rejected, match="share one replacement"):
        claim_on("rational/lemma-1.3", source, eps=1).about(network(*nodes))


@pytest.mark.parametrize(
    ("name", "parameters", "domain", "target", "ends", "zeros"),
    [
        ("lemma-3.1", {}, [UNIT], "4/9", (0, 1), [Poly.of(0)]),
        ("lemma-3.2", {"B": 3}, [reals(0, 3)] * 2, "2/15", (0, 9), [Y, X]),
        ("lemma-3.3", {"y": 3}, [UNIT], "8/27", (0, 1), []),
        ("lemma-3.4", {"d": 2, "p": "x1 - x2"}, [UNIT] * 2, "7/15", (-1, 1), []),
        ("lemma-3.5", {"k": 3}, [reals(mpq(1, 8), 1)], "3/2", (1, 8), []),
        ("lemma-3.6", {"a": "1/2", "b": 3}, [reals(mpq(1, 2), 3)], "3/2", None, []),
        ("lemma-3.7", {"knots": "-1;0;2;3;5", "branches": "0;0;0"}, [reals(0, 3)], "2/3", None, []),
        ("theorem-1.1-part-1", {"d": 2, "q": "1 - x2"}, [UNIT] * 2, "5/6", None, []),
    ],
)
def test_what_each_gadget_must_do(name, parameters, domain, target, ends, zeros):
    claim = claim_of(f"rational/{name}", eps="1/7", **parameters)
    output, bound = about_a_sum(claim, len(domain)), mpq(3 if name == "lemma-3.7" else 1, 7)
    (error,) = claim.deviation.errors
    assert (box_of(claim.deviation.domain), claim.deviation.bound) == (domain, Poly.of(bound))
    assert f"|a - t| <= {bound} in" in claim.text
    assert at(claim, output - error, "2/3", "1/5") == mpq(target)
    facts = [inside(ends[0], output, ends[1])] if ends else []
    facts += [
        {Fact("=", claim.terms.relu(rest + 1)) if rest != Poly.of(0) else FALSE} for rest in zeros
    ]
    assert said(claim.goals) == [(domain, each) for each in facts]


def test_what_each_gadget_assumes():
    claim = claim_of("rational/lemma-3.4", d=2, p="x1 - x2")
    assert said(claim.premises) == [([UNIT] * 2, inside(-1, X - Y, 1))]
    claim = claim_of("rational/theorem-1.1-part-1", k=3, d=2, q="x2")
    wanted = [inside(-1, X, 1), inside(mpq(1, 8), Y, 1)]
    assert said(claim.premises) == [([UNIT] * 2, facts) for facts in wanted]

    claim = claim_of(
        "rational/lemma-3.7", eps="1/7", B=3, f="1/x", knots="1;2;4;5;7", branches="x; 2*x; 3*x"
    )
    wanted, f = [([reals(1, 7)], {Fact("!=", X)})], claim.terms.inverse(variable(0))
    for g, around in ((X, reals(1, 4)), (2 * X, reals(2, 5)), (3 * X, reals(4, 7))):
        wanted += [([around], inside(0, g, 3)), ([around], inside(mpq(-1, 7), g - f, mpq(1, 7)))]
    assert said(claim.premises) == wanted


def levels(error_of_none, eps):
    return next(m for m in count(1) if error_of_none <= eps * 4**m)


def log2(n):
    return len(f"{n:b}") - 1


def series(a, b, eps, variant):
    """Lemma 3.6."""
    lengths = count(2) if variant == "paper" else (2**i for i in count(1))
    n = next(n for n in lengths if (1 - a / b) ** n / a <= eps / 2)
    m = levels(n * n, b * eps)
    if variant == "doubling":
        return (log2(n) - 1) * (8 * m + 3) + 2, log2(n) * (m + 2) + 1
    odd, even = len(range(3, n + 1, 2)), len(range(4, n + 1, 2))
    return 2 * m + 2 + odd * (2 * m + 1) + even * (4 * m + 2), log2(n - 1) * (2 * m + 3) + 2


def reciprocal(k, eps, variant):
    """Lemma 3.5."""
    size, depth = series(ONE / 4, ONE, 2 * eps / (3 * 2**k), variant)
    m = levels(6 * 2**k, eps)
    return (k + 1) * (size + 6 * m + 3) + 4, depth + m + 4


def polynomial(text, eps):
    """Lemma 3.4."""
    d, s, r, weight = POLYNOMIALS[text]
    m = levels(weight, eps)
    size = s * min((r - 1) * (6 * m + 2), d * log2(r) * (8 * m + 3) + (d - 1) * (6 * m + 2)) + 2
    return size, max(r - 1, 2 * log2(r) + d - 1) * (m + 2) + 2


# The dimension, the number of terms, the degree (at least 1), and the sum of |c| (degree - 1).
POLYNOMIALS = {
    "1/2": (2, 1, 1, 0),
    "x1*x2/2 - x2/4 + 1/4": (2, 3, 2, mpq(1, 2)),
    "x1^9*x2^8/2 - x1^3/4": (2, 2, 17, mpq(17, 2)),
    "x1^20/4 + x3^2/8 + 1/2": (3, 3, 20, mpq(39, 8)),
}
# These lie on both sides of each step in the number of levels.
ACCURACIES = [ONE, mpq(1, 3), *(mpq(1, n) for n in (16, 17, 24, 33, 43, 63, 64, 65))]


def budget(name, **parameters):
    limits = claim_of(f"rational/{name}", **parameters).limits
    return limits["size"], limits["depth"]


@pytest.mark.parametrize("eps", ACCURACIES, ids=str)
def test_the_budgets_of_products(eps):
    m = levels(mpq(1, 4), eps)
    assert budget("lemma-3.1", eps=eps) == (2 * m, m)
    m = levels(9, eps)
    assert budget("lemma-3.2", eps=eps, B=3) == (6 * m + 2, m + 2)
    for y, squarings, products in ((1, 0, 0), (2, 1, 0), (5, 2, 1), (15, 3, 3)):
        m = levels(y - 1, eps)
        size = squarings * (2 * m + 1) + products * (6 * m + 2)
        assert budget("lemma-3.3", eps=eps, y=y) == (size, squarings * (m + 1) + products * (m + 2))
    for p, (d, *_) in POLYNOMIALS.items():
        assert budget("lemma-3.4", eps=eps, p=p, d=d) == polynomial(p, eps)


@pytest.mark.parametrize("eps", ACCURACIES, ids=str)
def test_the_budget_of_a_switch(eps):
    m = levels(3, eps)
    for branches, size, depth in (("x; 1", 0, 1), ("relu(x); relu(x - relu(x-1))", 3, 2)):
        found = budget("lemma-3.7", eps=eps, B=3, knots="0;1;2;3", branches=branches)
        assert found == (2 * (6 * m + 3) + 2 + size, m + 2 + depth)


@pytest.mark.parametrize("variant", ["paper", "doubling"])
@pytest.mark.parametrize("eps", ACCURACIES, ids=str)
def test_the_budgets_of_quotients(eps, variant):
    shared = {"eps": eps, "variant": variant}
    for a, b in ((ONE, ONE), (ONE / 2, ONE), (ONE, 3 * ONE)):
        assert budget("lemma-3.6", a=a, b=b, **shared) == series(a, b, eps, variant)
    small, large = list(POLYNOMIALS)[1:3]
    for k, p, q in ((0, large, small), (3, small, large)):
        assert budget("lemma-3.5", k=k, **shared) == reciprocal(k, eps, variant)
        top, bottom = polynomial(p, eps / 4 / 2**k), polynomial(q, eps / 4 / 4**k)
        inverse, m = reciprocal(k, eps / 4, variant), levels(8 * 2**k, eps)
        assert budget("theorem-1.1-part-1", k=k, d=2, p=p, q=q, **shared) == (
            top[0] + bottom[0] + inverse[0] + 6 * m + 2,
            max(top[1], bottom[1] + inverse[1]) + m + 2,
        )


def test_the_errors_allowed_for_the_two_parts_of_a_quotient():
    plan = budgets.Division.of(3, mpq(1, 5), doubling=True)
    assert (plan.p_error, plan.q_error) == (mpq(1, 5 * 4 * 2**3), mpq(1, 5 * 4 * 4**3))


@pytest.mark.parametrize(("L", "need"), [(64, f"{2**64:,}"), (65, r"2\^65")])
def test_a_refusal_gives_the_size_that_is_needed(L, need):
    with pytest.raises(Rejected, match=f"weights of {need} bits"):
        claim_of("floor-relu/lemma-3.2", N=2, L=L)


def test_a_network_may_have_exactly_the_most_nodes(monkeypatch):
    monkeypatch.setattr(budgets, "MOST_NODES", claim_of("rational/lemma-3.1").limits["size"])
    assert claim_of("rational/lemma-3.1").limits["size"] == budgets.MOST_NODES


def test_theorem_1_1_is_built_with_the_papers_sizes():
    values = claim_of("floor-relu/theorem-1.1", N=9, L=20).given.values
    assert Layout.of(values, root_exponential=True)[1:3] == (4, 9)
