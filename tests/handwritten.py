"""Writing small proofs and certificates by hand."""

import json
import re

from exactnet.claims.evidence import Evidence
from exactnet.claims.goals import Goals
from exactnet.kernel.terms import Terms
from exactnet.prover.points.domain import box_of
from exactnet.reader.text import domain_text
from exactnet.statements import own
from exactnet.statements.given import Given
from exactnet.statements.replay import FORMAT


def P(text):
    """A term as a file spells it, from text such as "2*x0^2 - t1 + 1/2". t1 is row 1."""
    summands = []
    for piece in text.replace(" - ", " + -").split(" + "):
        sign, factors = ("-", piece[1:]) if piece.startswith("-") else ("", piece)
        factors = factors.split("*")
        summand = [sign + (factors.pop(0) if factors[0][0].isdigit() else "1")]
        for factor in factors:
            kind, number, exponent = re.fullmatch(r"([xt])(\d+)(?:\^(\d+))?", factor).groups()
            summand += [f"x{number}" if kind == "x" else int(number), int(exponent or 1)]
        summands.append(summand)
    return summands


def F(*texts):
    """Facts, from texts such as "x0 - 1 >=" and "t0 integer"."""
    return [[relation, P(term)] for term, relation in (text.rsplit(" ", 1) for text in texts)]


def steps(assume, show, *proof):
    return {"assume": F(*assume), "show": F(*show), "steps": list(proof)}


def cover(domain, show, *moves):
    """`domain` lists texts such as "real 0 1"."""
    return {"domain": [text.split() for text in domain], "show": F(*show), "cover": list(moves)}


def proof(*items, precision=64, graphs=(), **data):
    """Lists among the items are rows of the table of terms, and dictionaries are lemmas."""
    return {
        "precision": precision,
        "graphs": list(graphs),
        "terms": [item for item in items if isinstance(item, list)],
        "lemmas": [item for item in items if isinstance(item, dict)],
        "data": data,
    }


class Eager(Evidence):
    """Evidence that replays its lemmas at once, and checks each goal as it is required."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.theory  # noqa: B018

    def require(self, *goals):
        for goal in goals:
            self.theory.require(goal.hypotheses, goal.facts, f"that {goal.text}")


def check(*items):
    """Replay rows and lemmas on their own."""
    return Eager(Terms(), (), proof(*items))


def parsed(given, dimension=1):
    """The term for the parameter f, and the facts under which it is defined."""
    (poly,), needs = given.expression("f", dimension)[1]
    return poly, list(needs)


def box(domain):
    """The ranges that `error` reads from a domain with rational ends."""
    texts = {"approximant": "0", "target": "0", "domain": domain_text(domain), "relative": "false"}
    return box_of(Goals(own.error(Given(texts, {}))).deviation.domain)


def error_certificate(approximant, target, domain, verdict, evidence, **parameters):
    texts = {"approximant": approximant, "target": target, "domain": domain, "relative": "false"}
    return encode(
        {
            "format": FORMAT,
            "id": "error",
            "parameters": texts | parameters,
            "verdict": verdict,
            "network": None,
            "proof": evidence,
        }
    )


def encode(document):
    return json.dumps(document, separators=(",", ":")).encode()
