"""A query's variables are matched with a model's own tensors: their order, shapes and types."""

import onnx
import pytest
from onnx import TensorProto as T
from onnx_models import model, node

import exactnet as en

SECOND = model(node("Identity", "b"), {"a": [2], "b": [1]})
SUM = model(node("ReduceSum", keepdims=0), {"x": ["batch", "n"]})


@pytest.fixture
def answer(tmp_path):
    """The values of the variables if the query is sat, and otherwise "unsat"."""

    def decide(proto, declarations, *assertions, **more):
        onnx.save(proto, tmp_path / "model.onnx")
        if declarations.startswith("(declare-input"):
            declarations = f"(declare-network f {declarations})"
        text = declarations + "".join(f"(assert {formula})" for formula in assertions)
        (tmp_path / "q.vnnlib").write_text(text)
        (result,) = en.prove_file(tmp_path / "q.vnnlib", f=tmp_path / "model.onnx", **more).values()
        return "unsat" if result else result.witness["assignment"]

    return decide


def numbered(inputs, outputs=1):
    names = [*(f"X_{k}" for k in range(inputs)), *(f"Y_{k}" for k in range(outputs))]
    return "".join(f"(declare-const {name} Real)" for name in names)


@pytest.mark.parametrize(
    ("inputs", "reason"),
    [
        ("B real [1]) (declare-input A real [2]", r"input B \[1\] stands for the model's a \[2\]"),
        ("X real [3]", r"declares X \[3\], but the model's inputs are a \[2\], b \[1\]"),
        ('A real [2] "a") (declare-input B real [1]', "no input has the ONNX name 'b'"),
        ('A real [2] "b") (declare-input B real [1] "a"', "which has another shape"),
    ],
)
def test_each_tensor_must_be_the_models(answer, inputs, reason):
    with pytest.raises(en.BadInput, match=reason):
        answer(SECOND, f"(declare-input {inputs}) (declare-output Y real [1])", "(>= Y[0] 5)")


def test_a_loaded_model_is_checked_as_its_file_is(tmp_path):
    onnx.save(model(node("Identity"), {"x": [1, 2, 3]}), tmp_path / "model.onnx")
    for x, y, reason in (("3,2", "6", "input X"), ("2,3", "3,2", "output Y")):
        tensors = f"(declare-input X real [{x}]) (declare-output Y real [{y}])"
        (tmp_path / "q.vnnlib").write_text(f"(declare-network f {tensors})")
        with pytest.raises(en.BadInput, match=reason):
            en.prove_file(tmp_path / "q.vnnlib", f=en.load(tmp_path / "model.onnx"))


def test_onnx_names_decide_the_order(answer):
    inputs = '(declare-input B real [1] "b") (declare-input A real [2] "a")'
    bounds = "(<= 0 B[0] 5)", "(= A[0] 1)", "(= A[1] 2)", "(>= Y[0] 5)"
    found = answer(SECOND, f'{inputs} (declare-output Y real [1] "y")', *bounds)
    assert list(found.items()) == [("B[0]", 5), ("A[0]", 1), ("A[1]", 2), ("Y[0]", 5)]
    with pytest.raises(en.BadInput, match="no output has the ONNX name 'y'"):
        answer(SECOND, f'{inputs} (declare-output Y real [1] "logits")', *bounds)


def test_version_one_runs_through_all_the_tensors(answer):
    assert answer(SECOND, numbered(3), "(<= X_2 1)", "(> Y_0 1)") == "unsat"


def test_a_query_fixes_open_axes(answer, tmp_path):
    box = [f"(<= 0 X[{i},{j}] 1)" for i in range(2) for j in range(3)]
    tensors = "(declare-input X real [2,3]) (declare-output Y real [])"
    assert answer(SUM, tensors, *box, "(> Y 6)") == "unsat"
    assert answer(SUM, tensors, *box, "(>= Y 6)")["Y"] == 6
    assert answer(SUM, numbered(4), *(f"(= X_{k} {k})" for k in range(4)))["Y_0"] == 6
    assert en.load(tmp_path / "model.onnx", shapes=[(1, 3)])(1, 2, 4) == 7


@pytest.mark.parametrize(
    ("shapes", "reason"),
    [
        (None, "axis 1 has no fixed size"),
        ([(3,)], r"its inputs are x \[1, 3\]"),
        ([(1, 3), (1, 3)], "axis 1 has no fixed size"),
        ((1, 3), "a shape for each input"),
        ([(1, -3)], "negative size"),
    ],
)
def test_shapes_that_do_not_settle_the_axes_are_refused(tmp_path, shapes, reason):
    onnx.save(SUM, tmp_path / "model.onnx")
    with pytest.raises(en.BadInput, match=reason):
        en.load(tmp_path / "model.onnx", shapes=shapes)


def test_two_open_axes_are_not_guessed_from_their_product(answer):
    with pytest.raises(en.BadInput, match="axis 1 has no fixed size"):
        answer(model(node("ReduceSum"), {"x": ["batch", "rows", "columns"]}), numbered(6))


@pytest.mark.parametrize(
    ("kind", "assertions", "value"),
    [
        (T.INT64, ["(>= X_0 0.5)", "(<= X_0 3)", "(<= Y_0 0.25)"], None),
        (T.INT64, ["(> X_0 0)", "(<= X_0 3)", "(< Y_0 1)"], None),
        (T.INT64, ["(<= 0.5 X_0 3)", "(<= Y_0 0.25)"], None),
        (T.INT64, ["(>= X_0 0)", "(<= X_0 9)", "(> X_0 Y_0)"], None),
        (T.INT64, ["(>= X_0 0.5)", "(< X_0 3)", "(>= Y_0 2)"], 2),
        (T.INT32, ["(>= X_0 -9)", "(<= X_0 9)", "(< -3 Y_0 -1.5)"], -2),
        (T.UINT8, ["(>= X_0 250)", "(>= Y_0 255)"], 255),
        (T.UINT8, ["(< X_0 Y_0)"], None),
    ],
)
def test_an_integer_input_takes_only_its_types_values(answer, kind, assertions, value):
    cast = model(node("Cast", to=T.FLOAT), {"x": [1]}, element_type=kind)
    expected = "unsat" if value is None else {"X_0": value, "Y_0": value}
    assert answer(cast, numbered(1), *assertions) == expected


def test_bounds_that_hold_no_integer_are_bad_input(answer):
    cast = model(node("Cast", to=T.FLOAT), {"x": [1]}, element_type=T.INT64)
    with pytest.raises(en.BadInput, match=r"takes X_0 as an integer, and has none in \[0.2,0.8\]"):
        answer(cast, numbered(1), "(>= X_0 0.2)", "(<= X_0 0.8)")


def test_an_input_that_equals_an_integer_one_is_whole_too(answer):
    cast = model(node("Cast", to=T.FLOAT), {"x": [1]}, element_type=T.INT64)
    declared = "(declare-network {0} (declare-input X{0} real []) (declare-output Y{0} real []))"
    same = "(= Xf Xg)", "(>= Xg 0)", "(<= Xg 5)", "(!= Yf Yg)"
    identity = en.Network.from_layers([([[1]], None)])
    assert answer(cast, declared.format("f") + declared.format("g"), *same, g=identity) == "unsat"
