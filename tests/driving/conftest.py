import os

import pytest

from pymae import PymaeError
from pymae.driving.torcs.installation import find_installation


@pytest.fixture(scope="session")
def torcs_installed():
    try:
        find_installation()
    except PymaeError as error:
        if "CI" in os.environ:
            raise
        pytest.skip(str(error))
