"""Colours, fonts and spacing."""

from importlib.metadata import distribution

import dearpygui.dearpygui as dpg

Colour = tuple[int, ...]

CLEAR = (0, 0, 0, 0)
SUNKEN = (17, 20, 25)
PANEL = (28, 32, 39)
RAISED = (43, 49, 60)
HOVERED = (58, 67, 82)
TEXT = (224, 228, 235)
FAINT = (143, 153, 168)
ACCENT = (48, 106, 176)
BLUE = (110, 180, 255)
AMBER = (255, 190, 70)
GREEN = (110, 220, 150)
RED = (255, 125, 115)

FONT_SIZE = 15
MONO_SIZE = 14
TITLE_HEIGHT = FONT_SIZE + 6
PADDING = 10

# Tags that any item can be bound to.
MONO, BOLD = "mono font", "bold font"
TILE, CHOSEN, ALARM, DENSE = "tile theme", "chosen theme", "alarm theme", "dense theme"

_COLOURS = {
    PANEL: "WindowBg PopupBg MenuBarBg ScrollbarBg Tab",
    RAISED: "Button FrameBg TitleBg TitleBgActive Border Separator TabActive",
    HOVERED: "ButtonHovered FrameBgHovered HeaderHovered TabHovered ScrollbarGrab Header",
    ACCENT: "ButtonActive HeaderActive PlotHistogram TextSelectedBg ResizeGripHovered ResizeGripActive",
    TEXT: "Text",
    FAINT: "TextDisabled",
    CLEAR: "ResizeGrip ChildBg",
    (0, 0, 0, 130): "ModalWindowDimBg",
}


def install() -> None:
    fonts = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf")
    with dpg.font_registry():
        dpg.bind_font(dpg.add_font(str(fonts / "DejaVuSans.ttf"), FONT_SIZE))
        dpg.add_font(str(fonts / "DejaVuSans-Bold.ttf"), FONT_SIZE, tag=BOLD)
        dpg.add_font(str(fonts / "DejaVuSansMono.ttf"), MONO_SIZE, tag=MONO)
    with dpg.theme() as everywhere:
        with dpg.theme_component(dpg.mvAll):
            for colour, names in _COLOURS.items():
                _colour(names, colour)
            _style(WindowPadding=(PADDING, 8), FramePadding=(10, 5), ItemSpacing=(8, 6), ScrollbarSize=(11,))
            _style(FrameRounding=(4,), TabRounding=(4,), WindowRounding=(0,), WindowBorderSize=(0,))
            dpg.add_theme_color(dpg.mvPlotCol_PlotBg, SUNKEN, category=dpg.mvThemeCat_Plots)
            dpg.add_theme_color(dpg.mvPlotCol_FrameBg, CLEAR, category=dpg.mvThemeCat_Plots)
        with dpg.theme_component(dpg.mvButton, enabled_state=False):
            _colour("Text", (95, 104, 118))
            _colour("Button ButtonHovered ButtonActive", (34, 39, 47))
    dpg.bind_theme(everywhere)
    with dpg.theme(tag=TILE), dpg.theme_component(dpg.mvAll):
        _style(WindowPadding=(0, 0), FramePadding=(5, (TITLE_HEIGHT - FONT_SIZE) / 2))
    with dpg.theme(tag=DENSE), dpg.theme_component(dpg.mvAll):
        _style(ItemSpacing=(0, 2), FramePadding=(0, 0))
    with dpg.theme(tag=CHOSEN), dpg.theme_component(dpg.mvButton):
        _colour("Button ButtonHovered", ACCENT)
    with dpg.theme(tag=ALARM), dpg.theme_component(dpg.mvAll):
        _colour("WindowBg", (58, 30, 32))
        _colour("TitleBg TitleBgActive", (120, 48, 48))


def line_theme(colour: Colour) -> int:
    with dpg.theme() as theme, dpg.theme_component(dpg.mvAll):
        dpg.add_theme_color(dpg.mvPlotCol_Line, colour, category=dpg.mvThemeCat_Plots)
        dpg.add_theme_style(dpg.mvPlotStyleVar_LineWeight, 2, category=dpg.mvThemeCat_Plots)
    return theme


def _colour(names: str, colour: Colour) -> None:
    for name in names.split():
        dpg.add_theme_color(getattr(dpg, f"mvThemeCol_{name}"), colour)


def _style(**styles: tuple[float, ...]) -> None:
    for name, values in styles.items():
        dpg.add_theme_style(getattr(dpg, f"mvStyleVar_{name}"), *values)
