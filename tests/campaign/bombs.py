"""Small certificates that ask for enormous work. Each must be refused, quickly."""

import json

from claims.support import claimed
from handwritten import P, cover, encode, error_certificate, proof, steps

HUGE, TINY = "0x1p60000000", "0x1p-60000000"
_ERROR = {"upper": "0"}  # so that the replay gets as far as the lemmas


def _with_proof(*items, **data):
    return error_certificate(
        "x", "x", "[0,1]", "proved", proof(*items, **{"error": _ERROR, **data})
    )


def _with_claim(approximant="x", domain="[0,1]", **parameters):
    return error_certificate(approximant, "0", domain, "proved", proof(error=_ERROR), **parameters)


def _with_network(nodes):
    document = json.loads(_with_claim())
    network = {"inputs": 1, "nodes": nodes, "outputs": [len(nodes)]}
    return encode(
        document | {"id": "rational/newman-network", "parameters": {"r": "9"}, "network": network}
    )


def _squaring(start):
    return steps([f"{start} >="], [], *(["combine", ">=", [[P("1"), k, k]]] for k in range(40)))


def _squared_rows(start):
    return [["relu", P(start)], *(["product", P(f"t{k}"), P(f"t{k}")] for k in range(40))]


def _large_instances():
    lemmas = [steps([], ["x0^2 + 2*x0 + 1 >="], ["square", P("x0 + 1")])]
    return [*lemmas, steps([], [], *[["use", 0, [P("t0^300 + x0^7 + x1")]]] * 50)]


def _splits(depth):
    inner = []
    for k in range(depth):
        inner = [["split", P(f"x{k}"), [], inner, []]]
    return steps([], [], *inner)


def _chain(move):
    rows = [["sin", P(f"t{k - 1} + x0" if k else "x0")] for k in range(200)]
    return [*rows, cover(["real 0 1/9"], ["t199 + 2 >="], move)]


def _with_claim_of_limit():
    target = "(sin(tan(x))^2 + cos(tan(x))^2 - 1)/x^200"
    return error_certificate("0", target, "[0,1]", "proved", proof(error=_ERROR), limits="0")


def _smooth(count, move=("enclose", 60, 64, [""])):
    total = " + ".join(f"x{i}" for i in range(count))
    rows = [["sin", P(total)], ["exp", P("t0")], ["sin", P("t1")]]
    return [*rows, cover(["real 0 1"] * count, ["t2 + 2 >="], list(move))]


def _slopes():
    rows = [["sin", P("x0")], *(["sin", P(f"t{k}^2 + x0*t{k}")] for k in range(6))]
    return [*rows, cover(["real 0 1"], ["t6 + 2 >="], *[["slope", 0, 1]] * 40)]


def _tower(first, each, count, last):
    """A claim after definitions. In each, {1} is its own name and {0} that of the one before."""
    texts = [first, *(each.format(f"f{k}", f"f{k + 1}") for k in range(count))]
    return claimed("; ".join([*texts, last.format(f"f{count}")]), "proved")


def _recursions():
    start, every = "let f0(n) = n", "forall n in 0..inf: {}(n) >= 0"
    both = "let {1}(0) = {0}(0); let {1}(n+1) = {0}(n) + {0}(n + 1) + {1}(n)"
    wide = "let g(0, x) = x; let g(m+1, x) = sum(k in 1..9000: g(m, x + k))"
    doubling = "let g(0, x) = x; let g(m+1, x) = g(m, 2*x) + g(m, 2*x + 1)"
    return {
        "sums of sums, written out": _tower(
            start, "let {1}(n) = sum(k in 1..n: {0}(k + n))", 12, "{}(9) >= 0"
        ),
        "sums of sums, as gates": _tower(
            start, "let {1}(n) = sum(k in 1..n: {0}(k) + {0}(k + 1))", 19, every
        ),
        "sums that are read again after a refusal": _tower(
            "let f0(n, c) = [1][n]",
            "let {1}(n, c) = sum(k in 1..n: c + {0}(k, 1))",
            19,
            "forall n in 0..inf: {}(n, 1) >= 0",
        ),
        "recursions on recursions": _tower(start, both, 19, "{}(60000) >= 0"),
        "iterates of iterates": _tower(
            start, "let {1}(n) = iterate({0}, floor(n))(n + 1) + {0}(2*n)", 14, every
        ),
        "choices between calls": _tower(
            start, "let {1}(n) = where(n > 1, {0}(n + 1), 1/{0}(2*n))", 15, every
        ),
        "a recursion that branches": claimed(f"{doubling}; g(60, 1) >= 0", "proved"),
        "a recursion that squares": claimed(
            "let g(0) = 5/3; let g(m+1) = g(m)^2; g(60) >= 0", "proved"
        ),
        "a step with many calls": claimed(f"{wide}; g(9, 0) >= 0", "proved"),
        "many long factorials": claimed("sum(k in 1..60000: factorial(k)) >= 0", "proved"),
    }


