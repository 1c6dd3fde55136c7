"""`pymae check`."""

from typing import TYPE_CHECKING

import click

from pymae.cli.options import Setup, takes_architecture
from pymae.errors import PymaeError, Source, SourceError
from pymae.language.sources import find_architecture, is_script, read_source

if TYPE_CHECKING:
    from pymae.graph.model import Graph


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--syntax-only", is_flag=True, help="Parse, but resolve no names.")
@takes_architecture
@click.pass_context
def check(context: click.Context, files: tuple[str, ...], syntax_only: bool, setup: Setup) -> None:
    """Report the problems in NADL and CDL files without running them.

    A script (.cdl, .cml) is checked against the architecture named before it.
    """
    graph, has_failed = None, False
    for file in files:
        try:
            if syntax_only:
                _parse(file)
            elif is_script(file):
                _check_script(file, graph)
            else:
                graph = None
                graph = _check_architecture(file, setup)
        except PymaeError as error:
            click.echo(error, err=True)
            has_failed = True
    context.exit(has_failed)


def _parse(file: str) -> None:
    from pymae.language.cdl import parse_cdl
    from pymae.language.nadl import parse_nadl

    if is_script(file):
        parse_cdl(read_source(file))
    else:
        parse_nadl(read_source(find_architecture(file)))


def _check_architecture(file: str, setup: Setup) -> "Graph":
    from pymae.graph.summary import summarise
    from pymae.loading import read_graph
    from pymae.script.finding import default_script

    graph = read_graph(file, setup.constants, setup.plugins)
    for notice in graph.notices:
        click.echo(notice, err=True)
    if script := default_script(graph):
        _report(script, graph)
    click.echo(summarise(graph))
    return graph


def _check_script(file: str, graph: "Graph | None") -> None:
    from pymae.script.finding import script_at

    _report(script_at(file), graph)
    click.echo(
        f"{file}: no errors" + ("" if graph else "; name its architecture before it to check its names too")
    )


def _report(script: Source, graph: "Graph | None") -> None:
    from pymae.script.checks import check_script

    diagnostics = check_script(script, graph)
    if any(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise SourceError(*diagnostics)
    for diagnostic in diagnostics:
        click.echo(diagnostic, err=True)
