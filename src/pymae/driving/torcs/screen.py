"""An X server of our own, and the OpenGL window on it in which TORCS draws."""

import ctypes
import os
import secrets
import struct
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_GLUT_DOUBLE, _GLUT_DEPTH = 2, 16
_GL_BACK, _GL_PACK_ALIGNMENT = 0x405, 0xD05
_GL_RGB, _GL_DEPTH_COMPONENT, _GL_UNSIGNED_BYTE, _GL_FLOAT = 0x1907, 0x1902, 0x1401, 0x1406


@contextmanager
def private_display(folder: Path) -> Iterator[None]:
    """It has no TCP port, admits only the holder of its cookie, and ends when its client does."""
    authority = folder / "Xauthority"
    any_host, fields = b"\xff\xff", (b"", b"", b"MIT-MAGIC-COOKIE-1", secrets.token_bytes(16))
    authority.write_bytes(any_host + b"".join(struct.pack(">H", len(field)) + field for field in fields))
    command = ["Xvfb", "-displayfd", "1", "-auth", str(authority), "-terminate", "-screen", "0", "64x64x24"]
    command += ["-nolisten", "tcp", "-nolisten", "unix"]  # The abstract socket remains, and leaves no file.
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            if not (number := server.stdout.readline().strip()):
                raise OSError("Xvfb did not start")
            os.environ.update(DISPLAY=f":{number}", XAUTHORITY=str(authority))
            yield
        finally:
            server.terminate()


class Window:
    def __init__(self, c: ctypes.CDLL, width: int, height: int) -> None:
        self._c, self.size = c, (width, height)
        c.glutInit(ctypes.byref(ctypes.c_int(1)), (ctypes.c_char_p * 2)(b"torcs"))
        c.glutInitDisplayMode(_GLUT_DOUBLE | _GLUT_DEPTH)
        c.glutInitWindowSize(width, height)
        c.glutCreateWindow(b"torcs")
        self._colour = ctypes.create_string_buffer(width * height * 3)
        self._z = ctypes.create_string_buffer(width * height * 4)

    def read(self) -> bytes:
        """The Z buffer as floats, then the colours as bytes, each bottom row first."""
        self._c.glReadBuffer(_GL_BACK)
        self._c.glPixelStorei(_GL_PACK_ALIGNMENT, 1)
        self._c.glReadPixels(0, 0, *self.size, _GL_DEPTH_COMPONENT, _GL_FLOAT, self._z)
        self._c.glReadPixels(0, 0, *self.size, _GL_RGB, _GL_UNSIGNED_BYTE, self._colour)
        return self._z.raw + self._colour.raw
