"""The commands and their arguments. Each imports its code when run, so that start-up is quick."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Literal

import click
from click import argument, option

from ..errors import BadInput
from .commands import Group
from .status import Status

# For commands whose arguments may start with a minus sign, as -1/3 and -x^2 do.
_SIGNED = {"ignore_unknown_options": True}

_json = option("--json", "as_json", is_flag=True, help="Print one JSON object per line.")
_out = option(
    "--out",
    type=Path,
    default="certificates",
    show_default=True,
    metavar="DIR",
    help="Where certificates and reports go.",
)
_timeout = option(
    "--timeout", type=float, metavar="SECONDS", help="Give up on each after this long."
)
_verbose = option(
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=lambda _, __, is_given: _show_trace() if is_given else None,
    help="Show each goal and each attempt at it, on standard error.",
)
_jobs = option("--jobs", type=int, metavar="N", help="Processes to use.  [default: one per core]")
_certificates = argument("paths", nargs=-1, required=True, metavar="CERTIFICATE|DIR...")


@click.group(cls=Group, invoke_without_command=True)
@click.version_option(package_name="exactnet", message="exactnet %(version)s")
@click.pass_context
def app(context: click.Context) -> None:
    """Prove or refute claims about networks exactly, for every input.

    Start with prove for a claim, error for an approximation, or report for a paper's file of
    claims. COMMAND --help has examples.

    \b
    Exit codes: 0 proved, 1 refuted, 2 bad input, 3 unknown,
    4 invalid certificate.
    """
    if context.invoked_subcommand is None:
        click.echo(context.get_help(), err=True)
        context.exit(Status.BAD_INPUT)


@app.command("prove", context_settings=_SIGNED)
@argument("source", metavar="CLAIM|FILE")
@argument("names", nargs=-1, metavar="[NAME]...")
@option("--network", "networks", multiple=True, metavar="NAME=FILE", help="A network, by name.")
@_out
@_jobs
@_timeout
@option("--result", type=Path, metavar="FILE", help="For VNN-LIB: write the competition's result.")
@_verbose
@_json
def _prove(
    source: str,
    names: Sequence[str],
    networks: Sequence[str],
    out: Path,
    jobs: int | None,
    timeout: float | None,
    result: Path | None,
    as_json: bool,
) -> Status:
    """Prove or refute your own claims.

    Give a claim in quotes, a .claims file and perhaps the names of some of its claims, a .vnnlib
    file, or a .csv of instances.

    \b
    exactnet prove "forall x, y in R: max(x, y) = y + relu(x - y)"
    exactnet prove "forall x in [0,1]: f(x) <= 1" --network f=net.onnx
    exactnet prove "forall n in 0..inf: sum(k in 1..n: k) = n*(n+1)/2"
    exactnet prove paper.claims
    exactnet prove property.vnnlib --network model.onnx
    exactnet prove instances.csv

    A .claims file has an entry on each line:

    \b
    let T(t) = 2*relu(t) - 4*relu(t - 1/2)
    claim stays: forall m in 0..inf, x in [0,1]: 0 <= iterate(T, m)(x) <= 1
    claim bent: forall g in polynomials(1):
        sup(x in [0,1]: abs(T(x) - g(x))) >= 1/2
    """
    from .prove import prove
    from .result_file import answering

    with answering(result, [source, *(network.split("=", 1)[-1] for network in networks)]):
        _refuse_options(source, *names)
        return prove(source, names, networks, out, jobs, timeout, result, as_json)


@app.command("list")
@_json
def _list(as_json: bool) -> Status:
    """Show every result, with its parameters and their defaults."""
    from .listing import list_results

    return list_results(as_json)


@app.command("check")
@argument("ids", nargs=-1, metavar="[ID]...")
@option(
    "-p",
    "--parameter",
    "parameters",
    multiple=True,
    metavar="NAME=VALUE",
    help="Set a parameter. r=3..200 and N=2,3,5 sweep an integer one.",
)
@option("--network", metavar="FILE", help="Check this network in place of ours.")
@_out
@_jobs
@_timeout
@option("--scheduler", metavar="ADDRESS", help="Search on this Dask cluster.")
@_verbose
@_json
def _check(
    ids: Sequence[str],
    parameters: Sequence[str],
    network: str | None,
    out: Path,
    jobs: int | None,
    timeout: float | None,
    scheduler: str | None,
    as_json: bool,
) -> Status:
    """Prove or refute results of the catalogue.

    An ID is a result or a paper. None means the whole catalogue.

    \b
    exactnet check floor-relu/lemma-3.2 -p N=3 -p L=2
    exactnet check rational/newman -p r=3..200
    """
    from .check import check

    return check(ids, parameters, network, out, jobs, timeout, scheduler, as_json)


@app.command("verify")
@_certificates
@option("--network", metavar="FILE", help="Confirm that they hold this network.")
@option(
    "--expect",
    type=click.Choice(["proved", "refuted"]),
    help="Exit with 1 if a valid certificate has another verdict.",
)
@_timeout
@_json
def _verify(
    paths: Sequence[str],
    network: str | None,
    expect: str | None,
    timeout: float | None,
    as_json: bool,
) -> Status:
    """Replay certificates.

    A folder is searched for *.json. Exits with 0 if every certificate is valid, whether it proves
    or refutes its claim.
    """
    from .verify import verify

    return verify(paths, network, expect, timeout, as_json)


@app.command("coq")
@_certificates
@option("-o", "--out", type=Path, metavar="FILE.v", help="Where the Coq file goes.")
@option("--check", is_flag=True, help="Run coqc on each, and audit its axioms.")
@_timeout
@_json
def _coq(
    paths: Sequence[str], out: Path | None, check: bool, timeout: float | None, as_json: bool
) -> Status:
    """Write a certificate as a theorem that Coq checks.

    The file stands alone, and its theorem states the claim about the weights. Exits with 3, and
    writes nothing, if the certificate needs what the checker in Coq does not have.

    \b
    exactnet coq certificate.json -o Lemma.v
    exactnet coq certificates --check
    """
    from .coq import coq

    return coq(paths, out, check, timeout, as_json)


@app.command("report")
@argument("paths", nargs=-1, required=True, metavar="FILE.claims|CERTIFICATE|DIR...")
@option("--out", type=Path, required=True, metavar="DIR", help="Where the report goes.")
@option("--title", metavar="TEXT", help="The title.  [default: from the file's name]")
@option("--format", type=click.Choice(["html", "tex"]), help="A page, or an appendix in LaTeX.")
@option("--network", "networks", multiple=True, metavar="NAME=FILE", help="A network, by name.")
@_jobs
@_timeout
@_verbose
@_json
def _report(
    paths: Sequence[str],
    out: Path,
    title: str | None,
    format: Literal["html", "tex"] | None,
    networks: Sequence[str],
    jobs: int | None,
    timeout: float | None,
    as_json: bool,
) -> Status:
    """Write a report on a .claims file, or a site about certificates.

    A file's claims are proved or refuted, and all are listed in its order, with its definitions and
    comments. Exits with 0 whatever the verdicts, unless some input is bad or invalid.

    \b
    exactnet report paper.claims --out site --title "Lemmas of Section 3"
    exactnet report paper.claims --out site --format tex
    exactnet report certificates --out site
    """
    from .report import report

    return report(paths, out, title, format, networks, jobs, timeout, as_json)


@app.command("eval", context_settings=_SIGNED)
@argument("network")
@argument("point", nargs=-1, metavar="[X]...")
@option("--points", metavar="FILE", help="A CSV or text file with one point per line.")
@option("--trace", is_flag=True, help="Print the value of every node.")
@option("--binary", is_flag=True, help="Print values in base 2.")
@_json
def _eval(
    network: str, point: Sequence[str], points: str | None, trace: bool, binary: bool, as_json: bool
) -> Status:
    """Print a network's exact outputs.

    NETWORK is a network file, a certificate, ONNX or GraphML. Give one number for each input:
    3, -1/3, 0.1, 2^-64, 0b0.1011 or pi/4.
    """
    from .networks import evaluate

    _refuse_options(network, *point)
    return evaluate(network, point, points, as_json, trace=trace, in_binary=binary)


@app.command("info")
@argument("network")
@_json
def _info(network: str, as_json: bool) -> Status:
    """Show a network's inputs, sizes and gates."""
    from .networks import describe

    return describe(network, as_json)


