"""Damaged certificates and proofs. Each is refused cleanly, or an oracle finds no fault in it."""

import json
import re
from collections import Counter
from fractions import Fraction

from gmpy2 import mpq
from handwritten import check, encode
from kernel.rules import test_cover, test_models, test_steps

from exactnet.kernel.arithmetic.numbers import write_number
from exactnet.kernel.errors import Rejected
from exactnet.kernel.rules.laws import LAWS
from exactnet.statements import floor_relu, rational
from exactnet.statements.replay import OWN, replay

from .originals import originals, own_originals
from .own_claims import check_own
from .reference import Fault, check_lemma, expect, number
from .stated import check_finding, ends

_NUMBER = re.compile(r"-?(\d{1,40}(/[1-9]\d{0,39})?|0x[0-9a-f]+p-?\d{1,4}(/0x[1-9a-f][0-9a-f]*)?)")
_JUNK = [None, True, 0, -1, 2**64, 0.5, "", "0", "1/0", "\x1b[2J", "\ud800", [], [[]], {}]
_KIN = [
    (">=", ">", "=", "!=", "integer"),
    ("real", "integer"),
    ("proved", "refuted"),
    ("true", "false"),
    ("x0", "x1", "x2"),
    ("identity", "relu", "floor", "ceil", "trunc"),
    ("relu", "floor", "inverse", "exp", "log", "sin", "cos", "erf"),
    ("square", "squeeze", "round", "unfold", "cut"),
    tuple(LAWS),
    ("run", "each"),
    ("apart", "touching"),
    ("call", "previous", "entry"),
    ("", "0", "100", "11000"),
    (*floor_relu.STATEMENTS, *rational.STATEMENTS, *OWN),
]
_TINY = Fraction(1, 2**200)


def _nearby(value, rng):
    """A value of the same kind, so that the mutant gets past the parser."""
    if type(value) is int:
        return rng.choice([value + 1, value - 1, 0, rng.randint(0, abs(value) + 1)])
    if isinstance(value, list) and value:
        i, j = rng.randrange(len(value)), rng.randrange(len(value))
        swapped = value.copy()
        swapped[i], swapped[j] = value[j], value[i]
        dropped, doubled = value[:i] + value[i + 1 :], value[: i + 1] + value[i:]
        return rng.choice([swapped, dropped, dropped, doubled, value[:i]])
    if isinstance(value, dict) and value:
        key = rng.choice(list(value))
        return {name: item for name, item in value.items() if name != key}
    if not isinstance(value, str) or not value:
        return rng.choice(_JUNK)
    if _NUMBER.fullmatch(value):
        q = number(value)
        return write_number(
            mpq(rng.choice([q + _TINY, q - _TINY, -q, q + 1, q - 1, q / 2, 2 * q, 0]))
        )
    families = [family for family in _KIN if value in family]
    if families:
        return rng.choice(rng.choice(families))
    at = rng.randrange(len(value))
    return value[:at] + rng.choice(["", *"0123x+-*/^()"]) + value[at + rng.randint(0, 1) :]


def _places(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], list | dict):
            yield from _places(value[key])


def structural(data, rng):
    """Change one or two values of the JSON. Half the time, large parts weigh no more than small."""
    document = json.loads(data)
    for _ in range(rng.choice([1, 1, 1, 2])):
        part = document
        while rng.random() < 0.5:
            values = part.values() if isinstance(part, dict) else part
            part = rng.choice([v for v in values if isinstance(v, list | dict) and v] or [part])
        places = list(_places(part))
        (holder, key), (donor, other), luck = rng.choice(places), rng.choice(places), rng.random()
        if luck < 0.2:
            new = rng.choice(_JUNK) if luck < 0.1 else donor[other]
        else:
            new = _nearby(holder[key], rng)
        holder[key] = json.loads(json.dumps(new))  # a second change must not reach what it shares
    return encode(document)


def bytewise(data, rng):
    at, alphabet = rng.randrange(len(data)), b'0123456789-/,[]"xpe\\'
    new = bytes([rng.choice([rng.choice(alphabet), rng.randrange(256), data[at] ^ 1])])
    rest = rng.choice([new + data[at + 1 :]] * 4 + [new + data[at:], data[at + 1 :], b""])
    return data[:at] + rest


def outcome(run, data):
    """What `run` returns, or None if it refuses in one printable line."""
    try:
        return run(data)
    except Rejected as error:
        expect(str(error).isprintable(), "an unprintable refusal", data)
        return None
    except Exception as error:
        raise Fault("a crash", data) from error


def _identity(finding):
    return finding.id, finding.given.parameters, finding.verdict, finding.goals.claim.graph


def _check_accepted(finding, original, rng):
    expect(finding.goals.claim.text.isprintable(), "an unprintable claim")
    if _identity(finding) == _identity(original):
        for name in finding.evidence.measured.keys() & original.evidence.measured.keys():
            if name in ("width", "depth", "size", "sup_error", "l1_error", "bound"):
                (a, b), (c, d) = (
                    ends(finding.evidence.measured[name]),
                    ends(original.evidence.measured[name]),
                )
                expect(a <= d and c <= b, "two certificates disagree", name)
        if (finding.evidence.measured, finding.evidence.witness) == (
            original.evidence.measured,
            original.evidence.witness,
        ):
            return "accepted, with the same claim and figures"
    return "accepted, and checked by an oracle" if _checked(finding, rng) else "accepted, unread"


def _checked(finding, rng):
    if finding.id in ("claim", "best"):
        return check_own(finding, rng)
    check_finding(finding, rng)
    return True


def damage_certificates(rng, count):
    """Of the papers' results, and of `error`."""
    return _damage(originals(), rng, count)


def damage_own_claims(rng, count):
    """Of inductions, of lower bounds over a class, and of `best`."""
    return _damage(own_originals(), rng, count)


def _damage(certificates, rng, count):
    """Every original gets a share, larger for the smaller ones."""
    tally, weights = Counter(), [1 / (len(data) + 500) for data in certificates]
    for data, weight in zip(certificates, weights, strict=True):
        original = replay(data)
        expect(_checked(original, rng), "no oracle reads an original", data)
        for _ in range(int(count * weight / sum(weights)) + 1):
            mutate, mutant = rng.choice([structural, structural, bytewise]), data
            while mutant.strip() == data.strip():
                mutant = mutate(data, rng)
            finding = outcome(replay, mutant)
            tally[mutate.__name__] += 1
            try:
                tally[_check_accepted(finding, original, rng) if finding else "rejected"] += 1
            except Exception as error:
                raise Fault(*error.args, mutant) from error
    return tally


def damage_lemmas(rng, count):
    """Start from the tiny proofs and near misses of every rule, where one change matters most."""
    proofs = [*test_steps.ACCEPTED.values(), *test_cover.ACCEPTED.values()] * 2
    proofs += [*test_models.ACCEPTED.values()] * 2
    for rejected in (test_steps.REJECTED, test_cover.REJECTED, test_models.REJECTED):
        proofs += [case[1:] for case in rejected.values()]
    proofs = [data for data in map(encode, proofs) if len(data) < 1000]
    tally = Counter()
    for _ in range(count):
        items = json.loads(structural(rng.choice(proofs), rng))
        if outcome(lambda items: check(*items), items) is None:
            tally["rejected"] += 1
            continue
        tally["accepted, and checked by an oracle"] += 1
        rows = [item for item in items if isinstance(item, list)]
        for lemma in (item for item in items if isinstance(item, dict)):
            check_lemma(rows, lemma, rng)
    return tally
