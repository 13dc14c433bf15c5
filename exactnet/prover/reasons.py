"""Why a goal is open: when its search has ended, and meanwhile, for one that may be stopped."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

from ..claims.sequent import Goal
from .proof.certificate import Proof
from .proof.wording import spelled_facts
from .tactic import Exhausted, Open, Unknown

Watcher = Callable[[str], object]
_WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def reason(proof: Proof, failure: Open, *, is_part: bool) -> str:
    goal, tried = failure.goal, []
    spelled = partial(spelled_facts, proof.terms, goal, meanings=proof.meanings)
    exhausted = [name for name, why in failure.tried.items() if isinstance(why, Exhausted)]
    for name, why in failure.tried.items():
        if isinstance(why, Open):
            why.spelled = why.spelled or spelled(why.goal.facts)
            tried.append(f"{name} (it needs {why.spelled}, which is open)")
        elif name not in exhausted:
            tried.append(f"{name} ({why})")
    if exhausted:
        tried.append(f"{', '.join(exhausted)} (ran out of effort)")
    sentences = [f"could not decide whether {goal.text}"]
    if is_part or goal.defining:
        sentences.append(f"The open part is {spelled(goal.facts)}")
    sentences.append(f"Tried: {'; '.join(tried)}" if tried else "No tactic applies to it")
    if proof.left_out:
        sentences.append(f"Lemmas left out, as they were not proved: {', '.join(proof.left_out)}")
    return ". ".join(sentences)


@contextmanager
def watched(watcher: Watcher | None) -> Iterator[None]:
    """Inside, `watcher` is told again and again what the reason would be if the work ended now."""
    token = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(token)


@contextmanager
def at_work_on(lemma: str | None) -> Iterator[None]:
    outer = _WATCHER.get()
    suffix = "" if lemma is None else f". That is its lemma {lemma}"
    with watched(outer and (lambda text: outer(text + suffix))):
        yield


def announce(text: str) -> None:
    if watcher := _WATCHER.get():
        watcher(text)


def announce_attempt(
    proof: Proof, goal: Goal, tried: dict[str, Unknown], tactic: str, *, is_part: bool
) -> None:
    if watcher := _WATCHER.get():
        failure = Open(goal, tried | {tactic: Unknown("was stopped")})
        watcher(reason(proof, failure, is_part=is_part))
