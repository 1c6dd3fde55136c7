"""Where TORCS is installed, and whether it is the release whose memory layout `records` describes."""

import platform
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from pymae.errors import PymaeError

RELEASE = "1.3.7"
_PACKAGES = "torcs xvfb libgl1-mesa-dri libglx-mesa0"


@dataclass(frozen=True)
class Installation:
    libraries: Path
    data: Path


def find_installation() -> Installation:
    if not shutil.which("dpkg-query") or platform.machine() != "x86_64":
        raise PymaeError("the real TORCS can be driven only on Debian or Ubuntu for x86-64")
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Version}", "torcs"]
    status, _, version = subprocess.run(query, capture_output=True, text=True).stdout.partition(" ")
    if status != "installed" or not shutil.which("Xvfb"):
        raise PymaeError(f"the real TORCS needs these packages: sudo apt install {_PACKAGES}")
    if not version.startswith(f"{RELEASE}+"):
        raise PymaeError(f"TORCS {version} is installed, but pymae can drive only release {RELEASE}")
    return Installation(Path("/usr/lib/x86_64-linux-gnu/torcs"), Path("/usr/share/games/torcs"))
