"""The best approximation from a class: a member's error above, and an alternation below."""

from dataclasses import dataclass, replace

from gmpy2 import mpq

from ..claims.claim import Claim, Subject, SupError
from ..claims.classes import FunctionClass, read_class, require_member
from ..claims.evidence import Evidence, shortened
from ..claims.expression import number
from ..claims.goals import Cited, Goals
from ..claims.intervals import from_left_to_right
from ..claims.misfit import Misfit
from ..claims.parser import parse_class
from ..claims.sequent import Goal
from ..claims.syntax import Among
from ..claims.wording import spelled_number
from ..kernel import limits
from ..kernel.arithmetic.interval import Interval
from ..kernel.arithmetic.numbers import ZERO, magnitude, two_to
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.document import read_integer
from ..kernel.errors import Rejected, at, require
from ..kernel.evaluation import evaluate
from ..kernel.facts import Fact
from ..kernel.graph import Graph
from . import own
from .given import Given
from .measured import without_poles
from .theorems.sign_alternation import Alternation

# The bits of the significand, and the exponents of the least unit and of the first overflow.
FLOATS = {"float32": (24, -149, 128), "float64": (53, -1074, 1024)}
# The arguments that `size` stands for, and its least value.
_SIZES = {"polynomials": (1, 0), "rational_functions": (2, 0), "piecewise": (1, 1)}
_SHARED = ("target", "definitions", "domain", "relative", "tolerance", "limits")  # with `error`


@dataclass(frozen=True)
class Best(Cited):
    """With `wanted`, the class lacks its size, and the least that reaches this error is claimed."""

    among: Among
    wanted: mpq | None
    rounding: str | None
    question: str = ""  # the approximation, in words, until there is an approximant
    blank: Claim | None = None  # until then, the claim of `error` about 0
    has_gaps: bool = False  # the domain is a union

    @property
    def least_size(self) -> int:
        return _SIZES[self.among.name.text][1]

    def sized(self, goals: Goals, size: int | None) -> FunctionClass:
        among = self.among
        if size is not None:
            given = (("", number(mpq(size), str(size))),) * _SIZES[among.name.text][0]
            among = replace(among, arguments=(*given, *among.arguments))
        needs = goals.interpreter.operations.needs = {}
        found, premises = read_class(goals.interpreter, among, {})
        require(not (needs or premises), "the sizes of the class must be integers")
        return found

    def confirm(self, goals: Goals, evidence: Evidence) -> None:
        graph, worst, size = goals.claim.graph, evidence.worst, None
        if graph is None or worst is None:
            raise Rejected("the approximant is missing")
        if self.wanted is not None:
            size = read_integer(evidence.take("size"), self.least_size, limits.DENSE_DEGREE)
            require(worst.error.high <= self.wanted, "the error is above the one asked for")
            if size > self.least_size:
                below = _lower_bound(goals, evidence, self.sized(goals, size - 1), "smaller")
                require(below > self.wanted, "the size below is not seen to be too small")
                evidence.measured["smaller_error"] = below
            evidence.measured["size"] = size
        among = self.sized(goals, size)
        require_member(among, graph)
        if len(parts := domain_parts(goals)) > 1:
            evidence.require(*without_poles(parts, list(goals.deviations[0].approximant.needs)))
        if self.rounding:
            are_floats = all(_is_float(c, *FLOATS[self.rounding]) for c in graph.parameters())
            require(are_floats, f"a coefficient is not a {self.rounding}")
        low = (
            _lower_bound(goals, evidence, among, "alternation")
            if "alternation" in evidence
            else ZERO
        )
        # The approximant's own sizes would be mistaken for the class's.
        kept = {k: v for k, v in evidence.measured.items() if k not in goals.sizes}
        kept |= {} if size is None else {"size": size}
        evidence.measured = {"best_error": shortened(Interval(low, worst.error.high), 512), **kept}

    def __str__(self) -> str:
        kind = f", with {self.rounding} coefficients" if self.rounding else ""
        if self.has_gaps and self.among.name.text == "rational_functions":
            kind = f" (those with no pole, even between the intervals){kind}"
        if self.question:
            return f"Some member of {self.among}{kind} is nearest to {self.question}"
        others = "no member's error is below the lower end of best_error"
        if self.wanted is None:
            return f"The approximant is in {self.among}{kind}, and {others}"
        return (
            f"The approximant is in {self.among} of the size given{kind}, and {others}. That size "
            f"is the least with an error of at most {spelled_number(self.wanted)}"
        )


