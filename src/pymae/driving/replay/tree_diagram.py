"""A tree, drawn from left to right with a row for each leaf. What does not fit is folded away."""

import sys
from collections import deque
from dataclasses import dataclass, field, replace

from deap.gp import PrimitiveTree

from pymae.driving.language import IMAGE
from pymae.driving.replay.sheet import AMBER, BLUE, FAINT, RAISED, TEXT, Box, Sheet
from pymae.evolution import Constant

_FONT_SIZES = (15, 13, 10)
_LETTER_WIDTH = 0.62  # Over the font's size.
_GAP, _MOST_ROW = 18, 34


@dataclass
class Label:
    start: int  # The node's place in the tree.
    text: str
    colour: str
    x: float
    size: int
    children: list["Label"] = field(default_factory=list)

    @property
    def end(self) -> float:
        return self.x + len(self.text) * self.size * _LETTER_WIDTH

    @property
    def furthest(self) -> float:
        return max((child.furthest for child in self.children), default=self.end)

    @property
    def rows(self) -> int:
        return sum(child.rows for child in self.children) or 1

    @property
    def nodes(self) -> int:
        return 1 + sum(child.nodes for child in self.children)


def lay_out(tree: PrimitiveTree, box: Box, size: int) -> Label:
    """Unfold the nodes nearest to the root first."""
    root = _label(tree, 0, box.left, size)
    spare_rows, waiting = box.height // (size + 2) - 1, deque([root] if len(tree) > 1 else [])
    while waiting:
        label = waiting.popleft()
        children, start, stop = [], label.start + 1, tree.searchSubtree(label.start).stop
        while start < stop:
            children.append(_label(tree, start, label.end + _GAP, size))
            start = tree.searchSubtree(start).stop
        inner = [child for child in children if tree[child.start].arity]
        as_folded = [replace(child, text=f"({len(tree)} nodes)") for child in inner]
        if len(children) - 1 > spare_rows or max(c.end for c in children + as_folded) > box.left + box.width:
            label.text, label.colour = f"({stop - label.start} nodes)", FAINT
        else:
            label.children, spare_rows = children, spare_rows - (len(children) - 1)
            waiting += inner
    return root


def width_wanted(tree: PrimitiveTree) -> float:
    """To be drawn whole, in the largest letters."""
    return lay_out(tree, Box(0, 0, sys.maxsize, sys.maxsize), _FONT_SIZES[0]).furthest


def draw_tree(sheet: Sheet, tree: PrimitiveTree, box: Box) -> None:
    root = max((lay_out(tree, box, size) for size in _FONT_SIZES), key=lambda label: label.nodes)
    row = min(box.height / root.rows, _MOST_ROW)

    def draw(label: Label, top: float) -> float:
        heights = []
        for child in label.children:
            heights.append(draw(child, top))
            top += child.rows * row
        y = (heights[0] + heights[-1]) / 2 if heights else top + row / 2
        fork = label.end + _GAP / 2
        for height in heights:
            sheet.axes.plot([fork - 5, fork, fork, fork + 5], [y, y, height, height], color=RAISED, lw=1.5)
        sheet.write(label.x, y, label.text, label.colour, label.size, family="DejaVu Sans Mono")
        return y

    draw(root, box.top + (box.height - root.rows * row) / 2)


def _label(tree: PrimitiveTree, start: int, x: float, size: int) -> Label:
    node = tree[start]
    if isinstance(node, Constant):
        return Label(start, f"{node.value:.3g}", AMBER, x, size)
    return Label(start, node.name, BLUE if node.ret == IMAGE else TEXT, x, size)
