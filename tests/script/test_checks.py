import subprocess
import sys
from pathlib import Path

import pytest

from pymae.errors import Source
from pymae.loading import read_graph
from pymae.script.checks import check_script


def problems(text, graph, name="script.cdl"):
    return [f"{found.span.column} {found.message}" for found in check_script(Source(name, text), graph)]


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        ("train vot;", "7 no layer, input or output is named 'vot'; did you mean 'vote'?"),
        ("clear vote, vot memory;", "13 no layer, input or output is named 'vot'"),
        ('unload "vot" to "a";', "8 no layer, input or output is named 'vot'"),
        ("forward netwrk;", "9 no layer, input, output or filter is named 'netwrk'; did you mean 'network'?"),
        ("move vote to 1, 2;", "6 'vote' is not an input"),
        ("move page to page, 2;", "14 'page' is not declared"),
        ("totl(vote);", "1 unknown function 'totl'; did you mean 'total'?"),
        ('pritn("a");', "1 unknown function 'pritn'; did you mean 'print'?"),
        ("total(vot);", "7 no layer, input or output is named 'vot'"),
        ("total();", "1 'total' needs a value for cells"),
        ("echo(1, 2);", "1 'echo' takes at most 1 argument"),
        ("execute(1);", "9 'execute' needs a string for its 'cdl'"),
        ("old_halve(1, 2);", "14 'old_halve' needs a variable for its 'into'"),
        ("int hits; hit = 1; hit = 2;", "11 'hit' is not declared; did you mean 'hits'?"),
        ("while (k < 2) {}", "8 'k' is not declared; write 'int k;'"),
        ("shift = 1;", "1 'shift' belongs to the architecture"),
        ("print(1e5);", "7 '1e5' is not a number"),
        ("int a[2]; a = 1;", "11 'a' is an array"),
        ("int a; print(a[0]);", "14 'a' is not an array"),
        ('include "gone.cdl";', "9 cannot find 'gone.cdl'"),
        ("quit", "5 missing ';'"),
    ],
)
def test_each_problem_is_reported_once(net, script, problem):
    (found,) = problems(script, net.graph)
    assert found.startswith(problem)


def test_draw_and_key_need_their_hooks(net):
    Path("bare.nadl").write_text("neuronlayer a[1][1] with color outputs;")
    draw, key = problems("draw output a; key s;", read_graph("bare.nadl"))
    assert "@pymae.draw" in draw
    assert "@pymae.key" in key


@pytest.mark.parametrize("name", ["old.cml", "OLD.CML"])
def test_problems_in_a_mae_script_are_notes(net, name):
    found = check_script(Source(name, "a = 1; train b; c(0);"), net.graph)
    assert [note.severity for note in found] == ["note"] * 3


def test_without_a_graph_only_the_scripts_own_variables_are_checked():
    assert problems("int a[SIDE]; train b; f(a, c); d = 1;", None) == [
        "32 'd' is not declared; write 'int d;' or 'float d;' before this"
    ]


def test_included_scripts_are_checked_with_the_including_one(net):
    Path("part.cdl").write_text("int b = a; train vot;")
    (found,) = check_script(Source("main.cdl", 'int a; include "part.cdl"; a = b;'), net.graph)
    assert str(found.span) == "part.cdl:1:18"


def test_a_script_cannot_include_itself(net):
    Path("a.cdl").write_text('include "b.cdl";')
    Path("b.cdl").write_text('include "a.cdl";')
    assert problems('include "a.cdl";', None) == ["1 'a.cdl' includes itself"]


def test_checking_does_not_load_numba():
    code = "import sys, pymae.script.checks; sys.exit('numba' in sys.modules or 'cv2' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
