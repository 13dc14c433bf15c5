"""Bringing the lemmas that a claim names into its proof. A certificate must stand alone."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from .claims.goals import Goals
from .claims.sequent import Goal
from .errors import BadInput
from .kernel.errors import Rejected
from .kernel.rules.steps import Lemma
from .prover.proof.certificate import Proof
from .prover.proof.copying import copy_lemmas
from .prover.reasons import at_work_on
from .prover.tactic import NoProof, Unknown
from .prover.verdict import establish
from .request import Request, lowered

_BRIEF = 250_000  # effort, for a claim without its lemmas
_FEW = 4  # lemmas, after which each new one gets less of that
_MOST_INDIRECT = 16  # lemmas of lemmas that are offered too


def offer_lemmas(request: Request, goals: Goals, proof: Proof) -> None:
    """Bring each into this proof once, and offer them. One that is not proved is of no help.

    A claim that is soon decided alone needs none of its lemmas, so a long chain stops there.
    All this comes out of the claim's budget, of which the claim keeps a quarter.
    """
    lemmas = _Lemmas(request, proof)
    with proof.budget.at_most(proof.budget.left * 3 // 4):
        if lemmas.is_proved_alone(request, goals):
            return
        lemmas.gather()
    lemmas.offer(request, goals)
    names = (lemma.parameters.get("name", lemma.id) for lemma in request.using)
    pairs = zip(names, request.using, strict=True)
    proof.left_out = [name for name, lemma in pairs if not lemmas.done.get(lemma.stem)]


class _Lemmas:
    """`done` has each lemma that has been met, by its stem: its goals if they are proved."""

    def __init__(self, request: Request, proof: Proof) -> None:
        self._request, self._proof, self._budget = request, proof, proof.budget
        self._kept = proof.budget.left // 16  # from slow lemmas, for the quick ones after them
        self.done: dict[str, Goals | None] = {}

    def gather(self) -> None:
        """Each after its own lemmas. A chain may be too long for recursion."""
        stack: list[tuple[Request, Goals | None, Iterator[Request]]]
        stack = [(self._request, None, iter(self._request.using))]
        while stack:
            claim, own, needed = stack[-1]
            if (lemma := next(needed, None)) is None:
                stack.pop()
                if own is not None:
                    self.offer(claim, own)
                    effort = max((self._budget.left - self._kept) * 2 // 3, _BRIEF)
                    if self._is_proved(claim, own.refutable, effort):
                        self.done[claim.stem] = own
            elif lemma.stem not in self.done:
                self.done[lemma.stem] = None
                with suppress(Rejected, BadInput):
                    stated = lowered(lemma.claim(), self._proof.terms, self._budget.spend)
                    stack.append((lemma, stated, self._needed(lemma, stated)))

    def is_proved_alone(self, claim: Request, goals: Goals) -> bool:
        self._proof.offered, self._proof.using = [], []
        effort = _BRIEF * _FEW // max(len(self.done), _FEW)
        return self._is_proved(claim, [*goals.premises, *goals.refutable], effort)

    def offer(self, claim: Request, goals: Goals) -> None:
        proof, done = self._proof, self.done
        named = {lemma.stem: lemma for lemma in claim.using if done.get(lemma.stem)}
        indirect = [stem for stem, own in done.items() if own and stem not in named]
        offered = filter(None, map(done.get, (*indirect[-_MOST_INDIRECT:], *named)))
        proof.offered = [
            (Lemma(goal.hypotheses, goal.facts), own.nodes)
            for own in offered
            for goal in own.refutable
        ]
        proof.using = []
        for stem, lemma in named.items():
            hints = [h.terms_in(goals) for h in claim.hints if h.lemma == lemma.parameters["name"]]
            proof.using += [(goal, hints) for own in [done[stem]] if own for goal in own.refutable]

    def _needed(self, lemma: Request, goals: Goals) -> Iterator[Request]:
        proof = self._proof
        proof.meanings = proof.meanings | goals.interpreter.meanings
        if certificate := self._request.proved.get(lemma.stem):
            with suppress(Unknown, Rejected), proof.tentatively():
                copy_lemmas(certificate, goals.nodes, proof)
                if not self._holds(goals):
                    raise Unknown
        if self._holds(goals):
            # Those of its own lemmas that came with it are offered too.
            yield from (own for own in lemma.using if own.stem not in self.done and self._came(own))
        elif lemma.using and not self.is_proved_alone(lemma, goals):
            yield from lemma.using

    def _came(self, lemma: Request) -> bool:
        with suppress(Rejected, BadInput):
            return self._holds(lowered(lemma.claim(), self._proof.terms, self._budget.spend))
        return False

    def _holds(self, goals: Goals) -> bool:
        return not any(self._proof.unproved(g.hypotheses, g.facts) for g in goals.refutable)

    def _is_proved(self, claim: Request, goals: Sequence[Goal], effort: int) -> bool:
        name = None if claim is self._request else claim.parameters.get("name", claim.id)
        try:
            with self._budget.limited(effort), self._proof.tentatively(), at_work_on(name):
                establish(self._proof, goals)
        except (NoProof, Rejected):
            return False
        return True
