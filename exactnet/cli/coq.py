"""`exactnet coq`."""

import re
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from ..coq import coqc
from ..coq.errors import NotCovered
from ..coq.export import export
from ..errors import BadInput, InvalidCertificate, OutOfTime
from ..outputs import Kind, Seal, reserved, write
from ..result import verify
from .certificates import announce, find_certificates
from .status import Status, overall
from .terminal import complain, emit, say

_SEAL = Seal("coq", "(* {} *)")
_KIND = Kind("Coq file", _SEAL.is_on)


def coq(
    arguments: Sequence[str], out: Path | None, check: bool, timeout: float | None, as_json: bool
) -> Status:
    if not (out or check):
        raise BadInput("give -o FILE.v to write the file, or --check to run Coq on it")
    if timeout is not None and not (check and 0 < timeout < 10**8):
        raise BadInput("--timeout is a positive number of seconds for coqc, and goes with --check")
    if out and not re.fullmatch(r"[A-Za-z]\w*\.v", out.name, re.ASCII):
        raise BadInput(
            f"Coq takes no file called {out.name}; use letters, digits and _, as in Lemma.v"
        )
    if check:
        coqc.require_coq()
    paths, statuses = find_certificates(arguments)
    if out and len(paths) + len(statuses) > 1:
        raise BadInput("a Coq file holds one certificate; give one, or --check without -o")
    with reserved(out, _KIND, inputs=paths) if out else nullcontext():
        for path in paths:
            try:
                statuses.add(_export(path, out, check, timeout, as_json))
            except BadInput as error:
                complain(str(error))
                statuses.add(Status.BAD_INPUT)
            except InvalidCertificate as error:
                statuses.add(announce(path, error, as_json))
    return overall(statuses)


def _export(
    path: Path, out: Path | None, check: bool, timeout: float | None, as_json: bool
) -> Status:
    result = verify(path)
    if result.finding is None or result.certificate is None:
        raise InvalidCertificate("it has no verdict")
    theorem = "holds : claim" if result.verdict == "proved" else "fails : ~ claim"
    status, reason, axioms, is_exported = Status.OK, None, None, False
    try:
        text, is_exported = export(result.finding, result.certificate), True
        if out:
            write(out, _SEAL.added_to(text.encode()), _KIND)
        axioms = coqc.check(text, result.verdict, timeout) if check else None
    except NotCovered as cause:
        status, reason = Status.UNKNOWN, f"not exported: Coq's checker does not cover {cause}"
    except OutOfTime:
        status, reason = Status.UNKNOWN, f"not checked: coqc ran out of time after {timeout:g} s"
    except coqc.Refused as error:
        status, reason = Status.INVALID, f"refused by Coq: {error}"
    if reason:
        complain(f"{path} is {reason}")
    if as_json:
        emit(
            {
                "certificate": str(path),
                "valid": True,
                "verdict": result.verdict,
                "exported": is_exported,
                "file": str(out) if out and is_exported else None,
                "checked": axioms is not None,
                "axioms": axioms,
                "reason": reason,
            }
        )
    elif not reason:
        done = [f"Wrote {out}." if out else f"{path}:"]
        if check:
            done.append(f"Coq accepts `Theorem {theorem}`, on the standard axioms.")
        else:
            done.append(f"It ends with `Theorem {theorem}`; check it with coqc.")
        say(" ".join(done))
    return status
