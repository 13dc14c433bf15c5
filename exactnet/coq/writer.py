"""The file: the statement, then the checker, the evidence, and the theorem."""

import re
import textwrap
from collections.abc import Sequence

from ..statements.replay import Finding
from .data import Data
from .evidence.derivation import Run
from .evidence.intervals import TACTICS
from .evidence.theorem import SUPPOSED, Theorem
from .sources import CHECKER, ENCLOSURES, source
from .statement.names import comment
from .statement.sequences import AnyFunction
from .statement.statement import Statement, Variable
from .statement.syntax import ALWAYS, Law, Printer, Symbol, Text, listed
from .statement.values import Vector

_REQUIRE = re.compile(
    r"^(From \w+ Require .*|Import ListNotations\.|Open Scope R_scope\.)\n", re.MULTILINE
)
_WORD = re.compile(r"[\w']+")
_LINK = "From Checker Require Import {}."
_LIBRARIES = "From Coq Require Import Qreals Qround Lra Lia FMapPositive Classical_Prop."


def file_text(
    finding: Finding, statement: Statement, theorem: Theorem, *, linked: bool = False
) -> str:
    """If it is `linked`, it requires the compiled checker in place of holding its text."""
    definitions = statement.definitions
    name, stated = ("holds", "claim") if finding.verdict == "proved" else ("fails", "~ claim")
    about = (
        f"Written by exactnet, which has {finding.verdict} this: {finding.goals.claim.text} "
        'To judge the theorem, read down to "End Statement", and the last lines.'
    )
    data = Data(theorem)
    is_smooth = any(isinstance(law, Law) and law.script.startswith(TACTICS) for law in data.givens)
    files = [*CHECKER, ENCLOSURES] if is_smooth else CHECKER
    vocabulary, libraries = source("Vocabulary").strip(), _LIBRARIES
    checker = [] if linked else [_REQUIRE.sub("", source(part)).strip() for part in files]
    if linked:
        vocabulary = "\n".join([*_REQUIRE.findall(vocabulary), _LINK.format("Vocabulary")])
        libraries += "\n" + _LINK.format(" ".join(files))
    formula, laws = data.tree(theorem.formula), [_given(data, given) for given in data.givens]
    numbered = "; ".join(f"given{number}" for number in data.givens.values())
    parts = [
        textwrap.fill(comment(about), 100, subsequent_indent="   ", break_long_words=False),
        vocabulary,
        "(** * The statement *)",
        "Module Statement.",
        *(network.definition for network in definitions.networks.values()),
        *_used(definitions.texts, statement.text),
        statement.text,
        "End Statement.",
        "(** * The evidence. Coq checks it, so nobody need read it. *)",
        f"{libraries}\nOpen Scope R_scope.",
        "Module Evidence.",
        *checker,
        _symbols(data.symbols, statement),
        "Open Scope positive_scope.\n" + "\n".join(data.definitions),
        f"Definition evidence := {data.certificate}.\nClose Scope positive_scope.",
        *(f"Definition given{number} := {law}." for number, law in enumerate(laws, 1)),
        f"Definition givens : list given := [{numbered}].",
        f"Definition tree := {formula}.",
        _conclusion(statement, theorem, data, stated),
        "End Evidence.",
        "Include Statement.",
        f"Theorem {name} : {stated}.\nProof. exact Evidence.conclusion. Qed.",
    ]
    return "\n\n".join(parts) + "\n"


def _used(definitions: Sequence[str], claim: str) -> list[str]:
    """Without the conditions for being defined that were plain at every call."""
    kept, words = list[str](), set(_WORD.findall(claim))
    for text in reversed(definitions):
        if " : Prop :=" not in text or text.startswith("Fixpoint") or text.split()[1] in words:
            kept.append(text)
            words.update(_WORD.findall(text))
    return kept[::-1]


def _given(data: Data, given: Law | Run) -> str:
    if isinstance(given, Law):
        return f"Formula {data.tree(given.formula)}"
    symbol = given.network.output if given.kind == "Outputs" else given.network.domain
    return f"{given.kind} Statement.{given.network.name} {data.number(symbol)}"


def _sequences(statement: Statement, *, typed: bool) -> str:
    sequences = statement.definitions.sequences.values()
    return "".join(f" ({s.name} : {s.type})" if typed else f" sequence_{s.name}" for s in sequences)


def _symbols(symbols: dict[Symbol, int], statement: Statement) -> str:
    """What each numbered symbol stands for. The user's names hide the checker's only here."""
    lines = ["Module Symbols.", "Import Statement."]
    for name, kind, default in (("of_functions", "R", "0"), ("of_predicates", "Prop", "True")):
        head = f"Definition {name}{_sequences(statement, typed=True)}"
        lines += [
            head,
            f"    (the_symbol : BinNums.positive) (ns : list nat) (xs : list R) : {kind} :=",
            "  match the_symbol with",
        ]
        for symbol, number in symbols.items():
            if symbol.is_predicate == (kind == "Prop"):
                texts = (
                    Text(f"nth {i} ns 0%nat" if i in symbol.counts else f"nth {i} xs 0", 10)
                    for i in range(symbol.arity)
                )
                lines.append(
                    f"  | {number}%positive => {symbol.meaning or symbol.show(*texts).text}"
                )
        lines += [f"  | _ => {default}", "  end."]
    return "\n".join([*lines, "End Symbols."])


