"""A goal is met only by lemmas that assume no more than it does, whatever was asked before."""

import pytest

from exactnet.kernel.errors import Rejected
from exactnet.kernel.facts import Fact
from exactnet.kernel.rules.table import Table
from exactnet.kernel.rules.theory import Theory
from exactnet.kernel.terms import Terms, variable


def test_what_followed_for_one_goal_is_not_carried_to_another():
    theory, x = Theory(Table(Terms(), ())), variable(0)
    given, wanted = Fact(">=", x), Fact(">=", x * 2)
    with pytest.raises(Rejected, match="no lemma proves it"):
        theory.require([given], [wanted], "it")
    assume, show = ([[">=", [[c, "x0", 1]]]] for c in "12")
    theory.add({"assume": assume, "show": show, "steps": [["combine", ">=", [[[["2"]], 0]]]]})
    theory.require([given], [wanted], "it")
    for hypotheses in ([Fact(">=", x + 1)], []):
        with pytest.raises(Rejected, match="no lemma proves it"):
            theory.require(hypotheses, [wanted], "it")
