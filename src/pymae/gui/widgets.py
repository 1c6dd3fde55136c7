"""Small pieces that several parts of the window use."""

from collections.abc import Callable
from typing import Any

import dearpygui.dearpygui as dpg

from pymae.gui import theme
from pymae.gui.layout import Box

Action = Callable[[], object]


def add_panel(**options: Any) -> int:
    """A fixed part of the window. It has no background, which software OpenGL is slow to fill."""
    fixed = dict.fromkeys(("no_title_bar", "no_move", "no_resize", "no_bring_to_front_on_focus"), True)
    return dpg.add_window(
        min_size=(1, 1), no_background=True, no_scrollbar=True, no_scroll_with_mouse=True, **fixed, **options
    )


def place(window: int | str, box: Box) -> None:
    dpg.configure_item(
        window, pos=(round(box.x), round(box.y)), width=round(box.width), height=round(box.height)
    )


def add_button(label: str, action: Action, tip: str = "", **options: Any) -> int:
    button = dpg.add_button(label=label, callback=lambda: action(), **options)
    if tip:
        with dpg.tooltip(button, delay=0.6, hide_on_activity=True):
            dpg.add_text(tip, wrap=320)
    return button


def set_chosen(button: int, is_chosen: bool) -> None:
    dpg.bind_item_theme(button, theme.CHOSEN if is_chosen else 0)


def mouse_in(item: int) -> tuple[float, float] | None:
    """The mouse's place within an item, if it is over it."""
    if not dpg.is_item_hovered(item):
        return None
    (x, y), (left, top) = dpg.get_mouse_pos(local=False), dpg.get_item_rect_min(item)
    return x - left, y - top


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
