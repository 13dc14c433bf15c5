"""The evidence as Coq's data. Only what the main proof rests on is written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from gmpy2 import mpq, mpz

from ..kernel.arithmetic.polynomial import Monomial, Poly
from ..kernel.facts import Fact
from .evidence.derivation import Derivation, Item, Lemma, Relation, Run, Step, Unknown
from .evidence.theorem import Theorem
from .statement.syntax import ORDERS, Law, Symbol, Tree
from .statement.words import numeral, rational

_RELATIONS = {
    ">=": "Nonnegative", ">": "Positive", "=": "Null", "!=": "Nonzero",
    "integer": "Integral", "fractional": "Fractional",
}  # fmt: skip
_CHUNK = 200  # items in one definition, since Coq's stack does not hold a very deep term
_NESTING = 20


def _leaves(value: object) -> Iterator[object]:
    if isinstance(value, Step):
        yield from _leaves(value.fields)
    elif type(value) in (list, tuple):
        for part in value:  # type: ignore[attr-defined]
            yield from _leaves(part)
    else:
        yield value.poly if isinstance(value, Fact) else value


class Data:
    """`definitions` name the parts, and `certificate` is the whole."""

    def __init__(self, theorem: Theorem) -> None:
        self._atoms = theorem.proof.atoms
        self.givens: dict[Law | Run, int] = {}
        self.symbols: dict[Symbol, int] = {}
        self.definitions: list[str] = []
        self._lemmas: dict[Lemma, int] = {}
        self._live: set[Item] = set()
        self._kept: dict[Derivation, list[Step]] = {}
        self._uses: Counter[Poly] = Counter()
        self._read = {
            *theorem.looked_up,
            *(u for x in (*theorem.counts, *theorem.reals) for u in x.unknowns()),
        }
        self._keep(theorem.proof)

        terms = self._atoms.terms
        indices, atoms = terms.reachable([*self._uses, *map(Poly.unknown, self._read)])
        self._unknowns = {name: n for n, name in enumerate([*(-1 - i for i in indices), *atoms], 1)}
        self._uses.update(z for name in atoms for z in terms.atoms[name].arguments)
        self._names: dict[object, str] = {}
        self._numbers: dict[Item, int] = {}
        table = [
            f"Atom {self.gate(self._atoms.symbol(u))} {self._text(terms.atoms[u].arguments)}"
            for u in atoms
        ]
        lemmas = list(map(self._lemma, self._lemmas))
        counts, reals = (
            [Unknown(*x.unknowns()) for x in xs] for xs in (theorem.counts, theorem.reals)
        )
        self.certificate = (
            f"Build_certificate {len(indices) + 1} {self._list(table)} {self._list(lemmas)} "
            f"{self._text(counts)} {self._text(reals)} {self._proof(theorem.proof, 1)}"
        )

    def gate(self, symbol: Symbol) -> str:
        if symbol.native:
            return self._named(symbol.native, "gate") if len(symbol.native) > 40 else symbol.native
        return f"({'Test' if symbol.is_predicate else 'Call'} {self.number(symbol)})"

    def number(self, symbol: Symbol) -> int:
        return self.symbols.setdefault(symbol, len(self.symbols) + 1)

    def tree(self, tree: Tree) -> str:
        kind, value, parts = tree.kind, tree.value, list(map(self.tree, tree.parts))
        if symbol := tree.symbol:
            head = (
                self.number(symbol) if symbol.is_predicate else symbol.native or self.gate(symbol)
            )
            return f"({kind} {head} [{'; '.join(parts)}])"
        if kind == "Literal":
            parts = [f"({value[0].replace(' ', ' Statement.')})"]
        elif kind == "Decimal":
            parts = [f"({mpz(value[0])} # {mpz(10) ** value[1]})"]
        elif kind == "Compare":
            parts.insert(0, ORDERS[value])
        elif value is not None:
            parts = [f"({mpz(value)})" if value < 0 else str(mpz(value))]
        return f"({' '.join([kind, *parts])})" if parts else kind

    def _keep(self, proof: Derivation) -> None:
        """From the end backwards, so that a step is kept only if a later one needs it."""
        self._need(proof.ending)
        kept = self._kept[proof] = []
        for step in reversed(proof.steps):
            if not self._live.isdisjoint(step.results):
                kept.append(step)
                self._read.update(step.looked_up)
                self._need(step)
        kept.reverse()

    def _need(self, value: object) -> None:
        for leaf in _leaves(value):
            match leaf:
                case Item():
                    self._live.add(leaf)
                case Poly():
                    self._uses[leaf] += 1
                case Unknown(name):
                    self._read.add(name)
                case Law() | Run():
                    self.givens.setdefault(leaf, len(self.givens) + 1)
                case Derivation():
                    self._keep(leaf)
                case Lemma() if leaf not in self._lemmas:
                    self._keep(leaf.proof)
                    self._need([leaf.hypotheses, leaf.conclusions, leaf.measure])
                    self._lemmas[leaf] = len(self._lemmas) + 1

    def _lemma(self, lemma: Lemma) -> str:
        unknowns = [list(map(Unknown, names)) for names in (lemma.variables, lemma.reads)]
        stated = Step("Sequent", [*unknowns, lemma.hypotheses, lemma.conclusions, lemma.measure])
        return self._named(f"({self._text(stated)}, {self._proof(lemma.proof, 1)})", "lemma")

    def _proof(self, proof: Derivation, first: int, depth: int = 0) -> str:
        """`first` is the number that the next item of what is known gets."""
        number = self._count(proof.assumed, first)
        heads: list[str] = []
        plain: list[str] = []
        for step in self._kept[proof]:
            if step.rule == "Have":
                facts, reason = step.fields
                heads += [f"Then {self._list(plain)}"] if plain else []
                heads.append(f"Have {self._text(facts)} {self._inner(reason, number, depth)}")
                plain = []
            else:
                plain.append(self._text(step)[1:-1])
            number = self._count(step.results, number)
        heads += [f"Then {self._list(plain)}"] if plain else []
        if proof.ending and proof.ending.rule == "Cases":
            item, *cases = proof.ending.fields
            both = " ".join(self._inner(case, number, depth) for case in cases)
            text = f"(Cases {self._text(item)} {both})"
        else:
            text = self._text(proof.ending)
        for count, head in enumerate(reversed(heads), 1):
            text = f"({head} {text})"
            text = text if count % _NESTING else self._named(text, "proof")
        return text

    def _inner(self, proof: object, first: int, depth: int) -> str:
        if not isinstance(proof, Derivation):
            raise TypeError(proof)
        text = self._proof(proof, first, depth + 1)
        return (
            self._named(text, "proof")
            if len(text) > 2000 or depth % _NESTING == _NESTING - 1
            else text
        )

    def _count(self, items: Sequence[Item], first: int) -> int:
        self._numbers.update(zip(items, range(first, first + len(items)), strict=True))
        return first + len(items)

    def _named(self, text: str, kind: str) -> str:
        if text not in self._names:
            self._names[text] = f"{kind}{len(self._names)}"
            self.definitions.append(f"Definition {self._names[text]} := {text}.")
        return self._names[text]

    def _list(self, texts: Sequence[str]) -> str:
        if len(texts) <= _CHUNK:
            return "[" + (";\n" if sum(map(len, texts)) > 200 else "; ").join(texts) + "]"
        chunks = [
            self._named(self._list(texts[i : i + _CHUNK]), "part")
            for i in range(0, len(texts), _CHUNK)
        ]
        return f"(concat {self._list(chunks)})"

    def _text(self, value: object) -> str:
        match value:
            case Item():
                return str(self._numbers[value])
            case Poly():
                return self._poly(value)
            case Fact(relation, poly):
                return f"(Is {_RELATIONS[relation]} {self._poly(poly)})"
            case Step(rule, fields):
                return f"({' '.join([rule, *map(self._text, fields)])})" if fields else rule
            case Relation(sign):
                return _RELATIONS[sign]
            case Unknown(name):
                return str(self._unknowns[name])
            case Law() | Run():
                return str(self.givens[value])
            case Lemma():
                return str(self._lemmas[value])
            case Tree():
                return self.tree(value)
            case bool():
                return "true" if value else "false"
            case mpq():
                return self._rational(value)
            case list() | tuple():
                return self._list(list(map(self._text, value)))
        return f"({numeral(value)})%Z"

    def _rational(self, value: mpq) -> str:
        text = f"({rational(value)})%Q"
        return self._named(text, "q")

    def _poly(self, poly: Poly) -> str:
        if poly in self._names:
            return self._names[poly]
        terms = sorted(
            (sorted(((self._unknowns[u], n) for u, n in monomial), reverse=True), c)
            for monomial, c in poly.coefficients.items()
        )
        text = "Zero"
        for count, (factors, c) in enumerate(terms, 1):
            text = f"(Term {self._rational(c)} {self._monomial(tuple(factors))} {text})"
            text = text if count % _CHUNK else self._named(text, "p")
        if terms and self._uses[poly] > 1:
            text = self._names[poly] = self._named(text, "p")
        return text

    def _monomial(self, factors: Monomial) -> str:
        text = "One"
        for name, n in reversed(factors):
            text = f"(Factor {name} {n} {text})"
        return self._named(text, "m") if factors else text
