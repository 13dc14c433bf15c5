"""Lemma 3.2 for every string, against z3."""

from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

import exactnet as en
from exactnet.constructions.extraction import stages

from .timing import Row, require_agreement, timed

_PATIENCE_MS = 60_000


def _ours(N: int, L: int) -> float:
    def check() -> str:
        stages.cache_clear()
        return en.check("floor-relu/lemma-3.2", N=N, L=L).verdict

    time, verdict = timed(check)
    require_agreement(verdict == "proved", "Lemma 3.2")
    return time


def _z3_proves(network: en.Network, count: int, *, by_index: bool) -> bool:
    """With a 0/1 integer for each bit, and the index symbolic or else one query for each."""
    import z3

    bits = [z3.Int(f"b{i}") for i in range(1, count + 1)]
    string = z3.Sum([z3.ToReal(bit) / 2**i for i, bit in enumerate(bits, 1)])
    for index in [z3.IntVal(i) for i in range(1, count + 1)] if by_index else [z3.Int("m")]:
        values: list[Any] = [string, z3.ToReal(index)]
        for node in network.flat.nodes[2:]:
            z = z3.RealVal(str(node.bias)) + sum(
                z3.RealVal(str(w)) * values[p] for p, w in node.edges
            )
            gates = {"relu": z3.If(z > 0, z, 0), "floor": z3.ToReal(z3.ToInt(z)), "identity": z}
            values.append(z3.simplify(gates[node.activation]))
        solver = z3.Solver()
        solver.set(timeout=_PATIENCE_MS)
        solver.add(*(z3.And(bit >= 0, bit <= 1) for bit in bits))
        solver.add(
            z3.Or([z3.And(index == i, values[-1] != z3.ToReal(b)) for i, b in enumerate(bits, 1)])
        )
        outcome = solver.check()
        require_agreement(outcome != z3.sat, "Lemma 3.2")
        if outcome != z3.unsat:
            return False
    return True


def every_string() -> Iterator[Row]:
    large = _ours(2, 20)
    if find_spec("z3") is None:
        yield Row(
            "Lemma 3.2, all strings of 2^20 bits", "z3", large, None, "skipped: not installed"
        )
        return
    for N, L in ((3, 2), (2, 4)):
        network, count, times = en.constructions.bit_extractor(N, L), N**L, {}
        for name, by_index in (("a query for each index", True), ("one query", False)):
            if by_index or count <= 9:
                time, done = timed(
                    lambda n=network, c=count, b=by_index: _z3_proves(n, c, by_index=b), 3
                )
                times |= {name: time} if done else {}
        best = min(times, key=times.__getitem__, default="no answer within 60 s")
        if count == 9:
            yield Row(
                "Lemma 3.2, all strings of 2^20 bits", "z3 on 9 bits", large, times.get(best), best
            )
        yield Row(
            f"Lemma 3.2, all strings of {count} bits", "z3", _ours(N, L), times.get(best), best
        )
