"""`exactnet verify`. It loads no prover."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..errors import BadInput, InvalidCertificate, OutOfTime
from ..report.wording import tally, verdict
from ..result import Result
from ..result import verify as replay_file
from .certificates import announce, find_certificates
from .detail import described, detail
from .names import Names, readable
from .progress import Progress
from .status import Status, overall
from .summary import summary
from .terminal import complain, emit, say, wrap

if TYPE_CHECKING:
    from ..network.network import Network


class Replayed(NamedTuple):
    result: Result
    roles: list[str]  # of the network that was asked about


Outcome = Replayed | BadInput | InvalidCertificate | OutOfTime


def verify(
    arguments: Sequence[str],
    network_file: str | None,
    expected: str | None,
    timeout: float | None,
    as_json: bool,
) -> Status:
    network, names = None, {}
    if network_file is not None:
        from ..formats.load import load

        network = load(network_file)
        names = {network.flat.digest: network_file}
    paths, statuses = find_certificates(arguments)
    valid: dict[Path, Replayed] = {}
    with Progress("replaying", len(paths)) as progress:
        for path in paths:
            outcome = _replay_within(partial(_replay, path, network, network_file), timeout)
            progress.done += 1
            with progress.paused():
                statuses.add(_announce(path, outcome, expected, as_json))
            if isinstance(outcome, Replayed):
                valid[path] = outcome
    if valid and not as_json:
        if len(paths) == 1:
            result, roles = valid[paths[0]]
            about = f", and {network_file} is {' and '.join(roles)}" if roles else ""
            say(*detail(result, names), "", *wrap(f"The certificate is valid{about}."))
        else:
            _summarise(valid, names, network_file)
            counts = ", ".join(tally([result for result, _ in valid.values()]))
            say(*wrap(f"{len(valid)} of {len(paths)} certificates are valid: {counts}."))
    return overall(statuses)


def _replay(path: Path, network: Network | None, network_file: str | None) -> Outcome:
    try:
        result = replay_file(path)
    except (BadInput, InvalidCertificate) as error:
        return error
    roles = [] if network is None else result.roles(network)
    if network is not None and not roles:
        return InvalidCertificate(f"it is not about the network in {network_file}")
    # Kept whole, the results of a large folder would fill the memory.
    return Replayed(replace(result, certificate=None, finding=None), roles)


def _replay_within(replay: Callable[[], Outcome], timeout: float | None) -> Outcome:
    if timeout is None:
        return replay()
    from ..runner.processes import Died, within

    try:
        return within(replay, timeout)
    except Died as death:
        return OutOfTime(str(death))
    except TimeoutError:
        return OutOfTime(f"its replay ran out of time after {timeout:g} s")


def _announce(path: Path, outcome: Outcome, expected: str | None, as_json: bool) -> Status:
    if isinstance(outcome, BadInput):
        complain(str(outcome))
        return Status.BAD_INPUT
    if isinstance(outcome, OutOfTime):
        complain(f"{path} is not known to be valid: {outcome}")
        if as_json:
            emit({"certificate": str(path), "valid": None, "reason": str(outcome)})
        return Status.UNKNOWN
    if isinstance(outcome, InvalidCertificate):
        return announce(path, outcome, as_json)
    announce(path, outcome.result, as_json, {"roles": outcome.roles} if outcome.roles else {})
    if expected in (None, outcome.result.verdict):
        return Status.OK
    complain(f"{path} is valid, but its verdict is {outcome.result.verdict}")
    return Status.REFUTED


def _summarise(valid: dict[Path, Replayed], names: Names, network_file: str | None) -> None:
    say(*summary([result for result, _ in valid.values()]), "")
    # A catalogue id fixes its statement. A user's own claim is whatever the certificate says.
    for path, (result, roles) in valid.items():
        own = (
            [result.statement, *described(result)]
            if result.id in ("error", "claim", "best")
            else []
        )
        notes = [*own, f"{network_file} is {' and '.join(roles)}."] if roles else own
        if notes:
            lines = [line for note in notes for line in wrap(readable(note, names), indent="  ")]
            say(f"{path}: {verdict(result)}", *lines, "")
