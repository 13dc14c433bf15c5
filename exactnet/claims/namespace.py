"""The names that a claim may read, and those that it may still introduce."""

from ..kernel.errors import quoted, require
from .claim import Claim
from .expression import Expression
from .syntax import Declaration
from .tokens import Token
from .values import Scope
from .words import RESERVED, YIELDING


class Namespace:
    def __init__(self, claim: Claim) -> None:
        self.networks = claim.networks
        self.declared: dict[str, Declaration] = {}
        self._words = YIELDING - {declaration.name.text for declaration in claim.definitions}
        for name in claim.networks:
            require(name not in RESERVED, f"a network cannot be called {name}, which is built in")

    def require_new(self, name: Token, scope: Scope) -> None:
        """No name has two meanings, so none can hide another."""
        if name.text in RESERVED:
            name.refuse(f"{name.text} is built in; choose another name")
        if any(name.text in known for known in (scope, self.networks, self.declared)):
            name.refuse(f"the name {name.text} is already in use")

    def require_known(self, expression: Expression, variables: set[str]) -> None:
        known = (RESERVED, self._words, self.networks, self.declared, variables)
        for operation in expression.program:
            token, bound = operation.token, operation.bound
            for inner in operation.inner:
                self.require_known(inner, variables | {bound.name.text} if bound else variables)
            if token.kind == "name" and not bound and not any(token.text in n for n in known):
                token.refuse(self._unknown(token.text, variables))

    def _unknown(self, name: str, variables: set[str]) -> str:
        own = [*sorted(variables), *self.networks, *self.declared]
        known = f"the names here are {', '.join(own[:12])}" if own else "there is no variable here"
        return f"unknown name {quoted(name)}; {known}"
