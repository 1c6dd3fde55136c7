"""The paper's operator: clicks in the two eyes that train and test vergence, and a plot of the result."""

from collections.abc import Callable

import dearpygui.dearpygui as dpg
import numpy as np

from pymae.gui import theme
from pymae.gui.layer_view import Mark
from pymae.gui.session import Session
from pymae.gui.snapshot import Snapshot, Vergence
from pymae.gui.widgets import Action, add_button, counted, set_chosen
from pymae.gui.worker import Kind
from pymae.vergence.eyes import LEFT, RIGHT

EYE_TITLES = {LEFT: "Left eye: the network moves it", RIGHT: "Right eye: you aim it"}
_CLEAR_MISS = 4


class Operator:
    def __init__(self, session: Session, guard: Callable[[str, Action], None]) -> None:
        """`guard(deed, action)` asks before an action that would lose training."""
        self.is_training = False
        self.target: tuple[int, int] | None = None
        """The point in the right eye whose match the user is to click next."""
        self._session, self._worker, self._guard = session, session.worker, guard
        self._plotted: object = None

    def add_buttons(self) -> None:
        self.recall_button = add_button(
            "Recall", lambda: self.set_training(False), "A click in the right eye makes the left one follow."
        )
        self.train_button = add_button(
            "Train", lambda: self.set_training(True), "Add to the memory: click one spot in both eyes."
        )
        self.undo_button = add_button("Undo", self.undo, "Forget the last point that you taught (Ctrl+Z).")
        dpg.add_spacer(width=12)
        self.afresh_button = add_button(
            "Train it yourself", lambda: self.start_afresh(False), "Start from an empty memory."
        )

    def add_plot(self) -> None:
        self._memory = dpg.add_text("Memory:", color=theme.FAINT, wrap=0)
        self.verdict = dpg.add_text()
        dpg.bind_item_font(self.verdict, theme.BOLD)
        with dpg.plot(width=-1, no_inputs=True, no_mouse_pos=True, no_title=True) as self.plot:
            self._steps = dpg.add_plot_axis(dpg.mvXAxis, label="step")
            with dpg.plot_axis(dpg.mvYAxis) as self._pixels:
                dpg.bind_item_theme(
                    dpg.add_inf_line_series([0], horizontal=True), theme.line_theme(theme.HOVERED)
                )
                self.curve = dpg.add_line_series([], [])
        dpg.bind_item_theme(self.curve, theme.line_theme(theme.AMBER))

    def set_training(self, is_training: bool) -> None:
        self.is_training, self.target = is_training, None

    def start_afresh(self, with_demonstration: bool) -> None:
        def start() -> None:
            self.set_training(not with_demonstration)
            self._worker.submit(
                "Starting afresh", lambda: self._session.start_afresh(with_demonstration=with_demonstration)
            )

        self._guard("Starting afresh", start)

    def undo(self) -> None:
        if self.target:
            self.target = None
        else:
            self._worker.submit("Undoing", self._session.undo, Kind.PRECIOUS)

    def click(self, eye: str, x: int, y: int) -> None:
        session, target = self._session, self.target
        if eye == RIGHT and self.is_training:
            self.target = x, y
            self._worker.submit("Aiming", lambda: session.aim(x, y))
        elif eye == RIGHT:
            self._worker.submit("Verging", lambda: session.verge(x, y), Kind.PASSING)
        elif target:
            self.target = None
            self._worker.submit("Learning", lambda: session.teach(*target, x), Kind.PRECIOUS)

    def hint(self, snapshot: Snapshot) -> str:
        """What the next click will do."""
        if self.target:
            return "Now click the same spot in the left eye, on the line, to teach it. Esc cancels."
        if self.is_training:
            return "Click a spot in the right eye to choose the next point to teach."
        if snapshot.is_trained and not self._worker.jobs and _has_missed(snapshot.vergence):
            return "It missed, as it can near an edge in depth. Click elsewhere, or press Train to teach it."
        if snapshot.is_trained or self._worker.jobs:
            return "Click anywhere in the right eye, and the left eye will find the same spot."
        return "The memory is empty, so a click in the right eye is not followed. Press Train to teach it."

    def marks(self, vergence: Vergence) -> dict[str, list[Mark]]:
        clicks = vergence.clicks if self.is_training else []
        left = [Mark("dot", left_x, y, theme.GREEN) for _, y, left_x in clicks]
        if self.target:
            left.append(Mark("row", *self.target, theme.AMBER))
        return {LEFT: left, RIGHT: [Mark("dot", x, y, theme.GREEN) for x, y, _ in clicks]}

    def show(self, snapshot: Snapshot, vergence: Vergence) -> None:
        set_chosen(self.recall_button, not self.is_training)
        set_chosen(self.train_button, self.is_training)
        dpg.configure_item(self.undo_button, enabled=bool(self.target or vergence.lesson_count))
        if not self._worker.jobs or vergence.verdict:  # A lesson counts only once it is learnt.
            dpg.set_value(self._memory, _describe_memory(snapshot, vergence))
        if self._plotted != (vergence.fixation, vergence.true_disparity):
            self._plotted = vergence.fixation, vergence.true_disparity
            self._plot(vergence)

    def _plot(self, vergence: Vergence) -> None:
        fixation, truth = vergence.fixation, vergence.true_disparity
        values = np.array(fixation.path if fixation else []) - (truth or 0)
        low, high = values.min(initial=-4), values.max(initial=4)
        dpg.set_value(self.curve, [[*range(len(values))], values.tolist()])
        dpg.set_axis_limits(self._steps, 0, max(50, len(values) - 1))
        dpg.set_axis_limits(self._pixels, low - (high - low) / 10, high + (high - low) / 10)
        dpg.configure_item(
            self._pixels, label="disparity (px)" if fixation and truth is None else "error (px)"
        )
        dpg.set_value(self.verdict, vergence.verdict or _describe_fixation(vergence))


def _has_missed(vergence: Vergence | None) -> bool:
    if not (vergence and vergence.fixation and vergence.true_disparity is not None):
        return False
    return abs(vergence.fixation.disparity - vergence.true_disparity) > _CLEAR_MISS


def _describe_memory(snapshot: Snapshot, vergence: Vergence) -> str:
    parts = {
        "demonstration": vergence.has_demonstration,
        f"{counted(vergence.lesson_count, 'point')} of yours": vergence.lesson_count,
        "training from a file or script": vergence.has_other_training,
    }
    held = " + ".join(part for part, is_held in parts.items() if is_held)
    return f"Memory: {held if snapshot.is_trained else 'empty'}"


def _describe_fixation(vergence: Vergence) -> str:
    fixation, truth = vergence.fixation, vergence.true_disparity
    if fixation is None:
        return "No point verged on yet"
    if fixation.is_unstable:
        return "Lost: the left eye ran into the edge"
    error = "" if truth is None else f", error {fixation.disparity - truth:+.1f} px"
    return f"Disparity {fixation.disparity:.1f} px{error}"
