import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from pymae.cli import main


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_printed_command_runs_a_project_that_learns():
    made = CliRunner().invoke(main, ["new", "my projects/first"])
    ran = CliRunner().invoke(main, shlex.split(made.output.splitlines()[-1])[1:])
    first, *_, last = map(int, re.findall(r"(\d+)%", ran.output))
    assert (made.exit_code, ran.exit_code, ran.stderr) == (0, 0, "")
    assert first < 50 and last > 85


@pytest.mark.parametrize(
    ("folder", "message"), [(".", "exists already"), ("shapes.py", "cannot write in it")]
)
def test_nothing_is_overwritten(folder, message):
    Path("shapes.py").write_text("mine")
    result = CliRunner().invoke(main, ["new", folder])
    assert result.exit_code == 1 and message in result.stderr
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"shapes.py": "mine"}
