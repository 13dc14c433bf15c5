import pytest
from gmpy2 import mpq

from exactnet.errors import BadInput
from exactnet.formats.points import read_points

POINTS = [(mpq(1, 10), mpq(-2)), (mpq(1, 3), mpq(1, 16))]


@pytest.fixture
def read(tmp_path):
    def read(text, inputs=2, encoding="utf-8"):
        (tmp_path / "points.csv").write_bytes(text.encode(encoding))
        return read_points(tmp_path / "points.csv", inputs)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "0.1,-2\n1/3,2^-4",
        "0.1, -2,\r\n1/3, 0.0625,\r\n,,\r\n",
        "  0.1   -2\n\n 1/3 6.25e-2\n",
        "0.1\t\t-2\r1/3\t2^-4\r",
        "0.1,\t-2\n1/3,\t2^-4\n",
        "\ufeffsep=;\na;b\n0.1;-2\n1/3;2^-4\n",
        'Test points\n\n"left, in m","right"\n"0.1","-2"\n"1/3","2^-4"\n',
        "# a comment, 1 2\n0.1 -2  # first\n1/3 2^-4\n",
        "x1,x0\n-2,0.1\n2^-4,1/3\n",
        ",a,b\n0,0.1,-2\n1,1/3,0.0625\n",
        "Unnamed: 0,a,b\n7,0.1,-2\n9,1/3,0.0625\n",
        "id;a;b\n1;0.1;-2\n2;1/3;0.0625\n",
        "\ta\tb\n0\t0.1\t-2\n1\t1/3\t0.0625\n",
        "left\tright\n1.0E-01\t\t-2\n1/3\t\t\t0.0625\n",
        "Run 7, by hand\nexported today\nx1 x2\n0.1, -2\n1/3, 0.0625\n",
        "Test points\n0.1,-2\n1/3,0.0625\n",
        "x2,x1\n-2,0.1\n2^-4,1/3\n",
        ",X1,X2,note\n0,0.1,-2,good\n1,1/3,2^-4,\n",
    ],
)
def test_ways_of_saving_the_same_points(read, text):
    assert read(text) == POINTS


def test_one_column_and_very_long_numbers(read):
    assert read("x\n1\n" + "9" * 200_000, 1) == [(1,), (mpq(10) ** 200_000 - 1,)]


@pytest.mark.parametrize(
    ("text", "inputs", "reason"),
    [
        ("1,2\n3\n", 2, "line 2: expected 2"),
        ("1,2,3\n", 2, "line 1: expected 2"),
        ("1,,2\n", 2, "line 1: the value of input 2 is missing"),
        ("0,5;1,5\n", 2, "line 1: '0,5' has a comma"),
        ("x\n0,5\n", 1, "line 2: it has 2 cell"),
        ("x1 y x2\n1 2\n", 2, "line 2: it has 2 cell"),
        ("x1,x2,x3\n1,2,3\n", 2, "line 2: expected 2"),
        ("nan,nan\n1,2\n", 2, "line 1: 'nan' is not a number"),
        ("O.5,2\n1,2\n", 2, "line 1: 'O.5' is not a number"),
        ("1.2.3\n1\n", 1, "line 1: '1.2.3' is not a number"),
        ("x\n#DIV/0!\n1\n", 1, "line 2: '#DIV/0!' is not a number"),
        ('x\n""\n1\n', 1, "line 2: the value is missing"),
        ("1\ntotal\n", 1, "line 2: 'total' is not a number"),
        ("x\npi/4\nsqrt(2)\nO.5\n0.5\n1\n", 1, "line 2: 'pi/4' is not a number"),
        ("x\nhalf\n1\n", 1, "line 2: 'half' is not a number"),
        ("value\nhalf\n1\n", 1, "line 2: 'half' is not a number"),
        ("a,b\none,two\n1,2\n", 2, "line 2: 'one' is not a number"),
        ("sqrt(2)\n1\n", 1, "line 1: 'sqrt.2.' is not a number"),
        ("O.5\n1\n", 1, "line 1: 'O.5' is not a number"),
        ("a\tb\tc\n1\t\t3\n\t5\t6\n", 2, "line 2: the value of input 2 is missing"),
        ("1\t\t3\n\t5\t6\n", 2, "line 1: the value of input 2 is missing"),
        ("1\t2\n\t5\t6\n", 2, "line 2: the value of input 1 is missing"),
        ("a\tb\n\t5\n", 1, "line 2: the value of input 1 is missing"),
        ("x\n0,5\n1,25\n", 2, "line 2: '0,5' under one heading"),
        ("1 2\n0,5\n", 2, "line 2: '0,5' has a comma"),
        ("a,b,c\n1,2\n", 2, "line 2: it has 2 cell"),
        (",x0,x1\n0,0.5,1\n1,0.25,1\n", 3, "line 2: expected 3 .* apart from the row's label"),
        ("index,a\n0,0.5\n1,0.25\n", 2, "line 2: expected 2 .* apart from the row's label"),
        ('"a" "b"\n"1" 0.5 1\n', 3, "line 2: it has 3 cell"),
        ("a,b\n", 2, "holds no points"),
    ],
)
def test_doubtful_lines_are_refused(read, text, inputs, reason):
    with pytest.raises(BadInput, match=reason):
        read(text, inputs)


def test_another_encoding_is_refused(read):
    with pytest.raises(BadInput, match="not UTF-8"):
        read("1,2\n", encoding="utf-16")
