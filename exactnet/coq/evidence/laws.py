"""Laws that the evidence cites. Coq proves each in the file, by its script."""

from collections.abc import Sequence
from functools import cache
from typing import cast

from ...kernel.arithmetic.polynomial import Poly
from ...kernel.facts import Fact
from ..statement import words
from ..statement.syntax import (
    INVERSE,
    Law,
    Symbol,
    Tree,
    as_tree,
    compare,
    counter,
    every,
    is_integer,
    joined,
    natural,
    negation,
    real,
)
from ..statement.words import (
    ABS,
    ATAN,
    COS,
    EXP,
    FLOOR,
    LOG,
    MAX,
    MIN,
    RAISED,
    RELU,
    SIGMOID,
    SIN,
    SQRT,
)
from .atoms import Junction
from .derivation import Derivation

_x, _y, _two = real(0), real(1), as_tree(2)
_n, _m = natural(counter(0)), natural(counter(1))
_POSITIVE, _NONNEGATIVE = compare(_x, ">", 0), compare(_x, ">=", 0)


def _equation(left: Tree, right: Tree | int, script: str, *premises: Tree) -> Law:
    return Law(compare(left, "=", right), script, premises)


SQUEEZE = _equation(_x, 0, "lra", _NONNEGATIVE, compare(_x, "<=", 0))
ROUND = Law(compare(_x, ">=", 1), "apply integer_gap", (is_integer(_x), _POSITIVE))
NEXT_INTEGER = Law(
    joined("Or", [compare(_x, "=", 0), compare(_x, ">=", 1)]),
    "apply integer_next",
    (is_integer(_x), _NONNEGATIVE),
)
EITHER_SIGN = Law(joined("Or", [_POSITIVE, compare(_x, "<", 0)]), "lra", (compare(_x, "<>", 0),))
EXCLUDED_MIDDLE = {
    relation: Law(joined("Or", [fact, negation(fact)]), "apply classic")
    for relation, fact in (
        *((sign, compare(_x, sign.replace("!=", "<>"), 0)) for sign in (">=", ">", "=", "!=")),
        ("integer", is_integer(_x)),
    )
}

RELU_BOUNDS = Law(every(compare(RELU(_x), ">=", 0), compare(RELU(_x), ">=", _x)), "by_cases")
RELU_ACTIVE = _equation(RELU(_x), _x, "by_cases", _NONNEGATIVE)
RELU_IDLE = _equation(RELU(_x), 0, "by_cases", compare(_x, "<=", 0))
FLOOR_BOUNDS = Law(
    every(is_integer(FLOOR(_x)), compare(FLOOR(_x), "<=", _x), compare(_x, "<", FLOOR(_x) + 1)),
    "split; [apply floor_integer | apply floor_bounds]",
)
FLOOR_VALUE = _equation(
    FLOOR(_x), _y, "apply floor_is", is_integer(_y), compare(_x, ">=", _y), compare(_x, "<", _y + 1)
)
FLOOR_OF_RELU = _equation(FLOOR(RELU(_x)), 0, "apply floor_relu", compare(_x, "<", 1))
FLOOR_OF = {
    "integer": Law(compare(FLOOR(_x), ">=", _x), "apply floor_of_integer", (is_integer(_x),)),
    "fractional": Law(
        compare(_x, ">", FLOOR(_x)), "apply floor_of_fraction", (negation(is_integer(_x)),)
    ),
}
_RECIPROCALS = {
    sign: Law(
        every(compare(_x / _x, "=", 1), compare(INVERSE(_x), order, 0)),
        script,
        (compare(_x, order, 0),),
    )
    for sign, order, script in (
        (1, ">", "split; [field; lra | apply Rinv_0_lt_compat; assumption]"),
        (-1, "<", "split; [field; lra | apply Rinv_lt_0_compat; assumption]"),
    )
}


