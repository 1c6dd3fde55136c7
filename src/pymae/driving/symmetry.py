"""Steering that treats left and right alike, made from one tree and its mirror image."""

from deap.gp import PrimitiveTree

from pymae.driving.language import FLOAT, grammar
from pymae.evolution import Constant
from pymae.evolution.grammar import Node


def balanced(urge: PrimitiveTree, width: int) -> PrimitiveTree:
    """0.5, plus the `urge` to steer right, less the same urge in a mirror. Flow is not mirrored."""
    add = grammar().nodes["add"]
    return PrimitiveTree([add, Constant(0.5, FLOAT), *_less(urge, mirrored(urge, width))])


def mirrored(tree: PrimitiveTree, width: int) -> list[Node]:
    """What gives, for a picture of this width, the tree's answer to that picture flipped."""
    past_last_corner = (width - width // 3 + 1) / width
    stack: list[list[Node]] = []
    for node in reversed(tree):
        arguments = [stack.pop() for _ in range(node.arity)]
        if node.name.startswith("extract"):
            arguments[0] = _subtracted_from(past_last_corner, arguments[0])
        nodes = [node, *(part for argument in arguments for part in argument)]
        stack.append(_subtracted_from(1.0, nodes) if node.name.endswith("LocX") else nodes)
    return stack[0]


def _subtracted_from(number: float, nodes: list[Node]) -> list[Node]:
    if isinstance(nodes[0], Constant):
        return [Constant(number - nodes[0].value, FLOAT)]
    return _less([Constant(number, FLOAT)], nodes)


def _less(first: list[Node], second: list[Node]) -> list[Node]:
    nodes = grammar().nodes
    return [nodes["add"], *first, nodes["neg"], *second]
