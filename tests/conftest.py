import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    """The folder of recordings and data sets, which is kept outside the repository."""
    folder = Path(os.environ.get("PYMAE_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("set PYMAE_DATA to the folder of recordings and data sets")
    return folder
