"""The outline of a lower bound for a class of competitors: where the error alternates."""

from collections.abc import Iterator

from ..claims.sequent import Goal
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.evaluation import evaluate
from ..kernel.terms import variable
from ..prover.proof.wording import Speller, fresh_name, named_variables
from ..statements.replay import Finding
from ..statements.theorems.sign_alternation import Alternation, Run
from .numbers import briefly_exact, decimal
from .outline import ROOM, listed
from .typeset import inline
from .wording import counted

_MOST_POINTS, _MOST_RUNS = 200, 4


def alternation(finding: Finding) -> Iterator[str]:
    """Markdown blocks about the first alternation of the replay."""
    first, *others = finding.evidence.alternations
    cases = [case for case in finding.goals.cases or () if any(m.among for m in case.measures)]
    under = cases[0].under if cases else Goal("", 0, (), ())
    yield from _Wording(finding, under, first).blocks()
    if others and cases:
        fixed = (f"{n} = {p.constant}" for p, n in named_variables(under).items() if p.is_constant)
        where = listed([inline(equation, finding.goals.claim) for equation in fixed])
        yield (
            f"That is the first case{f', where {where}' if where else ''}. The certificate has "
            f"{counted(len(others), 'more alternation')}."
        )


class _Wording:
    def __init__(self, finding: Finding, under: Goal, found: Alternation) -> None:
        goals, self._found = finding.goals, found
        self._claim, self._terms = goals.claim, goals.terms
        self._counter = fresh_name("i", under.names)
        names = named_variables(under) | {variable(under.dimension): self._counter}
        self._speller = Speller(goals.terms, names, goals.interpreter.meanings, ROOM)

    def blocks(self) -> Iterator[str]:
        found = self._found
        places, at = ("intervals", "on") if found.is_integral else ("points", "at")
        least, changes = self._lower(found.least), self._term(found.changes)
        size = f"each of which adds at least {least} to the integral"
        size = size if found.is_integral else f"where its size is at least {least}"
        if found.pieces is None:
            count = found.runs[0].repeats * len(found.runs[0].stretches)
            missed = self._term((count - found.changes - 1) / 2) if found.is_integral else "one"
            words = (
                f"The error of one function, the pivot, alternates in sign {at} "
                f"{self._term(count)} {places}, {size}. A competitor minus the pivot has no more "
                f"changes of sign than {changes}. So the competitor does no better {at} "
                f"{missed} or more of the {places}."
            )
        else:
            count = Poly.sum(run.repeats for run in found.runs)
            words = (
                f"There are {self._term(count)} runs of {places}, side by side. Along each, the "
                f"error of a polynomial alternates in sign {at} {places} {size}. A competitor has "
                f"at most {self._term(found.pieces)} pieces. So along at least "
                f"{self._term(count - found.pieces + 1)} of the runs it is one polynomial of "
                f"degree at most {changes}, which cannot do better {at} all that run's {places}."
            )
        yield f"**Alternation.** {words}"
        for number, run in enumerate(found.runs[:_MOST_RUNS], 1):
            which = f"The {places} of run {number}" if found.runs[1:] else f"The {places}"
            yield f"{which} are {self._places(run)}."
        if more := len(found.runs[_MOST_RUNS:]):
            yield f"The certificate has {counted(more, 'more run')}."

    def _places(self, run: Run) -> str:
        shown = [
            f"[{self._place(at.start)}, {self._place(at.start + at.length)}]"
            if self._found.is_integral
            else self._place(at.start)
            for at in run.stretches[:_MOST_POINTS]
        ]
        more = len(run.stretches) - len(shown)
        text = listed([*shown, f"{more} more"] if more else shown)
        if run.repeats != Poly.of(1):
            return f"{text}, for ${self._counter}$ from 0 to {self._term(run.repeats - 1)}"
        numbers = [at.start.constant for at in run.stretches if at.start.is_constant]
        return text if all(map(briefly_exact, numbers)) else f"{text}, to 7 digits"

    def _place(self, poly: Poly) -> str:
        if not poly.is_constant:
            return self._term(poly)
        return (briefly_exact(poly.constant) or decimal(poly.constant, "nearest")).replace("-", "−")

    def _lower(self, poly: Poly) -> str:
        if self._terms.reachable([poly])[0] or self._terms.gates([poly]) & {"call", "entry"}:
            return self._term(poly)
        low = evaluate(self._terms, poly).low
        return inline(briefly_exact(low) or decimal(low, "down"), self._claim)

    def _term(self, poly: Poly) -> str:
        return inline(self._speller.term(poly), self._claim)
