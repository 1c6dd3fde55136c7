"""`pymae drive replay`."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pymae.cli.options import computes_on_cpu, writable_file
from pymae.errors import PymaeError

if TYPE_CHECKING:
    import numpy as np

    from pymae.driving.replay.film import Film
    from pymae.driving.replay.recording import Recording
    from pymae.driving.simulator import Simulator

_PICTURE_FORMATS = (".png", ".jpg", ".jpeg")
_LONGEST_SECONDS = 3600
_ENDINGS = {
    "laps": "finished",
    "time": "ran out of time",
    "crash": "crashed",
    "stall": "stalled",
    "reverse": "turned back",
}


@click.command()
@click.argument("name", metavar="DRIVER")
@click.option("--track", "track_name", metavar="NAME|XML", help="The track.  [default: the driver's own]")
@click.option("--torcs", is_flag=True, help="Drive in the real TORCS.")
@click.option(
    "--laps", type=click.IntRange(1, 1000), default=1, metavar="N", help="Stop after N laps.  [default: 1]"
)
@click.option(
    "--seconds",
    type=click.IntRange(1, _LONGEST_SECONDS),
    default=_LONGEST_SECONDS,
    metavar="N",
    help="Stop after N seconds of driving.",
)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    callback=writable_file,
    help="Write a picture of the last moment (.png, .jpg) or a video (.mp4, .avi), and open no window.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON, and open no window.")
@computes_on_cpu
def replay(
    name: str,
    track_name: str | None,
    torcs: bool,
    laps: int,
    seconds: int,
    output: str | None,
    as_json: bool,
    seed: int | None,
) -> None:
    """Show DRIVER's drive, its two trees, and its path on the track map.

    DRIVER is a folder that `evolve` wrote, a driver's file, or the bundled `champion`.
    """
    from pymae.driving.driver import load_driver
    from pymae.driving.embedded import Embedded, Scenery
    from pymae.driving.replay.recording import record
    from pymae.driving.torcs.simulator import Torcs, choose_track
    from pymae.driving.tracks import load_track

    if output:
        _check_format(output)
    driver = load_driver(name)
    track = load_track(choose_track(track_name, driver.track, torcs))
    with ExitStack() as stack:

        def new_simulator() -> "Simulator":
            return stack.enter_context(Torcs(track)) if torcs else Embedded(track, Scenery(seed=seed or 0))

        recording = record(driver, new_simulator(), seconds, laps)
        facts = _facts(recording, torcs)
        title = f"{Path(name).name or name} {_summary(facts)}"
        click.echo(json.dumps(facts, indent=2) if as_json else _report(title, facts, recording))
        if output or not as_json:
            _show(recording, title, new_simulator, output)


def _check_format(output: str) -> None:
    from pymae.driving.replay.film import VIDEO_FORMATS

    formats = (*_PICTURE_FORMATS, *VIDEO_FORMATS)
    if Path(output).suffix.lower() not in formats:
        raise PymaeError(f"{output}: the name must end in one of {', '.join(formats)}")


def _facts(recording: "Recording", torcs: bool) -> dict[str, Any]:
    outcome = recording.outcome
    return {
        "simulator": "torcs" if torcs else "embedded",
        "track": recording.track.name,
        "lap_length": recording.track.length,
        **{
            key: getattr(outcome, key)
            for key in ("distance", "damage", "seconds", "ending", "off_road", "jerk")
        },
        "speed": outcome.distance / outcome.seconds,
    }


def _summary(facts: dict[str, Any]) -> str:
    place = facts["track"] + " in TORCS" * (facts["simulator"] == "torcs")
    damage = f"{facts['damage']:.2%} damage" if facts["damage"] else "no damage"
    return (
        f"{_ENDINGS[facts['ending']]} on {place}: {facts['distance']:,.0f} m in {facts['seconds']:.1f} s, "
        f"{facts['speed']:.1f} m/s, {damage}"
    )


def _report(title: str, facts: dict[str, Any], recording: "Recording") -> str:
    return (
        f"{title}\nA lap is {facts['lap_length']:,.0f} m. Time off the road: {facts['off_road']:.1%}. "
        f"The steering moved {facts['jerk']:.3f} of a lock a step.\n"
        f"steering: {recording.driver.steering}\nspeed: {recording.driver.speed}"
    )


def _show(
    recording: "Recording", title: str, new_simulator: Callable[[], "Simulator"], output: str | None
) -> None:
    from pymae.gui.display import NoWindow, screen_size

    try:
        size = None if output else screen_size()
    except NoWindow as reason:
        click.echo(f"note: {reason}; -o FILE writes a picture or a video of the drive", err=True)
        return
    from pymae.driving.replay.film import Film, write_video
    from pymae.images import write_image

    film = Film(recording, title, new_simulator)
    if size:
        from pymae.gui.replay_window import play

        play(film, size)
    elif output and Path(output).suffix.lower() in _PICTURE_FORMATS:
        write_image(output, film.frame(len(film) - 1))
    elif output:
        write_video(output, _frames(film))


def _frames(film: "Film") -> Iterator["np.ndarray"]:
    from pymae.cli.terminal import terminal

    with terminal() as console:
        for step in range(len(film)):
            yield film.frame(step)
            console.progress("frames", step + 1, len(film))
