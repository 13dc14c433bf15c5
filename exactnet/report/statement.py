"""The checked claim, typeset. Every number comes from the claim, and none from the catalogue."""

from collections.abc import Sequence
from itertools import groupby

from gmpy2 import mpq

from ..kernel.arithmetic.numbers import bit_size
from ..kernel.facts import Range
from ..statements import approximation, arithmetic, extraction, newman, separation, substitution
from ..statements.claim import Claim
from ..statements.error import ErrorClaim
from ..statements.replay import Finding
from ..statements.shallow import PRINTED_CONSTANT, ShallowLowerBound
from .document import Block, paragraphs
from .numbers import decimal, short_exact

_GATES = {"floor": "Floor", "ceil": "Ceiling", "trunc": "Truncation"}
_NEWMAN = r"""
    let $N(x) = ∏_{i=1}^{r-1} (x + e^{-i/√r})$ and

    $A(x) = x~\frac{N(x) - N(-x)}{N(x) + N(-x)}.$

    Then for every $x ∈ [-1, 1]$,

    $|A(x) - |x|| ≤ \frac{3}{2} e^{-√r}.$
"""
_TENT = "the tent map $Δ(x) = min(2x, 2 - 2x)$"


def typeset(finding: Finding) -> list[Block]:
    """Empty for a statement of the user's own, which the kernel's text then states alone."""
    claim, given = finding.claim, finding.parameters
    words = _floor_relu(claim, given) or _rational(claim, given) or _error(claim)
    if "bin~" in words:
        words += "\n\nHere $bin~0.θ_1θ_2…$ is the number with those binary digits."
    return paragraphs(words, **given)


def number(value: mpq | int) -> str:
    """A number inside a formula.

    >>> number(mpq(1, 1024)), number(mpq(3, 10**9)), number(mpq(1, 3**200))
    ('2^{-10}', '3·10^{-9}', '(≈3.764862·10^{-96})')
    """
    value = mpq(value)
    exact = short_exact(value) or (str(value) if bit_size(value) <= 40 else None)
    text = exact or decimal(value, "nearest")
    for mark, written in (("^", "^"), ("e", "·10^")):
        if mark in text:
            base, exponent = text.split(mark)
            text = f"{base}{written}{{{exponent}}}"
    return text.removeprefix("1·") if exact else f"(≈{text})"


def _box(domain: Sequence[Range]) -> str:
    runs = groupby(f"[{number(side.low)}, {number(side.high)}]" for side in domain)
    factors = [(side, len(list(run))) for side, run in runs]
    texts = [side + f"^{{{count}}}" * (count > 1) for side, count in factors]
    return " × ".join(texts if len(texts) <= 3 else [texts[0], "⋯", texts[-1]])


def _values(given: dict[str, str], *names: str) -> str:
    """The integer parameters, which the statement has already read as such."""
    return ", ".join(f"${name} = {int(given[name])}$" for name in names if name in given)


def _shape(claim: Claim) -> str:
    gate = next(_GATES[name] for name in claim.activations if name in _GATES)
    width, depth = claim.limits["width"], claim.limits["depth"]
    return f"{gate}-ReLU network $φ$ has width at most ${width}$ and depth at most ${depth}$"


def _floor_relu(claim: Claim, given: dict[str, str]) -> str:
    block = "φ(bin~0.θ_1…θ_{NJ}, n) = bin~0.θ_{(n-1)J+1}…θ_{nJ}"
    match claim:
        case approximation.Approximation():
            return _approximation(claim, given)
        case extraction.Recipe() if claim.nested:
            return """
                For all positive integers $N$ and $L$, the paper's recipe gives a Floor-ReLU
                network $φ$ of width at most $2N + 2$ and depth $7L - 3$ such that, for all bits
                $θ_1, …, θ_M$ with $M = N^L$ and every $m = 1, …, M$,

                $φ(bin~0.θ_1…θ_M, m) = θ_m.$"""
        case extraction.Recipe():
            return f"""
                For all positive integers $N$ and $J$, the paper's recipe gives a Floor-ReLU
                network $φ$ of width $2N$ and depth $4$ such that, for all bits $θ_1, …, θ_{{NJ}}$
                and every $n = 1, …, N$,

                ${block}.$"""
        case extraction.BlockExtraction():
            return f"""
                Let {_values(given, "N", "J")}. The certificate's {_shape(claim)}. For all bits
                $θ_1, …, θ_{{{claim.count}}}$ and every integer $n$ from $1$ to ${claim.blocks}$,

                ${block}.$"""
        case extraction.NestedExtraction():
            return _nested(claim, given)
        case extraction.PrintedEquation():
            return f"""
                Let {_values(given, "N", "J")}. For all bits $θ_1, …, θ_{{NJ}}$, with
                $s = bin~0.θ_1…θ_{{NJ}}$, and every $n = 1, …, N$,

                $bin~0.θ_{{(n-1)J+1}}…θ_{{nJ}} =
                \\frac{{⌊2^{{nJ}} s⌋}}{{2^{{(n-1)J}}}} - ⌊2^{{(n-1)J}} s⌋.$"""
    return ""


