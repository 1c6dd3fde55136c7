"""The child process. It answers requests until its parent closes the pipe or dies."""

import os
import shutil
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from pymae.driving.torcs.game import Game
from pymae.driving.torcs.library import Library
from pymae.driving.torcs.screen import Window, private_display
from pymae.driving.torcs.workspace import furnish, link_scenery


def serve(parent: Connection, folder: Path) -> None:
    installation, track, size, sight = parent.recv()
    os.chdir(folder)
    library = Library(installation.libraries)
    game = Game(library, furnish(folder, installation.data, track, sight), sight)
    link_scenery(folder, track.parent / game.mesh, game.category)
    with private_display(folder):
        window = Window(library.c, *size)
        game.show_in(window)
        while True:
            match parent.recv():
                case ["restart"]:
                    game.restart()
                    parent.send(game.report())
                case ["drive", *command]:
                    game.drive(*command)
                    parent.send(game.report())
                case ["draw"]:
                    game.draw()
                    parent.send(window.read())


with suppress(EOFError, ConnectionError):
    serve(Connection(int(sys.argv[1])), Path(sys.argv[2]))
shutil.rmtree(sys.argv[2])  # A parent that was killed cannot.
os._exit(0)  # TORCS's destructors would talk to the X server, which has gone.
