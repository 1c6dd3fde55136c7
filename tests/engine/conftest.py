import pytest

import pymae


@pytest.fixture
def network_of(tmp_path):
    def load(nadl, **options):
        path = tmp_path / "net.nadl"
        path.write_text(nadl)
        return pymae.load(path, **options)

    return load