def _extreme(symbol: Symbol, order: str, *candidates: Tree) -> tuple[Law, Law]:
    value = symbol(*symbol.parameters)
    bounds = every(*(compare(value, order, candidate) for candidate in candidates))
    attained = joined("Or", [compare(value, "=", candidate) for candidate in candidates])
    return Law(bounds, "by_cases"), Law(attained, "by_cases")


# That it is beyond both its candidates, and that it is one of them.
EXTREMES = {
    ABS: _extreme(ABS, ">=", _x, -_x),
    MAX: _extreme(MAX, ">=", _x, _y),
    MIN: _extreme(MIN, "<=", _x, _y),
}

POSITIVE_ROOT = Law(compare(words.SQRT(_x), ">", 0), "apply sqrt_lt_R0", (_POSITIVE,))
POWER_AS_EXP = _equation(RAISED(_x, _n), EXP(_n * LOG(_x)), "apply power_as_exp", _POSITIVE)
INVERSE_POWER_AS_EXP = _equation(
    words.INVERSE_RAISED(_x, _n), EXP(-_n * LOG(_x)), "apply inverse_power_as_exp", _POSITIVE
)
INVERSE_POWER = _equation(words.INVERSE_RAISED(_x, _y), INVERSE(RAISED(_x, _y)), "reflexivity")
POWER_CLAUSES = (
    _equation(RAISED(_x, natural(Tree("Literal", value=("0", 0)))), 1, "reflexivity"),
    _equation(RAISED(_x, natural(Tree("Next", (counter(0),)))), _x * RAISED(_x, _n), "reflexivity"),
)
# That exp(n/m * log x) is y, and that exp(-n/m * log x) is.
EXP_OF_LOG = [
    _equation(
        EXP(sign(_n) / _m * LOG(_x)),
        _y,
        script,
        *(compare(z, ">", 0) for z in (_x, _y, _m)),
        compare(RAISED(_y, _m), "=", flip(RAISED(_x, _n))),
    )
    for sign, flip, script in (
        (lambda n: n, lambda z: z, "apply exp_of_log"),
        (Tree.__neg__, INVERSE, "apply exp_of_negative_log"),
    )
]
# At an exponent that is a natural number, and at the negative of one.
AT_INTEGERS = {
    words.INTEGER_POWER: (
        _equation(words.INTEGER_POWER(_x, _n), RAISED(_x, _n), "apply powerRZ_natural"),
        _equation(words.INTEGER_POWER(_x, -_n), INVERSE(RAISED(_x, _n)), "apply powerRZ_negative"),
    ),
    words.REAL_POWER: (
        _equation(words.REAL_POWER(_x, _n), RAISED(_x, _n), "apply Rpower_pow", _POSITIVE),
        _equation(
            words.REAL_POWER(_x, -_n),
            INVERSE(RAISED(_x, _n)),
            "intros; rewrite Rpower_Ropp, Rpower_pow; easy",
            _POSITIVE,
        ),
    ),
}


@cache
def bits_at(width: int) -> Law:
    shifted, place = _x / RAISED(_two, _n), words.raised(_two, width)
    return _equation(
        words.bits(width)(_x, _n), FLOOR(shifted) - place * FLOOR(shifted / place), "apply bits_at"
    )


@cache
def bits_shifted(width: int) -> Law:
    bits = words.bits(width)
    return _equation(bits(_x, _y), bits(_x * RAISED(_two, _n), _y + _n), "apply bits_shifted")


@cache
def bits_as_floors(width: int) -> Law:
    more = natural(Tree("Literal", value=(str(width), width)))
    low, high = (FLOOR(_x * EXP(-places * LOG(_two))) for places in (_y, _y + more))
    return _equation(
        words.bits(width)(_x, _y), low - words.raised(_two, width) * high, "apply bits_as_floors"
    )


@cache
def root_raised(degree: int) -> Law:
    script = "apply sqrt_squared" if degree == 2 else "apply root_raised"
    return _equation(words.raised(words.root(degree)(_x), degree), RELU(_x), script)


