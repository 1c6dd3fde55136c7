"""Reading an answer off a layer, and keeping the score. What scripts ask for later is in `network.state`."""

import numpy as np

from pymae.engine.context import Context
from pymae.engine.layers import Layer
from pymae.engine.log_polar import log_polar_offsets
from pymae.errors import PymaeError
from pymae.library.common import intensity
from pymae.library.inputs import sample_label
from pymae.library.sampling import log_polar_scale
from pymae.registry import decorators as register

NO_VOTE = -1


@register.function(name="majority_vote")
def count_votes(layer: Layer, classes: int = 0, *, context: Context) -> int | float:
    """The commonest value, the lowest on a tie. Given `classes`, only 0 up to one less than that counts."""
    cells = layer.cells
    values, votes = np.unique(
        cells[(cells >= 0) & (cells < classes)] if classes else cells, return_counts=True
    )
    winner: int | float = values[votes.argmax()].item() if len(votes) else NO_VOTE
    context.network.state.update(answer=winner, confidence=int(votes.max(initial=0)) / cells.size)
    return winner


@register.handler
def majority_vote(layer: Layer, classes: int = 0, *, context: Context) -> None:
    winner = count_votes(layer, classes, context=context)
    if context.network.state.get("keeps_score"):
        count_hit(winner, context=context)


@register.handler
def mean_value(layer: Layer, context: Context) -> None:
    context.network.state["answer"] = float(intensity(layer).mean())


@register.handler
def peak_position(layer: Layer, position: Layer, context: Context) -> None:
    """The mean place of the largest cells, from the layer's middle."""
    x, y = _peak(layer, context)
    _write_position(position, x - layer.spec.width // 2, y - layer.spec.height // 2)


@register.handler
def log_polar_peak_position(
    layer: Layer, position: Layer, log_factor: float, image_width: int, context: Context
) -> None:
    """The step from the gaze to the image point that the largest cell of a log-polar layer stands for."""
    u, v = map(int, _peak(layer, context))
    x, y = _image_steps(layer, log_factor, image_width, context)
    _write_position(position, x[v, u], y[v, u])


@register.handler
def log_polar_mean_position(
    layer: Layer, position: Layer, log_factor: float, image_width: int, cut: float = 0, *, context: Context
) -> None:
    """The value-weighted mean step of the cells at least `cut` of the way from the least to the largest."""
    values = intensity(layer)[::-1].astype(np.float64)
    weights = values * (values - values.min() >= cut * np.ptp(values))
    x, y = _image_steps(layer, log_factor, image_width, context)
    _write_position(position, *((steps * weights).sum() / (weights.sum() or np.inf) for steps in (x, y)))
    context.network.state["confidence"] = float(values.max())


@register.function
def answer(context: Context) -> int | float:
    """What the last vote or `mean_value` found."""
    return _concluded(context, "answer")


@register.function
def confidence(context: Context) -> float:
    """The last winner's share of the cells, or the last peak's value."""
    return _concluded(context, "confidence")


@register.function
def count_hit(given: float, truth: float | None = None, *, context: Context) -> bool:
    """Count one test, and a hit if `given` is the truth: by default, the loaded sample's label."""
    is_hit = given == (sample_label(context) if truth is None else truth)
    hits, tests = _score(context)
    context.network.state["score"] = [hits + is_hit, tests + 1]
    return is_hit


@register.function
def keep_score(is_on: bool, context: Context) -> None:
    """While on, each call of the `majority_vote` handler counts as a test."""
    context.network.state["keeps_score"] = is_on


@register.function
def accuracy(context: Context) -> float:
    """From 0 to 1."""
    hits, tests = _score(context)
    if not tests:
        raise PymaeError("nothing has been counted; call count_hit, or keep_score(1) before recalling")
    return hits / tests


@register.function
def reset_statistics(context: Context) -> None:
    context.network.state.pop("score", None)


@register.function
def print_statistics(context: Context) -> None:
    hits, tests = _score(context)
    context.network.console.write(f"{hits} of {tests} correct: {accuracy(context):.2%}")


def _score(context: Context) -> list[int]:
    return list(context.network.state.get("score", (0, 0)))


def _concluded(context: Context, key: str) -> int | float:
    if key not in context.network.state:
        raise PymaeError(f"no vote or handler has given any {key} yet")
    value: int | float = context.network.state[key]
    return value


def _peak(layer: Layer, context: Context) -> tuple[float, float]:
    values = np.nan_to_num(intensity(layer)[::-1], nan=-np.inf)
    y, x = np.nonzero(values == values.max())
    context.network.state["confidence"] = float(values.max())
    return x.mean(), y.mean()


def _image_steps(
    layer: Layer, log_factor: float, image_width: int, context: Context
) -> tuple[np.ndarray, ...]:
    spec = layer.spec
    return log_polar_offsets(spec.width, spec.height, image_width, log_factor, log_polar_scale(context).value)


def _write_position(position: Layer, x: float, y: float) -> None:
    if position.spec.size < 2:
        raise PymaeError(f"'{position.name}' needs two cells, for x and y")
    position.cells[::-1].flat[:2] = x, y
