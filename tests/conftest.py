import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from pymae.cli import main


@pytest.fixture(scope="session")
def shared_data():
    """The folder of recordings and data sets, which is kept outside the repository."""
    folder = Path(os.environ.get("PYMAE_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("set PYMAE_DATA to the folder of recordings and data sets")
    return folder


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs `pymae` in a scratch folder. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
