"""Python values as a statement's parameters, so that one reader checks them for every caller."""

from collections.abc import Mapping

from ..claims.claim import Claim
from ..errors import BadInput, as_bad_input
from ..kernel.graph import Graph
from ..network.coerce import is_sequence, to_list, to_rational
from ..network.network import Network
from ..network.sympy_text import expression_text, is_sympy
from ..reader.text import parameter
from ..statements.given import Given
from ..statements.replay import state


def parameter_text(name: str, value: object, graphs: dict[str, Graph]) -> str:
    """A network goes into `graphs`, and is named by its digest."""
    if isinstance(value, str):
        return value
    if isinstance(value, Network):
        graphs[value.flat.digest] = value.flat
        return value.flat.digest
    if is_sympy(value) and name != "bits":
        return expression_text(value)
    if is_sequence(value):
        items = to_list(value, name)
        if name == "bits":
            return "".join(str(int(item)) if item in (0, 1) else str(item) for item in items)
        return "; ".join(parameter_text(name, item, graphs) for item in items)
    if name == "bits":
        raise BadInput("bits must be a string, so that its leading zeros are kept")
    if callable(value):
        raise BadInput(f'{name} is a Python function; give an expression, such as "exp(x)"')
    return str(to_rational(value))


def stated(result_id: str, parameters: Mapping[str, object]) -> tuple[Given, Claim]:
    graphs: dict[str, Graph] = {}
    texts = {name: parameter_text(name, value, graphs) for name, value in parameters.items()}
    with as_bad_input():
        given = Given({name: parameter(name, text) for name, text in texts.items()}, graphs)
        claim = state(result_id, given)
    if claim.scope != "instance":
        raise BadInput("a network needs definite sizes, not all")
    return given, claim
