"""Markdown as LaTeX that needs no package, so that any paper can input it."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from markdown_it.tree import SyntaxTreeNode

from .html import PARSER

# The file is a document, unless one has begun: \begin{document} sets \@nodocument to \relax.
_OPENING = r"""% Run pdflatex on this file, or \input it into a paper. It needs no package there.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\exactnetend{\endgroup}
\else
  \documentclass[11pt]{article}
  \usepackage{amsmath,amssymb}
  \usepackage[margin=1in]{geometry}
  \def\exactnetend{\endgroup\end{document}}
  \begin{document}
\fi
\begingroup
\providecommand\text{\mbox}
\providecommand\mathbb{\mathbf}
\providecommand\binom[2]{{#1\choose#2}}
\parindent=0pt \parskip=0.6ex plus 0.2ex \emergencystretch=3em \tolerance=2000
\def\exactnetformula#1{{\par\addvspace{0.8ex}\leftskip=3em \rightskip=0pt plus 1fil
  \lineskiplimit=3pt \lineskip=3pt \relpenalty=100
  \noindent\hskip-1.5em$\displaystyle#1$\par\addvspace{0.8ex}}}
\def\exactnetcell#1#2{\parbox[t]{#1\linewidth}{\raggedright\strut#2\strut}\hskip0.02\linewidth}
\def\exactnetrule{\par\nobreak\vskip0.5ex\hrule\nobreak\vskip0.5ex}
"""
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma "
    "sigma tau upsilon varphi chi psi omega epsilon phi vartheta Gamma Delta Theta Lambda Xi Pi "
    "Sigma Upsilon Phi Psi Omega"
)
_MATH = dict(zip("αβγδεζηθικλμνξπρςστυφχψωϵϕϑΓΔΘΛΞΠΣΥΦΨΩ", _GREEK.split(), strict=True)) | {
    **{"≤": "le", "≥": "ge", "≠": "ne", "≈": "approx", "≡": "equiv", "∼": "sim", "±": "pm"},
    **{"×": "times", "·": "cdot", "⋅": "cdot", "÷": "div", "∘": "circ", "√": "surd", "∞": "infty"},
    **{"∈": "in", "∉": "notin", "⊂": "subset", "⊆": "subseteq", "∪": "cup", "∩": "cap"},
    **{"∀": "forall", "∃": "exists", "¬": "neg", "∧": "wedge", "∨": "vee", "∅": "emptyset"},
    **{"→": "to", "↦": "mapsto", "⇒": "Rightarrow", "⇔": "Leftrightarrow", "∂": "partial"},
    **{"∑": "sum", "∏": "prod", "∫": "int", "∇": "nabla", "‖": "|", "ℓ": "ell", "•": "bullet"},
    **{"⌊": "lfloor", "⌋": "rfloor", "⌈": "lceil", "⌉": "rceil", "⟨": "langle", "⟩": "rangle"},
    **{"ℝ": "mathbb{R}", "ℤ": "mathbb{Z}", "ℕ": "mathbb{N}", "ℚ": "mathbb{Q}", "µ": "mu"},
    **{"§": "mathsection", "†": "dagger", "′": "prime", "°": "circ"},
}
_TEXT = {
    **{"“": "``", "”": "''", "‘": "`", "’": "'", "–": "--", "—": "---", "−": "$-$", "…": r"\dots"},
    **{"ß": r"\ss", "ø": r"\o", "Ø": r"\O", "ł": r"\l", "Ł": r"\L", "ı": r"\i", "æ": r"\ae"},
    **{"Æ": r"\AE", "œ": r"\oe", "Œ": r"\OE", "<": "$<$", ">": "$>$", "|": "$|$"},
    **{"#": r"\#", "%": r"\%", "&": r"\&", "[": "[", "]": "]"},
}
_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = dict(zip(_MARKS, "`'^~=u.\"rHvc", strict=True))
_UPRIGHT = {"'": 13, "`": 18}  # the usual places hold curly quotes
_VERDICT = re.compile(r"^\\textbf\{([a-z][a-z, ]*)\}")  # a page shows it as a badge
_HEADINGS = {"h1": "section", "h2": "subsection", "h3": "subsubsection"}
_LONGEST_WORD = 16  # of those that are never broken


def to_latex(markdown: str) -> str:
    """Blocks, without their figures and links."""
    return "\n\n".join(_blocks(SyntaxTreeNode(PARSER.parse(markdown))))


def document(parts: Sequence[str]) -> str:
    return "\n\n".join([_OPENING, *parts, "\\par\\exactnetend\n"])


def closed_off(body: str) -> str:
    """So that what follows is not taken for more of it."""
    return f"{body}\n\n\\nobreak\\vskip1ex\\hrule height 0.2pt\\bigskip"


def escaped(words: str, *, is_code: bool = False) -> str:
    r"""Text in ASCII, with nothing that TeX would act on or join.

    >>> print(escaped("Erdős: 5% of ε"), escaped("a--b", is_code=True))
    Erd{\H{o}}s: 5{\%} of {$\varepsilon$} a{\char45}{\char45}b
    """
    found = []
    for word in unicodedata.normalize("NFC", words).split(" "):
        joint = r"\penalty200{}" if len(word) > _LONGEST_WORD * (1 if is_code else 2) else ""
        pieces = [_character(character, is_code) for character in word]
        found.append(joint.join("".join(pieces[i : i + 4]) for i in range(0, len(pieces), 4)))
    # Two of these in a row would become one other sign.
    return re.sub(r"([-',])(?=\1[^}]|\1$)", r"\1{}", (r"\ " if is_code else " ").join(found))


def _character(character: str, is_code: bool) -> str:
    if character.isascii():
        if (
            character.isalnum()
            or character in ".,:;()/=+*@!?"
            or (character in "-'" and not is_code)
        ):
            return character
        if character in _TEXT and not is_code:
            return f"{{{_TEXT[character]}}}"
        if character in _UPRIGHT:
            return rf"{{\usefont{{OT1}}{{cmtt}}{{m}}{{n}}\char{_UPRIGHT[character]}}}"
        font = "" if is_code else r"\ttfamily"  # the one font that has all of ASCII
        return rf"{{{font}\char{ord(character)}}}"
    if character in _MATH:
        return f"{{$\\{_MATH[character]}$}}"
    if character in _TEXT:
        return rf"{{\rmfamily{{}}{_TEXT[character]}}}"
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        letter = r"\i" if base == "i" and marks[0] != "\u0327" else base
        font = r"\rmfamily" if is_code else ""
        return f"{{{font}\\{_ACCENTS[marks[0]]}{{{letter}}}}}"
    kind, _, _ = unicodedata.decomposition(character).partition(" ")
    if kind in ("<super>", "<sub>"):
        plain = escaped(unicodedata.normalize("NFKC", character))
        return rf"{{${'^' if kind == '<super>' else '_'}{{\mbox{{\scriptsize {plain}}}}}$}}"
    return rf"{{[}}U+{ord(character):04X}{{]}}\allowbreak{{}}"


def _math(tex: str) -> str:
    """The formula is ours, and the letters of its names are Latin or Greek."""
    tex = "".join(f"{{\\{_MATH[c]}}}" if c in _MATH else c for c in tex)
    return tex.replace(r"\quad", r"\penalty0\quad").replace(r",\ ", r",\penalty300\ ")


def _blocks(parent: SyntaxTreeNode) -> Iterator[str]:
    for node in parent.children:
        match node.type:
            case "heading":
                yield f"\\{_HEADINGS.get(node.tag, 'paragraph')}*{{{_inline(node)}}}"
            case "fence" if node.info == "math":
                yield rf"\exactnetformula{{{_math(node.content.strip())}}}"
            case "fence":
                lines = (escaped(line, is_code=True) for line in node.content.splitlines())
                body = "\n".join(rf"\strut {line}\par" for line in lines)
                yield f"{{\\small\\ttfamily\\raggedright\\parskip=0pt\\leftskip=1em\n{body}}}"
            case "bullet_list":
                items = (rf"\item[$\bullet$] {' '.join(_blocks(item))}" for item in node.children)
                yield "\n".join(
                    [r"\begin{itemize}\raggedright\itemsep=0pt", *items, r"\end{itemize}"]
                )
            case "table":
                yield _table([row.children for part in node.children for row in part.children])
            case _:
                body = _VERDICT.sub(lambda m: rf"\textbf{{{m[1].capitalize()}.}}", _inline(node))
                is_note = any(
                    str(n.attrs.get("href")).endswith(".json") for n in node.children[0].children
                )
                yield rf"{{\footnotesize\raggedright {body}\par}}" if is_note else body


def _table(rows: Sequence[Sequence[SyntaxTreeNode]]) -> str:
    """Row by row, so that a page can end between any two."""
    cells = [[_inline(cell) for cell in row] for row in rows]
    columns = zip(*([len(cell.children[0].content) for cell in row] for row in rows), strict=True)
    widths = [min(max(column), 40) + 6 for column in columns]
    shares = [(0.99 - 0.02 * len(widths)) * width / max(sum(widths), 60) for width in widths]
    head, *body = (
        "".join(
            rf"\exactnetcell{{{share:.3f}}}{{{cell}}}"
            for share, cell in zip(shares, row, strict=True)
        )
        + r"\hfill\mbox{}\par"
        for row in cells
    )
    lines = [r"{\small\parskip=0pt\medskip", rf"{{\bfseries {head}}}\exactnetrule", *body]
    return "\n".join([*lines, r"\medskip}"])


def _inline(parent: SyntaxTreeNode) -> str:
    pieces = []
    for node in parent.children:
        match node.type:
            case "text" | "softbreak":
                words = escaped(node.content if node.type == "text" else " ")
                pieces.append(re.sub(r"(.{80,}?) ", "\\1\n", words))  # TeX reads a line at a time
            case "code_inline":
                pieces.append(rf"\texttt{{{escaped(node.content, is_code=True)}}}")
            case "math_inline":
                pieces.append(f"${_math(node.content)}$")
            case "strong" | "em":
                pieces.append(
                    f"\\{'textbf' if node.type == 'strong' else 'emph'}{{{_inline(node)}}}"
                )
            case _:
                pieces.append(_inline(node))
    return "".join(pieces)
