import subprocess
import sys

import pytest

import pymae

NETWORK = """const SIDE = 4;
input page[SIDE][SIDE] with greyscale outputs;
neuronlayer vote[2][2] with greyscale outputs;
connect page to vote with 8 random inputs per neuron;
associate vote with vote;
"""


@pytest.fixture
def files(tmp_path):
    (tmp_path / "net.nadl").write_text(NETWORK)
    (tmp_path / "typo.nadl").write_text(NETWORK.replace("connect page", "connect pgae"))
    (tmp_path / "job.cdl").write_text('train network; print("side ", SIDE);')
    (tmp_path / "typo.cdl").write_text("train network;\nforward vot;")


def test_run_takes_a_script_and_constants_and_saves(command, files):
    assert command("run", "net.nadl", "job.cdl", "--set", "SIDE=2*3", "-o", "net.pymae").stdout == "side 6\n"
    assert pymae.load("net.pymae").is_trained


def test_check_summarises_a_good_file(command, files):
    result = command("check", "net.nadl", "job.cdl")
    assert result.exit_code == 0
    assert "4 neurons, 32 synapses" in result.stdout


def test_check_reports_every_file_with_a_caret(command, files):
    result = command("check", "typo.nadl", "net.nadl", "typo.cdl")
    assert result.exit_code == 1
    assert result.stderr.splitlines()[:3] == [
        "typo.nadl:4:9: no layer, input or output is named 'pgae'; did you mean 'page'?",
        "    connect pgae to vote with 8 random inputs per neuron;",
        "            ^^^^",
    ]
    assert "typo.cdl:2:9: " in result.stderr
    assert command("check", "--syntax-only", "typo.nadl", "typo.cdl").exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("run arch9", 1, "arch9: no such file or bundled architecture"),
        ("nett.nadl", 1, "did you mean 'net.nadl'?"),
        ("run net.nadl", 1, "it names no script"),
        ("run net.nadl gone.cdl", 1, "cannot find 'gone.cdl'"),
        ("run net.nadl job.cdl --plugin gone.py", 1, "gone.py: cannot read it"),
        ("run net.nadl job.cdl -o net.nadl", 1, "the name of a source file"),
        ("run net.nadl job.cdl --set SIDE", 2, "is not NAME=VALUE"),
        ("chek net.nadl", 2, "did you mean 'check'?"),
    ],
)
def test_mistakes_get_a_message_and_their_exit_status(command, files, arguments, status, message):
    result = command(*arguments.split())
    assert result.exit_code == status
    assert message in result.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["check", "arch8"]])
def test_help_and_check_load_nothing_heavy(arguments):
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "pymae", *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.split("|")[-1].strip() for line in imports.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numba", "cv2", "dearpygui", "matplotlib", "OpenGL", "sklearn"}
