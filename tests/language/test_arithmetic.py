import math

import numpy as np
import pytest

from pymae.errors import PymaeError
from pymae.language.arithmetic import BINARY, UNARY, convert


@pytest.mark.parametrize(
    ("left", "sign", "right", "result"),
    [
        (-7, "/", 2, -3),
        (7, "/", 2.0, 3.5),
        (-7, "%", 2, -1),
        (7.9, "%", 2, 1.0),
        (2**31 - 1, "+", 1, -(2**31)),
        (-(2**31), "/", -1, -(2**31)),
        (65536, "*", 65536, 0),
        (1, "<<", 31, -(2**31)),
        (-8, ">>", 1, -4),
        (0.5, "&&", 2, 1),
        (1, "<", 1.5, 1),
    ],
)
def test_operators_act_as_in_c(left, sign, right, result):
    assert repr(BINARY[sign](left, right)) == repr(result)


@pytest.mark.parametrize(
    ("left", "sign", "right"), [(1, "/", 0), (1, "%", 0.5), (1.0, "&", 1), (1, "<<", 32)]
)
def test_what_c_leaves_undefined_is_an_error(left, sign, right):
    with pytest.raises(PymaeError):
        BINARY[sign](left, right)


def test_conversions():
    assert convert(-2.9, "int") == -2
    assert convert(0.1, "float") == float(np.float32(0.1))
    assert convert(1e39, "float") == math.inf
    assert UNARY["-"](-(2**31)) == -(2**31)
    with pytest.raises(PymaeError, match="inf"):
        convert(math.inf, "int")
