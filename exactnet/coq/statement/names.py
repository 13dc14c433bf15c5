"""Users' names in Coq. One that would hide a word of the statement gets an underscore."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import count

from ..sources import source

_KEYWORDS = """
    _ as at by cofix else end exists exists2 fix for forall fun if IF in let match mod return then
    using where with struct Axiom CoFixpoint Definition Fixpoint Hypothesis Parameter Prop SProp Set
    Theorem Type Variable
"""
# What a statement may say besides the vocabulary, and the names in the file's own frame.
_LIBRARY = """
    R nat list length True INR Rabs Rmax Rmin Rplus Rmult Rpower powerRZ Int_part PI sqrt exp ln
    sin cos tan asin acos atan sinh cosh tanh nth hd tl ns xs claim holds fails Statement Evidence
    Symbols BinNums of_functions of_predicates the_symbol
"""
_DECLARED = re.compile(r"^(?:Definition|Fixpoint|Inductive|Record) (\w+)", re.MULTILINE)
_CONSTRUCTED = re.compile(r"\b[A-Z][a-z]+\b|(?<=[{;] )\w+(?= :)")  # constructors and fields


@cache
def _reserved() -> frozenset[str]:
    text = source("Vocabulary")
    types = " ".join(re.findall(r"^(?:Inductive|Record) [^.]*", text, re.MULTILINE))
    words = [*_DECLARED.findall(text), *_CONSTRUCTED.findall(types)]
    return frozenset((*words, *_KEYWORDS.split(), *_LIBRARY.split()))


class Names:
    def __init__(self, own: Iterable[str]) -> None:
        self._taken = {*own, *_reserved(), "S", "O"}
        self._given: dict[str, str] = {}
        self._locals: dict[str, str] = {}

    def own(self, name: str, *, may_hide_successor: bool = False) -> str:
        """What the user's name is in Coq. Only a recursion needs the constructors S and O."""
        is_free = name not in _reserved() and (may_hide_successor or name not in ("S", "O"))
        if is_free and name.replace("'", "_").isidentifier():
            return name
        if name not in self._given:
            is_word = name.replace("'", "_").isidentifier()
            self._given[name] = self.fresh(f"{name}_" if is_word else "f")
        return self._given[name]

    def local(self, wanted: str) -> str:
        """A name for a bound variable, which hides none of the user's."""
        if wanted not in self._locals:
            self._locals[wanted] = self.fresh(wanted)
        return self._locals[wanted]

    def fresh(self, wanted: str) -> str:
        options = (wanted + "'" * primes for primes in count())
        name = next(option for option in options if option not in self._taken)
        self._taken.add(name)
        return name


def comment(text: str) -> str:
    """Nothing in the text can open a string, or open or close a comment."""
    safe = re.sub(r"\((?=\*)|\*(?=\))", r"\g<0> ", text.replace('"', "'"))
    return f"(* {safe} *)"
