"""A trial in whole batches: a quick twin of the training and recall scripts.

What the training script shows and teaches is recorded once, and then given to each design in bulk. All
targets take their steps together, and a view that has been answered once is not looked at again.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pymae.engine.context import Context, Status
from pymae.engine.layers import Input
from pymae.engine.tape import Tape
from pymae.vergence.eyes import LEFT, RIGHT
from pymae.vergence.fixation import Fixation, Outcome
from pymae.vergence.points import Points
from pymae.vergence.retina import coarse_plan, fine_plan
from pymae.vergence.rig import Rig

_PLANS: dict[str, Any] = {"coarse_retina": coarse_plan, "gauss_filter": fine_plan}
_VIEWS_AT_ONCE = 128


@dataclass(frozen=True)
class Recording:
    """One row for each example. Gazes are (x, y); `same_view` says that the left eye saw the right image."""

    right: np.ndarray
    left: np.ndarray
    same_view: np.ndarray
    moves: np.ndarray


def record(rig: Rig, clicks: Points) -> Recording:
    """Train by the script, and note each example."""
    network, controller = rig.network, rig.network.controllers[LEFT]
    teach, learn, moves, rows = controller.teach, network.learn, [0.0], []

    def noting_teach(move: float) -> None:
        moves.append(move)
        teach(move)

    def noting_learn(*arguments: Any) -> None:
        rows.append((*rig.right.gaze, *rig.left.gaze, rig.left.source is rig.right.source, moves[-1]))
        learn(*arguments)

    controller.teach, network.learn = noting_teach, noting_learn  # type: ignore[method-assign,assignment]
    rig.train(clicks)
    table = np.reshape(rows, (-1, 6))
    return Recording(table[:, :2], table[:, 2:4], table[:, 4] > 0, table[:, 5])


class _Retina:
    """Samples both images, which lie framed in black one after the other."""

    def __init__(self, rig: Rig, name: str, shape: tuple[int, int], arguments: list[Any]) -> None:
        (right, (down, across)), (left, _) = (
            _PLANS[name](eye, shape, *arguments) for eye in (rig.right, rig.left)
        )
        self._frame = np.abs([across, down]).max(axis=(1, 2))
        self._images = np.pad([right, left], [(0, 0), *((side, side) for side in self._frame[::-1])])
        self._steps = down * self._images.shape[2] + across

    def __call__(self, gazes: np.ndarray, is_left: np.ndarray) -> np.ndarray:
        x, y = (np.rint(gazes).astype(int) + self._frame).T
        centres = np.ravel_multi_index((is_left, y, x), self._images.shape, mode="clip")
        return self._images.take(centres[:, None, None] + self._steps, mode="clip")


class Replay:
    """Stands in for a rig's `train` and `test`, on an architecture that a search has written."""

    def __init__(self, rig: Rig) -> None:
        self._rig, self._network = rig, rig.network
        self._controller = rig.network.controllers[LEFT]
        self._retinas = {}
        for spec in rig.network.graph.filters:
            eye, *arguments = rig.network.filters[spec.name].values
            if isinstance(eye, Input):
                shape = rig.network.layers[spec.target].shape
                self._retinas[spec.target] = _Retina(rig, spec.call.callback.name, shape, arguments)

    def train(self, clicks: Points, recording: Recording) -> None:
        network = self._network
        self._rig.task.clicks = clicks
        moves, which = np.unique(recording.moves, return_inverse=True)
        painted: dict[str, list[np.ndarray]] = {name: [] for name in network.populations}
        for move in moves:
            self._controller.teach(move)
            for name, answers in painted.items():
                answers.append(network.layers[name].cells.copy())
        tables = {name: np.array(answers) for name, answers in painted.items()}
        for first in range(0, len(which), _VIEWS_AT_ONCE):
            part = slice(first, first + _VIEWS_AT_ONCE)
            cells = self._filtered(recording.right[part], recording.left[part], ~recording.same_view[part])
            cells |= {name: table[which[part]] for name, table in tables.items()}
            for population in network.populations.values():
                population.learn(cells.__getitem__, np.arange(len(which))[part])

    def test(self, targets: Points) -> list[Outcome]:
        task, constants = self._rig.task, self._network.graph.constants
        task.test_on(targets)
        edge, each = self._rig.left.image.shape[1] - 1, np.arange(len(targets))
        moves = np.full((len(targets), edge + 1), np.nan)
        path = [(targets.x + task.starts).clip(0, edge)]
        for _ in range(int(constants.get("STEPS", 50))):
            columns = np.rint(path[-1]).astype(int)
            if len(new := np.flatnonzero(np.isnan(moves[each, columns]))):
                moves[new, columns[new]] = self._moves(targets[new], columns[new])
            path.append((path[-1] + moves[each, columns]).clip(0, edge))
        settling = int(constants.get("SETTLING_STEPS", 10))
        task.fixations = [
            Fixation(
                x, y, settling, (places - x).tolist(), not 0 < places[1:].min() <= places[1:].max() < edge
            )
            for x, y, places in zip(targets.x, targets.y, np.transpose(path), strict=True)
        ]
        return task.outcomes()

    def _moves(self, targets: Points, columns: np.ndarray) -> list[float]:
        network, eye = self._network, self._rig.left
        right, left = np.column_stack([targets.x, targets.y]), np.column_stack([columns, targets.y])
        cells = self._filtered(right, left, np.ones(len(targets), bool))
        answers = {name: each.answer(cells.__getitem__).cells for name, each in network.populations.items()}
        middle, moves = eye.image.shape[1] // 2, []
        for view in range(len(targets)):
            for name, answer in answers.items():
                network.layers[name].cells[...] = answer[view]
            eye.upward_gaze = middle, 0
            self._controller(Status.FORWARD)
            moves.append(eye.upward_gaze[0] - middle)
        return moves

    def _filtered(self, right: np.ndarray, left: np.ndarray, sees_left: np.ndarray) -> dict[str, np.ndarray]:
        eyes = {RIGHT: (right, np.zeros_like(sees_left)), LEFT: (left, sees_left)}
        cells: dict[str, np.ndarray] = {}
        for spec in self._network.graph.filters:
            if spec.target in self._retinas:
                cells[spec.target] = self._retinas[spec.target](*eyes[spec.sources[0]])
                continue
            # These filters work row by row, so the views can be stacked into one tall layer.
            shape = cells[spec.sources[0]].shape
            stacks = [cells[source].reshape(-1, shape[2]) for source in spec.sources]
            tape = Tape(Context(self._network, {}))
            result = spec.call.callback.function(*stacks, *spec.call.values[len(stacks) :], tape=tape)
            cells[spec.target] = result.astype(np.uint8, copy=False).reshape(shape)
        return cells
