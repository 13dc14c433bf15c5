"""`exactnet verify`. It loads no prover."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import BadInput, InvalidCertificate
from ..result import Result
from ..result import verify as replay_file
from .certificates import announce, find_certificates
from .detail import detail
from .names import Names, readable
from .progress import Progress
from .status import Status, overall
from .summary import summary, tally
from .terminal import complain, say, wrap

if TYPE_CHECKING:
    from ..network.network import Network


def verify(arguments: Sequence[str], network_file: str | None, as_json: bool) -> Status:
    network, names = None, {}
    if network_file is not None:
        from ..formats.load import load

        network = load(network_file)
        names = {network.flat.digest: network_file}
    paths, statuses = find_certificates(arguments)
    valid: dict[Path, Result] = {}
    with Progress("replaying", len(paths)) as progress:
        for path in paths:
            replayed = _replay(path, network, network_file)
            progress.done += 1
            with progress.paused():
                if isinstance(replayed, BadInput):
                    complain(str(replayed))
                    statuses.add(Status.BAD_INPUT)
                else:
                    statuses.add(announce(path, replayed, as_json))
            if isinstance(replayed, Result):
                valid[path] = replayed
    if valid and not as_json:
        about = "" if network_file is None else f" and about {network_file}"
        if len(paths) == 1:
            say(*detail(valid[paths[0]], names), "", *wrap(f"The certificate is valid{about}."))
        else:
            _summarise(valid, names)
            counts = ", ".join(tally(list(valid.values())))
            say(*wrap(f"{len(valid)} of {len(paths)} certificates are valid{about}: {counts}."))
    return overall(statuses)


def _replay(
    path: Path, network: Network | None, network_file: str | None
) -> Result | BadInput | InvalidCertificate:
    try:
        result = replay_file(path)
    except (BadInput, InvalidCertificate) as error:
        return error
    if network is not None and not result.is_about(network):
        return InvalidCertificate(f"it is not about the network in {network_file}")
    return replace(result, certificate=None, finding=None)  # a large folder would fill the memory


def _summarise(valid: dict[Path, Result], names: Names) -> None:
    say(*summary(list(valid.values())), "")
    # A catalogue id fixes its statement. A user's own claim is whatever the certificate says.
    for path, result in valid.items():
        if result.id == "error":
            claim = wrap(readable(result.statement, names), indent="  ")
            say(f"{path}: {result.verdict}", *claim, "")
