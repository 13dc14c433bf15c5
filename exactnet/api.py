"""The library's ways to ask: `prove`, `check`, `error` and `best`."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from .certify import settle, settle_at_a_glance
from .errors import LONGEST_TIMEOUT, BadInput
from .files import PathLike
from .request import (
    Request,
    best_request,
    catalog_request,
    claim_request,
    error_request,
    polynomial_request,
)
from .result import Result

if TYPE_CHECKING:
    from .network.families import NetworkFamily
    from .network.network import Network

_GLANCE_SECONDS = 2  # more than its effort and its imports take


def prove(
    claim: str,
    /,
    *,
    using: Iterable[Result] = (),
    name: str = "claim",
    timeout: float | None = None,
    **networks: Network | PathLike,
) -> Result:
    """Prove or refute a claim about the networks that the keywords name.

    `using` offers proved results as lemmas. With `timeout`, in seconds, any work that could be
    long is done in another process, and is unknown if it runs out. A malformed claim raises
    BadInput.

    >>> prove("forall x in R: relu(x) - relu(-x) = x").verdict
    'proved'
    >>> print(*prove("forall x in [0,1]: x^2 < x").witness["x"])
    0
    """
    results = [using] if isinstance(using, Result) else list(using)
    lemmas = tuple(map(_lemma, results))
    pairs = zip(lemmas, results, strict=True)
    proved = {lemma.stem: result.certificate for lemma, result in pairs if result.certificate}
    make_request = partial(claim_request, claim, networks, name, lemmas, proved)
    if networks or lemmas or not _is_ample(timeout):
        return _settled(make_request, timeout)
    start, small = time.monotonic(), polynomial_request(claim, name)
    if small and (result := settle_at_a_glance(small)) is not None:
        return result  # in less time than another process takes to start
    return _settled(make_request, timeout, time.monotonic() - start)


def prove_file(
    path: PathLike, /, *names: str, timeout: float | None = None, **networks: Network | PathLike
) -> dict[str, Result]:
    """The results for the named claims of a `.claims` file, or else for all of them.

    A keyword gives a network that the file does not, or replaces one. `timeout` is for each claim.
    A `.vnnlib` file holds one claim, which is proved if its query is unsat.
    """
    from .reader.claims_file import file_requests
    from .reader.vnnlib_file import is_query, query_request

    if is_query(path):
        if names:
            raise BadInput(f"{path} holds one query, so it takes no names of claims")
        asked = query_request(path, networks)
        result = asked.answered(_settled(partial(replace, asked.request), timeout))
        return {result.name: result}
    results: dict[str, Result] = {}
    for request in file_requests(path, names, networks):
        for lemma in request.using:
            if (earlier := results.get(lemma.parameters["name"])) and earlier.certificate:
                request.proved[lemma.stem] = earlier.certificate
        results[request.parameters["name"]] = _settled(partial(replace, request), timeout)
    return results


def family(path: PathLike, name: str) -> NetworkFamily:
    """The family that a `.claims` file declares as `network NAME(m)(x) = ...`.

    `family("paper.claims", "Square")(m=8)` is that member, as a `Network`. Raises BadInput if
    there is no such family, or if it is not a network of ReLUs and floors.
    """
    from .network.families import NetworkFamily
    from .reader.claims_file import file_family

    return NetworkFamily(*file_family(path, name))


def check(
    result_id: str,
    /,
    network: Network | PathLike | None = None,
    *,
    timeout: float | None = None,
    **parameters: object,
) -> Result:
    """Check one result of the catalogue, for our network or for the given one.

    >>> result = check("floor-relu/lemma-3.2", N=3, L=2)
    >>> result.verdict, result.network("357/512", 1)
    ('proved', mpq(1,1))
    """
    return _settled(partial(catalog_request, result_id, parameters, network), timeout)


def error(
    approximant: object,
    target: object,
    domain: object,
    bound: object = None,
    *,
    relative: bool = False,
    tolerance: object = None,
    timeout: float | None = None,
) -> Result:
    """Enclose the sup error on a box or, given `bound`, prove or refute that it is at most that.

    >>> print(*error("x", "x^2", "[0,1]").measured["sup_error"])
    1/4 1/4
    """
    request = partial(error_request, approximant, target, domain, bound)
    return _settled(partial(request, relative=relative, tolerance=tolerance), timeout)


def best(
    target: object,
    domain: object,
    among: str,
    *,
    error: object = None,
    relative: bool = False,
    tolerance: object = None,
    round: str | None = None,
    timeout: float | None = None,
) -> Result:
    """The member of a class that is nearest to the target, with both ends of its error certified.

    No member's error is below the lower end of `measured["best_error"]`, and that of `network` is
    not above the upper end. With `error`, `among` has no size, and `measured["size"]` is the least
    that reaches that error. `round` is "float32" or "float64", for coefficients of that type. A
    rational function has no pole between the domain's ends, even in the gap of a union.

    >>> result = best("abs(x)", "[-1,1]", "polynomials(2)")
    >>> result.formula, f"{float(result.measured['best_error'].lower):.6f}"
    ('1/8 + x^2', '0.125000')
    """
    request = partial(best_request, target, domain, among, error=error, relative=relative)
    return _settled(partial(request, tolerance=tolerance, round=round), timeout)


def _lemma(result: object) -> Request:
    if not isinstance(result, Result) or result.verdict != "proved":
        raise BadInput("using takes results whose verdict is proved")
    if result.request is not None:
        return result.request
    if result.finding is None:
        raise BadInput("this result holds no certificate; pass what exactnet.verify gives for it")
    given = result.finding.given
    return Request(result.id, given.parameters, given.graphs, given.subject)


def _is_ample(timeout: object) -> bool:
    return isinstance(timeout, int | float) and _GLANCE_SECONDS <= timeout <= LONGEST_TIMEOUT


def _settled(
    make_request: Callable[[], Request], timeout: float | None, spent: float = 0
) -> Result:
    if timeout is not None:
        from .runner.single import settle_within

        return settle_within(make_request, timeout, spent)
    request = make_request()
    result = settle(request)
    return replace(result, request=replace(request, proved={})) if request.using else result