@app.command("error", context_settings=_SIGNED)
@argument("approximant")
@option("--target", required=True, metavar="TARGET", help="Likewise, a file or an expression.")
@option("--domain", required=True, metavar="DOMAIN", help="[-1,1], (0,inf), [0,1]x[0,pi], [0,1]^3.")
@option("--bound", metavar="EPS", help="Prove or refute that the error is at most this.")
@option("--relative", is_flag=True, help="Measure the error relative to the target.")
@option("--tolerance", metavar="WIDTH", help="The enclosure's relative width.  [default: 1e-6]")
@_timeout
@_out
@_verbose
@_json
def _error(
    approximant: str,
    target: str,
    domain: str,
    bound: str | None,
    relative: bool,
    tolerance: str | None,
    timeout: float | None,
    out: Path,
    as_json: bool,
) -> Status:
    """Certify the worst-case error of your own approximation.

    APPROXIMANT is a network file, or an expression.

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


@app.command("best", context_settings=_SIGNED)
@argument("target")
@option("--domain", required=True, metavar="DOMAIN", help="[-1,1], [0,inf), [-1,-0.1] U [0.1,1].")
@option("--among", required=True, metavar="CLASS", help="The class, as above.")
@option("--error", metavar="EPS", help="Find the least size of the class that reaches this error.")
@option("--relative", is_flag=True, help="Measure the error relative to the target.")
@option("--round", metavar="float32|float64", help="Give coefficients of this type.")
@option("--tolerance", metavar="WIDTH", help="The enclosure's relative width.  [default: 1e-6]")
@option("--save", type=Path, metavar="FILE", help="Write the approximant as a network.")
@_timeout
@_out
@_verbose
@_json
def _best(
    target: str,
    domain: str,
    among: str,
    error: str | None,
    relative: bool,
    round: str | None,
    tolerance: str | None,
    save: Path | None,
    timeout: float | None,
    out: Path,
    as_json: bool,
) -> Status:
    """Find a best approximation, and certify its error from both sides.

    TARGET is an expression in one variable, or a network file. CLASS is one of

    \b
      polynomials(8)              polynomials(powers=[1, 3, 5])
      rational_functions(5, 4)    piecewise(16, degree=2)
      relu_networks(size=3, depth=1)

    A rational function has no pole between the domain's ends, even in a gap.

    \b
    exactnet best "abs(x)" --domain "[-1,1]" --among "rational_functions(8, 8)"
    exactnet best "exp(x)" --domain "[0,1]" --among polynomials --error 2^-40
    """
    from ..request import best_request
    from .best import certify_best

    _refuse_options(target)
    request = partial(best_request, target, domain, among, error=error, relative=relative)
    request = partial(request, tolerance=tolerance, round=round)
    return certify_best(request, target, save, out, timeout, as_json)


def _show_trace() -> None:
    from ..runner.processes import show_trace

    show_trace()


def _refuse_options(*arguments: str) -> None:
    for text in arguments:
        if text.startswith("--"):
            raise BadInput(f"No such option: {text}; see --help")