def _nested(claim: extraction.NestedExtraction, given: dict[str, str]) -> str:
    last = f"θ_{{{claim.count}}}"
    opening = f"Let {_values(given, 'N', 'L')}. The certificate's {_shape(claim)}."
    indices = f"every integer $m$ from $1$ to ${claim.count}$"
    if isinstance(claim, extraction.BitFitting):
        return f"{opening} With $θ_1…{last}$ the string @bits, for {indices},\n\n$φ(m) = θ_m.$"
    if isinstance(claim, extraction.Shattering):
        return f"""
            {opening} Write $φ_s$ for it when the bias of its first hidden node is $s$. For all
            bits $θ_1, …, {last}$, with $s = bin~0.θ_1…{last}$, and {indices},

            $φ_s(m) = θ_m.$

            So this architecture has VC-dimension at least ${claim.count}$."""
    return f"""
        {opening} For all bits $θ_1, …, {last}$ and {indices},

        $φ(bin~0.θ_1…{last}, m) = θ_m.$"""


def _approximation(claim: approximation.Approximation, given: dict[str, str]) -> str:
    radius, tail = "N^{-L}", "2^{-NL}"
    if isinstance(claim, approximation.RootExponential):
        radius = tail = "2^{-√W}" if "W" in given else "N^{-√L}"
    bound = f"ω_f(√d {radius}) + 2 ω_f(√d) {tail}"
    legend = "Here $ω_f(r)$ is the most that $f$ changes between two points at most $r$ apart."
    if isinstance(claim, approximation.LipschitzApproximation):
        bound, legend = f"3 μ √d {radius}", "Here $μ$ is @mu, a Lipschitz constant of $f$."
    if claim.several_outputs:
        legend += " Both sides take the greatest value over the components of $f$."
    most = claim.limits.get("nonzero_parameters")
    counted = f", with at most ${most}$ nonzero parameters" if most else ""
    return f"""
        Let {_values(given, "d", "N", "L", "W")}, and let $f(x)$ be @f. The certificate's
        {_shape(claim)}{counted}. For every $x ∈ {_box(claim.cube)}$,

        $|φ(x) - f(x)| ≤ {bound}.$

        {legend}"""


def _far_from(function: str, terms: str, gap: mpq) -> str:
    return f"""
        Every rational function $g$ with at most $2^{{{terms}}}$ terms in its numerator and
        denominator together has

        $∫_0^1 |{function}(x) - g(x)|~dx ≥ \\frac{{{gap.numerator}}}{{{gap.denominator}}}.$"""


def _rational(claim: Claim, given: dict[str, str]) -> str:
    limits = {name: number(most) for name, most in claim.limits.items()}
    match claim:
        case newman.NewmanBound():
            return f"For $r = {claim.r}$, {_NEWMAN}"
        case newman.NewmanForAll():
            return f"For any integer $r ≥ {newman.FIRST_TRUE}$, {_NEWMAN}"
        case newman.NewmanNetwork():
            return f"""
                The certificate's network $A$ has rational weights, and is a rational function
                of degree at most $r = {limits["degree"]}$. For every $x ∈ [-1, 1]$,

                $|A(x) - |x|| ≤ \\frac{{3}}{{2}} e^{{-√r}}.$"""
        case separation.SawtoothSeparation():
            rival = "\n\nThe table also measures one such $g$, namely @g." * ("g" in given)
            return f"""
                The certificate's ReLU network $f$ has at most ${limits["depth"]}$ layers of at
                most ${limits["width"]}$ nodes. On $[0, 1]$ it equals {_TENT} composed ${claim.k}$
                times, so it crosses $1/2$ exactly $2^{{{claim.k}}}$ times.
                {_far_from("f", str(claim.k - 2), separation.SAWTOOTH_GAP)}{rival}"""
        case separation.SawtoothForAll():
            return f"""
                The certificate's block of ReLUs equals {_TENT} on $[0, 1]$. For any $k ≥ 3$, let
                $f$ be $k$ copies of it in a row, which is $2k$ layers of at most $2$ nodes.
                {_far_from("f", "k-2", separation.SAWTOOTH_GAP)}

                The distance is in fact at least the certified bound below, plus $2^{{-k-2}}$."""
        case separation.LogisticSeparation():
            return f"""
                The certificate's network $f$ has at most ${limits["size"]}$ nodes, with rational
                activations of degree at most ${limits["degree"]}$. On $[0, 1]$ it equals
                $4x(1 - x)$ composed ${claim.k}$ times.
                {_far_from("f", str(claim.k - 2), separation.LOGISTIC_GAP)}"""
        case ShallowLowerBound():
            subject = "The certificate's" if claim.concrete else "Every"
            return f"""
                {subject} ReLU network $g$, with at most $l = {claim.layers}$ layers and
                $m = {claim.node_count}$ nodes in all, has

                $∫_{{1/2}}^{{3/4}} |1/x - g(x)|~dx ≥
                \\frac{{1}}{{{PRINTED_CONSTANT} (2m)^{{2l}}}}.$"""
        case substitution.RationalActivation():
            return _substitution(claim, limits)
        case arithmetic.Gadget():
            return _gadget(claim, given)
    return ""