def _layouts():
    start, size = "let f0(m, x) = relu(x)", "network F(m)(x) = {}(m, x); size(F(3)) <= 1"
    loop = "let {1}(0, x) = x; let {1}(m+1, x) = {0}(3, {1}(m, x)) + {0}(3, x - {1}(m, x))"
    fan = "let {1}(m, x) = sum(k in 1..m: {0}(m, x + k) + {0}(m, k - x))"
    chain = "let g(0, x) = x; let g(m+1, x) = relu(1 - g(m, x)); network F(x) = "
    return {
        "loops within loops": _tower(start, loop, 19, size),
        "parallel sums within sums": _tower(start, fan, 19, size),
        "a layout of many layers": claimed(f"{chain}g(20000, x); 1 = 1", "proved"),
        "a layout that carries every layer": claimed(
            f"{chain}sum(k in 1..3000: relu(g(3000, x) - g(k, x))); 1 = 1", "proved"
        ),
        "a layout for each of many sizes": claimed(
            f"{chain}g(99, x); forall n in 1..9999: size(F) <= 999 + bit(1, 0, n)",
            "proved",
        ),
    }


def _alternations():
    def over(among, target="x^2", points=3, binder=""):
        text = f"forall {binder}g in {among}: sup(x in [0,1]: abs({target} - g(x))) >= 0"
        run = {"pivot": [["0"], ["1"]], "sign": 1, "points": [[0, "1/3"]] * points}
        return claimed(text, "proved", cases=[[{"least": "0", "runs": [run]}]])

    long, line = "sum(k in 1..3000: relu(k*x - 1))", "polynomials(1)"
    smooth = "relu(-sum(k in 1..9000: exp(k*x/999)))"
    return {
        "a network class of huge depth": over("relu_networks(width=9, depth=10^9)"),
        "a class of huge depth, in a variable": over(
            "relu_networks(width=n, depth=9000)", binder="n in 1..inf, "
        ),
        "many points of a long target, in a variable": over(line, f"{long}*t", 200, "t in R, "),
        "many points of a long, smooth target": over(line, smooth, 200),
        "many classes": over(
            "polynomials(n + m)", binder="n in 1..120, m in 1..120, ", target=long
        ),
    }


