"""Questions put to z3. An answer is None if z3 gives up."""

import z3


def real(value):
    return z3.Q(int(value.numerator), int(value.denominator))


def satisfiable(*constraints):
    solver = z3.Solver()
    solver.set("rlimit", 2_000_000)
    solver.add(*constraints)
    answer = solver.check()
    return None if answer == z3.unknown else answer == z3.sat


def _floor(z):
    return z3.ToReal(z3.ToInt(z))


def _output(graph, inputs):
    values = list(inputs)
    for node in graph.nodes[graph.inputs :]:
        z = sum((real(weight) * values[parent] for parent, weight in node.edges), real(node.bias))
        activations = {
            "identity": z,
            "relu": z3.If(z > 0, z, 0),
            "floor": _floor(z),
            "ceil": -_floor(-z),
            "trunc": z3.If(z > 0, _floor(z), -_floor(-z)),
        }
        values.append(activations[node.activation])
    return values[graph.outputs[0]]


def error_can_pass(first, second, box, bound):
    """Whether two piecewise affine networks differ by more than `bound` somewhere on the box."""
    x = z3.RealVector("x", len(box))
    inside = [z3.And(real(a) <= z, z <= real(b)) for z, (a, b) in zip(x, box, strict=True)]
    error = _output(first, x) - _output(second, x)
    return satisfiable(*inside, z3.Or(error > real(bound), -error > real(bound)))