def _substitution(claim: substitution.RationalActivation, limits: dict[str, str]) -> str:
    quotient = (
        f"Then $g$ is one quotient of polynomials, of degree at most ${limits['degree']}$, whose "
        "denominator is positive on the domain."
    ) * isinstance(claim, substitution.SingleQuotient)
    return f"""
        Let $f$ be the given ReLU network. It has ${claim.source.depth}$ layers, and
        $‖a‖_1 + |b| ≤ 1$ for each node's weights $a$ and bias $b$. The certificate's network $g$
        is $f$ with every ReLU replaced by one rational function of degree at most
        ${claim.allowed}$. {quotient} For every $x ∈ {_box(claim.cube)}$,

        $|f(x) - g(x)| ≤ {number(claim.eps)}.$"""


def _gadget(claim: arithmetic.Gadget, given: dict[str, str]) -> str:
    opening, zero = "", ""
    match claim:
        case arithmetic.Square():
            target, zero = "x^2", "Also, $φ(0) = 0$."
        case arithmetic.Product():
            target, zero = "x_1 x_2", "Also, $φ(x) = 0$ whenever $x_1 = 0$ or $x_2 = 0$."
        case arithmetic.Power():
            target = f"x^{{{claim.exponent}}}"
        case arithmetic.DyadicReciprocal() | arithmetic.SeriesReciprocal():
            target = "1/x"
        case arithmetic.Polynomial():
            target, opening = "p(x)", "Let $p(x)$ be @p, which has $|p| ≤ 1$ on the domain."
        case arithmetic.Quotient():
            target = r"\frac{p(x)}{q(x)}"
            opening = f"""Let $p(x)$ be @p and $q(x)$ be @q. On the domain they have $|p| ≤ 1$
                and $2^{{{-int(given["k"])}}} ≤ q ≤ 1$."""
        case arithmetic.Switch():
            target = "f(x)"
            opening = f"""Let $f(x)$ be @f, with the knots @knots and the branches @branches.
                Between the neighbours of its own knot, each branch stays in
                $[0, {number(claim.height)}]$ and within ${number(claim.eps)}$ of $f$."""
        case _:
            return ""
    ends = claim.output_range
    stays = f"It takes values in $[{number(ends[0])}, {number(ends[1])}]$ there." if ends else ""
    return f"""
        {opening} The certificate's ReLU network $φ$ has at most ${claim.limits["size"]}$ nodes
        and depth at most ${claim.limits["depth"]}$. For every $x ∈ {_box(claim.domain)}$,

        $|φ(x) - {target}| ≤ {number(claim.bound.constant if claim.bound else 0)}.$

        {stays} {zero}"""


def _error(claim: Claim) -> str:
    if not isinstance(claim, ErrorClaim):
        return ""
    bound = "E" if claim.bound is None else number(claim.bound.constant)
    legends = [
        "Here $E$ is some finite number. A proof supplies it, as the certified error."
        * (claim.bound is None),
        "This holds for each output." * (len(claim.errors) > 1),
        "A name that starts with `sha256:` is a network inside the certificate."
        * ("sha256:" in claim.text),
        "The arithmetic is that of real numbers; rounding in a floating-point run is not covered.",
    ]
    return f"""
        Let the approximant $a(x)$ be @approximant, and the target $t(x)$ be @target. For every
        $x ∈ {_box(claim.domain)}$, both are defined, and

        $|a(x) - t(x)| ≤ {bound}{"~|t(x)|" * claim.relative}.$

        {" ".join(legends)}"""
