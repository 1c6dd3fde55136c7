"""Functions that any script can call."""

from pymae.engine.context import Context
from pymae.engine.layers import Input
from pymae.errors import PymaeError
from pymae.registry import decorators as register


@register.function
def constant(name: str, otherwise: float, context: Context) -> float:
    """The architecture's constant of this name, or `otherwise` if it defines none."""
    value = context.network.graph.constants.get(name, otherwise)
    if isinstance(value, str):
        raise PymaeError(f"the constant {name} must be a number, not a string")
    return float(value)


@register.function
def progress(task: str, done: int, total: int, context: Context) -> None:
    """Show how far a task has come."""
    context.network.console.progress(task, done, total)


@register.function
def teach_move(controlled: Input, move: float, context: Context) -> None:
    """Paint the layers that the input's controller reads, so that they say `move`."""
    controller = context.network.controllers.get(controlled.name)
    if controller is None or controller.call.callback.teach is None:
        raise PymaeError(f"'{controlled.name}' has no controller that can be taught a move")
    controller.teach(move)


@register.function
def random(low: float, high: float, context: Context) -> float:
    """A number from `low` up to `high`, all equally likely."""
    return low + (high - low) * context.network.random.random()
