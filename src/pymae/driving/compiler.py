"""From a driver's trees to a flat program.

Constants are folded, equal subtrees are computed once, and what no result needs is dropped. An image
whose pixels are all alike, such as `constImage(v)`, is carried as one number.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np
from deap.gp import PrimitiveTree

from pymae.driving.driver import Driver
from pymae.driving.kernels import machine as op
from pymae.driving.kernels.records import Program
from pymae.driving.kernels.senses import METRES
from pymae.driving.language import BANDS, TERMINALS
from pymae.driving.simulator import Camera

_BAND = -1  # In place of an operation: the first operand is the band's plane.
_LOCAL_BLUR = 2.0  # What `gauss` takes for a sigma of 1.1.


class _Number:
    """Something that is known only on the road."""

    __slots__ = ("a", "b", "on_window", "operation")

    def __init__(self, operation: int, a: "Value", b: "Value", on_window: bool) -> None:
        self.operation, self.a, self.b, self.on_window = operation, a, b, on_window


class _Image(_Number):
    __slots__ = ()


Value = float | _Number


class _Graph:
    def __init__(self, camera: Camera) -> None:
        self._size = camera.width, camera.height
        self._known: dict[tuple[int, Value, Value], _Number] = {}

    def add_tree(self, tree: PrimitiveTree) -> Value:
        stack: list[Value] = []
        pop = stack.pop
        for node in reversed(tree):
            if node.arity == 2:
                stack.append(_MEANINGS[node.name](self, pop(), pop()))
            elif node.arity == 1:
                stack.append(_MEANINGS[node.name](self, pop()))
            else:
                stack.append(_BANDS.get(node.name) or min(max(node.value, -op.LARGEST), op.LARGEST))
        return pop()

    def node(self, operation: int, a: Value, b: Value = 0.0, on_window: bool | None = None) -> Value:
        found = self._known.get((operation, a, b))
        if found is None:
            if on_window is None:
                on_window = isinstance(a, _Image) and a.on_window
            kind = _Image if operation >= op.MAGNITUDES else _Number
            found = self._known[operation, a, b] = kind(operation, a, b, on_window)
        return found

    def number(self, a: Value, b: Value = 0.0, *, operation: int) -> Value:
        if isinstance(a, float) and isinstance(b, float):
            return op.calculate(operation, a, b, *self._size)
        return self.node(operation, a, b)

    def summary(self, image: Value, number: Value = 0.0, *, operation: int) -> Value:
        return self.node(operation, image, number) if isinstance(image, _Image) else image

    def pixelwise(self, image: Value, number: Value = 0.0, *, operation: int, uniform: int) -> Value:
        if isinstance(image, _Image):
            return self.node(operation, image, number)
        return self.number(image, number, operation=uniform)

    def against_own(self, image: Value, *, summary: int, operation: int) -> Value:
        """An operation on an image and one of its own summaries. A uniform image gives 0."""
        return self.node(operation, image, self.node(summary, image)) if isinstance(image, _Image) else 0.0

    def above_blur(self, image: Value) -> Value:
        return (
            self.node(op.EXCEEDS, image, self.gauss(_LOCAL_BLUR, image)) if isinstance(image, _Image) else 0.0
        )

    def gauss(self, size: Value, image: Value) -> Value:
        return self.summary(image, size, operation=op.GAUSS)

    def median(self, size: Value, image: Value) -> Value:
        if isinstance(size, float):
            return self.summary(image, 1.0, operation=op.MEDIAN) if abs(size) >= op.LEAST_MEDIAN else image
        return self.summary(image, size, operation=op.MEDIAN)

    def threshold(self, image: Value, level: Value, *, operation: int) -> Value:
        if isinstance(image, _Image):
            return self.node(operation, image, level)
        kept = self.number(image, level, operation=op.GREATER)
        if operation == op.ZERO_OVER:
            kept = self.number(1.0, kept, operation=op.GREATER)
        return self.number(image, kept, operation=op.MULT)

    def add_images(self, first: Value, second: Value) -> Value:
        if not isinstance(first, _Image):
            first, second = second, first
        if not isinstance(first, _Image) or not isinstance(second, _Image):
            return self.pixelwise(first, second, operation=op.SHIFT, uniform=op.ADD)
        if first.on_window != second.on_window:
            second = self.node(op.RESIZE, second, on_window=first.on_window)
        return self.node(op.SUM, first, second)

    def extract(self, across: Value, down: Value, *, band: Value) -> Value:
        return self.node(op.EXTRACT, band, self.number(across, down, operation=op.CORNER), on_window=True)


_BANDS = {TERMINALS[band]: _Image(_BAND, plane, 0.0, False) for plane, band in enumerate(BANDS)}
_ARITHMETIC = {"abs": op.ABS, "round": op.ROUND, "floor": op.FLOOR, "ceil": op.CEIL, "sqrt": op.SQRT}
_ARITHMETIC |= {"add": op.ADD, "mult": op.MULT, "min": op.MIN, "max": op.MAX}
_MEANINGS: dict[str, Callable[..., Value]] = {
    **{name: partial(_Graph.number, operation=operation) for name, operation in _ARITHMETIC.items()},
    **{f"extract{band}": partial(_Graph.extract, band=_BANDS[TERMINALS[band]]) for band in BANDS},
    "neg": partial(_Graph.number, b=-1.0, operation=op.MULT),
    "minLocX": partial(_Graph.against_own, summary=op.LOWEST, operation=op.FIND_X),
    "minLocY": partial(_Graph.against_own, summary=op.LOWEST, operation=op.FIND_Y),
    "maxLocX": partial(_Graph.against_own, summary=op.HIGHEST, operation=op.FIND_X),
    "maxLocY": partial(_Graph.against_own, summary=op.HIGHEST, operation=op.FIND_Y),
    "avg": partial(_Graph.summary, operation=op.MEAN),
    "quantile": partial(_Graph.summary, operation=op.QUANTILE),
    "minImage": partial(_Graph.summary, operation=op.LOWEST),
    "maxImage": partial(_Graph.summary, operation=op.HIGHEST),
    "constImage": lambda _graph, number: number,
    "absImage": partial(_Graph.pixelwise, operation=op.MAGNITUDES, uniform=op.ABS),
    "sqrtImage": partial(_Graph.pixelwise, operation=op.ROOTS, uniform=op.SQRT),
    "binary": partial(_Graph.pixelwise, operation=op.BINARY, uniform=op.GREATER),
    "clamp": partial(_Graph.pixelwise, operation=op.CLAMP, uniform=op.MIN),
    "thresholdPass": partial(_Graph.threshold, operation=op.KEEP_OVER),
    "thresholdZero": partial(_Graph.threshold, operation=op.ZERO_OVER),
    "addImage": _Graph.add_images,
    "invert": partial(_Graph.against_own, summary=op.HIGHEST, operation=op.SUBTRACT_FROM),
    "gauss": _Graph.gauss,
    "median": _Graph.median,
    "avgThreshold": partial(_Graph.against_own, summary=op.MEAN, operation=op.BINARY),
    "localThreshold": _Graph.above_blur,
}


def compile_driver(driver: Driver) -> Program:
    graph = _Graph(driver.camera)
    results = graph.add_tree(driver.steering), graph.add_tree(driver.speed)
    order, uses = _order(results)
    # Constants take the first registers. A plane is used again as soon as it is free, to stay in the cache.
    numbers = [value for value in uses if isinstance(value, float)]
    places: dict[Value, int] = {value: register for register, value in enumerate(numbers)}
    code: list[int] = []
    free: list[int] = []
    bands, planes = 0, METRES + 1
    for node in order:
        if node.operation == _BAND:
            places[node] = int(node.a)  # type: ignore[arg-type]
            bands |= 1 << places[node]
            continue
        spent = []
        for operand in (node.a, node.b):
            uses[operand] -= 1
            if isinstance(operand, _Image) and not uses[operand]:
                spent.append(places[operand])
        if node.operation < op.EXTRACT:
            free, spent = free + spent, []
        if not isinstance(node, _Image):
            places[node] = len(numbers)
            numbers.append(0.0)
        elif free:
            places[node] = free.pop()
        else:
            places[node], planes = planes, planes + 1
        free += spent
        code += node.operation, places[node], places[node.a], places[node.b], node.on_window
    return Program(
        np.array(code, np.uint32).reshape(-1, 5),
        np.array(numbers),
        *(places[results[0]], places[results[1]], bands, planes),
        *(driver.camera, float(driver.top_speed), float(driver.steering_rate)),
    )


def _order(results: tuple[Value, Value]) -> tuple[list[_Number], Counter[Value]]:
    """The nodes that the results need, each after its operands, and how often each value is read."""
    order: list[_Number] = []
    uses: Counter[Value] = Counter()

    def visit(value: Value) -> None:
        uses[value] = count = uses.get(value, 0) + 1
        if count == 1 and isinstance(value, _Number):
            if value.operation != _BAND:
                visit(value.a)
                visit(value.b)
            order.append(value)

    visit(results[0])
    visit(results[1])
    return order, uses


def has_fixed_output(program: Program) -> bool:
    """Whether one of the trees has folded to a constant."""
    computed = program.code[program.code[:, 0] < op.MAGNITUDES, 1]
    return not len(computed) or min(program.steering, program.speed) < computed[0]
