"""Valid certificates to start from: every catalogue result at small sizes, and users' claims."""

from functools import cache

from gmpy2 import mpq

import exactnet as en
from exactnet.catalog.index import CATALOG
from exactnet.certify import certificate
from exactnet.kernel.graph import INPUT, Graph, Node
from exactnet.network.network import Network
from exactnet.request import catalog_request, error_request

from .own_claims import BEST, CLAIMS

_SMALL = {"N": 2, "L": 2, "J": 2, "W": 1, "eps": "1/8", "r": 5, "y": 3}
_OTHERWISE = {
    "floor-relu/theorem-2.1": {"L": 1},
    "floor-relu/theorem-1.1": {"f": "x^2", "L": 1, "variant": "compact"},
    "floor-relu/corollary-1.2": {"L": 1, "variant": "compact"},
    "floor-relu/corollary-1.3": {"f": "abs(x-1/3)", "variant": "compact"},
    "floor-relu/corollary-4.2": {"L": 1, "variant": "compact"},
    "floor-relu/ceiling": {"f": "x^2", "L": 1, "variant": "compact"},
    "floor-relu/truncation": {"f": "1-x", "L": 1, "variant": "compact"},
    "rational/theorem-1.2": {"k": 3},
    "rational/corollary-1.4": {"k": 3},
    "rational/lemma-3.4": {"p": "x^2 - x/2"},
    "rational/lemma-3.5": {"k": 1, "eps": "1/2", "variant": "doubling"},
    "rational/lemma-3.6": {"a": "3/4", "eps": "1/4"},
    "rational/theorem-1.1-part-1": {"k": 0, "p": "x^2", "q": "1", "eps": "1/2"},
}
_HAT = Graph(
    1,
    (
        INPUT,
        Node("relu", mpq(-1, 2), ((0, mpq(1)),)),
        Node("identity", mpq(0), ((0, mpq(1, 2)), (1, mpq(1)))),
    ),
    (2,),
)
_ERRORS = [
    ("x", "x^2", "[0,1]", "1/4", False),
    ("x", "x^2", "[0,1]", "1/5", False),
    ("x - x^3/6", "sin(x)", "[-1,1]", "0.01", False),
    ("(2+x)/(2-x)", "exp(x)", "[0,1/2]", "0.02", True),
    ("floor(3*x)/3", "x", "[0,1]", "1/3", False),
    ("max(x1,x2)", "x1*x2", "[0,1]^2", "1", False),
    ("sin(x)", "x", "[0,1]", "0", False),
    ("1/(x^2-2)", "0", "[1,2]", None, False),
    ("(x^2-1)/(x-1)", "x+1", "[0,2]", None, False),
    ("1", "x^2-2", "[1,2]", None, True),
    ("x - x^3/6", "sin(x)", "[0,1/2]", None, True),
    ("exp(-x1^2 - x2^2)", "x1*x2", "[0,1]^2", "1.01", False),
    (_HAT, "x^2", "[0,1]", "1/16", False),
]


def small_parameters(result_id):
    small = {name: value for name, value in _SMALL.items() if name in CATALOG[result_id].defaults}
    return small | _OTHERWISE.get(result_id, {})


@cache
def catalogue_certificate(result_id):
    return certificate(catalog_request(result_id, small_parameters(result_id)))


@cache
def own_originals():
    results = [*map(en.prove, CLAIMS), *(en.best(*question) for question in BEST)]
    return [result.certificate for result in results]


@cache
def originals():
    found = [catalogue_certificate(result_id) for result_id in CATALOG]
    requests = [
        catalog_request(entry.id, dict.fromkeys(entry.takes_all, "all"))
        for entry in CATALOG.values()
        if entry.takes_all
    ]
    requests.append(catalog_request("rational/newman", {"r": 2}))
    for approximant, target, domain, bound, relative in _ERRORS:
        approximant = Network.from_flat(_HAT) if approximant is _HAT else approximant
        requests.append(error_request(approximant, target, domain, bound, relative=relative))
    return found + [certificate(request) for request in requests]
