"""Run every benchmark, or the named PARTS, one after another. Use an idle machine."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from pymae.kernels.devices import has_card

# Each is a script of this folder and its arguments. A word in capitals stands for the option of that name.
COMMANDS = {
    "recall": "recall.py MNIST",
    "card": "card.py MNIST",
    "filters": "filters.py",
    "scripts": "scripts.py",
    "startup": "startup.py",
    "stereo": "stereo.py MIDDLEBURY",
    "recognition": "recognition.py large MNIST digits small wisard quick-wisard --test",
    "few-examples": "recognition.py general",
    "evolution": "evolution.py",
    "driving": "driving.py",
    "champion": "champion.py",
    "window": "window.py",
}
folder = click.Path(exists=True, file_okay=False)


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(COMMANDS)))
@click.option("--mnist", type=folder, help="A folder of MNIST's four gzipped IDX files.")
@click.option("--middlebury", type=folder, help="A folder of Middlebury scenes.")
@click.option(
    "--mae", type=click.Path(exists=True, dir_okay=False), help="MAE's times on this machine, as JSON."
)
def main(parts: tuple[str, ...], mae: str | None, **folders: str | None) -> None:
    failed = []
    for part in parts or COMMANDS:
        click.secho(f"\n{part}", bold=True)
        script, *words = COMMANDS[part].split()
        if lacking := [word.lower() for word in words if word.isupper() and not folders[word.lower()]]:
            click.echo(f"left out: it needs --{lacking[0]}")
            continue
        if part == "card" and not (has_card() and find_spec("torch")):
            click.echo("left out: it needs an NVIDIA card, a cuda extra and PyTorch")
            continue
        arguments = [folders[word.lower()] if word.isupper() else word for word in words]
        arguments += ["--mae", mae] if mae and part == "recall" else []
        if subprocess.run([sys.executable, Path(__file__).with_name(script), *arguments]).returncode:
            failed.append(part)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
