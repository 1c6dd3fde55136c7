"""The parent's hold on the process in which TORCS runs."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import weakref
from pathlib import Path
from typing import Any

from pymae.driving.torcs.installation import Installation
from pymae.errors import PymaeError

# Mesa's software renderer needs no graphics card. At our sizes its threads only cost time.
_RENDERER = {"LIBGL_ALWAYS_SOFTWARE": "1", "LP_NUM_THREADS": "0", "MESA_SHADER_CACHE_DISABLE": "true"}
_SECONDS_TO_LEAVE = 5


class Child:
    def __init__(self, installation: Installation, track: Path, size: tuple[int, int], sight: float) -> None:
        folder = tempfile.mkdtemp(prefix="pymae-torcs-")
        self._track, self._log = track, Path(folder, "log")
        self._pipe, far_end = multiprocessing.Pipe()
        with far_end, self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "pymae.driving.torcs", str(far_end.fileno()), folder],
                env=os.environ | _RENDERER,
                pass_fds=[far_end.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl+C is for the parent, whose closed pipe then ends the child.
            )
        self.stop = weakref.finalize(self, _stop, self._pipe, self._process, folder)
        self._pipe.send((installation, track, size, sight))

    def ask(self, request: tuple) -> Any:
        try:
            self._pipe.send(request)
            return self._pipe.recv()
        except (EOFError, ConnectionError):
            status = self._process.wait()
            last_words = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
            cause = last_words.removeprefix("pymae.errors.PymaeError: ") or f"exit status {status}"
            raise PymaeError(f"{self._track}: TORCS stopped: {cause}") from None


def _stop(pipe: Any, process: subprocess.Popen, folder: str) -> None:
    pipe.close()
    try:
        process.wait(_SECONDS_TO_LEAVE)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
    shutil.rmtree(folder, ignore_errors=True)
