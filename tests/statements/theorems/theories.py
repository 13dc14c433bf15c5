"""Small theories for the cited theorems to draw on."""

from handwritten import Eager, parsed

from exactnet.kernel.terms import Terms
from exactnet.prover.cells.search import Search
from exactnet.prover.proof.certificate import Proof
from exactnet.statements.given import Given


def term(terms, text, dimension=1):
    given = Given({"f": text}, {})
    given.terms = terms
    return parsed(given, dimension)[0]


def theory_of(terms: Terms, domain, facts):
    """Replayed evidence that knows these facts on this domain, and nothing else."""
    proof = Proof(terms)
    for fact in facts:
        Search(proof).prove(domain, [fact])
    return Eager(terms, (), proof.write([]))
