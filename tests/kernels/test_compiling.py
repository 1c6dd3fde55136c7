import os
import subprocess
import sys

import pytest

HELPER = """
from pymae.kernels.compiling import inlined

@inlined
def factor():
    return {}
"""

PROGRAM = """
import sys
from pymae.kernels import target
target.LANES = LANES = int(sys.argv[1])
from pymae.kernels.compiling import kernel
from helper import factor

@kernel
def product():
    return LANES * factor()

print(product(), "cached" if product.stats.cache_hits else "compiled")
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "helper.py").write_text(HELPER.format(2))
    (tmp_path / "program.py").write_text(PROGRAM)

    def run(lanes=8, **environment):
        command = [sys.executable, "-B", tmp_path / "program.py", str(lanes)]
        environment = os.environ | {"NUMBA_CACHE_DIR": ""} | environment
        return subprocess.check_output(command, env=environment, text=True).strip()

    return run


def test_the_cache_serves_until_a_helper_or_the_lane_count_changes(run, tmp_path):
    assert run() == "16 compiled"
    assert run() == "16 cached"
    assert run(lanes=16) == "32 compiled"
    (tmp_path / "helper.py").write_text(HELPER.format(3))
    assert run() == "24 compiled"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not take its cache folder from HOME")
def test_kernels_run_with_nowhere_to_cache(run, tmp_path):
    obstacle = tmp_path / "__pycache__"
    obstacle.touch()
    assert [run(HOME=str(obstacle), XDG_CACHE_HOME=str(obstacle)) for _ in range(2)] == ["16 compiled"] * 2
