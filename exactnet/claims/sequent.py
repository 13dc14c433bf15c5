"""One goal of a claim."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..kernel.arithmetic.polynomial import Poly
from ..kernel.errors import require
from ..kernel.facts import Domain, Fact, domain_facts

Hypotheses = tuple[Fact, ...]


class Goal(NamedTuple):
    """For all real values of its `dimension` variables, the hypotheses imply the facts.

    A point is reported under `names`: as the values of `shown`, or else as it stands.
    """

    text: str
    dimension: int
    hypotheses: Hypotheses
    facts: Sequence[Fact]
    names: Sequence[str] = ()
    shown: Sequence[Poly] = ()
    defining: bool = False  # the facts keep inverses, logs and roots in their domains, inner first

    @staticmethod
    def on(domain: Domain, facts: Sequence[Fact], text: str, *, defining: bool = False) -> Goal:
        # On an empty domain, anything would hold.
        require(not any(values.is_empty for values in domain), "the domain is empty")
        return Goal(text, len(domain), tuple(domain_facts(domain)), facts, defining=defining)

    def that(self, text: str, facts: Sequence[Fact]) -> Goal:
        """Another goal under the same hypotheses."""
        return self._replace(text=text, facts=facts, defining=False)


def definedness(under: Goal, needs: dict[Fact, bool], what: str) -> tuple[list[Goal], list[Goal]]:
    """The goal that an expression is defined, and the premise that its term is its value."""
    facts = [fact for fact, defining in needs.items() if defining]
    assumed = [fact for fact, defining in needs.items() if not defining]
    goal = under.that(f"{what} is defined", facts)._replace(defining=True)
    text = (
        f"in {what}, a base with a real exponent is positive (for a negative one, write cbrt(x) or "
        "sign(x)*abs(x)^p), a bit's position is 0, 1, 2, ..., and a counter is an integer from its "
        "start (for m >= 1, write m in 1..inf)"
    )
    return [goal] if facts else [], [under.that(text, assumed)] if assumed else []
