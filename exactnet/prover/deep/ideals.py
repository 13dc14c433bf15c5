"""Handing what is left of a goal, once its chains have become polynomials, to the covers."""

from collections.abc import Sequence

from ...kernel.arithmetic.numbers import ONE, ZERO
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact, Range, domain_facts, reals
from ...kernel.rules.region import is_affine
from ...kernel.terms import variable
from ..algebra.polynomials import derived
from ..cells.search import Search
from ..proof.certificate import Proof
from ..proof.congruence import replaced
from ..proof.derivation import Known, Theorem, combination, given
from ..tactic import Unknown
from .context import Context
from .normal.linear_forms import linear
from .ranges.intervals import Span

_MOST_STEPS = 256  # of a floor whose steps the cover lists


def by_cover(context: Context, goal: Fact) -> Known:
    """On the box around the hypotheses. A Counterexample only refutes this goal on that box."""
    # Covers can only cut at a ReLU whose argument is visibly affine.
    terms, same = context.terms, context.forms.rewriting(goal.poly, lambda _: None)
    poly = goal.poly - same.poly
    read = set(terms.reachable([poly])[0])
    spans = [
        context.ranges.of_base(-1 - index) if index in read else Span.constant(ZERO)
        for index in range(max(read, default=0) + 1)
    ]
    smoothed = _smoothed(context, poly, spans)
    plain = Fact(goal.relation, replaced(poly, smoothed))
    return combination(goal, [(ONE, covered(context, plain, spans)), (ONE, same)])


def _smoothed(context: Context, poly: Poly, spans: list[Span]) -> dict[int, Poly]:
    """A floor with many steps is its argument less a new variable, whose span is added.

    Beside a finer floor of the same quantity, the new variable is the digit between the two.
    """
    arguments, smoothed = {}, dict[int, Poly]()
    for name in sorted(poly.unknowns() & context.ranges.whole.keys()):
        ends = context.ranges.of_base(name).ends
        is_fine = name >= 0 and ends is not None and ends[1] - ends[0] > _MOST_STEPS
        if is_fine and is_affine(z := context.terms.atoms[name].arguments[0]):
            arguments[name] = z
    sizes = {name: abs(linear(z)[0][1]) for name, z in arguments.items()}
    for name in sorted(arguments, key=sizes.__getitem__, reverse=True):
        new, z = variable(len(spans)), arguments[name]
        finer = [n for n in smoothed if arguments[n] == z * (sizes[n] / sizes[name])]
        if finer and (base := sizes[finer[-1]] / sizes[name]).denominator == 1:
            smoothed[name] = (smoothed[finer[-1]] - new) / base
            spans.append(context.ranges.span(Poly.unknown(finer[-1]) - Poly.unknown(name) * base))
        else:
            smoothed[name] = z - new
            spans.append(context.ranges.fraction(name))
    return smoothed


def covered(context: Context, goal: Fact, spans: Sequence[Span]) -> Known:
    """A fact about variables, at the spans' terms."""
    box = [reals(*span.ends) for span in spans if span.ends]
    if len(box) < len(spans):
        raise Unknown("a variable has no bounds")
    with context.budget.limited(context.budget.left * 3 // 4):
        rule = _as_sum_of_squares(context.proof, box, goal) or context.proof.theorem(
            Search(context.proof).prove(box, [goal])
        )
    premises = [known for span in spans for known in span.closed_facts]
    return context.lemmas.apply(rule, [span.poly for span in spans], *premises)[0]


def _as_sum_of_squares(proof: Proof, box: list[Range], goal: Fact) -> Theorem | None:
    """No cover shows a quadratic that is 0 along a slanted line."""
    names = goal.poly.unknowns()
    if goal.poly.degree != 2 or len(names) < 2 or max(names) >= 0 or goal.relation == "!=":
        return None
    bounds = list(map(given, domain_facts(box)))
    try:
        return Theorem.of(
            bounds, [derived(goal, bounds, proof.budget, proof.failed, thoroughly=False)]
        )
    except Unknown:
        return None
