import ast
import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
ORDER = [
    *("errors", "files", "images", "tables", "language", "registry", "graph", "kernels", "engine"),
    *("script", "library", "loading", "vergence", "recognition", "evolution", "driving"),
    *("gui", "cli"),
]


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_flow_one_way():
    for path in (ROOT / "src" / "pymae").rglob("*.py"):
        part = path.relative_to(ROOT / "src" / "pymae").parts[0].removesuffix(".py")
        if part.startswith("__") or part == "template":
            continue
        imported = {name.split(".")[1] for name in imported_names(path) if name.startswith("pymae.")}
        assert not imported & set(ORDER[ORDER.index(part) + 1 :]), path


def test_the_wheel_runs_outside_the_checkout_with_no_display_and_nowhere_to_cache(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = tmp_path / "instalação nova"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    # A file in a cache folder's place makes it unwritable even for root.
    for blocked in (tmp_path / "home", *(folder / "__pycache__" for folder in list(site.glob("pymae/**/")))):
        blocked.touch()
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    environment |= {"PYTHONPATH": str(site), "HOME": str(tmp_path / "home")}

    def pymae(*arguments):
        command = [sys.executable, "-m", "pymae", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, check=True, capture_output=True, text=True
        )

    assert pymae("check", "arch8").stdout.startswith(str(site))
    assert "verged on 24 new ones, 0 unstable" in pymae("run", "architectures/arch8.nadl").stdout
