"""TORCS's shared libraries, and the functions of theirs that we call."""

import ctypes
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_double, c_float, c_int, c_void_p
from pathlib import Path
from typing import Any

from pymae.driving.torcs.records import Track

# TORCS's libraries do not name all that they need, so these are loaded first and shared with them.
_SYSTEM_LIBRARIES = (
    *("libGL.so.1", "libGLU.so.1", "libglut.so.3.12", "libXrandr.so.2"),
    *("libz.so.1", "libpng16.so.16"),
)
_OWN_LIBRARIES = (
    *(
        "lib/libtxml.so",
        "lib/libtgf.so",
        "lib/libmusicplayer.so",
        "lib/libtgfclient.so",
        "lib/librobottools.so",
    ),
    *("modules/track/track.so", "modules/simu/simuv2.so", "modules/graphic/ssggraph.so"),
)


class Library:
    def __init__(self, folder: Path) -> None:
        for name in (*_SYSTEM_LIBRARIES, *(str(folder / name) for name in _OWN_LIBRARIES)):
            ctypes.CDLL(name, ctypes.RTLD_GLOBAL)
        self.c = ctypes.CDLL(None)
        p, text = c_void_p, c_char_p

        self.start_framework = self._find("_Z6GfInitv")
        self.set_settings_folder = self._find("_Z11SetLocalDirPc", text)
        self.read_settings = self._find("_Z14GfParmReadFilePKci", text, c_int, returns=p)
        self.merge_settings = self._find("_Z18GfParmMergeHandlesPvS_i", p, p, c_int, returns=p)
        self.read_number = self._find(
            "_Z12GfParmGetNumPvPKcS1_S1_f", p, text, text, text, c_float, returns=c_float
        )
        self.read_text = self._find("_Z12GfParmGetStrPvPKcS1_S1_", p, text, text, text, returns=text)

        self.build_track = self._find("_Z12TrackBuildv1Pc", text, returns=POINTER(Track))
        self.locate = self._find("_Z19RtTrackLocal2GlobalP10tTrkLocPosPfS1_i", p, p, p, c_int)
        self.height_at = self._find("_Z14RtTrackHeightLP10tTrkLocPos", p, returns=c_float)
        self.direction_at = self._find("_Z19RtTrackSideTgAngleLP10tTrkLocPos", p, returns=c_float)
        self.distance_at = self._find("_Z19RtGetDistFromStart2P10tTrkLocPos", p, returns=c_float)

        self.start_physics = self._find("_Z7SimInitiP6tTrackff", c_int, p, c_float, c_float)
        self.add_car = self._find("_Z9SimConfigP6CarEltP6RmInfo", p, p)
        self.advance = self._find("_Z9SimUpdateP9Situationdi", p, c_double, c_int)
        self.stop_physics = self._find("_Z11SimShutdownv")

        self.check_opengl = self._find("_Z15checkGLFeaturesv")
        self.start_scene_graph = self._find("_Z7ssgInitv")
        self.create_screen = self._find("_Z16GfuiScreenCreatev", returns=p)
        self.load_scenery = self._find("_Z9initTrackP6tTrack", p)
        self.open_view = self._find("_Z8initViewiiiiiPv", *[c_int] * 5, p)
        self.load_cars = self._find("_Z8initCarsP9Situation", p)
        self.draw = self._find("_Z7refreshP9Situation", p)

    def _find(self, symbol: str, *arguments: Any, returns: Any = None) -> Callable[..., Any]:
        return ctypes.CFUNCTYPE(returns, *arguments)((symbol, self.c))
