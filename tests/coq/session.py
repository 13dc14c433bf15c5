"""A running coqtop, with the compiled proofs loaded."""

import os
import re
import select
import subprocess
from pathlib import Path

PROOFS = Path(__file__).parents[2] / "proofs" / "coq"
PATIENCE = 120  # seconds, for one sentence

# A name, or a name applied to arguments.
Tree = str | tuple["Tree", ...]


class CoqError(Exception):
    """Coq refused a sentence."""


def statement_names() -> list[str]:
    text = (PROOFS / "Statements.v").read_text()
    return re.findall(r"^Definition (\w+) : Prop :=", text, re.MULTILINE)


class Session:
    def __init__(self) -> None:
        command = ["coqtop", "-q", "-emacs", "-Q", ".", "Exactnet"]
        self._process = subprocess.Popen(
            command,
            cwd=PROOFS,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self._answer()
        self.run("From Exactnet Require Import Theorems")
        self.run("Unset Printing Notations")
        for setting in ("Silent", "Printing Raw Literals", "Printing Depth 1000000"):
            self.run(f"Set {setting}")

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()

    def run(self, sentence: str) -> str:
        """Send one sentence, without its full stop, and return what Coq prints."""
        self._process.stdin.write(f"{' '.join(sentence.split())}.\n".encode())
        self._process.stdin.flush()
        answer = self._answer()
        if "Error:" in answer:
            raise CoqError(answer[answer.index("Error:") :])
        return answer

    def prove(self, goal: str, tactic: str) -> None:
        """Raises CoqError unless the tactic proves the goal, and Coq's kernel accepts the proof."""
        self.run(f"Goal {goal}")
        try:
            self.run(tactic)
            self.run("Qed")
        except CoqError:
            self.run("Abort")
            raise

    def normal_form(self, expression: str, folded: list[str]) -> Tree:
        """Unfold and compute everything but the `folded` names, and drop the leading binders."""
        answer = self.run(f"Eval cbv -[{' '.join(folded)}] in ({expression})")
        value = answer[answer.index("=") + 1 : answer.rindex("\n     :")]
        return _parse(re.sub(r"^\s*fun [^=]*=>", "", value))

    def _answer(self) -> str:
        text, pipe = b"", self._process.stdout.fileno()
        while not text.endswith(b"</prompt>"):
            if not select.select([pipe], [], [], PATIENCE)[0]:
                self._process.kill()
                raise TimeoutError("coqtop did not answer")
            more = os.read(pipe, 1 << 16)
            if not more:
                raise EOFError(f"coqtop stopped: {text.decode()}")
            text += more
        return text[: text.rindex(b"<prompt>")].decode()


def _parse(text: str) -> Tree:
    """Applications in prefix form. Module paths and scope marks are dropped."""
    stack: list[list[Tree]] = [[]]
    for token in re.findall(r"[()]|[^\s()]+", re.sub(r"%\w+", "", text)):
        if token == "(":
            stack.append([])
        elif token == ")":
            closed = stack.pop()
            stack[-1].append(closed[0] if len(closed) == 1 else tuple(closed))
        else:
            stack[-1].append(token.rpartition(".")[2])
    (top,) = stack
    return top[0] if len(top) == 1 else tuple(top)
