"""The other tests run the form of the kernels that suits this CPU. These run the forms for other CPUs."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import pytest
from llvmlite import binding

from pymae.kernels import target

HERE = Path(__file__).parent

RUN_IN_FORM = """
import sys, pytest
from pymae.kernels import target
target.LANES, target.HAS_WORD_POPCOUNT, target.HAS_AVX2 = {form}
sys.exit(pytest.main(sys.argv[1:]))
"""

PRINT_SEARCH_ASSEMBLY = """
from numba import types as t
from pymae.kernels.search import _find_rows
words, answers, run = t.uint32[:, :, :, ::1], t.int32[:, ::1], t.UniTuple(t.intp, 4)
signature = t.intp, t.intp, words, words, words, t.int32[::1], run, run, t.intp, t.intp, answers, answers
signature += t.none, t.none
_find_rows.compile(signature)
print(_find_rows.inspect_asm(signature))
"""


def python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_tests(form, selection, **environment):
    files = HERE / "test_gather.py", HERE / "test_search.py", HERE.parent / "engine" / "test_memory.py"
    python(RUN_IN_FORM.format(form=form), "-p", "no:cacheprovider", "-k", selection, *files, **environment)


@pytest.mark.skipif(target.HAS_WORD_POPCOUNT, reason="the other tests run this form here")
def test_sixteen_lanes_with_a_vector_popcount_equal_the_reference():
    run_tests((16, True, False), "reference or saved_format")


@pytest.mark.parametrize("lanes", [8, 16])
def test_portable_counting_by_bytes_equals_the_reference(lanes):
    run_tests((lanes, False, False), "nearest_rows")


@pytest.mark.skipif(
    not binding.get_host_cpu_features().get("avx512f"), reason="this CPU has no AVX-512 to mask"
)
def test_with_avx512_masked_off_the_kernels_equal_the_reference():
    run_tests(
        (8, False, True),
        "reference or saved_format",
        NUMBA_CPU_NAME="haswell",
        NUMBA_CPU_FEATURES="+avx2",
    )


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="compiles for x86")
@pytest.mark.parametrize(
    ("cpu", "features", "instruction"),
    [
        ("icelake-server", "+avx2,+avx512f,+avx512vpopcntdq", r"vpopcntd\s.*zmm"),
        ("haswell", "+avx2", r"vpshufb\s.*ymm"),
    ],
)
def test_the_search_compiles_to_the_widest_count(tmp_path, cpu, features, instruction):
    settings = {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": features, "NUMBA_CACHE_DIR": str(tmp_path)}
    assert re.search(instruction, python(PRINT_SEARCH_ASSEMBLY, **settings))