@cache
def root_of_power(degree: int) -> Law:
    script = "intros; apply sqrt_pow2; lra" if degree == 2 else "apply root_of_power"
    return _equation(words.root(degree)(words.raised(_x, degree)), _x, script, _NONNEGATIVE)


# The values that the kernel works out, and the checker does not. Each has its argument.
SPECIAL_VALUES = {
    symbol: (argument, _equation(symbol(as_tree(argument)), value, script))
    for symbol, argument, value, script in (
        (EXP, 0, as_tree(1), "apply exp_0"),
        (LOG, 1, as_tree(0), "apply ln_1"),
        (SIN, 0, as_tree(0), "apply sin_0"),
        (COS, 0, as_tree(1), "apply cos_0"),
        (ATAN, 0, as_tree(0), "apply atan_0"),
        (SIGMOID, 0, as_tree(1) / 2, "unfold sigmoid; rewrite Ropp_0, exp_0; field"),
    )
}

# What a gate's values always lie between.
RANGES = {
    SQRT: Law(compare(SQRT(_x), ">=", 0), "apply Rle_ge, sqrt_pos"),
    EXP: Law(compare(EXP(_x), ">", 0), "apply exp_pos"),
    SIN: Law(every(compare(-1, "<=", SIN(_x)), compare(SIN(_x), "<=", 1)), "apply SIN_bound"),
    COS: Law(every(compare(-1, "<=", COS(_x)), compare(COS(_x), "<=", 1)), "apply COS_bound"),
    SIGMOID: Law(
        every(compare(0, "<", SIGMOID(_x)), compare(SIGMOID(_x), "<", 1)), "apply sigmoid_range"
    ),
}

# The step `law` of the kernel, by its name.
FUNCTIONAL = {
    "exp-sum": _equation(EXP(_x + _y), EXP(_x) * EXP(_y), "apply exp_plus"),
    "exp-log": _equation(EXP(LOG(_x)), _x, "apply exp_ln", _POSITIVE),
    "sin-sum": _equation(SIN(_x + _y), SIN(_x) * COS(_y) + COS(_x) * SIN(_y), "apply sin_plus"),
    "cos-sum": _equation(COS(_x + _y), COS(_x) * COS(_y) - SIN(_x) * SIN(_y), "apply cos_plus"),
    "sin-reflection": _equation(SIN(_x) + SIN(-_x), 0, "rewrite sin_neg; ring"),
    "cos-reflection": _equation(COS(_x), COS(-_x), "symmetry; apply cos_neg"),
    "atan-reflection": _equation(ATAN(_x) + ATAN(-_x), 0, "rewrite atan_opp; ring"),
    "sigmoid": _equation(SIGMOID(_x) * (EXP(-_x) + 1), 1, "apply sigmoid_times"),
    "sigmoid-reflection": _equation(SIGMOID(_x) + SIGMOID(-_x), 1, "apply sigmoid_reflected"),
}


def facts(proof: Derivation, law: Law, *reals: Poly, counts: Sequence[Poly] = ()) -> list[Fact]:
    """For a law whose conclusion has no "or"."""
    return cast(list[Fact], proof.given(law, *reals, counts=counts))


def either(proof: Derivation, law: Law, *reals: Poly) -> tuple[Derivation, Derivation]:
    """The two cases of a law's conclusion. They end the derivation."""
    return proof.cases(cast(Junction, proof.given(law, *reals)[0]))


def split(proof: Derivation, z: Poly) -> tuple[Derivation, Derivation]:
    """The cases z >= 0 and -z > 0."""
    return either(proof, EXCLUDED_MIDDLE[">="], z)


def reciprocal(proof: Derivation, z: Poly, sign: int) -> tuple[Fact, Fact]:
    """If sign*z is known to be positive: z/z - 1 = 0, and that the inverse has that sign."""
    product, signed = facts(proof, _RECIPROCALS[sign], z)
    for name in product.poly.unknowns():
        product = proof.equal(product, proof.unfold(name) - 1)
    return product, signed
