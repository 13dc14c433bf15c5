"""A term's equal, with the reason."""

from typing import NamedTuple

from gmpy2 import mpq

from ....kernel.arithmetic.numbers import ONE
from ....kernel.arithmetic.polynomial import Poly
from ....kernel.facts import Fact
from ...proof.derivation import Known
from .linear_forms import Forms


class Link(NamedTuple):
    """`equation` says that some term - form = 0. Writing out names may be enough to show it."""

    form: Poly
    equation: Known | None = None

    def parts(self, weight: mpq = ONE) -> list[tuple[mpq, Known]]:
        return [(weight, self.equation)] if self.equation else []


def chained(forms: Forms, term: Poly, link: Link, weight: mpq, inner: Poly, deeper: Link) -> Link:
    """The term's link, in which a multiple of `inner` is replaced in turn."""
    if deeper.form == inner:
        return link
    form = Poly.combination([(ONE, link.form), (-weight, inner), (weight, deeper.form)])
    return Link(form, forms.conclude(Fact("=", term - form), link.parts() + deeper.parts(weight)))
