"""Small theories for the cited theorems to draw on."""

from exactnet.claims.expression import parse_expression
from exactnet.kernel.terms import Terms
from exactnet.prover.proof import Proof
from exactnet.prover.search import Search


def term(terms, text, dimension=1):
    return parse_expression(terms, text, dimension).outputs[0]


def theory_of(terms: Terms, domain, facts):
    """A replayed theory that knows these facts on this domain, and nothing else."""
    proof = Proof(terms)
    for fact in facts:
        Search(proof).prove(domain, [fact])
    return proof.replayed().theory
