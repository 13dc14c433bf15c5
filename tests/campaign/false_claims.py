"""Claims that are false, most by 2^-200: given to the prover, and given a true claim's proof."""

import json
from collections import Counter
from fractions import Fraction

from gmpy2 import mpq
from handwritten import encode
from oracles import evaluate_fraction, fraction, random_graph

import exactnet as en
from exactnet.catalog.index import CATALOG
from exactnet.kernel.arithmetic.numbers import write_number
from exactnet.kernel.graph import Graph, Node
from exactnet.network.network import Network
from exactnet.statements.replay import replay

from .mutants import outcome
from .originals import catalogue_certificate, small_parameters
from .reference import expect
from .solver import error_can_pass
from .stated import approximation, check_finding, points_in

TINY = Fraction(1, 2**200)


def _shifted(graph, amount):
    """The network with `amount` added to its first output."""
    index, nodes = graph.outputs[0], list(graph.nodes)
    if nodes[index].activation == "identity":
        nodes[index] = nodes[index]._replace(bias=nodes[index].bias + mpq(amount))
        return Graph(graph.inputs, tuple(nodes), graph.outputs)
    nodes.append(Node("identity", mpq(amount), ((index, mpq(1)),)))
    return Graph(graph.inputs, tuple(nodes), (len(nodes) - 1, *graph.outputs[1:]))


def _wrong_network(finding, rng):
    """One that misses its target, at some point, by 2^-200 more than the result allows."""
    graph, stated, side = finding.goals.claim.graph, approximation(finding), rng.choice([1, -1])
    if stated is None:
        return _shifted(graph, side * TINY)
    box, target, bound = stated
    misses = [evaluate_fraction(graph, x)[0] - target(x)[0] for x in points_in(box, rng)]
    return _shifted(graph, side * (bound + TINY - max(side * miss for miss in misses)))


def _refused(document, tally):
    expect(outcome(replay, encode(document)) is None, "a false claim was accepted", document)
    tally["grafted proofs rejected"] += 1


def false_results(rng, count, result_ids=tuple(CATALOG)):
    tally = Counter()
    for result_id in result_ids:
        data = catalogue_certificate(result_id)
        finding, document = replay(data), json.loads(data)
        other = "refuted" if finding.verdict == "proved" else "proved"
        _refused(document | {"verdict": other}, tally)
        for _ in range(count if other == "refuted" else 0):
            x = [rng.choice(["0", "1/2", "1", "2"]) for _ in range(rng.randint(1, 2))]
            evidence = document["proof"] | {"data": {"fails": rng.randint(0, 2), "x": x}}
            _refused(document | {"verdict": other, "proof": evidence}, tally)
        for _ in range(count if finding.goals.claim.graph else 0):
            wrong = _wrong_network(finding, rng)
            _refused(document | {"network": wrong.write()}, tally)
            if CATALOG[result_id].subject is None:
                result = en.check(
                    result_id, Network.from_flat(wrong), **small_parameters(result_id)
                )
                expect(result.verdict != "proved", "a false claim was proved", result_id, wrong)
                tally[f"prover: {result.verdict}"] += 1
                if result.finding:
                    check_finding(result.finding, rng)
    newman = json.loads(catalogue_certificate("rational/newman"))
    for r in "12":
        _refused(newman | {"parameters": {"r": r}}, tally)
    return tally


def _graft_lower_bound(result, bound, tally):
    """Lower the claimed bound, and then also the same number wherever the proof has it."""
    document = json.loads(result.certificate)
    document["parameters"]["bound"] = str(bound)
    _refused(document, tally)
    text, upper = json.dumps(document["proof"]), document["proof"]["data"]["error"]["upper"]
    lowered = json.loads(text.replace(f'"{upper}"', f'"{write_number(mpq(bound))}"'))
    _refused(document | {"proof": lowered}, tally)


def false_network_bounds(rng, count):
    """z3 confirms the sup error of a random network; then the bound is put 2^-200 below it."""
    tally = Counter()
    for _ in range(count):
        inputs = rng.choice([1, 1, 2])
        graphs = [random_graph(rng, inputs, rng.randint(2, 6 - inputs)) for _ in range(2)]
        sides = [sorted(Fraction(rng.randint(-4, 4), 4) for _ in range(2)) for _ in range(inputs)]
        networks = [Network.from_flat(graph) for graph in graphs]
        result = en.error(*networks, sides)
        tally[f"true claims: {result.verdict}"] += 1
        if result.verdict == "unknown":
            continue
        check_finding(result.finding, rng)
        low, high = map(fraction, result.measured["sup_error"])
        answers = [error_can_pass(*graphs, sides, bound) for bound in (high, low - TINY)]
        expect(answers[0] is not True and answers[1] is not False, "z3 disagrees", graphs, sides)
        tally["confirmed by z3"] += answers == [False, True]
        if low:
            _graft_lower_bound(result, low - TINY, tally)
            below = en.error(*networks, sides, bound=low - TINY)
            expect(below.verdict != "proved", "a false claim was proved", graphs, sides)
            tally[f"prover: {below.verdict}"] += 1
            if below.finding:
                check_finding(below.finding, rng)
    return tally


def false_expression_bounds(rng, count):
    """The same for smooth errors, and for a spike of width 2^-200 that sampling would miss."""
    tally = Counter()
    targets = ["sin(3*x)", "exp(x)", "log(x+2)", "1/(1+x^2)", "erf(x)", "sqrt(x+2)", "abs(x)*x"]
    for _ in range(count):
        approximant = " + ".join(f"{rng.randint(-4, 4)}/3*x^{k}" for k in range(rng.randint(1, 4)))
        target = rng.choice(targets)
        result = en.error(approximant, target, "[-1,1]")
        tally[f"true claims: {result.verdict}"] += 1
        if result.verdict == "unknown":
            continue
        check_finding(result.finding, rng)
        low, high = map(fraction, result.measured["sup_error"])
        _graft_lower_bound(result, low - TINY, tally)
        spike = f"{target} + 3*({high})*relu(1 - 2^200*abs(x - {rng.randint(-7, 7)}/7))"
        document = json.loads(result.certificate)
        document["parameters"]["target"] = spike
        _refused(document, tally)
        for false_target, bound in ((target, low - TINY), (spike, high)):
            below = en.error(approximant, false_target, "[-1,1]", bound=bound)
            expect(below.verdict != "proved", "a false claim was proved", approximant, false_target)
            tally[f"prover: {below.verdict}"] += 1
            if below.finding:
                check_finding(below.finding, rng)
    return tally
