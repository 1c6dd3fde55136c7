"""How a built-in filter runs: once in full, and from then on as a replay of the array operations alone."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import DTypeLike

from pymae.engine.cells import BYTE, INT, NUMBERS, WORD, write_marks
from pymae.engine.context import Context, Variable
from pymae.engine.layers import Input, Layer
from pymae.graph.model import CellType
from pymae.kernels.aligned import aligned_zeros

_T = TypeVar("_T")


class Tape:
    """Given to a filter in place of the context, if it has the parameter `tape: Tape`.

    The filter does all that depends on its layers' cells through `run` and the methods built on it. The
    rest (checks, kernels, tables of points, the choice of a method) is not done again until a `&variable`
    among its arguments changes, unless it can `follow` that, or something that it has read through `watch`,
    or until one of its layers widens.

    A filter reads a Layer's `narrow_cells` if it is right for greys of any width, and otherwise its `cells`.
    Its `np.ndarray` parameters get greys as `cells_of` gives them, so it must be right for bytes.
    """

    def __init__(self, context: Context, values: Collection[Any] = ()) -> None:
        """`values` are the call's layers and arguments."""
        self.context = context
        self._arguments = [value for value in values if not isinstance(value, Layer)]
        self._followed = 0
        self.steps: list[Callable[[], object]] = []
        self.watched: list[tuple[Callable[[], object], object]] = []
        layer = context.layer
        # An input must hear that it is painted, and a source must last until the final step has read it.
        self._writable = None if isinstance(layer, Input) or layer in values else layer
        self._spares: list[np.ndarray] = []

    @property
    def target(self) -> Layer:
        return self.context.target

    def cells_of(self, *layers: Layer) -> list[np.ndarray]:
        """For numpy's steps: all bytes or all `cells`. On mixed types it is slow, and rounds otherwise."""
        return [layer.narrow_cells if self.takes_bytes(layers) else layer.cells for layer in layers]

    def takes_bytes(self, layers: Collection[Layer]) -> bool:
        """Whether they all hold bytes, and the target is under 32 bits too."""
        is_narrow = self.target.narrow_cells.itemsize < INT.itemsize
        return is_narrow and all(layer.narrow_cells.dtype == BYTE for layer in layers)

    def watch(self, read: Callable[[], _T]) -> _T:
        """What `read` gives now. The tape holds only while it gives the same."""
        value = read()
        self.watched.append((read, value))
        return value

    def watch_variable(self, variable: Variable) -> float:
        return self.watch(partial(getattr, variable, "held"))

    def follow(self, count: int) -> list[Variable]:
        """The first arguments, for steps that read them afresh. The tape then holds whatever they become."""
        self._followed = count
        return [
            given if isinstance(given, Variable) else Variable(given) for given in self._arguments[:count]
        ]

    def watch_arguments(self) -> None:
        for given in self._arguments[self._followed :]:
            if isinstance(given, Variable):
                self.watch_variable(given)

    def run(self, function: Callable[..., object], /, *arguments: Any, **keywords: Any) -> None:
        """Call it now and at each replay. It must leave its result in an array that it is given."""
        step = partial(function, *arguments, **keywords)
        step()
        self.steps.append(step)

    def fill(
        self, into: np.ndarray, function: Callable[..., object], /, *arguments: Any, **keywords: Any
    ) -> np.ndarray:
        """`run` for a function that takes its output after its arguments, as numpy's do."""
        self.run(function, *arguments, into, **keywords)
        return into

    def copy(self, into: np.ndarray, source: np.ndarray) -> np.ndarray:
        self.run(into.__setitem__, ..., source)
        return into

    def spare(self, shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> np.ndarray:
        """An array to work in. A network's filters share them, so none keeps its numbers between runs."""
        if self.context.layer is None:
            return np.empty(shape, dtype)
        cache = self.context.network.cache
        if Tape not in cache:
            cache[Tape] = WeakValueDictionary()  # A spare lasts as long as some tape uses it.
        shared: WeakValueDictionary[object, np.ndarray] = cache[Tape]
        key = shape, np.dtype(dtype), len(self._spares)
        spare = shared.get(key)
        if spare is None:
            spare = shared[key] = aligned_zeros(shape, dtype)
        self._spares.append(spare)
        return spare

    def result(
        self, shape: tuple[int, ...], dtype: DTypeLike = np.float32, types: Collection[CellType] = NUMBERS,
        *, or_wider: bool = False,
    ) -> np.ndarray:  # fmt: skip
        """Where to compute the result: if possible in a target of these `types`, which spares a copy.

        `or_wider` is for a step that can write its ints into any type that holds them.
        """
        layer, dtype = self._writable, np.dtype(dtype)
        if layer and layer.type in types and layer.shape == shape:
            is_grey = layer.type is CellType.GREY and dtype in (BYTE, WORD, INT)
            if is_grey:
                layer.make_room(dtype)
            if layer.narrow_cells.dtype == dtype or (is_grey and or_wider):
                return layer.narrow_cells
        return self.spare(shape, dtype)

    def within_bytes(self, values: np.ndarray) -> np.ndarray:
        """The result, for `values` that are sure to lie from 0 to under 256: a grey target need not widen."""
        layer = self._writable
        if layer and layer.type is CellType.GREY and layer.shape == values.shape:
            return self.copy(layer.narrow_cells, values)
        return values

    def paint(self, values: np.ndarray) -> None:
        if self._is_in_place(values):
            return
        layer = self._writable if values.shape == self.target.shape else None
        if layer and layer.type in NUMBERS and values.dtype == BYTE:
            self.copy(layer.narrow_cells, values)
        elif layer and layer.type is CellType.BLACK_AND_WHITE:
            self.run(write_marks, layer.cells, values)
        else:
            self.run(self.target.paint, values)

    def store(self, cells: np.ndarray, cell_type: CellType) -> None:
        if self._is_in_place(cells):
            return
        if self._writable and self._writable.type is cell_type:
            self._writable.make_room(cells.dtype)
            self.copy(self._writable.narrow_cells, cells)
        else:
            self.run(self.target.store, cells, cell_type)

    def _is_in_place(self, array: np.ndarray) -> bool:
        """Whether it came from `result` as the target's own cells."""
        return self._writable is not None and np.may_share_memory(array, self._writable.narrow_cells)
