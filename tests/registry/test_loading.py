"""Where plug-ins come from, and which one wins."""

import gc
import os
import subprocess
import sys
import weakref
from pathlib import Path

import pytest

import pymae
from pymae.loading import read_graph
from pymae.registry import catalogue

NET = """input page[1][1] with greyscale outputs; neuronlayer soft[1][1] with greyscale outputs;
    filter page, page with absolute_difference() producing soft;"""


def giving(value):
    return f"@pymae.filter\ndef absolute_difference(a, b): return {value}"


def test_a_later_file_wins_over_an_earlier_one_and_a_built_in_for_one_network_only(load):
    networks = load(NET, giving(1)), load(NET, giving(1), giving(2)), load(NET)
    assert [network["soft"].item() for network in networks] == [1, 2, 0]


def test_a_program_may_define_a_name_again_and_a_file_wins_over_it(load, monkeypatch):
    monkeypatch.setitem(catalogue._by_module, "notebook", {})
    for value in (5, 6):
        exec(giving(value), {"__name__": "notebook", "pymae": pymae})
    assert (load(NET)["soft"].item(), load(NET, giving(1))["soft"].item()) == (6, 1)


def test_a_plugin_can_give_a_built_in_an_old_name(load):
    plugin = "from pymae.library.binocular import absolute_difference as f\npymae.filter(f, name='old')"
    assert load(NET.replace("absolute_difference", "old"), plugin)["soft"].item() == 0


def test_an_edited_plugin_is_used_at_once(load):
    assert [load(NET, giving(value))["soft"].item() for value in (1, 2)] == [1, 2]


def test_a_failed_plugin_leaves_nothing_behind(load):
    with pytest.raises(pymae.PymaeError):
        load(NET, giving(1) + "\n1 / 0")
    assert load(NET)["soft"].item() == 0


def test_a_missing_file_is_named(load):
    with pytest.raises(pymae.PymaeError, match=r"absent\.py: cannot read it"):
        pymae.load("arch8", plugins=["absent.py"])


def test_checking_calls_no_callback(load):
    with pytest.raises(pymae.PymaeError, match="ZeroDivisionError"):
        load(NET, giving("1 / 0"))
    assert len(read_graph("net.nadl", plugins=["plugin0.py"]).filters) == 1


@pytest.mark.parametrize(
    ("module", "status", "said"),
    [
        ("import pymae\n@pymae.function\ndef seven(): return 7", 0, "7\n"),
        (
            "raise ImportError('half installed')",
            1,
            "the installed plug-in 'lucky' failed to load: half installed\n",
        ),
    ],
)
def test_an_installed_plugin_loads_unasked(tmp_path, monkeypatch, module, status, said):
    monkeypatch.chdir(tmp_path)
    Path("site/lucky-1.dist-info").mkdir(parents=True)
    Path("site/lucky-1.dist-info/METADATA").write_text("Name: lucky\nVersion: 1\n")
    Path("site/lucky-1.dist-info/entry_points.txt").write_text("[pymae.plugins]\nlucky = lucky\n")
    Path("site/lucky.py").write_text(module)
    Path("net.nadl").touch()
    Path("say.cdl").write_text("print(seven());")
    command = [sys.executable, "-m", "pymae", "run", "net.nadl", "say.cdl"]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": "site"}, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (status, said)


def test_a_dropped_large_network_is_freed_before_the_next_is_built(tmp_path):
    (tmp_path / "wide.nadl").write_text("neuronlayer wide[5000][4000] with greyscale outputs;")
    gc.disable()
    try:
        dropped = weakref.ref(pymae.load(tmp_path / "wide.nadl"))
        pymae.load("arch1")
        assert dropped() is None
    finally:
        gc.enable()
