"""Pairs of frames from two video files or two cameras."""

import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import cv2

from pymae.errors import Notice, PymaeError
from pymae.files import PathLike, naming_failures
from pymae.vergence.pairs import require_same_size
from pymae.vergence.scene import Scene

_USUAL_RATE = 30


class StereoVideo:
    """Each source is a video file or a camera's number. Use it in a `with`, and iterate over its scenes."""

    def __init__(self, left: PathLike | int, right: PathLike | int) -> None:
        self._sources = left, right
        with ExitStack() as opened:
            self._captures = [_open(source, opened) for source in self._sources]
            self._closing = opened.pop_all()
        self.is_recorded = not any(map(_is_camera, self._sources))
        self.frame_rate = self._captures[0].get(cv2.CAP_PROP_FPS)
        other_rate = self._captures[1].get(cv2.CAP_PROP_FPS)
        if self.is_recorded and abs(self.frame_rate - other_rate) > 0.01:
            rates = f"{left} has {self.frame_rate:g} frames a second and {right} {other_rate:g}"
            warnings.warn(f"{rates}, so their frames will drift apart", Notice, stacklevel=2)
        if not 0 < self.frame_rate < 1000:
            self.frame_rate = _USUAL_RATE
        self._has_begun = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def __iter__(self) -> Iterator[Scene]:
        return iter(self.read, None)

    def read(self) -> Scene | None:
        """The next pair, or None once a file has ended."""
        # Both are grabbed before either is decoded, so that cameras expose as nearly together as they can.
        grabbed = [capture.grab() for capture in self._captures]
        frames = [
            capture.retrieve()[1] if is_grabbed else None
            for capture, is_grabbed in zip(self._captures, grabbed, strict=True)
        ]
        left, right = frames
        if left is None or right is None:
            self._explain_end(
                [name for name, frame in zip(self._sources, frames, strict=True) if frame is None]
            )
            return None
        self._has_begun = True
        require_same_size(str(self._sources[0]), left, str(self._sources[1]), right)
        return Scene(cv2.cvtColor(left, cv2.COLOR_BGR2RGB), cv2.cvtColor(right, cv2.COLOR_BGR2RGB))

    def _explain_end(self, ended: list[PathLike | int]) -> None:
        for source in ended:
            if _is_camera(source):
                raise PymaeError(f"camera {source} gives no frames")
            if not self._has_begun:
                raise PymaeError(f"{source}: it holds no frames that can be decoded")
        if len(ended) == 1:
            warnings.warn(f"{ended[0]} ended before the other video", Notice, stacklevel=3)


def _is_camera(source: PathLike | int) -> bool:
    return isinstance(source, int) or (isinstance(source, str) and source.isdecimal() and len(source) < 3)


def _open(source: PathLike | int, opened: ExitStack) -> cv2.VideoCapture:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    name = str(source)
    if _is_camera(source):
        capture, fault = cv2.VideoCapture(int(name)), f"cannot open camera {name}"
    elif "://" in name:
        raise PymaeError(f"{name}: URLs are not opened; name a video file or a camera's number")
    else:
        with naming_failures(name), Path(name).open("rb"):
            # As an absolute path, FFmpeg cannot take the name for one of its protocols.
            capture = cv2.VideoCapture(str(Path(name).absolute()), cv2.CAP_FFMPEG)
        fault = f"{name}: this is not a video, or it is damaged"
    opened.callback(capture.release)
    if not capture.isOpened():
        raise PymaeError(fault)
    return capture
