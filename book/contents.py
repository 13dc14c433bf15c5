"""What the book holds: the request behind each certificate, by its path without the suffix."""

from gmpy2 import mpq

from exactnet.catalog.index import CATALOG
from exactnet.constructions.gadgets import clip, multiplier
from exactnet.kernel.arithmetic.polynomial import Poly
from exactnet.network.assembly import Assembly
from exactnet.network.network import Network
from exactnet.request import Request, catalog_request, error_request

# The other variant of a construction is shown once for each statement that it changes.
_VARIANTS = {
    "floor-relu/lemma-3.1": "compact",
    "floor-relu/lemma-3.2": "compact",
    "floor-relu/proposition-2.2": "compact",
    "floor-relu/theorem-2.1": "compact",
    "rational/lemma-3.5": "doubling",
    "rational/lemma-3.6": "doubling",
    "rational/theorem-1.1-part-1": "doubling",
}


def contents() -> dict[str, Request]:
    requests = {}
    for name, entry in CATALOG.items():
        requests[name] = catalog_request(name, {})
        if entry.takes_all:
            requests[f"{name}_all"] = catalog_request(name, dict.fromkeys(entry.takes_all, "all"))
        if name in _VARIANTS:
            variant = _VARIANTS[name]
            requests[f"{name}_{variant}"] = catalog_request(name, {"variant": variant})
    for r in (1, 2):
        requests[f"rational/newman_r-{r}"] = catalog_request("rational/newman", {"r": r})
    return requests | {"rational/chebyshev-8": _chebyshev_gap()}


def _chebyshev_gap() -> Request:
    """Lemma 3.4's network for T_8(2x - 1), with only the levels that unit coefficients need."""
    net = Assembly(1, merge=True)
    (x,), make = net.inputs, multiplier(net.relu, 8)
    previous, chebyshev, powers = Poly.of(1), 2 * x - 1, [Poly.of(1), x]
    for _ in range(7):
        previous, chebyshev = chebyshev, 2 * (2 * x - 1) * chebyshev - previous
        powers.append(make.multiply(powers[-1], x))
    terms = sorted((sum(n for _, n in m), c) for m, c in chebyshev.coefficients.items())
    total = Poly.combination((c, powers[n]) for n, c in terms)
    target = " + ".join(f"{c}*x^{n}" if n else str(c) for n, c in terms).replace("+ -", "- ")
    network = Network.from_flat(net.finish(clip(net.relu, total, -1, 1)))
    return error_request(network, target, "[0,1]", mpq(1))
