"""Python's `train` and `forward`: whole batches pushed through a network in the order that data flows."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from pymae.engine.cells import BYTE, to_values
from pymae.engine.layers import Input, Layer, as_numbers
from pymae.engine.population import Answer
from pymae.engine.routes import Route
from pymae.errors import PymaeError
from pymae.graph.model import CellType, FilterSpec
from pymae.graph.order import Step, writes

if TYPE_CHECKING:
    from pymae.engine.network import Network

NO_LEARNER = "no layer can learn: one needs both a `connect` to it and an `associate`"
_ANY_NUMBER = CellType.FLOAT, CellType.BLACK_AND_WHITE
_FEW_VALUES = 2**20


def assign(network: "Network", name: str, values: ArrayLike) -> None:
    layer = network.layer(name)
    array = as_numbers(values, name)
    _check_range(layer, array)
    _put(network, layer, array)


def learners_of(network: "Network") -> list[str]:
    learners = [name for name, population in network.populations.items() if population.can_learn]
    if not learners:
        raise PymaeError(NO_LEARNER)
    return learners


def train(network: "Network", samples: Mapping[str, ArrayLike]) -> range:
    learners = learners_of(network)
    given = _checked(network, samples)
    route = network.routes.to(tuple(learners), training=True)
    teachers = {network.graph.teachers[name] for name in learners}
    _require_answers(given, teachers - {writes(step) for step in route.steps if step not in learners})
    for name in learners:
        network.populations[name].expect(_sample_count(given))
    first = network.example_count
    for chunk in _chunks(network, given, route, "Training"):
        examples = np.arange(network.example_count, network.example_count + chunk.size)
        network.example_count += chunk.size
        for step in route.steps:
            if isinstance(step, str) and step in learners:
                network.populations[step].learn(chunk.levels_of, examples)
                is_needed = step in route.read or step in teachers
                # A layer that is its own teacher already shows the answer that it has just stored.
                if not is_needed or network.graph.teachers[step] == step:
                    continue
            chunk.run(step)
    return range(first, network.example_count)


def refresh(network: "Network") -> None:
    """Bring every layer up to date with the present inputs."""
    for step in network.routes.everywhere.steps:
        if isinstance(step, FilterSpec):
            network.filters[step.name]()
        elif (population := network.populations[step]).is_connected:
            network.layers[step].cells[...] = population.answer(network.levels_of).cells[0]
    network.console.pulse()


def forward(
    network: "Network", samples: Mapping[str, ArrayLike], outputs: Iterable[str] | None
) -> dict[str, np.ndarray]:
    given, route = _checked(network, samples), network.routes.everywhere
    names = network.routes.ends if outputs is None else [outputs] if isinstance(outputs, str) else outputs
    layers = {name: network.layer(name) for name in names}
    count = _sample_count(given)
    results = {layer.name: np.empty((count, *layer.shape), layer.dtype) for layer in layers.values()}
    for chunk in _chunks(network, given, route, "Recalling"):
        for step in route.steps:
            chunk.run(step)
        for name, result in results.items():
            result[chunk.start : chunk.start + chunk.size] = chunk.levels_of(name)
    return {name: to_values(results[layer.name], layer.type) for name, layer in layers.items()}


def answer(network: "Network", samples: Mapping[str, ArrayLike], label_count: int) -> dict[str, Answer]:
    given, learners = _checked(network, samples), learners_of(network)
    route = network.routes.to(tuple(learners))
    parts: dict[str, list[Answer]] = {name: [] for name in learners}
    for chunk in _chunks(network, given, route, "Recalling"):
        for step in route.steps:
            if isinstance(step, str) and step in learners:
                parts[step].append(chunk.answer(step, label_count))
            else:
                chunk.run(step)
    return {name: Answer.joined(answers) for name, answers in parts.items()}


class _Chunk:
    """A run of samples on their way through the steps. Layers that no sample changes keep their cells."""

    def __init__(self, network: "Network", given: Mapping[str, np.ndarray], start: int, size: int) -> None:
        self.start, self.size = start, size
        self._network = network
        self._given = {name: batch[start : start + size] for name, batch in given.items()}
        self._cells: dict[str, np.ndarray] = {}

    def cells_of(self, name: str) -> np.ndarray:
        return self.levels_of(name).astype(self._network.layers[name].dtype, copy=False)

    def levels_of(self, name: str) -> np.ndarray:
        """As `cells_of`, but greys may be narrower, as in a layer."""
        layer = self._network.layers[name]
        if name not in self._cells and name in self._given:
            self._cells[name] = self._converted(layer, self._given[name])
        if name in self._cells:
            return self._cells[name]
        cells = layer.narrow_cells
        return cells[None] if self.size == 1 else np.broadcast_to(cells, (self.size, *layer.shape))

    def run(self, step: Step) -> None:
        if isinstance(step, FilterSpec):
            self._cells[step.target] = self._filtered(step)
            self._given.pop(step.target, None)
        elif self._network.populations[step].is_connected:
            self.answer(step)

    def answer(self, name: str, label_count: int = 0) -> Answer:
        answer = self._network.populations[name].answer(self.levels_of, label_count)
        self._cells[name] = answer.cells
        return answer

    def finish(self) -> None:
        """Leave the network showing the last sample."""
        for name in {*self._given, *self._cells}:
            self._load(name, self.size - 1)

    def _converted(self, layer: Layer, given: np.ndarray) -> np.ndarray:
        if layer.name in self._network.routes.whole_images:
            return np.stack([self._load(layer.name, index).narrow_cells.copy() for index in range(self.size)])
        if layer.type is CellType.GREY and given.dtype == BYTE and given.shape[1:] == layer.shape:
            return given
        return layer.as_cells(given).astype(layer.dtype, copy=False)

    def _filtered(self, step: FilterSpec) -> np.ndarray:
        if step.call.callback.batched:
            return self._network.filters[step.name].on_batch(self.cells_of, self.size)
        target = self._network.layers[step.target]
        results = np.empty((self.size, *target.shape), target.narrow_cells.dtype)
        for index in range(self.size):
            for name in step.call.layers:
                self._load(name, index)
            self._network.filters[step.name]()
            results = results.astype(target.narrow_cells.dtype, copy=False)  # It may have widened.
            results[index] = target.narrow_cells
        return results

    def _load(self, name: str, index: int) -> Layer:
        layer = self._network.layers[name]
        if name in self._given and (isinstance(layer, Input) or name not in self._cells):
            _put(self._network, layer, self._given[name][index])
        elif name in self._cells:
            layer.make_room(self._cells[name].dtype)
            layer.narrow_cells[...] = self._cells[name][index]
        return layer


def _chunks(network: "Network", given: Mapping[str, np.ndarray], route: Route, task: str) -> Iterator[_Chunk]:
    count, size = _sample_count(given), route.samples_at_once
    for start in range(0, count, size):
        chunk = _Chunk(network, given, start, min(size, count - start))
        yield chunk
        chunk.finish()
        if count > size:
            network.console.progress(task, start + chunk.size, count)
        network.console.pulse()


def _checked(network: "Network", samples: Mapping[str, ArrayLike]) -> dict[str, np.ndarray]:
    if not isinstance(samples, Mapping):
        raise PymaeError('a batch is a dictionary of layer names and arrays, such as {"page": images}')
    given = {network.layer(name).name: as_numbers(batch, name) for name, batch in samples.items()}
    for name, batch in given.items():
        layer = network.layers[name]
        if batch.ndim == 0:
            raise PymaeError(f"'{name}' needs one entry for each sample, not a single number")
        if batch.shape == layer.shape and not (layer.type.is_colour and batch.shape[1] == 3):
            raise PymaeError(f"'{name}' needs a first axis of samples; for one sample, pass array[None]")
        _check_range(layer, batch)
        if len(batch) and not (name in network.routes.whole_images and batch.ndim > 2):
            layer.as_cells(batch[:1])
    if len({len(batch) for batch in given.values()}) > 1:
        lengths = ", ".join(f"'{name}' has {len(batch)}" for name, batch in given.items())
        raise PymaeError(f"the numbers of samples differ: {lengths}")
    return given


def _require_answers(given: Mapping[str, np.ndarray], painted: set[str]) -> None:
    if given and painted and not painted & given.keys():
        raise PymaeError(f"the samples hold no answers to learn; add {sorted(painted)[0]!r}")


def _sample_count(given: Mapping[str, np.ndarray]) -> int:
    return next(map(len, given.values()), 1)


def _put(network: "Network", layer: Layer, values: np.ndarray) -> None:
    if isinstance(layer, Input) and values.ndim >= 2 and layer.name in network.routes.whole_images:
        layer.show(values)
    else:
        layer.paint(values)


def _check_range(layer: Layer, values: np.ndarray) -> None:
    """Refuse what would silently turn into other numbers."""
    if values.itemsize < 4 or values.dtype.type is np.int32 or not values.size:
        return
    takes_any = layer.type in _ANY_NUMBER
    # On few values, counting flags ends sooner than the two reductions can start.
    if takes_any and values.size <= _FEW_VALUES and np.count_nonzero(np.isfinite(values)) == values.size:
        return
    low, high = values.min(), values.max()
    if not (math.isfinite(low) and math.isfinite(high)):
        raise PymaeError(f"the values for '{layer.name}' include NaN or infinity")
    if takes_any:
        return
    if low < -(2**31) or high >= 2**31:
        raise PymaeError(f"'{layer.name}' holds 32-bit numbers, and {max(low, high, key=abs)} is too large")
    if values.dtype.kind == "f" and low >= -1 and high <= 1 and (values != np.trunc(values)).any():
        raise PymaeError(
            f"'{layer.name}' holds whole numbers, so these fractions would all become 0; "
            "scale them to 0..255, or declare it with greyscale_float outputs"
        )
