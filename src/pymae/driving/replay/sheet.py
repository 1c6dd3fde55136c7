"""A matplotlib figure that is addressed in pixels from its top left corner."""

from typing import Any, NamedTuple

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.text import Text

BACKGROUND, PANEL, RAISED = "#111419", "#1c2027", "#3a4352"
TEXT, FAINT, BLUE, AMBER, GREEN, RED = "#e0e4eb", "#8f99a8", "#6eb4ff", "#ffbe46", "#6edc96", "#ff7d73"

_POINTS_PER_INCH = 72


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    def inset(self, margin: int, top: int = 0) -> "Box":
        return Box(
            self.left + margin,
            self.top + margin + top,
            self.width - 2 * margin,
            self.height - 2 * margin - top,
        )


class Sheet:
    def __init__(self, width: int, height: int) -> None:
        inches = width / _POINTS_PER_INCH, height / _POINTS_PER_INCH
        self.canvas = FigureCanvasAgg(Figure(inches, _POINTS_PER_INCH, facecolor=BACKGROUND))
        self.axes = self.canvas.figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        self.axes.set_axis_off()

    def write(self, x: float, y: float, text: str, colour: str = TEXT, size: int = 13, **style: Any) -> Text:
        return self.axes.text(x, y, text, color=colour, size=size, va="center", parse_math=False, **style)

    def fill(self, box: Box, colour: str) -> Rectangle:
        rectangle = Rectangle(box[:2], box.width, box.height, color=colour, linewidth=0, zorder=0)
        self.axes.add_patch(rectangle)
        return rectangle

    def panel(self, box: Box, title: str) -> Box:
        """Returns the room under the title."""
        self.fill(box, PANEL)
        self.write(box.left + 12, box.top + 18, title, FAINT)
        return box.inset(12, top=22)
