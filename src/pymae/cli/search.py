"""`pymae search`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from pymae.cli.options import Setup, computes_on_cpu, file_ending_in, takes_architecture, takes_workers
from pymae.cli.vergence import takes_scene

if TYPE_CHECKING:
    from pymae.evolution import Workers
    from pymae.vergence.points import Points
    from pymae.vergence.scene import Scene


@click.command()
@click.argument("architecture", metavar="ARCH")
@click.option(
    "-o",
    "--output",
    metavar="BEST.nadl",
    required=True,
    callback=file_ending_in(".nadl"),
    help="The file to write.",
)
@click.option(
    "--population",
    type=click.IntRange(2, 10_000),
    default=48,
    metavar="N",
    help="Architectures in a generation.  [default: 48]",
)
@click.option(
    "--generations",
    type=click.IntRange(0),
    default=24,
    metavar="N",
    help="Generations to breed; raise it to go on with a finished search.  [default: 24]",
)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@computes_on_cpu
@takes_architecture
@takes_scene
@takes_workers
def search(
    architecture: str,
    output: str,
    population: int,
    generations: int,
    as_json: bool,
    setup: Setup,
    scene: "Scene",
    clicks: "Points | None",
    workers: "Workers",
) -> None:
    """Evolve a better vergence architecture.

    ARCH has the paper's form, as arch1 to arch8 do: retinas, then te_filter and minus_filter layers, then
    control layers. The search changes the filters, the wiring, the sizes and the kind of neuron. It ends
    with a study of ARCH and of the result, on points that it never scored on.

    Its state is kept beside the output, in BEST.search.json. Run the same command again to resume.
    """
    import rich

    from pymae.cli.terminal import terminal
    from pymae.evolution.search import report
    from pymae.evolution.search.searching import Search

    origin = report.Entrant(architecture, setup.constants, setup.plugins)
    searching = Search(origin, output, scene, clicks, setup.seed or 0)
    with terminal(prints_results=True) as console:
        searching.run(population, generations, workers, console)
        console.write(f"Wrote {output}; now studying it and {architecture} on points that were kept apart")
        entrants = origin, report.Entrant(output, {}, setup.plugins)
        results = [report.study(each, scene, searching.report_clicks) for each in entrants]
    if as_json:
        click.echo(json.dumps(list(map(asdict, results)), indent=2))
    else:
        rich.print(report.table(results), report.verdict(*results))