def _conclusion(statement: Statement, theorem: Theorem, data: Data, stated: str) -> str:
    sequences = statement.definitions.sequences.values()
    given = _sequences(statement, typed=False)
    lines = [
        "Definition outcome := check givens tree evidence.",  # as a constant, it is computed once
        "Lemma accepted : outcome = Accepted.",
        "Proof. vm_compute; reflexivity. Qed.",
        "",
        "Strategy expand [outcome Symbols.of_functions Symbols.of_predicates].",
        "Ltac read := read_with Symbols.of_functions Symbols.of_predicates.",
        "",
        f"Lemma conclusion : {stated.replace('claim', 'Statement.claim')}.",
        "Proof.",
        "  unfold Statement.claim.",
    ]
    is_denial = stated != "claim"
    if theorem.by_witness:
        lines.append("  intros supposed." if is_denial else "  apply NNPP; intros supposed.")
    for sequence in sequences:
        lines += _counterexample(sequence) if theorem.by_witness else _any_sequence(sequence)
    lines += [
        f"  pose (meanings := Build_symbols (Symbols.of_functions{given})",
        f"                                  (Symbols.of_predicates{given})).",
        "  assert (all_valid : Forall (valid meanings) givens).",
        "  { subst meanings; repeat apply Forall_cons; [.. | apply Forall_nil].",
    ]
    for law, number in data.givens.items():
        script = law.script if isinstance(law, Law) else "reflexivity"
        opening = f"    - unfold given{number}; intros ns xs;"
        if script == SUPPOSED:
            lines.append(f"{opening} {_supposed(statement)}.")
        else:
            lines.append(f"{opening} {'read; ' if isinstance(law, Law) else ''}{script}.")
    lines += [
        "  }",
        "  pose proof (sound _ _ _ _ all_valid accepted) as general; subst meanings.",
    ]
    if theorem.by_witness:
        lines.append("  exact (general [] [] I).")
    else:
        lines += (f"  {line}." for line in _introduced(statement))
    return "\n".join([*lines, "Qed."])


def _any_sequence(sequence: AnyFunction) -> list[str]:
    ranged = "" if sequence.range == ALWAYS else f" range_of_{sequence.name}"
    return [f"  intros sequence_{sequence.name}{ranged}."]


def _counterexample(sequence: AnyFunction) -> list[str]:
    own, values = f"sequence_{sequence.name}", list(map(Printer((), ()), sequence.values))
    ranged = "" if sequence.range == ALWAYS else f" ltac:(in_range {own})"
    return [
        f"  pose ({own} := fun k => nth k {listed(values).text} ({values[-1].text})).",
        f"  specialize (supposed {own}{ranged}).",
    ]


def _introduced(statement: Statement) -> Sequence[str]:
    """The script that takes the statement's variables, and compares what is left with the tree."""
    lines, counts, reals = list[str](), list[str](), list[str]()
    for own in statement.variables:
        target = counts if own.type == "nat" else reals
        names = [f"value{len(counts) + len(reals) + i}" for i in range(len(own.coordinates))]
        target += names
        if statement.existential:
            lines.append("apply no_list" if isinstance(own.value, Vector) else "apply no_value")
        if isinstance(own.value, Vector):
            lines.append(f"refine (by_entries {len(names)} _ _); cbv [entrywise]")
        lines.append(f"intros {' '.join(names)}")
    values = f"[{'; '.join(counts)}] [{'; '.join(reals)}]"
    return [*lines, f"generalize (general {values}); unfold tree; read; cbv [pick]; read; same"]


def _supposed(statement: Statement) -> str:
    """The script that shows the tree at any values, from the statement that is supposed."""
    arguments, used = list[str](), {"nat": 0, "R": 0}

    def taken(own: Variable) -> str:
        kind = "nat" if own.type == "nat" else "R"
        used[kind] += 1
        return f"(pick {used[kind] - 1} ns O)" if kind == "nat" else f"(pick {used[kind] - 1} xs 0)"

    for own in statement.variables:
        values = "; ".join(taken(own) for _ in own.coordinates)
        arguments.append(f"[{values}]" if isinstance(own.value, Vector) else values)
    if not statement.existential:
        given = " ".join(f"{text} eq_refl" if text[0] == "[" else text for text in arguments)
        return f"generalize (supposed {given}); read; same"
    chosen = (
        f"exists {text}" + ("; split; [reflexivity|]" if text[0] == "[" else "")
        for text in arguments
    )
    return "; ".join(["read; intros met; apply supposed", *chosen, "revert met; read; same"])
