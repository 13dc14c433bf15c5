"""Running coqc on an exported file, and auditing what its theorem assumes."""

import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from ..errors import BadInput, OutOfTime

# The first three build the real numbers. The last is the excluded middle.
STANDARD_AXIOMS = frozenset(
    (
        "ClassicalDedekindReals.sig_forall_dec",
        "ClassicalDedekindReals.sig_not_dec",
        "FunctionalExtensionality.functional_extensionality_dep",
        "Classical_Prop.classic",
    )
)
_MISSING = (
    "--check needs Coq, and coqc is not on the PATH. On Debian or Ubuntu, run `apt install coq`; "
    "or see https://coq.inria.fr/download. Writing the file with -o needs no Coq"
)
_NO_INTERVAL = (
    "this claim has smooth functions, so --check needs Coq's library Interval. On Debian or "
    "Ubuntu, run `apt install libcoq-interval`; with opam, `opam install coq-interval`"
)


class Refused(Exception):
    """Coq does not accept the file, or its theorem rests on a further axiom."""


def require_coq() -> str:
    if (program := shutil.which("coqc")) is None:
        raise BadInput(_MISSING)
    return program


def check(
    text: str, verdict: str, timeout: float | None = None, options: Sequence[str] = ()
) -> list[str]:
    """The axioms that the theorem rests on. A second file asks, so the first cannot mislead."""
    theorem, stated = (
        ("holds", "Lemma.claim") if verdict == "proved" else ("fails", "~ Lemma.claim")
    )
    audit = f"Require Lemma.\nDefinition it : {stated} := Lemma.{theorem}.\nPrint Assumptions it.\n"
    deadline = None if timeout is None else time.monotonic() + timeout
    with tempfile.TemporaryDirectory() as folder:
        _compile(Path(folder, "Lemma.v"), text, deadline, options)
        report = _compile(Path(folder, "Audit.v"), audit, deadline, options)
    axioms = re.findall(r"^\S+", report.removeprefix("Axioms:\n"), re.MULTILINE)
    if further := sorted(set(axioms) - STANDARD_AXIOMS):
        raise Refused(f"the theorem assumes {', '.join(further)}")
    return sorted(axioms)


def _compile(path: Path, text: str, deadline: float | None, options: Sequence[str]) -> str:
    path.write_text(text, "utf-8")
    try:
        run = subprocess.run(
            [require_coq(), "-q", "-noglob", *options, path.name],
            cwd=path.parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=deadline and max(deadline - time.monotonic(), 0),
        )
    except subprocess.TimeoutExpired:
        raise OutOfTime("coqc ran out of time") from None
    if run.returncode and "Cannot find a physical path" in run.stderr and "Interval" in run.stderr:
        raise BadInput(_NO_INTERVAL)
    if run.returncode:
        reason = " ".join(run.stderr.rpartition("Error:")[2].split())[-300:]
        raise Refused(reason or f"coqc stopped with status {run.returncode}")
    return run.stdout
