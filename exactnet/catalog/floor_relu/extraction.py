"""Proving that our extractors read their bits, level by level, however long the string is."""

from collections.abc import Sequence
from contextlib import suppress

from gmpy2 import mpz

from ...claims.goals import Goals
from ...claims.sequent import Goal
from ...constructions.extraction import Stage, stages, with_rounding
from ...kernel.arithmetic.numbers import two_to, write_number
from ...kernel.arithmetic.polynomial import Poly
from ...kernel.errors import Rejected
from ...kernel.facts import Domain, Fact, Range, domain_facts, equal, integers
from ...kernel.lowering import lower
from ...kernel.rules.cover import Obligation, apply_move
from ...kernel.rules.region import Box
from ...kernel.terms import variable, variables
from ...prover.cells.search import Search
from ...prover.points.domain import box_of
from ...prover.proof.certificate import Proof
from ...prover.proof.script import Steps
from ...prover.supremum.deviation import settle_with_error
from ...prover.tactic import Counterexample, NoProof, Unknown
from ...prover.verdict import PROVED, refute_at
from ..entry import Values


def strings(count: int) -> Range:
    return integers(0, two_to(count) - 1)


def digit_cover(
    proof: Proof, domain: Domain, goals: Sequence[Fact], widths: Sequence[int], span: int
) -> int:
    """Give variable 0 lower digits of these bit widths, and cut variable 1 into runs of `span`."""
    move = ["divide", 0, [write_number(two_to(width)) for width in widths]]
    (root,) = apply_move(proof.table, Obligation.of(proof.terms, Box.of(domain), goals), move)
    search, moves, stack = Search(proof), [move], [root]
    try:
        while stack:
            todo = stack.pop()
            low, high = todo.cell.region.ranges[1][:2]
            runs = int(high - low + 1) // span
            if runs > 1:
                cut, parts = search.cut(todo, variable(1) - low - runs // 2 * span)
                moves.append(cut)
                stack += reversed(parts)
            else:
                moves += search.settle(todo)
    except Counterexample as failure:
        number, index, *digits = failure.point
        for digit, width in zip(digits[::-1], widths[::-1], strict=True):
            number = number * two_to(width) + digit
        raise Counterexample([number, index]) from None
    return proof.add_cover(domain, goals, moves)


def extractor_lemma(
    proof: Proof, levels: Sequence[Stage], N: int, word: int, gate: str = "floor"
) -> tuple[int, Poly]:
    """The lemma that the stages read word m of S, and their output as a term in (S, m)."""
    terms, (number, index) = proof.terms, variables(2)
    steps = Steps(proof, domain_facts([strings(levels[0].bits), integers(1, N * levels[0].span)]))
    wanted = terms.bits(number, levels[0].bits - word * index, word)
    values, links = [number, index], []
    for stage in levels:
        graph, before = (
            with_rounding(stage.graph, gate),
            terms.bits(number, stage.bits - word * index, word),
        )
        outputs = lower(terms, graph, [number / two_to(stage.bits), index]).outputs
        if len(outputs) == 2:
            outputs[0] *= two_to(stage.bits_after)
            after = terms.bits(outputs[0], stage.bits_after - word * outputs[1], word)
            goals = [equal(after, before), *strings(stage.bits_after).facts(outputs[0])]
            goals += integers(1, stage.span).facts(outputs[1])
        else:
            goals = [equal(outputs[0], before), Fact(">=", outputs[0])]
        block = stage.span * word
        widths = [stage.bits - N * block, *[block] * (N - 1)]
        domain = [strings(stage.bits), integers(1, N * stage.span)]
        lemma = digit_cover(proof, domain, goals, [w for w in widths if w], stage.span)
        links.append(steps.use(lemma, values)[0])
        values = terms.substitute(outputs, values)
    steps.combine("=", *links)
    return steps.conclude([equal(values[0], wanted), Fact(">=", values[0])]), values[0]


def prove_blocks(goals: Goals, proof: Proof, values: Values) -> str:
    (goal,), widths = goals.goals, [values["J"]] * (values["N"] - 1)
    try:
        digit_cover(proof, box_of(goal), goal.facts, widths, 1)
    except Counterexample as failure:
        return refute_at(goals, proof, failure.point)
    except Unknown:
        return settle_with_error(goals, proof)
    return PROVED


def prove_nested(goals: Goals, proof: Proof, values: Values) -> str:
    """Lemma 3.2, Proposition 2.2 and the shattering remark."""
    for variant in sorted(("paper", "compact"), key=lambda name: name != values["variant"]):
        with suppress(NoProof, Rejected), proof.tentatively():
            _by_levels(goals.goals[0], proof, values, compact=variant == "compact")
            return PROVED
    return settle_with_error(goals, proof)


def _by_levels(goal: Goal, proof: Proof, values: Values, *, compact: bool) -> None:
    terms, N, L = proof.terms, values["N"], values["L"]
    lemma, output = extractor_lemma(proof, stages(N, L, compact=compact, word=1), N, 1)
    if not proof.unproved(goal.hypotheses, goal.facts):
        return
    # A first layer holds the string and the index, and ReLU passes both unchanged.
    steps, scale = Steps(proof, goal.hypotheses), two_to(N**L)
    given = [Poly.of(mpz(values["bits"], 2)), variable(0)] if "bits" in values else variables(2)
    passed = [steps.active(value, *steps.hypotheses) for value in (given[0] / scale, given[1])]
    held = [terms.relu(given[0] / scale) * scale, terms.relu(given[1])]
    for value, original in zip(held, given, strict=True):
        steps.derive(equal(value, original), *passed)
    reads = steps.use(lemma, given, *steps.hypotheses)[0]
    steps.conclude(goal.facts, reads, steps.rewrite(output, held, given))
