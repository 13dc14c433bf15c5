"""A lemma that is proved by induction, arranged as a paper would state it."""

from collections.abc import Iterator, Sequence

from ..claims.claim import Claim
from ..kernel.arithmetic.polynomial import Poly
from ..kernel.facts import Fact
from ..kernel.terms import variable
from ..prover.proof.wording import Speller
from .typeset import inline

_TURNED = {">=": "<=", ">": "<"}


def reads_a_recursion(speller: Speller, poly: Poly) -> bool:
    """One of the user's, or a sequence. A power does not count."""
    terms = speller.terms
    for gate, _, parameter in (terms.atoms[name] for name in terms.reachable([poly])[1]):
        meaning = speller.meanings.get(int(parameter[0])) if gate == "call" else None
        if gate == "entry" or (meaning and meaning.names != ("power",)):
            return True
    return False


def ranges(speller: Speller, hypotheses: Sequence[Fact], claim: Claim) -> list[str]:
    """The hypotheses in Markdown, with each variable's bounds together."""
    left, phrases = list(dict.fromkeys(hypotheses)), list[str]()
    for index in reversed(speller.terms.reachable(fact.poly for fact in left)[0]):
        x, ends = variable(index), dict[int, Fact]()
        for fact in left:
            side = fact.poly.coefficients.get(((-1 - index, 1),), 0)
            others = speller.terms.reachable([fact.poly - x * side])[0]
            if abs(side) == 1 and fact.relation in _TURNED and all(i < index for i in others):
                ends.setdefault(int(side), fact)
        is_integer = Fact("integer", x) in left
        left = [fact for fact in left if fact not in (*ends.values(), Fact("integer", x))]
        if ends or is_integer:
            words = inline(_between(speller, x, ends), claim)
            phrases.insert(0, f"integer {words}" if is_integer else words)
    return phrases + [_sentence(speller, fact, claim) for fact in left]


def conclusions(speller: Speller, facts: Sequence[Fact], claim: Claim) -> Iterator[str]:
    """What reads a recursion is set apart from the rest, with both its bounds in one formula."""
    bounded: dict[Poly, dict[int, Fact]] = {}
    for fact in dict.fromkeys(facts):
        parts = [Poly({monomial: c}) for monomial, c in fact.poly.coefficients.items()]
        subject = Poly.sum(part for part in parts if reads_a_recursion(speller, part))
        if not subject.coefficients or fact.relation == "integer" or speller.guarded(fact):
            yield _sentence(speller, fact, claim)
            continue
        lead = subject.coefficients[max(subject.coefficients)]
        side, size = 1 if lead > 0 else -1, 1 if len(subject.coefficients) > 1 else abs(lead)
        subject, scaled = subject * side / size, fact._replace(poly=fact.poly / size)
        if fact.relation not in _TURNED:
            rest = speller.term(subject - scaled.poly * side)
            yield inline(f"{speller.term(subject)} {fact.relation} {rest}", claim)
        elif bounded.setdefault(subject, {}).setdefault(side, scaled) != scaled:
            yield inline(_between(speller, subject, {side: scaled}), claim)
    yield from (inline(_between(speller, *item), claim) for item in bounded.items())


def _between(speller: Speller, subject: Poly, ends: dict[int, Fact]) -> str:
    """The fact at 1 bounds the subject from below, and that at -1 from above."""
    text, low, high = speller.term(subject), ends.get(1), ends.get(-1)
    if low and not high:
        return f"{text} {low.relation} {speller.term(subject - low.poly)}"
    before = f"{speller.term(subject - low.poly)} {_TURNED[low.relation]} " if low else ""
    after = f" {_TURNED[high.relation]} {speller.term(subject + high.poly)}" if high else ""
    return before + text + after


def _sentence(speller: Speller, fact: Fact, claim: Claim) -> str:
    if call := speller.guarded(fact):
        return f"{inline(call, claim)} is defined"
    if fact.relation == "integer":
        return f"{inline(speller.term(fact.poly), claim)} is an integer"
    return inline(speller.fact(fact), claim)
