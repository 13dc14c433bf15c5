"""A VNN-LIB query means what the standard says, and what cannot be read is refused."""

import pytest
from gmpy2 import mpq

import exactnet as en
from exactnet.kernel.errors import Rejected
from exactnet.reader.vnnlib import Wiring, read_query, translated

ONE = "(declare-const X_0 Real) (declare-const Y_0 Real)"
TWO = f"{ONE} (declare-const X_1 Real) (declare-const Y_1 Real)"
UNIT = "(assert (>= X_0 0)) (assert (<= X_0 1))"
IDENTITY = en.Network.from_layers([([[1]], None)])
PAIR = en.Network.from_layers([([[1, 1], [1, -1]], None)])
SECOND = "(vnnlib-version <2.0>) (declare-network N {})".format
TENSORS = "(declare-input X real [1, 2]) (declare-output Y Real [2])"


def claim_of(text):
    def variables(tensors):
        return [name for tensor in tensors for name in tensor.variables]

    query = read_query(text)
    wirings = {
        name: Wiring(variables(inputs), variables(outputs), label, {})
        for name, (inputs, outputs, label) in query.networks.items()
    }
    return translated(query, wirings).claim


@pytest.fixture
def answer(tmp_path):
    """The witness if the query is sat, and otherwise "unsat"."""

    def decide(text, **networks):
        path = tmp_path / "query.vnnlib"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        (result,) = en.prove_file(path, **networks or {"f": IDENTITY}).values()
        assert result.verdict != "unknown"
        return "unsat" if result else result.witness["x"]

    return decide


def test_a_query_describes_the_unsafe_set(answer):
    assert answer(f"{ONE} {UNIT} (assert (>= Y_0 2))") == "unsat"
    assert 0 <= answer(f"{ONE} {UNIT} (assert (<= Y_0 2))")[0] <= 1
    assert 0 <= answer(f"{ONE} {UNIT}")[0] <= 1


def test_a_decimal_is_not_read_as_a_float(answer):
    box = f"{ONE} (assert (>= X_0 0)) (assert (<= X_0 0.1))"
    assert answer(f"{box} (assert (>= Y_0 0.1))") == [mpq(1, 10)]
    assert answer(f"{box} (assert (> Y_0 0.1))") == "unsat"
    assert answer(f"{box} (assert (>= Y_0 0.10000000000000000001))") == "unsat"
    assert answer(f"{box} (assert (< X_0 0.1)) (assert (>= Y_0 1e-1))") == "unsat"


def test_a_witness_is_a_float32_even_where_an_end_only_looks_like_one(answer):
    """The end is how Python prints the float32 nearest to 0.03, and lies just under it."""
    end = "0.029999999329447745"
    (x,) = answer(f"{ONE} (assert (>= X_0 0)) (assert (<= X_0 {end})) (assert (>= Y_0 0.0299))")
    assert x < mpq(end) and x.denominator == 2 ** (x.denominator.bit_length() - 1) < 2**30


def test_an_or_inside_an_and(answer):
    either = "(or (<= Y_0 0.25) (>= Y_0 0.75))"
    assert answer(f"{ONE} {UNIT} (assert (and {either} (> Y_0 0.25) (< Y_0 0.75)))") == "unsat"
    assert answer(f"{ONE} {UNIT} (assert (and (> Y_0 0.25) {either} (<= Y_0 0.75)))") == [mpq(3, 4)]


@pytest.mark.parametrize("order", ["{y} {x}", "{x} {y}"])
def test_each_disjunct_keeps_its_own_box(answer, order):
    def query(first, second):
        boxes = "(>= X_0 0) (<= X_0 1)", "(>= X_0 2) (<= X_0 3)"
        cases = (
            f"(and {order.format(x=x, y=y)})" for x, y in zip(boxes, (first, second), strict=True)
        )
        return f"{ONE} (assert (or {' '.join(cases)}))"

    assert answer(query("(>= Y_0 1.5)", "(<= Y_0 1.5)")) == "unsat"
    assert 2.5 <= answer(query("(>= Y_0 1.5)", "(>= Y_0 2.5)"))[0] <= 3


def test_a_union_of_boxes_is_not_their_hull(answer):
    union = "(assert (or (and (>= X_0 0) (<= X_0 1)) (and (>= X_0 2) (<= X_0 3))))"
    assert answer(f"{ONE} {union} (assert (< 1 Y_0 2))") == "unsat"
    assert answer(f"{ONE} {union} (assert (< 1 Y_0)) (assert (<= Y_0 2))") == [2]


@pytest.mark.parametrize(
    ("assertions", "interval"),
    [
        ("(<= -0.0 X_0) (>= +1.5E+2 X_0)", "[-0.0,1.5E+2]"),
        ("(> X_0 (- 2)) (< X_0 .5) (<= X_0 .5) (>= X_0 -3)", "(-2,.5)"),
        ("(= X_0 3)", "[3,3]"),
        ("(== 3 X_0) (<= X_0 4)", "[3,3]"),
        ("(>= X_0 1)", "[1,inf)"),
        ("(<= X_0 1)", "(-inf,1]"),
    ],
)
def test_bounds_on_an_input_become_its_domain(assertions, interval):
    assert claim_of(f"{ONE} (assert (and {assertions}))") == f"forall x in {interval}: 0 > 0"


