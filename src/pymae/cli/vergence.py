"""`pymae vergence`."""

import functools
import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pymae.cli import depth
from pymae.cli.options import (
    Command,
    Setup,
    computes,
    figure_file,
    refuse_overwriting,
    takes_architecture,
    writable_file,
)
from pymae.errors import PymaeError
from pymae.files import make_folder, unused_name

if TYPE_CHECKING:
    from collections.abc import Iterator

    from pymae.cli.terminal import Terminal
    from pymae.engine.network import Network
    from pymae.vergence.points import Points
    from pymae.vergence.scene import Scene

_pose = click.option(
    "--pose", type=click.IntRange(0), metavar="N", help="Another pose of the arm; needs OpenGL."
)


@click.group(commands=[depth.locate, depth.dense_map, depth.scan, depth.live, depth.calibrate])
def vergence() -> None:
    """Turn two eyes onto one point."""


def takes_scene(command: Command) -> Command:
    """Add the options that name a pair, and hand the command its `scene` and `clicks`."""

    @click.option("--left", metavar="IMAGE", help="Your own pair, in place of the bundled scene.")
    @click.option("--right", metavar="IMAGE", help="Its right view.")
    @click.option(
        "--truth", metavar="FILE", help="The right view's disparity: PFM, or an image with 0 for unknown."
    )
    @click.option(
        "--truth-scale", type=click.FloatRange(0, min_open=True), metavar="K", help="Divide the truth by K."
    )
    @click.option("--clicks", metavar="CSV", help="Matching points, as x,y,left_x, in place of a truth.")
    @_pose
    @functools.wraps(command)
    def with_scene(
        left: str | None,
        right: str | None,
        truth: str | None,
        truth_scale: float | None,
        clicks: str | None,
        pose: int | None,
        **rest: Any,
    ) -> Any:
        from pymae.vergence.pairs import read_clicks, read_scene
        from pymae.vergence.world import load_scene

        if bool(left) != bool(right) or (left and (bool(truth) == bool(clicks) or pose is not None)):
            raise click.UsageError("your own pair takes --left, --right, and either --truth or --clicks")
        if (truth and not left) or (truth_scale and not truth):
            raise click.UsageError("--truth goes with --left and --right, and --truth-scale with --truth")
        refuse_overwriting(rest.get("output") or rest.get("plot"), left, right, truth, clicks)
        scene = read_scene(left, right, truth, truth_scale or 1) if left and right else load_scene(pose or 0)
        return command(scene=scene, clicks=read_clicks(clicks, scene) if clicks else None, **rest)

    return with_scene


@vergence.command()
@click.argument("architectures", metavar="ARCH...", nargs=-1, required=True)
@click.option(
    "--seeds", type=click.IntRange(1), default=1, metavar="N", help="Pool N runs, counting up from --seed."
)
@click.option(
    "--plot",
    metavar="FILE",
    callback=figure_file,
    help="Where to draw Figure 10.  [default: a new figure10.png]",
)
@click.option("--shuffle", is_flag=True, help="A control: shuffle the stored outputs before testing.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, and draw only if --plot is given.")
@computes
@takes_architecture
@takes_scene
def study(
    architectures: tuple[str, ...],
    seeds: int,
    plot: str | None,
    shuffle: bool,
    as_json: bool,
    setup: Setup,
    scene: "Scene",
    clicks: "Points | None",
) -> None:
    """Run the paper's experiment: print its two tables and draw its plot."""
    import rich

    from pymae.cli.terminal import terminal
    from pymae.loading import read_graph
    from pymae.vergence import report
    from pymae.vergence.fixation import Score
    from pymae.vergence.study import run_study

    for architecture in architectures:  # A mistake in the last file should not wait for the others' runs.
        read_graph(architecture, setup.constants, setup.plugins)
    with terminal(prints_results=True) as console:
        studies = [
            run_study(name, _seeded(name, seeds, setup, console), scene, clicks, shuffled=shuffle)
            for name in architectures
        ]
    if as_json:
        scores = [
            {
                "architecture": s.architecture,
                "known": asdict(Score.of(s.known)),
                "unknown": asdict(Score.of(s.unknown)),
            }
            for s in studies
        ]
        click.echo(json.dumps(scores, indent=2))
    else:
        rich.print(*report.tables(studies))
        plot = plot or unused_name("figure10.png")
    if plot:
        report.plot(studies, plot)
        click.echo(f"Drew Figure 10 in {plot}", err=True)


def _seeded(architecture: str, seeds: int, setup: Setup, console: "Terminal") -> "Iterator[Network]":
    first = setup.seed or 0
    for seed in range(first, first + seeds):
        network = replace(setup, seed=seed).load(architecture)
        network.console, console.prefix = console, f"{architecture}, seed {seed}: "
        yield network


@vergence.command()
@click.option("-o", "--output", "folder", metavar="DIR", required=True, help="The folder to write in.")
@_pose
def world(folder: str, pose: int | None) -> None:
    """Write the robot scene: left.png, right.png and truth-right.pfm."""
    from pymae.images import read_image, write_image
    from pymae.vergence.world import load_scene

    scene = load_scene(pose or 0)
    assert scene.truth is not None
    images = {"left.png": scene.left, "right.png": scene.right, "truth-right.pfm": scene.truth}
    present = [Path(folder, name) for name in images if Path(folder, name).is_file()]
    # An earlier scene may be replaced, but not somebody's own pair.
    if present and (len(present) < len(images) or read_image(present[0]).shape != scene.left.shape):
        raise PymaeError(f"{present[0]}: it exists, and is not part of a robot scene; choose another folder")
    make_folder(folder)
    for name, image in images.items():
        write_image(Path(folder, name), image)
    click.echo(f"Wrote left.png, right.png and truth-right.pfm in {folder}", err=True)


@vergence.command()
@click.argument("architecture", metavar="ARCH")
@click.option(
    "-o", "--output", metavar="MODEL", required=True, callback=writable_file, help="The file to save."
)
@computes
@takes_architecture
@takes_scene
def train(architecture: str, output: str, setup: Setup, scene: "Scene", clicks: "Points | None") -> None:
    """Train on 24 random points of a scene, or on your clicks, and save the network."""
    from pymae.cli.terminal import terminal
    from pymae.vergence.points import draw_points
    from pymae.vergence.rig import Rig

    rig = Rig(setup.load(architecture))
    rig.show(scene)
    clicks = clicks or draw_points(scene, rig.network.seed).as_clicked()
    with terminal() as rig.network.console:
        rig.train(clicks)
    if not rig.network.is_trained:
        raise PymaeError(
            f"{architecture}: it learnt nothing from the {len(clicks)} points, so nothing was saved"
        )
    rig.network.save(output)
    click.echo(f"Trained on {len(clicks)} points and saved {output}", err=True)
