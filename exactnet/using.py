"""Bringing the lemmas that a claim names into its proof. A certificate must stand alone."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from .claims.goals import Goals
from .claims.sequent import Goal
from .errors import BadInput
from .kernel.errors import Rejected
from .kernel.rules.steps import Lemma
from .prover.proof.certificate import Proof
from .prover.tactic import NoProof
from .prover.verdict import establish
from .request import Request

_BRIEF = 250_000  # effort, for a claim without its lemmas
_MOST_INDIRECT = 16  # lemmas of lemmas that are offered too


def offer_lemmas(request: Request, goals: Goals, proof: Proof) -> None:
    """Prove each once, in this proof, and offer them. One that is not proved is of no help.

    A claim that is soon decided alone needs none of its lemmas, so a long chain stops there.
    A lemma that is proved costs the claim nothing. Those that fail share most of its budget.
    """
    budget, reserved = proof.budget, proof.budget.left // 4
    done: dict[str, Goals | None] = {}
    stack = [(request, goals, _needed(request, goals, proof))]
    while stack:  # a chain may be too long for recursion
        claim, own, lemmas = stack[-1]
        if (lemma := next(lemmas, None)) is None:
            stack.pop()
            _offer(claim, own, proof, done)
            left = budget.left
            if stack and _is_proved(proof, own.refutable, max((left - reserved) * 2 // 3, _BRIEF)):
                done[claim.stem], budget.left = own, left
            budget.left = max(budget.left, reserved)
        elif lemma.stem not in done:
            done[lemma.stem] = None
            with suppress(Rejected, BadInput):
                stated = lemma.goals(proof.terms)
                stack.append((lemma, stated, _needed(lemma, stated, proof)))


def _needed(request: Request, goals: Goals, proof: Proof) -> Iterator[Request]:
    proof.offered, proof.using = [], []
    proof.meanings = proof.meanings | goals.interpreter.meanings
    if not request.using:
        return
    with proof.budget.freely():
        is_proved_alone = _is_proved(proof, [*goals.premises, *goals.refutable], _BRIEF)
    if not is_proved_alone:
        yield from request.using


def _offer(request: Request, goals: Goals, proof: Proof, done: dict[str, Goals | None]) -> None:
    named = {lemma.stem: lemma for lemma in request.using if done.get(lemma.stem)}
    indirect = [stem for stem, own in done.items() if own and stem not in named]
    offered = filter(None, map(done.get, (*indirect[-_MOST_INDIRECT:], *named)))
    proof.offered = [
        (Lemma(goal.hypotheses, goal.facts), own.nodes) for own in offered for goal in own.refutable
    ]
    proof.using = []
    for stem, lemma in named.items():
        hints = [h.terms_in(goals) for h in request.hints if h.lemma == lemma.parameters["name"]]
        proof.using += [(goal, hints) for own in [done[stem]] if own for goal in own.refutable]


def _is_proved(proof: Proof, goals: Sequence[Goal], effort: int) -> bool:
    try:
        with proof.budget.limited(effort), proof.tentatively():
            establish(proof, goals)
    except (NoProof, Rejected):
        return False
    return True
