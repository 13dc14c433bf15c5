"""The commands and their arguments. Each imports its code when run, so that start-up is quick."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..errors import BadInput
from .status import Status
from .terminal import say

app = typer.Typer(add_completion=False, rich_markup_mode=None)

# For commands whose arguments may start with a minus sign, as -1/3 and -x^2 do.
_SIGNED = {"ignore_unknown_options": True}
_OUT = Path("certificates")

Json = Annotated[bool, Option("--json", help="Print one JSON object per line.")]
Out = Annotated[Path, Option("--out", metavar="DIR", help="Where certificates and reports go.")]
Timeout = Annotated[
    float | None, Option(metavar="SECONDS", help="Give up on a check after this long.")
]
Jobs = Annotated[int | None, Option(metavar="N", help="Processes to use.  [default: one per core]")]
Certificates = Annotated[
    list[str], Argument(metavar="CERTIFICATE|DIR...", help="A folder is searched for *.json.")
]
NetworkFile = Annotated[
    str, Argument(metavar="NETWORK", help="A network file, a certificate, ONNX or GraphML.")
]


class Expected(StrEnum):
    proved = "proved"
    refuted = "refuted"


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"exactnet {version('exactnet')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[
        bool, Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Prove or refute claims about networks exactly, for every input.

    \b
    Exit codes: 0 proved, 1 refuted, 2 bad input, 3 unknown,
    4 invalid certificate.
    """
    if context.invoked_subcommand is None:
        typer.echo(context.get_help(), err=True)
        raise typer.Exit(Status.BAD_INPUT)


@app.command("prove", context_settings=_SIGNED)
def _prove(
    source: Annotated[
        str,
        Argument(
            metavar="CLAIM|FILE",
            help="A claim in quotes, a .claims or .vnnlib file, or a .csv of instances.",
        ),
    ],
    names: Annotated[
        list[str] | None,
        Argument(metavar="NAME...", help="Which claims of the file. None means all."),
    ] = None,
    networks: Annotated[
        list[str] | None,
        Option("--network", metavar="NAME=FILE", help="A network that the claim names."),
    ] = None,
    out: Out = _OUT,
    jobs: Jobs = None,
    timeout: Timeout = None,
    result: Annotated[
        Path | None,
        Option(metavar="FILE", help="For VNN-LIB: write the competition's result file or table."),
    ] = None,
    as_json: Json = False,
) -> Status:
    """Prove or refute your own claims.

    \b
    exactnet prove "forall x, y in R: max(x, y) = y + relu(x - y)"
    exactnet prove "forall x in [0,1]: abs(f(x) - x^2) <= 2^-8" --network f=net.onnx
    exactnet prove paper.claims
    exactnet prove property.vnnlib --network model.onnx
    exactnet prove instances.csv
    """
    from .prove import prove

    _refuse_options(source, *names or [])
    return prove(source, names or [], networks or [], out, jobs, timeout, result, as_json)


@app.command("list")
def _list(as_json: Json = False) -> Status:
    """Show every result, with its parameters and their defaults."""
    from .listing import list_results

    return list_results(as_json)


@app.command("check")
def _check(
    ids: Annotated[
        list[str] | None,
        Argument(metavar="ID...", help="Results or papers. None means the whole catalogue."),
    ] = None,
    parameters: Annotated[
        list[str] | None,
        Option(
            "-p",
            "--parameter",
            metavar="NAME=VALUE",
            help="Set a parameter. r=3..200 and N=2,3,5 sweep an integer one.",
        ),
    ] = None,
    network: Annotated[
        str | None, Option(metavar="FILE", help="Check this network in place of ours.")
    ] = None,
    out: Out = _OUT,
    jobs: Jobs = None,
    timeout: Timeout = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Search on this Dask cluster.")
    ] = None,
    as_json: Json = False,
) -> Status:
    """Prove or refute results of the catalogue.

    \b
    exactnet check floor-relu/lemma-3.2 -p N=3 -p L=2
    exactnet check rational/newman -p r=3..200
    """
    from .check import check

    return check(ids or [], parameters or [], network, out, jobs, timeout, scheduler, as_json)


@app.command("verify")
def _verify(
    paths: Certificates,
    network: Annotated[
        str | None, Option(metavar="FILE", help="Confirm that they are about this network.")
    ] = None,
    expect: Annotated[
        Expected | None, Option(help="Exit with 1 if a valid certificate has another verdict.")
    ] = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="Give up on a certificate after this long.")
    ] = None,
    as_json: Json = False,
) -> Status:
    """Replay certificates.

    Exits with 0 if every one is valid, whether it proves or refutes its claim.
    """
    from .verify import verify

    return verify(paths, network, expect, timeout, as_json)


@app.command("report")
def _report(
    paths: Certificates,
    out: Annotated[Path, Option("--out", metavar="DIR", help="Where the site goes.")],
    as_json: Json = False,
) -> Status:
    """Replay certificates and write a static site about them."""
    from .report import report

    return report(paths, out, as_json)


@app.command("eval", context_settings=_SIGNED)
def _eval(
    network: NetworkFile,
    point: Annotated[
        list[str] | None,
        Argument(
            metavar="X...", help="One number per input: 3, -1/3, 0.1, 2^-64, 0b0.1011 or pi/4."
        ),
    ] = None,
    points: Annotated[
        str | None, Option(metavar="FILE", help="A CSV or text file with one point per line.")
    ] = None,
    trace: Annotated[bool, Option("--trace", help="Print the value of every node.")] = False,
    binary: Annotated[bool, Option("--binary", help="Print values in base 2.")] = False,
    as_json: Json = False,
) -> Status:
    """Print a network's exact outputs."""
    from .networks import evaluate

    _refuse_options(network, *point or [])
    return evaluate(network, point or [], points, as_json, trace=trace, in_binary=binary)


@app.command("info")
def _info(network: NetworkFile, as_json: Json = False) -> Status:
    """Show a network's inputs, sizes and gates."""
    from .networks import describe

    return describe(network, as_json)


@app.command("error", context_settings=_SIGNED)
def _error(
    approximant: Annotated[
        str,
        Argument(metavar="APPROXIMANT", help="A network file, or an expression."),
    ],
    target: Annotated[
        str, Option("--target", metavar="TARGET", help="Likewise, a file or an expression.")
    ],
    domain: Annotated[
        str, Option("--domain", metavar="DOMAIN", help="[-1,1], (0,inf), [0,1]x[0,pi] or [0,1]^3.")
    ],
    bound: Annotated[
        str | None, Option(metavar="EPS", help="Prove or refute that the error is at most this.")
    ] = None,
    relative: Annotated[
        bool, Option("--relative", help="Measure the error relative to the target.")
    ] = False,
    tolerance: Annotated[
        str | None,
        Option(metavar="WIDTH", help="The enclosure's relative width.  [default: 1e-6]"),
    ] = None,
    timeout: Timeout = None,
    out: Out = _OUT,
    as_json: Json = False,
) -> Status:
    """Certify the worst-case error of your own approximation.

    \b
    exactnet error "x - x^3/6" --target "sin(x)" --domain "[-1,1]"
    """
    from ..request import error_request
    from .error import certify_error

    _refuse_options(approximant)
    request = partial(
        error_request, approximant, target, domain, bound, relative=relative, tolerance=tolerance
    )
    typed = {"approximant": approximant, "target": target}
    return certify_error(request, typed, out, timeout, as_json)


def _refuse_options(*arguments: str) -> None:
    for argument in arguments:
        if argument.startswith("--"):
            raise BadInput(f"No such option: {argument}; see --help")
