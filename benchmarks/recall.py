"""Time training and recall through every interface, beside MAE, FAISS, numpy and the hardware's limits.

MNIST is a folder of the four gzipped IDX files. docs/speed.md gives the method. It takes about four minutes.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import recall_report

HERE = Path(__file__).parent
TRIALS = [
    *(f"{kind}:{name}" for kind in ("all", "avx2") for name in recall_report.WORKLOADS),
    *("threads:digits", "threads:stereo", "peak:digits", "scaling"),
]
WITHOUT_AVX512 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+bmi,+bmi2,+fma,+popcnt"}


def cpu_seconds(*arguments: object, **environment: str) -> float:
    """Run Python on these arguments."""
    before = os.times()
    subprocess.run([sys.executable, *map(str, arguments)], env=os.environ | environment, check=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def measure(trial: str, mnist: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        environment = WITHOUT_AVX512 if trial.startswith("avx2:") else {}
        cpu_seconds(HERE / "trials.py", trial, mnist, scratch, **environment)
        figures = json.loads(Path(scratch, "figures.json").read_text())
        if trial.startswith("all:"):
            files = Path(scratch, "workload.nadl"), Path(scratch, "workload.cdl")
            figures["command"] = cpu_seconds("-m", "pymae", "run", *files, "--threads", 1)
    return figures


@click.command(help=__doc__)
@click.argument("mnist", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--mae", type=click.File(), help="MAE's times on this machine, as JSON.")
@click.option(
    "--keep", type=Path, help="Keep the figures in this JSON file, and measure only those it lacks."
)
@click.option("--seed", default=0, help="Draws the random networks.")
@click.option("--update-manual", is_flag=True, help="Rewrite the tables and the plot of docs/speed.md.")
def main(mnist: Path, mae, keep: Path | None, seed: int, update_manual: bool) -> None:
    mae_times = json.load(mae) if mae else {}
    figures = json.loads(keep.read_text()) if keep and keep.exists() else {}
    for trial in (*TRIALS, f"drawn:{seed}"):
        if trial not in figures:
            click.echo(trial, err=True)
            figures[trial] = measure(trial, mnist)
        if keep:
            keep.write_text(json.dumps(figures, indent=1))
    report = recall_report.Report(figures, mae_times, seed)
    click.echo("\n".join(report.tables().values()))
    if update_manual:
        page = HERE.parent / "docs" / "speed.md"
        text = page.read_text("utf-8")
        for name, table in report.tables().items():
            text = re.sub(rf"(<!-- {name} -->\n)(\|.*\n)*", rf"\g<1>{table}", text)
        page.write_text(text, "utf-8")
        report.plot(page.parent / "images" / "speed.png")


if __name__ == "__main__":
    main()
