"""Whole commands by the wall clock, with their peak memory: the least of several runs, with warm caches."""

import os
import subprocess
import sys
import tempfile
import time

COMMANDS = [
    "--help",
    "check arch8",
    "run demo/shapes.nadl --plugin demo/shapes.py",
    "run arch8",
    "vergence train arch8 -o arch8.pymae",
]
RUNS = 5


def run(command: str, folder: str, **settings: str) -> tuple[float, float]:
    """Seconds and MiB."""
    began = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "pymae", *command.split()],
        cwd=folder,
        env=os.environ | settings,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"pymae {command} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run("new demo", folder)
        figures = {command: min(run(command, folder) for _ in range(RUNS)) for command in COMMANDS}
        figures["run arch8, with nothing cached"] = run(
            "run arch8", folder, NUMBA_CACHE_DIR=folder, XDG_CACHE_HOME=folder
        )
    for command, (seconds, mebibytes) in figures.items():
        print(f"{command:48}{seconds:6.2f} s{mebibytes:6.0f} MiB")


if __name__ == "__main__":
    main()
