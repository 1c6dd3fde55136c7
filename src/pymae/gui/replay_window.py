"""A window that plays the film of a drive."""

import time

import dearpygui.dearpygui as dpg

from pymae.driving.replay.film import SIZE, Film
from pymae.driving.simulator import STEP
from pymae.gui import theme
from pymae.gui.pictures import Textures, resized
from pymae.gui.window import viewport

_BAR_HEIGHT = 50
_FRAME_SECONDS = 1 / 30
_PACES = {"1x": 1, "2x": 2, "5x": 5, "10x": 10}


class Player:
    def __init__(self, film: Film) -> None:
        self._film, self._end = film, (len(film) - 1) * STEP
        self.seconds, self.is_playing, self.has_quit = 0.0, True, False
        self._textures = Textures()
        self._texture: int | None = None
        self._shown: tuple[int, float] | None = None
        self._clock = time.monotonic()
        with dpg.window() as self.root:
            with dpg.group(horizontal=True):
                self.button = dpg.add_button(width=80, callback=lambda: self._toggle())
                self._pace = dpg.add_combo(list(_PACES), default_value="1x", width=70)
                self.slider = dpg.add_slider_float(
                    max_value=self._end, format="%.1f s", width=-1, callback=lambda _, at: self._seek(at)
                )
            self._canvas = dpg.add_drawlist(1, 1)
        with dpg.handler_registry() as self.keys:
            dpg.add_key_release_handler(dpg.mvKey_Spacebar, callback=lambda: self._toggle())
            dpg.add_key_press_handler(dpg.mvKey_Left, callback=lambda: self._seek(self.seconds - STEP))
            dpg.add_key_press_handler(dpg.mvKey_Right, callback=lambda: self._seek(self.seconds + STEP))
            dpg.add_key_press_handler(dpg.mvKey_Escape, callback=lambda: self.quit())
        dpg.set_primary_window(self.root, True)
        dpg.set_viewport_title(f"{film.title} - pymae")

    def frame(self) -> None:
        before, self._clock = self._clock, time.monotonic()
        if self.is_playing and self._shown:
            self.seconds = min(
                self.seconds + (self._clock - before) * _PACES[dpg.get_value(self._pace)], self._end
            )
            self.is_playing = self.seconds < self._end
        dpg.set_value(self.slider, self.seconds)
        dpg.set_item_label(self.button, "Pause" if self.is_playing else "Play")
        self._show()
        dpg.render_dearpygui_frame()
        self._textures.sweep()
        dpg.run_callbacks(dpg.get_callback_queue())
        time.sleep(max(0, self._clock + _FRAME_SECONDS - time.monotonic()))

    def quit(self) -> None:
        self.has_quit = True

    def _toggle(self) -> None:
        self.is_playing = not self.is_playing
        if self.is_playing and self.seconds >= self._end:
            self.seconds = 0.0

    def _seek(self, seconds: float) -> None:
        self.seconds, self.is_playing = min(max(seconds, 0.0), self._end), False

    def _show(self) -> None:
        room = dpg.get_viewport_client_width() - 2 * theme.PADDING
        scale = max(min(room / SIZE[0], (dpg.get_viewport_client_height() - _BAR_HEIGHT) / SIZE[1]), 0.1)
        step = round(self.seconds / STEP)
        if (step, scale) == self._shown:
            return
        width, height = (int(side * scale) for side in SIZE)
        self._textures.retire(self._texture)
        self._texture = self._textures.add(resized(self._film.frame(step), width, height))
        left = (room - width) // 2
        dpg.delete_item(self._canvas, children_only=True)
        dpg.configure_item(self._canvas, width=left + width, height=height)
        dpg.draw_image(self._texture, (left, 0), (left + width, height), parent=self._canvas)
        if not self._shown:  # A simulator takes a while to start.
            self._clock = time.monotonic()
        self._shown = step, scale


def play(film: Film, size: tuple[int, int]) -> None:
    with viewport(*size):
        player = Player(film)
        dpg.set_exit_callback(lambda: player.quit())
        while dpg.is_dearpygui_running() and not player.has_quit:
            player.frame()
