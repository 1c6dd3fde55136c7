"""Runs every example in the repository's Markdown pages.

A page's blocks run in order, in one scratch folder that holds copies of nadl/, cdl/ and architectures/.

```nadl      is built, with the page's plug-ins so far, and becomes the page's latest network.
```cdl       runs on the latest network, or on an empty one.
```python    runs, in one namespace for the whole page, with `pymae` imported.
```output    must match what the cdl or python block before it printed.
```console   each `$ pymae ...` or `$ cd ...` line runs, and must print the lines under it, if there are any.
Other blocks, such as ```sh and ```text, are not run.

Words after the language:
title="NAME"  also writes the block to that file. A titled python block is a plug-in, and is loaded, not run.
continued     a nadl block adds to the one before it.
fails         the block must end in an error message; in a console block, the last command must.

In expected output, `...` matches anything, and runs of white space are all alike.
"""

import os
import re
import shlex
import shutil
from contextlib import nullcontext
from pathlib import Path

import pytest
from click.testing import CliRunner

import pymae
from pymae.cli import main
from pymae.loading import registry_with
from pymae.registry import catalogue

ROOT = Path(__file__).parents[1]
FOLDERS = ("nadl", "cdl", "architectures")
PAGES = sorted(
    [*ROOT.glob("*.md"), *(p for name in ("docs", *FOLDERS) for p in ROOT.glob(f"{name}/**/*.md"))]
)
BLOCK = re.compile(r"^```(\w+)(.*)\n((?s:.*?))^```$", re.MULTILINE)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def matches(shown, printed):
    parts = (re.escape(" ".join(part.split())) for part in shown.split("..."))
    return re.fullmatch(".*".join(parts), " ".join(printed.split())) is not None


class Reader:
    """Does what a reader of one page would do."""

    def __init__(self, capsys):
        self.capsys, self.printed = capsys, ""
        self.architecture, self.network, self.plugins = "", None, []
        self.namespace = {"__name__": "page", "pymae": pymae}

    def follow(self, language, words, text):
        title = next((word.removeprefix("title=") for word in words if word.startswith("title=")), None)
        if "continued" in words:
            text = self.architecture + text
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(text, encoding="utf-8")
        if language == "console":
            self.console(text, "fails" in words)
        elif language == "output":
            assert matches(text, self.printed), self.printed
        elif language in ("nadl", "cdl", "python"):
            self.capsys.readouterr()
            with pytest.raises(pymae.PymaeError) if "fails" in words else nullcontext():
                getattr(self, language)(text, title)
            self.printed = self.capsys.readouterr().out

    def nadl(self, text, title):
        path = Path(title or "untitled.nadl")
        path.write_text(text, encoding="utf-8")
        self.network = pymae.load(path, plugins=self.plugins)
        self.architecture = text

    def cdl(self, text, title):
        if self.network is None:
            self.nadl("", None)
        self.network.run(title) if title else self.network.execute(text)

    def python(self, text, title):
        if title:
            registry_with([title])
            self.plugins.append(title)
        else:
            exec(text, self.namespace)

    def console(self, text, last_fails):
        commands = COMMAND.findall(text)
        assert commands, "a console block needs a line that starts with '$ '"
        for number, (line, shown) in enumerate(commands, 1):
            program, *arguments = shlex.split(line, comments=True)
            if program == "cd":
                os.chdir(*arguments)
                continue
            assert program == "pymae", f"put `{line}` in an sh block"
            result = CliRunner().invoke(main, arguments, prog_name="pymae", catch_exceptions=False)
            assert bool(result.exit_code) == (last_fails and number == len(commands)), result.output
            assert matches(shown or "...", result.output), f"$ {line}\n{result.output}"


@pytest.mark.filterwarnings("ignore::pymae.Notice")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_example_on_a_page_does_what_it_shows(page, tmp_path, monkeypatch, capsys):
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(catalogue._by_module, "page", {})  # forgets what the page's own Python defines
    reader, text = Reader(capsys), page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        try:
            reader.follow(block[1], shlex.split(block[2]), block[3])
        except Exception as error:
            line = text.count("\n", 0, block.start()) + 1
            error.add_note(f"in the block at {page}:{line}")
            raise


@pytest.mark.parametrize("example", sorted(ROOT.glob("*dl/examples/*.*")), ids=lambda path: path.name)
def test_a_command_in_its_manual_runs_each_example_file(example):
    manual = (example.parents[1] / "README.md").read_text(encoding="utf-8")
    assert any(example.name in line for line, _ in COMMAND.findall(manual))


@pytest.mark.parametrize(
    ("shown", "printed", "expected"),
    [("a  b\n", "a b", True), ("a ... c", "a\nb\nc", True), ("1.5", "125", False), ("a", "a b", False)],
)
def test_shown_output_is_compared(shown, printed, expected):
    assert matches(shown, printed) is expected
