"""What the menus and buttons do. Each runs on the window's thread and hands the work to the engine's."""

import itertools
import os
from collections import deque
from collections.abc import Callable
from pathlib import Path

from pymae.errors import Source
from pymae.files import unused_name
from pymae.gui.dialogs import Dialogs
from pymae.gui.session import Session
from pymae.gui.widgets import Action
from pymae.gui.worker import Kind
from pymae.images import IMAGE_SUFFIXES
from pymae.language.sources import read_source
from pymae.script.finding import default_script
from pymae.vergence import Scene, load_scene, read_scene

CONSOLE = "<console>"

_IMAGES = " ".join(IMAGE_SUFFIXES)


class Commands:
    def __init__(self, session: Session, dialogs: Dialogs) -> None:
        self.replies: deque[Action] = deque()
        """What finished jobs want done on the window's thread."""
        self.has_quit = False
        self.script: Source | None = None
        """The script that the user named. Run prefers it to the architecture's own."""
        self._session, self._worker, self._dialogs = session, session.worker, dialogs
        self._poses = itertools.count(1)

    def begin(self, script: Source | None) -> None:
        self.script = script
        if script:
            self.run()
        else:
            self._worker.submit("Starting", self._session.greet)

    def guard(self, deed: str, action: Action) -> None:
        """Stop the present work and do `action`; but ask first if that would lose training."""

        def go_on() -> None:
            self._worker.stop()
            action()

        def save_first() -> None:
            self._worker.stop()
            self.save(then=action)

        if self._worker.has(Kind.PRECIOUS) or self._session.snapshot.is_unsaved:
            question = f"The network has training that is not saved. {deed} will lose it."
            self._dialogs.ask("Unsaved training", question, {"Save first": save_first, "Discard it": go_on})
        else:
            go_on()

    def quit(self) -> None:
        self.guard("Quitting", lambda: setattr(self, "has_quit", True))

    def choose_and_open(self) -> None:
        self._dialogs.choose_file(
            "Open an architecture or a saved network", "Open", ".nadl .con .pymae", self.open
        )

    def open(self, path: Path) -> None:
        def load() -> None:
            self.script = None
            self._worker.submit(f"Opening {path.name}", lambda: self._session.open(str(path)))

        self.guard(f"Opening {path.name}", load)

    def save(self, then: Action = lambda: None) -> None:
        def write(path: Path) -> None:
            self._session.save(path)
            self.replies.append(then)

        def chosen(path: Path) -> None:
            path = path if path.suffix else path.with_name(f"{path.name}.pymae")

            def submit() -> None:
                self._worker.submit("Saving", lambda: write(path), Kind.PRECIOUS)

            if os.path.lexists(path):
                self._dialogs.ask("Replace the file?", f"{path} already exists.", {"Replace it": submit})
            else:
                submit()

        name = unused_name(f"{self._session.path.stem}.pymae")
        self._dialogs.choose_file("Save the network", "Save", ".pymae", chosen, name)

    def reload(self, *, may_lose_training: bool = False) -> None:
        def ask() -> None:
            self.guard(f"Reloading {name}, which has changed,", lambda: self.reload(may_lose_training=True))

        def rebuild() -> None:
            if self._session.reload(may_lose_training=may_lose_training):
                self._worker.write(f"Reloaded {name}")
            else:
                self.replies.append(ask)

        name = self._session.path.name
        self._worker.submit(f"Reloading {name}", rebuild)

    def open_pair(self) -> None:
        def choose_right(left: Path) -> None:
            self._dialogs.choose_file(
                "Now the right image",
                "Open",
                _IMAGES,
                lambda right: self._show(lambda: read_scene(left, right)),
            )

        self._dialogs.choose_file("Open a stereo pair: first the left image", "Next", _IMAGES, choose_right)

    def pose_again(self) -> None:
        pose = next(self._poses)
        self._show(lambda: load_scene(pose))

    def first_pose(self) -> None:
        self._show(load_scene)

    def run(self) -> None:
        """Run the script; an architecture that has none steps until it is stopped."""

        def start() -> None:
            if self._session.resume():
                return
            script = (
                read_source(self.script.name) if self.script else default_script(self._session.network.graph)
            )
            if script:
                self._session.network.script.run(script)
            else:
                self.keep_stepping()

        self._worker.set_paused(False)
        self._worker.submit("Running", start, Kind.SCRIPT)

    def choose_and_run(self) -> None:
        def run(path: Path) -> None:
            self._worker.submit(f"Running {path.name}", lambda: self._session.network.run(path), Kind.SCRIPT)

        self._dialogs.choose_file("Run a CDL file", "Run", ".cdl .cml", run)

    def execute(self, cdl: str) -> None:
        source = Source(CONSOLE, cdl)
        self._worker.submit("Running", lambda: self._session.network.script.run(source), Kind.SCRIPT)

    def keep_stepping(self) -> None:
        self._worker.repeat("Stepping", self._session.step_slowly)

    def step(self) -> None:
        if self._worker.jobs:
            self._worker.step()
        else:
            self._worker.submit("Stepping", lambda: self._session.network.step())

    def _show(self, make_scene: Callable[[], Scene]) -> None:
        self._worker.submit("Changing the scene", lambda: self._session.show(make_scene()))
