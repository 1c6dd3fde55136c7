"""The `pymae vergence` commands that put a trained network behind the user's own cameras."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pymae.cli.options import Command, Setup, computes, file_ending_in, refuse_overwriting, takes_architecture
from pymae.cli.running import window_size
from pymae.errors import PymaeError
from pymae.files import naming_failures

if TYPE_CHECKING:
    from pymae.vergence.depth import Rangefinder, Sighting

_POSITIVE = click.FloatRange(0, min_open=True)


def _takes_cameras(command: Command) -> Command:
    """Add MODEL, LEFT, RIGHT and the options about them, and hand the command a `finder`."""

    @click.argument("model")
    @click.argument("left")
    @click.argument("right")
    @click.option("--calibration", metavar="FILE", help="Middlebury's calib.txt, or what `calibrate` wrote.")
    @click.option("--focal-length", type=_POSITIVE, metavar="PIXELS", help="In pixels; with --baseline.")
    @click.option("--baseline", type=_POSITIVE, metavar="METRES", help="The distance between the cameras.")
    @click.option("--trust-order", is_flag=True, help="Go on even if LEFT and RIGHT seem swapped.")
    @computes
    @takes_architecture
    @functools.wraps(command)
    def with_finder(
        model: str,
        calibration: str | None,
        focal_length: float | None,
        baseline: float | None,
        trust_order: bool,
        setup: Setup,
        **rest: Any,
    ) -> Any:
        from pymae.vergence.depth import Calibration, Rangefinder, SwappedEyes, read_calibration

        if bool(focal_length) != bool(baseline) or (calibration and baseline):
            raise click.UsageError("give either --calibration, or both --focal-length and --baseline")
        refuse_overwriting(rest.get("output"), rest["left"], rest["right"])
        cameras = Calibration(focal_length, baseline) if focal_length and baseline else None
        cameras = read_calibration(calibration) if calibration else cameras
        finder = Rangefinder(
            replace(setup, seed=None).load(model), cameras, trust_order=trust_order, name=model
        )
        try:
            return command(finder=finder, **rest)
        except SwappedEyes as error:
            advice = "Exchange them, or add --trust-order if you are sure."
            raise PymaeError(f"{rest['left']}, {rest['right']}: {error}. {advice}") from None

    return with_finder


def _output(*suffixes: str) -> Callable[[Command], Command]:
    checked = file_ending_in(*suffixes)
    explanation = f"The file to write: {', '.join(suffixes)}."
    return click.option("-o", "--output", metavar="FILE", required=True, callback=checked, help=explanation)


def _two(number: type, separator: str) -> Callable[[click.Context, click.Parameter, str | None], Any]:
    def parsed(_context: click.Context, option: click.Parameter, text: str | None) -> Any:
        if text is None:
            return None
        try:
            first, second = map(number, text.lower().split(separator))
        except ValueError:
            raise click.BadParameter(f"'{text}' is not {option.metavar}") from None
        return first, second

    return parsed


def _header(finder: "Rangefinder") -> str:
    return "x,y,disparity,confidence,unstable" + (",x_m,y_m,depth_m" if finder.calibration else "")


def _row(finder: "Rangefinder", found: "Sighting") -> str:
    """What is not known is left empty."""
    measures = [(found.disparity, 3), (found.confidence, 3), (found.is_unstable, 0)]
    measures += [(metres, 5) for metres in found.place if finder.calibration]
    cells = ("" if math.isnan(value) else f"{value:.{digits}f}" for value, digits in measures)
    return ",".join([f"{found.x:g}", f"{found.y:g}", *cells])


def _print_table(finder: "Rangefinder", sightings: list["Sighting"]) -> None:
    click.echo("\n".join([_header(finder), *(_row(finder, found) for found in sightings)]))


@click.command()
@click.option("--points", metavar="CSV", required=True, help="The x,y of each point in the right image.")
@_takes_cameras
def locate(finder: "Rangefinder", left: str, right: str, points: str) -> None:
    """Verge on each point in turn, and print its disparity as CSV; with a calibration, also metres."""
    from pymae.cli.terminal import terminal
    from pymae.vergence.pairs import read_scene, read_targets

    scene = read_scene(left, right)
    targets = read_targets(points, scene)
    finder.require_training()
    finder.show(scene)
    with terminal(prints_results=True) as finder.rig.network.console:
        sightings = finder.locate(targets)
    _print_table(finder, sightings)


@click.command("map")
@_output(".pfm", ".png", ".ply")
@_takes_cameras
def dense_map(finder: "Rangefinder", left: str, right: str, output: str) -> None:
    """Write the left view's disparity at every pixel: as numbers, in colours, or as a point cloud."""
    from pymae.vergence.pairs import read_scene

    finder.require_matcher()
    finder.show(read_scene(left, right))
    found = finder.map()
    found.save(output)
    click.echo(
        "Wrote {}; disparities run from about {:.1f} to {:.1f} px".format(output, *found.span), err=True
    )


