import io
from pathlib import Path

import pytest

import pymae


@pytest.mark.parametrize(
    ("expression", "printed"),
    [
        ("-7 / 2", "-3"),
        ("7 / 2.0", "3.500000"),
        ("(0 - 7) % 2", "-1"),
        ("7.9 % 2", "1.000000"),
        ("0 == 1 < 2", "1"),
        ("1 | 2 & 4", "0"),
        ("1 < 1.5", "1.000000"),
        ("0.5 && 1", "1"),
        ("!2.5", "0"),
        ("010", "10"),
        ("2147483647 + 1", "-2147483648"),
        ("65536 * 65536 - 2147483647 - 1", "-2147483648"),
        ("16777217 - 1.0", "16777215.000000"),
        ("16777216.0 + 1", "16777216.000000"),
        ("16777217 == 16777216.0", "1.000000"),
        ('TITLE, " ", SIDE * shift, " ", RATE', "net 12 0.500000"),
        ("", ""),
        ("time >= 0", "1.000000"),
        ('echo("text"), echo(SIDE), echo(1.5), echo(1 < 2)', "text41.5000001"),
        ('width(bar), width("verdict"), total(bar)', "440"),
    ],
)
def test_expressions(said, expression, printed):
    assert said(f"print({expression});") == [printed]


@pytest.mark.parametrize(
    ("script", "printed"),
    [
        ('int a = 2.7; float b; b = 3; print(a, " ", b);', ["2 3.000000"]),
        ("int a; a = 5; int a; print(a);", ["5"]),
        ("int a[2]; a[1] = 2.9; print(a[0], a[1], total(a)); int a[2]; print(a[1]);", ["022", "0"]),
        ("int SIDE = 9; int shift; print(SIDE, shift);", ["90"]),
        ("if (0.5) print(1); else print(2); if (0) print(3); else if (1) print(4);", ["1", "4"]),
        ("for (int k = 0; k < 2; k = k + 1) print(k); print(k);", ["0", "1", "2"]),
        ("while (0) print(1); do print(2); while (0);", ["2"]),
        ("for (;;) { print(1); quit; } print(2);", ["1"]),
        ('int a; a = 0 && execute("print(1);"); a = 1 || execute("print(2);");', ["1", "2"]),
        ('print(old_count(execute("print(1);")));', ["1", "2"]),
        ('float half; print(old_halve(5.9, half), " ", half);', ["5.000000 2.500000"]),
        ('int a = 1; execute("a = a + 1;"); print(a);', ["2"]),
        ('execute("quit;"); print(1);', []),
    ],
)
def test_scripts(said, script, printed):
    assert said(script) == printed


def test_variables_outlast_a_run_a_failure_and_a_save(net, said):
    said("int a = 4; float b = 2; float c[2]; c[1] = 0.5; quit;")
    with pytest.raises(pymae.SourceError):
        said("a = a / 0;")
    net.save("net.pymae")
    loaded = pymae.load("net.pymae", plugins=["plugin.py"])
    loaded.console = net.console
    loaded.execute('c[0] = 1; print(a, " ", b, " ", c[0] + c[1]); quit;')
    assert net.console.lines == ["4 2.000000 1.500000"]


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        ("int a;\nprint(1 + 1 / a);", "2:11: division by zero"),
        ("int a[2]; a[2] = 1;", "1:11: index 2 is outside 'a', whose length is 2"),
        ("int a[2]; print(a[-1]);", "1:17: index -1 is outside"),
        ("int a[-1];", "1:1: an array cannot have -1 elements"),
        ("print(1.5 & 1);", "1:7: this operator works on ints only"),
        ("print(TITLE + 1);", "1:7: this is a string, where a number is needed"),
        ("execute(SIDE);", "1:9: this is a number, where a string is needed"),
        ("print(a); int a;", "1:7: 'a' is not declared"),
        ("float a = 9; while (1) { a = a * a; int b = a; }", "1:37: inf cannot be turned into an int"),
        ("fail();", r"1:1: fail: plugin.py:\d+: IndexError"),
        ("print(echo(bar));", "1:7: echo: it returned a ndarray"),
        ("if (1) {\n  paste vote;\n}", "2:3: there is nothing to paste"),
    ],
)
def test_a_failure_is_located(said, script, problem):
    with pytest.raises(pymae.SourceError, match=f"^<cdl>:{problem}"):
        said(script)


def test_endless_recursion_is_an_error(said):
    with pytest.raises(pymae.PymaeError):
        said("recurse();")
    assert said("print(1); quit;") == ["1"]


@pytest.mark.parametrize("mistake", ["print(;", "print(unknown);", "train nothing;", "nothing();"])
def test_nothing_runs_before_the_whole_script_is_checked(net, mistake):
    with pytest.raises(pymae.SourceError):
        net.execute(f"print(1); {mistake}")
    assert net.console.lines == []


def test_a_mae_script_fails_only_at_a_wrong_name_that_it_reaches(net):
    Path("old.cml").write_text("if (0) nothing(0);\nforward gone;\nprint(1);\nhits = 1;\nprint(2);")
    with pytest.warns(pymae.Notice) as notices, pytest.raises(pymae.SourceError, match="4:1: 'hits' is not"):
        net.run("old.cml")
    assert len(notices) == 3
    assert net.console.lines == ["1"]


def test_an_included_script_runs_in_place(net):
    Path("scripts").mkdir()
    Path("scripts/main.cdl").write_text('int a; while (a < 2) include "step.cdl"; print(b);')
    Path("scripts/step.cdl").write_text("a = a + 1; int b = 10 * a;")
    net.run("scripts/main.cdl")
    assert net.console.lines == ["20"]


def test_the_console_is_pulsed_by_each_round_and_network_statement(net):
    net.execute("for (int k = 0; k < 3; k = k + 1) {} clear vote; wait display;")
    assert net.console.pulses == 5


def test_the_console_can_stop_an_endless_loop(net):
    def stop():
        raise KeyboardInterrupt

    net.console.pulse = stop
    with pytest.raises(KeyboardInterrupt):
        net.execute("while (1) {}")


@pytest.mark.parametrize(("is_terminal", "unread"), [(True, "b\n"), (False, "a\nb\n")])
def test_pause_waits_only_at_a_terminal(net, monkeypatch, is_terminal, unread):
    keyboard = io.StringIO("a\nb\n")
    keyboard.isatty = lambda: is_terminal
    monkeypatch.setattr("sys.stdin", keyboard)
    net.execute("pause;")
    assert keyboard.read() == unread
