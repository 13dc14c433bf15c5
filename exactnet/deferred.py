"""A result's figures, where one of them is costly and few callers read it."""

from collections.abc import Callable, Mapping
from typing import Any

# Every method of a dict that does more than look up one key.
_ON_THE_WHOLE = """__delitem__ __eq__ __ior__ __iter__ __len__ __ne__ __or__ __repr__ __reversed__
    __ror__ __setitem__ clear copy items keys pop popitem setdefault update values"""


class Deferred(dict[str, Any]):
    """A dict with one more entry, which is worked out when it could first be seen, or missed.

    >>> figures = Deferred.of({"a": 1}, "b", lambda: print("working") or {"b": 2})
    >>> figures["a"], "c" in figures
    (1, False)
    >>> dict(figures)
    working
    {'a': 1, 'b': 2}
    """

    _key = ""
    _work: Callable[[], Mapping[str, Any]] | None = None

    @staticmethod
    def of(known: Mapping[str, Any], key: str, work: Callable[[], Mapping[str, Any]]) -> "Deferred":
        """`work` gives the entry for the key, or none."""
        whole = Deferred(known)
        whole._key, whole._work = key, work
        return whole

    def complete(self) -> None:
        if (work := self._work) is not None:
            dict.update(self, work())
            self._work = None

    def __contains__(self, key: object) -> bool:
        if key == self._key:
            self.complete()
        return super().__contains__(key)

    def __missing__(self, key: str) -> Any:
        if key not in self:
            raise KeyError(key)
        return self[key]

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def _once_complete(method: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        for argument in arguments:
            if isinstance(argument, Deferred):
                argument.complete()
        return method(*arguments, **keywords)

    return call


for _name in _ON_THE_WHOLE.split():
    setattr(Deferred, _name, _once_complete(getattr(dict, _name)))