@click.command()
@_output(".ply")
@click.option(
    "--count",
    type=click.IntRange(1, 1_000_000),
    default=500,
    metavar="N",
    help="At most N points.  [default: 500]",
)
@_takes_cameras
def scan(finder: "Rangefinder", left: str, right: str, output: str, count: int) -> None:
    """Verge on salient points, print them as CSV, and write the sure ones as a point cloud."""
    from pymae.cli.terminal import terminal
    from pymae.vergence.pairs import read_scene

    finder.require_training()
    finder.show(read_scene(left, right))
    with terminal(prints_results=True) as finder.rig.network.console:
        sightings, cloud = finder.scan(count)
    _print_table(finder, sightings)
    cloud.save(output)
    click.echo(f"Wrote {len(cloud.places)} of {len(sightings)} points in {output}", err=True)


@click.command()
@click.option(
    "--point",
    metavar="X,Y",
    callback=_two(float, ","),
    help="In the first right frame.  [default: its middle]",
)
@click.option("--csv", "as_csv", is_flag=True, help="Print a row for each frame, and open no window.")
@_takes_cameras
def live(
    finder: "Rangefinder", left: str, right: str, point: tuple[float, float] | None, as_csv: bool
) -> None:
    """Follow a point in a window. LEFT and RIGHT are video files or cameras' numbers."""
    from pymae.vergence.depth import Follower, StereoVideo

    finder.require_training()
    follower = Follower(finder, point)
    with StereoVideo(left, right) as video:
        if size := None if as_csv else window_size():
            from pymae.gui.live import LiveSession
            from pymae.gui.window import open_window

            open_window(LiveSession(finder.name, follower, video, Setup({}, ()).load), None, size)
            return
        for frame, scene in enumerate(video):
            found = follower.see(scene)
            if frame == 0:
                click.echo(f"frame,{_header(finder)}")
            click.echo(f"{frame},{_row(finder, found)}")


@click.command()
@click.argument("left", metavar="LEFT_DIR")
@click.argument("right", metavar="RIGHT_DIR")
@click.option(
    "--corners",
    metavar="COLUMNSxROWS",
    required=True,
    callback=_two(int, "x"),
    help="The board's inner corners: 9x6 for 10 by 7 squares.",
)
@click.option("--square", type=_POSITIVE, metavar="METRES", required=True, help="The side of one square.")
@_output(".txt")
def calibrate(left: str, right: str, corners: tuple[int, int], square: float, output: str) -> None:
    """Calibrate two cameras from folders of chessboard pictures, paired in the order of their names."""
    from pymae.vergence import depth

    lefts, rights = _pictures_in(left), _pictures_in(right)
    if len(lefts) != len(rights):
        raise PymaeError(f"{left} holds {len(lefts)} pictures but {right} {len(rights)}; they must pair up")
    found, views, error = depth.calibrate(zip(lefts, rights, strict=True), corners, square)
    found.save(output)
    click.echo(
        f"Wrote {output} from {views} pairs: baseline {found.baseline:.4f} m, "
        f"focal length {found.focal_length:.1f} px, corners {error:.2f} px off",
        err=True,
    )


def _pictures_in(folder: str) -> list[Path]:
    from pymae.images import IMAGE_SUFFIXES

    with naming_failures(folder):
        paths = [path for path in Path(folder).iterdir() if not path.name.startswith(".")]
    if pictures := sorted(path for path in paths if path.suffix.lower() in IMAGE_SUFFIXES):
        return pictures
    raise PymaeError(f"{folder}: it holds no pictures")
