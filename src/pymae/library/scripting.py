"""Functions that any script can call."""

from pymae.engine.cells import ON, to_values
from pymae.engine.context import Context
from pymae.engine.layers import Input, Layer
from pymae.errors import PymaeError, did_you_mean
from pymae.graph.model import CellType
from pymae.language.arithmetic import convert
from pymae.library.mathematics import as_number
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


@register.function
def random_int(low: int, high: int, context: Context) -> int:
    """A whole number from `low` up to and including `high`."""
    if low > high:
        raise PymaeError(f"no number lies from {low} up to {high}")
    return int(context.network.random.integers(low, high + 1))


@register.function
def forward_in_order(context: Context) -> None:
    """Bring every layer up to date in the order that data flows, then call the handlers."""
    context.network.forward()


@register.function
def set_variable(name: str, value: object, context: Context) -> None:
    """Assign one of the architecture's variables, which filters read as `&name`."""
    variables = context.network.variables
    if name not in variables:
        raise PymaeError(f"the architecture has no variable '{name}'{did_you_mean(name, variables)}")
    variables[name].value = as_number(value)


@register.function
def layer_width(layer: Layer) -> int:
    return layer.spec.width


@register.function
def layer_height(layer: Layer) -> int:
    return layer.spec.height


@register.function
def layer_mean(layer: Layer) -> float:
    return float(to_values(layer.narrow_cells, layer.type).mean())


@register.function
def cell(layer: Layer, x: int, y: int) -> float:
    """As stored, so a colour is R + 256 G + 65536 B."""
    value: float = layer.narrow_cells[_row_and_column(layer, x, y)].item()
    return value


@register.function
def set_cell(layer: Layer, x: int, y: int, value: object) -> None:
    _write(layer, _row_and_column(layer, x, y), value)


@register.function
def fill(layer: Layer, value: object) -> None:
    _write(layer, (slice(None), slice(None)), value)


def _row_and_column(layer: Layer, x: int, y: int) -> tuple[int, int]:
    width, height = layer.spec.width, layer.spec.height
    if not (0 <= x < width and 0 <= y < height):
        raise PymaeError(f"({x}, {y}) is outside '{layer.name}', which is {width}x{height}")
    return height - 1 - y, x


def _write(layer: Layer, where: tuple[int | slice, int | slice], value: object) -> None:
    number, cells = as_number(value), layer.cells
    if layer.type is CellType.BLACK_AND_WHITE:
        number = ON if number else 0
    cells[where] = convert(number, "float" if layer.type is CellType.FLOAT else "int")
    layer.store(cells, layer.type)  # an input's image must follow its cells
