"""Certified error bounds in one variable, against Sollya. Our times include the replay."""

from collections.abc import Iterator, Sequence

from gmpy2 import mpq

import exactnet as en
from exactnet.certify import certificate, judged
from exactnet.request import error_request

from . import sollya
from .timing import Row, require_agreement, timed

Formulation = tuple[str, str, str]


def sup_error(
    approximant: object, target: str, domain: str, relative: bool = False
) -> en.Enclosure:
    """The same work as the peer's: the sup error, without the L1 error and the nearest pole."""
    request = error_request(approximant, target, domain, relative=relative)
    return judged(request, certificate(request, extras=False)).measured["sup_error"]


def _against_sollya(
    work: str,
    ours: float,
    found: en.Enclosure,
    formulations: Sequence[Formulation],
    patience: float,
) -> Row:
    if not sollya.is_installed():
        return Row(work, "Sollya", ours, None, "skipped: not installed")

    def is_tight(text: str) -> bool:
        ends = sollya.enclosure(text)
        return ends is not None and 0 < ends[1] <= ends[0] * (1 + 2e-6)

    answer = sollya.fastest(formulations, is_tight, patience)
    if answer is None:
        return Row(work, "Sollya", ours, None, f"no enclosure to 1e-6 within {patience:g} s")
    low, high = sollya.enclosure(answer.text) or (0, 0)
    require_agreement(
        low <= float(found.upper) * (1 + 1e-12) and float(found.lower) <= high * (1 + 1e-12), work
    )
    return Row(work, "Sollya", ours, answer.seconds, answer.formulation)


def _norms(
    pieces: Sequence[tuple[str, str, str]], relative: bool, setup: str = ""
) -> list[Formulation]:
    """Every way we know to put (approximant, target, interval) pieces to Sollya."""
    mode, found = "relative" if relative else "absolute", []
    calls = {
        "supnorm": f"supnorm({{a}}, {{t}}, {{i}}, {mode}, 1e-6)",
        "supnorm, sides swapped": None if relative else "supnorm({t}, {a}, {i}, absolute, 1e-6)",
        "supnorm of the error": "supnorm(0, {e}, {i}, absolute, 1e-6)",
        "infnorm": "infnorm({e}, {i})",
    }
    for name, call in calls.items():
        if call is not None:
            errors = [f"({a})/({t})-1" if relative else f"({a})-({t})" for a, t, _ in pieces]
            each = [
                call.format(a=a, t=t, i=i, e=e) for (a, t, i), e in zip(pieces, errors, strict=True)
            ]
            found.append((name, setup, f"[|{', '.join(each)}|]"))
    return found


def newman_bound() -> Iterator[Row]:
    work = "Newman's bound, r = 1000"
    ours, result = timed(lambda: en.check("rational/newman", r=1000))
    require_agreement(result.verdict == "proved", work)
    if not sollya.is_installed():
        yield Row(work, "Sollya", ours, None, "skipped: not installed")
        return
    # The error is even, and on [0,1] it is 2xP/(1+P). Sollya does best if x occurs once in each
    # factor of P, the product is balanced, and nothing is simplified.
    nodes = "".join(f"a{i} = round(exp(-{i}/sqrt(1000)), 64, RN);" for i in range(1, 1000))
    product = _balanced([f"(2*a{i}/(a{i}+x)-1)" for i in range(1, 1000)])
    setup = f"prec=64!; diam=1b-80!; {nodes} bound = round(1.5*exp(-sqrt(1000)), 53, RD);"
    setup += f"autosimplify=off!; P = {product};"
    check = "checkinfnorm(2*x*P/(1+P), [0;1], bound)"
    answer = sollya.fastest([("checkinfnorm, nodes rounded", setup, check)], "true".__eq__)
    note = answer.formulation if answer else f"no answer within {sollya.PATIENCE} s"
    yield Row(work, "Sollya", ours, answer.seconds if answer else None, note)


def newman_network() -> Iterator[Row]:
    network = en.constructions.newman(20)
    ours, found = timed(lambda: sup_error(network, "abs(x)", "[-1,1]"))
    node = network.flat.nodes[1]
    p, q = (_horner(part) for part in (node.numerator, node.denominator))
    setup, function = "prec=700!;", f"({p})/({q})"
    dyadic = [(function, "x", f"[{f'1b-{k + 1}' if k < 8 else 0};1b-{k}]") for k in range(9)]
    ways = _norms([(function, "x", "[0;1]")], False, setup)
    ways += [(f"{name}, in 9 pieces", *rest) for name, *rest in _norms(dyadic, False, setup)]
    work = "Sup error of Newman's function, degree 20, 32-bit nodes"
    for command in ("supnorm", "infnorm"):
        chosen = [way for way in ways[::-1] if way[0].startswith(command)]
        yield _against_sollya(work, ours, found, chosen, 30)


def chebyshev() -> Iterator[Row]:
    before, last = [1], [0, 1]
    for _ in range(199):
        pairs = zip([0, *last], [*before, 0, 0], strict=True)
        before, last = last, [2 * a - b for a, b in pairs]
    text = _horner(last)
    ours, found = timed(lambda: sup_error(text, "0", "[-1,1]"))
    ways = _norms([(text, "0", "[-1;1]")], False, "prec=400!;")
    yield _against_sollya(
        "Sup norm of the Chebyshev polynomial of degree 200", ours, found, ways, 30
    )


def _balanced(factors: Sequence[str]) -> str:
    half = len(factors) // 2
    return f"({_balanced(factors[:half])}*{_balanced(factors[half:])})" if half else factors[0]


def _horner(coefficients: Sequence[mpq] | Sequence[int]) -> str:
    return "+x*(".join(f"({c})" for c in coefficients) + ")" * (len(coefficients) - 1)
