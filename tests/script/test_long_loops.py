"""A loop that goes on is compiled again for its variables' types. Nothing but its speed may change."""

import itertools

import pytest

import pymae
from pymae.script.operators import OPERATIONS
from pymae.script.statements import GENERAL_ROUNDS

INTS = ["0", "1", "-1", "7", "-7", "31", "32", "16777217", "1073741824", "2147483647", "-2147483647 - 1"]
FLOATS = ["0.0", "0.1", "-2.7", "16777216.0", "3000000000.0", "3" + "0" * 38 + ".0"]
NUMBERS = [("int", text) for text in INTS] + [("float", text) for text in FLOATS]
LATE = GENERAL_ROUNDS + 1


def late(statements, every_round=""):
    """Runs the statements once, in a loop that has by then been compiled for its types."""
    return (
        f"for (int k = 0; k <= {LATE}; k = k + 1) {{ {every_round} if (k == {LATE}) {{\n{statements}\n}} }}"
    )


def outcome(net, cdl):
    try:
        net.execute(cdl)
    except pymae.SourceError as error:
        return error.diagnostics[0].message, error.diagnostics[0].span.column
    state = net.script.state()
    return repr([state["whole"], state["real"]])


@pytest.mark.parametrize("sign", OPERATIONS)
def test_operators_give_the_same_in_a_long_loop(net, sign):
    for (left_type, left), (right_type, right) in itertools.product(NUMBERS, repeat=2):
        net.execute(f"{left_type} a = {left}; {right_type} b = {right}; int whole; float real;")
        # Each pair of types has a text of its own, and so a loop compiled for it.
        work = f"real = a {sign} b; whole = -(a {sign} b) + !(a {sign} b); # {left_type} {right_type}"
        in_a_loop = f"int k; do {{ k = k + 1; if (k > {LATE}) {{\n{work}\n}} }} while (k <= {LATE});"
        assert outcome(net, in_a_loop) == outcome(net, work), (left, right)


@pytest.mark.parametrize(
    "work",
    [
        "whole = big * big * big / 3; real = (big + big) % 1000;",
        "whole = (big + 9) >> 1; real = (big << 3) < 0;",
        "whole = big << 32;",
        "whole = big / 0;",
        "whole = 0 && 1 / (big - big);",
        "whole = big & 1.0;",
        "real = big + 1 ? big + 2 : 0.5; whole = (big ? 7 : 0.5) / 2;",
        "real = RANGE - 9; whole = RANGE * 1000000 + SIDE * shift * RATE;",
        "real = TITLE;",
        "shift = 1;",
        "real = big; real = real * real * real * real * real; whole = real;",
        "ints[1] = big * 1.5; reals[1] = big; whole = ints[1.9]; real = reals[big * 2 + 3] - 1;",
        "whole = ints[-1];",
        "ints[2] = 1 / (big - big);",
        "reals[2] = 1;",
        "ints[0] = 5; int ints[3]; ints[2] = 4; whole = ints[0] + ints[2];",
        "float ints[2]; ints[0] = 0.5; real = ints[0];",
        "float big = 0.5; real = big + 1; int real = real; whole = real / 2;",
        "int SIDE = 9; int shift = 2; whole = SIDE * shift;",
        'execute("float big = 2.5;"); real = big / 2;',
        'whole = execute("real = real + 1; float big = 2.5;") + big;',
        'set_variable("shift", 8); whole = shift;',
        "whole = old_halve(9, real); real = real * whole;",
    ],
)
def test_statements_do_the_same_in_a_long_loop(net, work):
    start = "int whole = 0; float real = 0; int big = 2147483647; int ints[2]; float reals[2];"
    net.execute(start)
    found = outcome(net, late(work))
    net.execute(start)
    assert found == outcome(net, work)


@pytest.mark.parametrize("rounds", [GENERAL_ROUNDS - 1, GENERAL_ROUNDS, GENERAL_ROUNDS + 1])
def test_no_round_or_test_is_lost_or_repeated(net, said, rounds):
    test = f'execute("tests = tests + 1;") + k < {rounds}'
    for loop, tests in (
        (f"while ({test}) k = k + 1;", rounds + 1),
        (f"do k = k + 1; while ({test});", rounds),
    ):
        net.console.pulses = 0
        assert said(f'int k = 0; int tests = 0; {loop} print(k, " ", tests);') == [f"{rounds} {tests}"]
        assert net.console.pulses == rounds


def test_the_console_sees_and_changes_the_variables_between_rounds(net, said):
    def pulse():
        if net.script.state()["k"] == LATE:
            net.execute("float k = k + 0.5;")

    net.console.pulse = pulse
    assert said(f"int k; while (k < {LATE + 2}) k = k + 1; print(k);") == [f"{LATE + 2}.500000"]


def test_a_declaration_leaves_alone_the_variable_that_a_function_kept(net):
    net.execute(late("keep(a); int a = -1;", every_round="int a = k;"))
    assert net.cache["kept"].value == LATE


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("(", " + a)"), ("(", " / a)"), ("a % (1 + ", ")"), ("t[", "]"), ("-(", " / a)"), ("abs(", ")")],
)
def test_expressions_nest_up_to_the_limit(net, opening, closing):
    net.execute("int a = 1; int t[2]; t[1] = 1; int whole; float real;")
    levels = 92 // (2 if opening in ("a % (1 + ", "-(") else 1)
    work = f"whole = {opening * levels}a{closing * levels};"
    assert outcome(net, late(work)) == outcome(net, work)


@pytest.mark.parametrize("opening", ["while (a < 1000) ", "if (a >= 0) ", "if (a < 0) quit; else "])
def test_statements_nest_up_to_the_limit(said, opening):
    assert said(f"int a; while (a < 1000) {opening * 94} a = a + 1; print(a);") == ["1000"]


def test_a_failure_far_into_a_long_script_is_located(net):
    with pytest.raises(pymae.SourceError, match=r"^<cdl>:3002:5: division by zero"):
        net.execute("int a;\n" + "a = a + 1;\n" * 3000 + "a = 1 / (a - 3000);")
