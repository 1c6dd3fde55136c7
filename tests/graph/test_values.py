"""Constants, variables, loops, branches, includes and overrides."""

import math

import numpy as np
import pytest

from pymae.errors import PymaeError


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("7 / 2", 3),
        ("-7 / 2", -3),
        ("-7 % 2", -1),
        ("7 / 2.", 3.5),
        ("(float) 7 / 2", 3.5),
        ("(int) 2.5 * 2", 4),
        ("(int) -2.7", -2),
        ("8 - 3 - 2", 3),
        ("010", 10),
        ("1 < 2 && !0 || 0", 1),
        ("0 ? 1 / 0 : 5", 5),
        ('"a" == "a" ? "same" : "other"', "same"),
        ('"a" != "b"', 1),
        ("2 * pi", 2 * math.pi),
        ("NEURON_MEMORY_SIZE + TRUE", 33),
    ],
)
def test_an_expression_has_its_value_and_type(graph_of, expression, value):
    found = graph_of(f"const X = {expression};").constants["X"]
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("int x = LATER; const LATER = 4;", 4),
        ("const A = 1; int x = A; const A = 2;", 2),
        ("const pi = 3; float x = pi;", 3.0),
        ("int k = 1; const TWICE = 2 * k; int x = TWICE; set k = 5; set x = x + TWICE;", 12),
        ("int x = later + 1; int later = 7;", 1),
        ("int x = 2.9;", 2),
        ("float x = 3;", 3.0),
        ("float x = 0.1;", float(np.float32(0.1))),
        ("int x = 1; int x = x + 1;", 2),
        ("int x = 0; for (int k = 1; k <= 4; set k = k + 1) { set x = x + k; }", 10),
        ("for (int x = 0; x =! 3; set x = x + 1) { }", 3),
        ("int x = 1; while (x < 100) { set x = 2 * x; };", 128),
        ("int x = 5; while (x = 0) { set x = 9; }", 5),
        ("int x = 5; do { set x = x + 1; } while (x < 0);", 6),
        ("int x = 0; do { set x = x + 1; } while (x < 3);", 3),
        ("if (0) { int x = 1; }", 0),
        ("if (0.5) { int x = 1; } else { int x = 2; }", 1),
        ("if (0) { int x = 1; } else if (1) { int x = 2; } else { int x = 3; }", 2),
    ],
)
def test_statements_leave_a_variable_its_value(graph_of, text, value):
    found = graph_of(text).variables["x"]
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("given", "value"),
    [("2 * OTHER", 6), ("1.5", 1.5), (8, 8), (np.int64(8), 8), (np.float32(0.5), 0.5), (True, 1)],
)
def test_an_override_reaches_the_constants_built_on_it(graph_of, given, value):
    graph = graph_of("const OTHER = 3; const SIDE = 1; const AREA = SIDE * SIDE;", SIDE=given)
    assert graph.constants["AREA"] == value * value


def test_an_override_of_a_string_is_taken_as_it_is_typed(graph_of):
    assert graph_of('const DIR = "a";', DIR="C:\\new 1+1").constants["DIR"] == "C:\\new 1+1"


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"SIDES": 1}, "no constant 'SIDES' to set; did you mean 'SIDE'"),
        ({"Q": 1}, "it has SIDE"),
        ({"SIDE": "4 +"}, "--set SIDE:1:"),
        ({"SIDE": ""}, "--set SIDE:1:"),
        ({"SIDE": "big"}, "--set SIDE:1:1: unknown constant or variable 'big'"),
        ({"SIDE": "SIDE + 1"}, "in terms of itself"),
        ({"SIDE": math.nan}, "too large"),
        ({"SIDE": 10**400}, "--set SIDE:1:1: "),
    ],
)
def test_a_bad_override_is_named(graph_of, overrides, message):
    with pytest.raises(PymaeError, match=message):
        graph_of("const SIDE = 1; input a[SIDE][1] with b&w outputs;", **overrides)


@pytest.fixture
def parts(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/eye.nadl").write_text('include "side.nadl"; input eye[SIDE][1] with b&w outputs;')
    (tmp_path / "parts/side.nadl").write_text('const SIDE = 2; include "eye.nadl";')
    (tmp_path / "parts/wrong.nadl").write_text("\nconst A = B;")
    return tmp_path / "net.nadl"


def test_an_include_is_found_beside_its_file_and_read_once(graph_of, parts):
    assert (
        graph_of('include "parts/eye.nadl"; include "parts/../parts/eye.nadl";', parts).layers["eye"].width
        == 2
    )


def test_a_later_constant_replaces_an_included_one(graph_of, parts):
    assert graph_of('include "parts/eye.nadl"; const SIDE = 5;', parts).layers["eye"].width == 5


def test_a_bundled_architecture_can_be_included(graph_of):
    assert "control_left" in graph_of('include "arch8.nadl";').layers


@pytest.mark.parametrize(
    ("name", "message"),
    [("parts/wrong.nadl", r"wrong\.nadl:2:11: "), ("no.nadl", r"net\.nadl:1:9: cannot find")],
)
def test_an_error_in_an_include_names_the_right_file(graph_of, parts, name, message):
    with pytest.raises(PymaeError, match=message):
        graph_of(f'include "{name}";', parts)
