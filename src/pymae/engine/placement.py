"""Where each synapse of one connection lands, for every pattern. Coordinates are NADL's: y grows upward."""

from collections.abc import Callable, Iterator

import numpy as np

from pymae.engine.log_polar import log_polar_offsets
from pymae.errors import PymaeError
from pymae.graph.model import ConnectionSpec, LayerSpec, Pattern, Region

OUTSIDE = -1
_SYNAPSES_PER_BLOCK = 2**16  # Few enough to stay in the CPU's cache. Changing it changes every wiring.
_MOST_REDRAWS = 1000
_MOST_REDRAWS_OF_A_SCALED_MAP = 50  # Whole neurons may lie outside, and those never land.

Points = np.ndarray
"""x and y along the first axis."""


def cell_index(x: np.ndarray, y: np.ndarray, layer: LayerSpec) -> np.ndarray:
    """NADL's (x, y) as an index into the layer's flattened, top-row-first cells."""
    return (layer.height - 1 - y) * layer.width + x


class Placement:
    def __init__(
        self,
        connection: ConnectionSpec,
        source: LayerSpec,
        target: LayerSpec,
        random: np.random.Generator,
        log_polar_scale: float,
    ) -> None:
        self._connection, self._source, self._target = connection, source, target
        self._random, self._log_polar_scale = random, log_polar_scale
        seen, served = connection.source_region, connection.target_region
        self._seen_corner, self._seen_size = _column(seen.x, seen.y), _column(seen.width, seen.height)
        self._corner, self._size = _column(served.x, served.y), _column(served.width, served.height)

    def blocks(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """A few neurons at a time: their indices, and their synapses' source cells, or OUTSIDE."""
        connection = self._connection
        region = connection.target_region
        local = _grid(region)[:, :, None]
        place = self._placer(local)
        step = max(1, _SYNAPSES_PER_BLOCK // connection.synapses)
        for start in range(0, region.size, step):
            block = slice(start, start + step)
            points = place(block)
            cells = cell_index(points[0], points[1], self._source)
            cells[self._is_outside(points)] = OUTSIDE
            x, y = (self._corner + local[:, block])[:, :, 0]
            yield cell_index(x, y, self._target), cells

    def _placer(self, local: Points) -> Callable[[slice], Points]:
        pattern, synapses = self._connection.pattern, self._connection.synapses
        if pattern is Pattern.ONE_TO_ONE:
            return lambda block: self._seen_corner + local[:, block]
        if pattern is Pattern.FULL:
            every = self._seen_corner + _grid(self._connection.source_region)[:, None]
            return lambda block: every.repeat(local[:, block].shape[1], axis=1)
        if pattern is Pattern.RANDOM:
            return lambda block: self._seen_corner + self._uniform((local[:, block].shape[1], synapses))
        corner, centres = self._centres(local)
        shared = self._scatter_for(1) if self._connection.same_pattern else None
        return lambda block: self._scattered(corner, centres[:, block], shared)

    def _uniform(self, shape: tuple[int, int]) -> Points:
        return np.stack(
            [self._random.integers(size, size=shape, dtype=np.int32) for size in self._seen_size.flat]
        )

    def _centres(self, local: Points) -> tuple[Points, Points]:
        """The corner that synapses count from, and the point about which each neuron's are scattered."""
        pattern, numbers = self._connection.pattern, self._connection.parameters
        if pattern is Pattern.LINEAR:
            return self._seen_corner, local.astype(float) * self._seen_size / self._size
        if pattern in (Pattern.LOG_POLAR, Pattern.LOG_POLAR_SCALED):
            target, source = self._target, self._source
            steps = log_polar_offsets(
                target.width, target.height, source.width, numbers[1], self._log_polar_scale
            )
            x, y = self._corner + local
            zoom = numbers[2] if pattern is Pattern.LOG_POLAR_SCALED else 1
            middle = _column(source.width // 2, source.height // 2)
            return self._seen_corner - self._corner, np.trunc(middle + zoom * np.stack(steps)[:, y, x])
        # A shared pattern is never drawn again, so its centres keep four deviations from the border.
        margin = 4 * self._radii() if self._connection.same_pattern else 0
        span = np.maximum(self._seen_size - np.trunc(2 * margin + 0.5), 0)
        inset = np.minimum(margin, self._seen_size / 2)
        return self._seen_corner, (local + (span > self._size) / 2) * span / self._size + inset

    def _scattered(self, corner: Points, centres: Points, shared: Points | None) -> Points:
        scatter = self._scatter_for(centres.shape[1]) if shared is None else shared
        points = _landing(corner, centres + scatter)
        if shared is not None or self._connection.pattern in (Pattern.LINEAR, Pattern.LOG_POLAR):
            return points
        neurons, synapses = np.divmod(np.flatnonzero(self._is_outside(points)), points.shape[2])
        is_scaled = self._connection.pattern is Pattern.LOG_POLAR_SCALED
        for _ in range(_MOST_REDRAWS_OF_A_SCALED_MAP if is_scaled else _MOST_REDRAWS):
            if not len(neurons):
                return points
            again = _landing(corner, centres[:, neurons] + self._scatter(len(neurons), 1))
            points[:, neurons, synapses] = again[:, :, 0]
            missed = self._is_outside(again)[:, 0]
            neurons, synapses = neurons[missed], synapses[missed]
        if is_scaled:
            return points  # The map itself can leave the source, which no smaller radius would mend.
        raise PymaeError(
            f"synapses keep landing outside '{self._source.name}'; make the distribution smaller"
        )

    def _scatter_for(self, neurons: int) -> Points:
        scatter = self._scatter(neurons, self._connection.synapses)
        if self._connection.pattern in (Pattern.GAUSSIAN, Pattern.ELLIPTICAL):
            scatter[:, :, 0] = 0  # the first synapse sits on the centre
        return scatter

    def _scatter(self, neurons: int, synapses: int) -> Points:
        """Random steps, plus the half that makes truncation round."""
        pattern, numbers = self._connection.pattern, self._connection.parameters
        if pattern is Pattern.LINEAR:
            return numbers[0] * (self._random.random((2, neurons, synapses)) - 0.5) + 0.5
        steps = self._random.standard_normal((2, neurons, synapses), np.float32)
        steps *= self._radii().astype(np.float32)
        if pattern is Pattern.ELLIPTICAL:
            cos, sin = np.cos(np.radians(numbers[2])), np.sin(np.radians(numbers[2]))
            steps = np.tensordot([[cos, sin], [-sin, cos]], steps, 1)
        return steps + 0.5

    def _radii(self) -> Points:
        numbers = self._connection.parameters
        return _column(numbers[0], numbers[1 if self._connection.pattern is Pattern.ELLIPTICAL else 0], float)

    def _is_outside(self, points: Points) -> np.ndarray:
        x, y = points.view(np.uint32)  # which makes negative numbers large
        return (x >= self._source.width) | (y >= self._source.height)


def _landing(corner: Points, places: Points) -> Points:
    with np.errstate(invalid="ignore"):  # What is too far for an int32 is outside all the same.
        points = places.astype(np.int32)
    points += corner
    return points


def _grid(region: Region) -> Points:
    """Every cell of the region, counted from its corner, row by row."""
    return np.stack(np.divmod(np.arange(region.size, dtype=np.int32), region.width)[::-1])


def _column(x: float, y: float, dtype: type = np.int32) -> Points:
    return np.array([x, y], dtype).reshape(2, 1, 1)
