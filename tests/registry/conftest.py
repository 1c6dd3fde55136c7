from pathlib import Path

import pytest

import pymae

IMPORTS = "import numpy as np, pymae"


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Builds an architecture with plug-ins, all given as text. They are plugin0.py, plugin1.py and so on."""
    monkeypatch.chdir(tmp_path)

    def load(architecture, *plugins):
        files = [Path(f"plugin{number}.py") for number in range(len(plugins))]
        for file, text in zip(files, plugins, strict=True):
            file.write_text(f"{IMPORTS}\n{text}")
        Path("net.nadl").write_text(architecture)
        return pymae.load("net.nadl", plugins=files)

    return load