def best(given: Given) -> Claim:
    """Until the approximant is known, the claim only says what is asked."""
    with at("among"):
        among = parse_class(given.text("among"))
    given.parameters["among"] = str(among)
    wanted = given.number("error") if "error" in given else None
    rounding = given.choice("round", *FLOATS) if "round" in given else None
    require(wanted is None or wanted >= 0, "error cannot be negative")
    keywords = {keyword for keyword, _ in among.arguments}
    lacks_size = among.name.text in _SIZES and keywords <= (
        {"degree"} if among.name.text == "piecewise" else set()
    )
    require(wanted is None or lacks_size, "with an error to reach, leave out the size of the class")
    require(wanted is not None or not lacks_size, "give the class a size, or an error to reach")
    claim = error_claim(given, given.subject)
    has_gaps = any(isinstance(c, SupError) and c.domain.parts[1:] for c in claim.conditions)
    condition = Best(among, wanted, rounding, has_gaps=has_gaps)
    if given.subject is None:
        with given.reading("among") as goals:
            condition.sized(goals, None if wanted is None else condition.least_size)
        question = f"{given.parameters['target']} on {given.parameters['domain']}"
        return Claim((replace(condition, question=question, blank=claim),), subject=Subject(None))
    return replace(claim, conditions=(*claim.conditions, condition))


def error_claim(given: Given, approximant: Graph | None) -> Claim:
    """The claim of `error` about this approximant, or about 0."""
    texts = {name: given.text(name) for name in _SHARED if name in given}
    texts["approximant"] = approximant.digest if approximant else "0"
    if "sha256:" in texts.get("target", ""):
        given.parsed("target")  # for the networks that it names
    graphs = given.graphs | ({approximant.digest: approximant} if approximant else {})
    inner = Given(texts, graphs, version=given.version)
    claim = own.error(inner)
    given.parameters |= {name: inner.parameters[name] for name in _SHARED if name in given}
    return claim


def domain_parts(goals: Goals) -> list[Goal]:
    deviations = goals.deviations
    if not deviations or deviations[0].domain.dimension != 1 or len(deviations[0].errors) != 1:
        raise Rejected("a best approximation has one input and one output")
    return from_left_to_right(goals.terms, [deviation.domain for deviation in deviations])


def target_misfit(goals: Goals) -> Misfit:
    """The needs hold at no point where the target is only a limit."""
    require(goals.deviations, "the target is missing")
    deviation, terms = goals.deviations[0], goals.terms
    (target,), needs = deviation.target
    if deviation.relative:
        return Misfit(Poly.of(1), -terms.inverse(target), [*needs, Fact("!=", target)])
    return Misfit(target, Poly.of(-1), list(needs))


def _lower_bound(goals: Goals, evidence: Evidence, among: FunctionClass, key: str) -> mpq:
    under, parts, misfit = Goal("", 0, (), ()), domain_parts(goals), target_misfit(goals)
    table, precision = evidence.table, evidence.precision
    found = Alternation(table, precision, under, parts, misfit, among, evidence.take(key))
    evidence.require(*found.goals)
    evidence.alternations.insert(0, found)
    return evaluate(goals.terms, found.bound, (), precision).low


def _is_float(value: mpq, bits: int, least: int, most: int) -> bool:
    exponent = magnitude(value) + (abs(value) >= two_to(magnitude(value)))
    return exponent <= most and (value / two_to(max(exponent - bits, least))).denominator == 1