def bombs():
    """Certificates by name."""
    unit, whole = ["real 0 1"], ["integer 0 1"]
    many = [{"inputs": 65536, "nodes": [], "outputs": [0]}] * 3000
    squares = [["rational", "0", [[k, "1"]], ["0", "0", "1"], ["1"]] for k in range(1, 40)]
    return {
        **_recursions(),
        **_layouts(),
        **_alternations(),
        "a huge decimal exponent": _with_claim(bound="1e999999999"),
        "a power of a huge decimal": _with_claim(bound="1e999999^20"),
        "a quotient of huge powers": _with_claim("3^20000000/5^10000000"),
        "many huge numbers": _with_claim(domain="x".join(["[0,7^999999/3^999999]"] * 200)),
        "a tower of powers": _with_claim("2^2^2^2^2^2"),
        "many huge powers": _with_claim("+".join(f"2^{2**25 - k}*x" for k in range(500))),
        "a huge degree": _with_claim("x^1000000000"),
        "100,000 brackets": _with_claim("(" * 100_000 + "x" + ")" * 100_000),
        "100,000 JSON brackets": b"[" * 100_000 + b"]" * 100_000,
        "a long malformed number": _with_claim(bound="1" * 100_000 + "/" + "1" * 100_000 + "x"),
        "a long JSON integer": b"1" * 100_000,
        "huge numbers behind escapes": encode(["0x1p60000000/0x3"] * 100).replace(b"/", b"\\/"),
        "many wide networks": _with_proof(graphs=many),
        "a network that squares a constant": _with_network([["identity", "5/3", []], *squares]),
        "a network that squares its input": _with_network(
            [["identity", "1", [[0, "3"]]], *squares]
        ),
        "squaring a fact in one variable": _with_proof(_squaring("x0 + 1")),
        "squaring a fact in three": _with_proof(_squaring("x0 + x1 + x2")),
        "squaring a fraction": _with_proof(_squaring("5/3")),
        "squaring in the table": _with_proof(*_squared_rows("5/3")),
        "a huge exponent": _with_proof(["relu", P("x0^16777216")], ["relu", P("t0^16777216*t0")]),
        "a huge power of a sum": _with_proof(
            ["polynomial", P("x0 + 1"), ["0", "1"]], ["relu", P("t0^16777216")]
        ),
        "many large products": _with_proof(
            ["polynomial", P("x0 + 1"), ["0", "1"]], *[["relu", P("t0^1000")]] * 100
        ),
        "large instances of a lemma": _with_proof(
            ["polynomial", P("x0 + 1"), ["0", "1"]], *_large_instances()
        ),
        "copies of a huge number": _with_proof(
            ["relu", P(HUGE)], *(["relu", P(f"t0*x{k}")] for k in range(1000))
        ),
        "a polynomial of a huge constant": _with_proof(
            ["polynomial", P("0x5p-6000/0x3"), ["1"] * 10_000]
        ),
        "wide windows of bits": _with_proof(*[["bits", P("-1"), P("0"), ["67108864"]]] * 1000),
        "unfolding a long polynomial": _with_proof(
            ["polynomial", P("x0 + x1 + 1"), ["1"] * 500], steps([], [], ["unfold", P("t0")])
        ),
        "unfolding a deep root": _with_proof(
            ["root", P("x0"), ["67108864"]], steps([], [], ["unfold", P("t0")])
        ),
        "deep splits": _with_proof(_splits(200)),
        "a chain of slopes": _with_proof(*_slopes()),
        "a Taylor model in 6 variables": _with_proof(*_smooth(6)),
        "a Taylor model in 100 variables": _with_proof(*_smooth(100)),
        "a Taylor model on a huge box": _with_proof(
            ["sin", P("x0")], cover([f"real 0 {HUGE}"], ["t0 + 2 >="], ["enclose", 60, 64, [""]])
        ),
        "erf to 16,384 bits": _with_proof(
            ["erf", P("x0")], cover(["real 100 101"], ["t0 >="], ["enclose", 60, 2**14, [""]])
        ),
        "a model of a long chain": _with_proof(*_chain(["model", 0, 128, 2**14, ["0"]])),
        "an expansion of a long chain": _with_proof(*_chain(["expand", "0", 0, 128, 2**14, ["0"]])),
        "a lower bound in 100 variables": _with_proof(*_smooth(100, ["least", 60, 64, [[]]])),
        "a model on a huge interval": _with_proof(
            ["exp", P("x0^9")],
            cover([f"real 0 {HUGE}"], ["t0 - 1 >="], ["model", -1, 128, 64, ["0"]]),
        ),
        "a model of a long polynomial": _with_proof(
            ["sin", P("x0")],
            ["polynomial", P("t0"), ["1"] * 10_000],
            cover(unit, ["t1 >="], ["model", 0, 128, 2**14, ["0"]]),
        ),
        "an expansion on a tiny interval": _with_proof(
            ["sin", P("x0")],
            cover([f"real 0 {TINY}"], ["x0 - t0 >="], ["expand", "0", 0, 128, 64, ["0"]]),
        ),
        "an expansion of huge powers": _with_proof(
            *(["power", P(f"t{k - 1}" if k else "x0"), [HUGE]] for k in range(9)),
            cover(unit, ["t8 - x0 >="], ["expand", "0", 0, 4, 64, ["0"]]),
        ),
        "an expansion of a tower": _with_proof(
            *(["exp", P(f"t{k - 1}" if k else "x0")] for k in range(900)),
            cover(["real 9 10"], ["t899 - 1 >="], ["expand", "0", 1, 4, 64, ["0"]]),
        ),
        "the pieces of a fine staircase": _with_proof(
            ["floor", P("250000*x0")], cover(unit, ["t0 >="], ["pieces"])
        ),
        "a limit of high order": _with_claim_of_limit(),
        "many digits": _with_proof(cover(whole, ["x0^9 >="], ["divide", 0, ["2"] * 200])),
        "huge digits": _with_proof(cover(whole, ["x0 >="], ["divide", 0, ["0x1p1000000"] * 60])),
        "a sign of huge degree": _with_proof(cover(unit, ["x0^16777216 >="], ["sign", [["0"]]])),
        "a sign in many variables": _with_proof(
            cover(unit * 18, [" + ".join(f"x{k}" for k in range(18)) + " >"], ["sign", [["0"]]])
        ),
        "a sign on a long interval": _with_proof(
            cover([f"real {TINY} 1"], ["x0^1000 >="], ["sign", [["0"]]])
        ),
        "a polytope with huge corners": _with_proof(
            cover([f"real 0 {HUGE}"] * 6, [], *[["cut", P(f"x0 + x1 + x2 - {k}")] for k in (9, 8)])
        ),
        "a witness with a huge denominator": error_certificate(
            "1/(1+1/(2+1/(3+x)))", "0", "[0,1]", "refuted", proof(fails=1, x=[TINY]), bound="0"
        ),
    }