@pytest.mark.parametrize(
    "bounds",
    [
        "(>= X_0 5) (<= X_0 4)",
        "(>= X_0 5) (< X_0 5)",
        "(> X_0 5) (<= X_0 5)",
        "(= X_0 1) (= X_0 2)",
    ],
)
def test_bounds_that_leave_no_value_are_bad_input(answer, bounds):
    with pytest.raises(en.BadInput, match="the bounds on X_0 leave it no value"):
        answer(f"{ONE} (assert (and {bounds})) (assert (> Y_0 0))")


def test_other_assertions_that_leave_no_input_are_called_vacuous(tmp_path):
    (tmp_path / "q.vnnlib").write_text(f"{ONE} {UNIT} (assert (> (* 2 X_0) 4)) (assert (> Y_0 0))")
    (result,) = en.prove_file(tmp_path / "q.vnnlib", f=IDENTITY).values()
    assert result.verdict == "proved" and result.vacuous is True


@pytest.mark.parametrize(
    ("assertion", "point"),
    [
        ("(= (- Y_0 0.5 -0.25) (* 2 (+ X_0 (- 0.5)) 1))", "3/4"),
        ("(= (- (/ Y_0 4)) (/ -1 12))", "1/3"),
        ("(= (- Y_0) (- X_0) -0.125)", "1/8"),
        ("(not (distinct Y_0 0.2))", "1/5"),
        ("(=> (< Y_0 1) (!= Y_0 X_0))", "1"),
        ("(= (* Y_0 Y_0) 1)", "1"),
    ],
)
def test_arithmetic_and_connectives(answer, assertion, point):
    assert answer(f"{ONE} {UNIT} (assert {assertion})") == [mpq(point)]


def test_variables_go_by_number_and_not_by_the_order_of_their_declarations(answer):
    names = [f"(declare-const X_{i} Real) (assert (= X_{i} {i}))" for i in reversed(range(11))]
    last = en.Network.from_layers([([[0] * 10 + [1]], None)])
    text = f"(declare-fun Y_0 () Real) {' '.join(names)} (assert (= Y_0 10)) (check-sat)"
    assert answer(text, f=last) == list(range(11))


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_file_as_an_editor_saves_it(answer, newline):
    text = f"; a comment (with a bracket\n{ONE} {UNIT} ; more\n(assert\t(>= Y_0 2))"
    assert answer(text.replace("\n", newline).encode("utf-8-sig")) == "unsat"


def test_version_two_flattens_tensors_with_the_last_index_fastest(answer):
    tensors = '(declare-input X real [2,2] "in") (declare-output Y real [])'
    values = " ".join(f"(assert (== X[{i}, {j}] {10 * i + j}))" for i in (0, 1) for j in (0, 1))
    second = en.Network.from_layers([([[0, 1, 0, 0]], None)])
    assert answer(f"{SECOND(tensors)} {values} (assert (== Y 1))", N=second) == [0, 1, 10, 11]


def test_two_networks_at_the_same_input(answer):
    declared = (
        "(declare-network {0} {1} (declare-input X_{0} real [2]) (declare-output Y_{0} real [2]))"
    )
    box = " ".join(f"(assert (<= 0 X_f[{i}] 1)) (assert (== X_g[{i}] X_f[{i}]))" for i in (0, 1))

    def query(relation):
        networks = declared.format("f", "") + declared.format("g", f"({relation} f)")
        return f"(vnnlib-version <2.0>) {networks} {box} (assert (!= Y_f[1] Y_g[1]))"

    other = en.Network.from_layers([([[1, 1], [1, "-0.9"]], None)])
    assert answer(query("equal-to"), f=PAIR) == "unsat"
    assert answer(query("isomorphic-to"), f=PAIR, g=PAIR) == "unsat"
    assert answer(query("isomorphic-to"), f=PAIR, g=other)[1] > 0
    for relation, networks, reason in (
        ("equal-to", {"f": PAIR, "g": other}, "g is declared equal"),
        ("isomorphic-to", {"f": PAIR}, "add --network g=MODEL.onnx"),
        ("isomorphic-to", {"f": PAIR, "h": PAIR}, "no network called 'h'"),
    ):
        with pytest.raises(en.BadInput, match=reason):
            answer(query(relation), **networks)


def test_each_network_reads_its_inputs_in_its_own_order(answer):
    declared = (
        "(declare-network {0} (declare-input X_{0} real [2]) (declare-output Y_{0} real [2]))"
    )
    crossed = " ".join(
        f"(assert (== X_f[{i}] {i})) (assert (== X_g[{1 - i}] X_f[{i}]))" for i in (0, 1)
    )
    text = f"{declared.format('f')} {declared.format('g')} {crossed} (assert (< Y_f[1] Y_g[1]))"
    assert answer(text, f=PAIR, g=PAIR) == [0, 1]


