"""What trees may be made of. Trees and nodes are DEAP's, and are never changed in place."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

from deap.gp import Primitive, PrimitiveTree, Terminal

from pymae.errors import PymaeError, did_you_mean

Individual = tuple[PrimitiveTree, ...]
Node: TypeAlias = Primitive | Terminal


class _Leaf(Terminal):
    __slots__ = ()
    arity = 0  # DEAP's is a property, which would double the cost of walking a tree.


class Constant(_Leaf):
    """An ephemeral random constant; its number is `value`."""

    __slots__ = ()

    def __init__(self, value: float, kind: str) -> None:
        super().__init__(value, False, kind)


@dataclass(frozen=True)
class Grammar:
    """Types are plain names. An individual has one tree for each of `roots`.

    `functions` maps a name to its argument types and its result's, `terminals` maps a name to its type,
    and `constants` lists the types that have random constants, first drawn from [0, 1].
    """

    roots: Sequence[str]
    functions: Mapping[str, tuple[Sequence[str], str]]
    terminals: Mapping[str, str] = field(default_factory=dict)
    constants: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in (*self.functions, *self.terminals):
            if not name.isidentifier() or (name in self.functions and name in self.terminals):
                raise PymaeError(f"'{name}' cannot name a node: each needs an identifier of its own")
        arguments = [kind for kinds, _ in self.functions.values() for kind in kinds]
        for kind in (*self.roots, *arguments):
            if kind not in self.least_depths:
                raise PymaeError(f"no tree of type {kind} can end: it needs a terminal or a constant")

    @cached_property
    def nodes(self) -> dict[str, Node]:
        functions = {name: Primitive(name, tuple(a), result) for name, (a, result) in self.functions.items()}
        return functions | {name: _Leaf(name, True, kind) for name, kind in self.terminals.items()}

    @cached_property
    def least_depths(self) -> dict[str, int]:
        """The depth of each type's shallowest tree. A lone leaf has depth 1."""
        depths = dict.fromkeys([*self.terminals.values(), *self.constants], 1)
        for depth in range(2, len(self.functions) + 2):
            ready = [result for kinds, result in self.functions.values() if set(kinds) <= set(depths)]
            depths = dict.fromkeys(ready, depth) | depths
        return depths

    def parse(self, texts: Sequence[str]) -> Individual:
        """The individual whose trees print as `texts`. Unlike DEAP's parser, this evaluates nothing."""
        if len(texts) != len(self.roots):
            raise PymaeError(f"an individual has {len(self.roots)} trees, not {len(texts)}")
        return tuple(map(self._parse_tree, texts, self.roots))

    def _parse_tree(self, text: str, root: str) -> PrimitiveTree:
        tree, wanted = PrimitiveTree([]), [root]
        for word in re.findall(r"[^\s(),]+", text):
            if not wanted:
                raise PymaeError(f"'{word}' comes after the tree is complete")
            node = self._node(word, wanted.pop())
            tree.append(node)
            if node.arity:
                wanted.extend(reversed(node.args))
        if wanted:
            raise PymaeError(f"the tree ends where it needs a value of type {wanted[-1]}")
        if re.sub(r"[^(),]", "", text) != re.sub(r"[^(),]", "", str(tree)):
            raise PymaeError("the tree's brackets and commas do not fit its functions' arguments")
        return tree

    def _node(self, word: str, kind: str) -> Node:
        node = self.nodes.get(word)
        if node is not None and node.ret == kind:
            return node
        if node is not None:
            raise PymaeError(f"'{word}' has type {node.ret}, where the tree needs {kind}")
        try:
            value = float(word)
        except ValueError:
            raise PymaeError(f"'{word}' is no function or terminal{did_you_mean(word, self.nodes)}") from None
        if kind not in self.constants or not math.isfinite(value):
            raise PymaeError(f"{word} is no value of type {kind}")
        return Constant(value, kind)


def size_of(individual: Individual) -> int:
    return sum(map(len, individual))


def texts_of(individual: Individual) -> tuple[str, ...]:
    return tuple(map(str, individual))