def test_names_that_would_be_spelled_alike_are_refused(answer):
    tensors = "(declare-input X real [1]) (declare-output X_0 real [])"
    with pytest.raises(en.BadInput, match="the name X_0 is already in use"):
        answer(f"{SECOND(tensors)} (assert (> X_0 X[0]))")


def test_the_network_must_have_the_declared_sizes(answer):
    with pytest.raises(en.BadInput, match=r"declares 2 input\(s\) and 2 .* has 1 and 1"):
        answer(f"{TWO} (assert (> Y_1 0))")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "declares no variables"),
        ("forall x", "line 1: 'forall' is outside all brackets"),
        (f"{ONE}\n\n(assert (> Y_0 0)", "line 3: this bracket is never closed"),
        (f"{ONE}\n(assert (> Y_0 0)))", "line 2: '\\)' is outside"),
        (f"{ONE} {'(' * 1000}", "nested too deeply"),
        (f"{ONE}\n(assert (> Y_1 0))", "line 2: 'Y_1' is not a number or a declared variable"),
        *(
            (f"{ONE} (assert (> Y_0 {x}))", "not a number")
            for x in ("nan", "0x10", "0.5f", "1,5", "pi")
        ),
        (f"{ONE} (assert (> X_0 1e9999999))", "exponent passes the limit"),
        (f"{ONE} (assert (> Y_0 (/ 1 0)))", "not a sum"),
        (f"{ONE} (assert (> Y_0 (abs X_0)))", "not a sum"),
        (f"{ONE} (assert (> Y_0))", "not a comparison"),
        (f"{ONE} (assert (or))", "not a comparison"),
        (f"{ONE} (assert Y_0)", "not a comparison"),
        (f"{ONE} (assert (> Y_0 0) (> Y_0 1))", "cannot read"),
        (f"{ONE} (pop 1)", "cannot read '\\(pop 1\\)'"),
        (f"{ONE} ()", "cannot read"),
        (f"{ONE} (declare-const X_0 Real)", "X_0 is declared twice"),
        (f"{ONE} (declare-const X_2 Real)", "with no gap"),
        (f"{ONE} (declare-const X_1 Int)", "must be declared Real"),
        (f"{ONE} (declare-const Z Real)", "neither an input"),
        ("(declare-const X_0 Real)", "Y_0, Y_1, ... must be declared"),
        (f"{ONE} {SECOND(TENSORS)}", "cannot be mixed"),
        ("(vnnlib-version <3.0>)", "versions read are"),
        (SECOND(TENSORS.replace("real", "float32")), "only real arithmetic"),
        (SECOND(TENSORS.replace("[2]", "[99999,99999]")), "a tensor has 1 to"),
        (SECOND(TENSORS.replace("[2]", "2")), "declare a tensor as"),
        (SECOND(f'{TENSORS} (declare-hidden H real [2] "h")'), "hidden nodes"),
        (SECOND(f'{TENSORS} (declare-input Z real [2] "z" 3)'), "only a name in quotes"),
        (SECOND(f"{TENSORS} (declare-output Y real [2])"), "a variable is declared twice"),
        (SECOND(f"(equal-to M) {TENSORS}"), "'M' is not declared before"),
        (SECOND("(declare-input X real [1])"), "needs an input and an output"),
        (SECOND(f"{TENSORS} (scaled-by 2)"), "cannot read"),
        (SECOND(TENSORS.replace("X", "X+1")), "declare a tensor as"),
        (f"(declare-network 2*N {TENSORS})", "cannot name a network"),
        (f"{ONE} (set-info :a |b) (assert (> X_0 5))", "is never closed"),
        (f"{ONE} (check-sat) (get-model) (assert (> X_0 5))", "follows check-sat"),
        (SECOND(TENSORS) * 2, "'N' is declared twice"),
        (f"{SECOND(TENSORS)} (assert (> Y[2] 0))", "not a number or a declared variable"),
    ],
)
def test_refusals(text, reason):
    with pytest.raises(Rejected, match=reason):
        claim_of(text)


def test_only_assertions_before_the_question_count(answer):
    with pytest.raises(en.BadInput, match="follows check-sat"):
        answer(f"{ONE} {UNIT} (check-sat) (assert (>= Y_0 5))")
    assert answer(f"{ONE} {UNIT} (set-info :a |b) (assert (> X_0 5)) (set-info :c d|)") != "unsat"


@pytest.mark.parametrize("denominator", [[-1, 0, 2], [-1, 2]])
def test_an_undefined_network_is_not_called_sat(answer, denominator):
    builder = en.Builder(1)
    pole = builder.build(builder.rational(builder.inputs[0], [1], denominator))
    with pytest.raises(en.BadInput, match="undefined at a point"):
        answer(f"{ONE} {UNIT} (assert (<= 0 Y_0 0.1))", f=pole)
