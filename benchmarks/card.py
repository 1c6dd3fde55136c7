"""Time batched digits on an NVIDIA card, beside the CPU and PyTorch's matrix products on the same card.

MNIST is a folder of the four gzipped IDX files. It needs PyTorch, and the extra for the same CUDA: `cuda`
for version 12, or `cuda13`.
PyTorch is favoured: its queries wait on the card, already unpacked, and it need not draw among ties.
With NUMBA_ENABLE_CUDASIM=1 and tiny sizes it runs without a card, which checks the answers and no more.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

import click
import numpy as np
import workloads
from timing import take_turns

from pymae.engine.memory import HammingMemory
from pymae.kernels.devices import has_card
from pymae.kernels.patterns import unpack

if not has_card() or not find_spec("torch"):
    sys.exit('this needs an NVIDIA card, its driver, and `pip install ".[benchmarks,cuda13]" torch`')

import torch

IS_SIMULATED = os.environ.get("NUMBA_ENABLE_CUDASIM") == "1"
DEVICE = "cpu" if IS_SIMULATED else "cuda"
TARGET = 2
NEURONS_AT_ONCE = 1, 2, 4, 16, 64  # Few keep their products in the card's cache; many take fewer steps.


def least_seconds(work: Callable[[], object]) -> float:
    """By the wall clock. All the work timed here ends with its results on the host, so none is pending."""
    return take_turns(2 if IS_SIMULATED else 7, lambda _: work(), clock=time.perf_counter)[0]


def signs(bits: np.ndarray, dtype: torch.dtype) -> torch.Tensor:
    """Bits as -1 and 1. The product of two patterns is then their length less twice their distance."""
    return torch.from_numpy(np.ascontiguousarray(bits)).to(DEVICE).to(dtype) * 2 - 1


def product_search(queries: torch.Tensor, tables: torch.Tensor, step: int) -> Callable[[], np.ndarray]:
    """A search that gives the largest products, then their rows, each with the axes (sample, neuron)."""

    def search() -> torch.Tensor:
        if tables.dtype is torch.int8:  # Whole numbers have no batched product.
            products = (torch._int_mm(q, t.T)[None] for q, t in zip(queries, tables, strict=True))
        else:
            products = (q @ t.mT for q, t in zip(queries.split(step), tables.split(step), strict=True))
        largest = [product.max(dim=2) for product in products]
        return torch.stack([torch.cat(pieces).int() for pieces in zip(*largest, strict=True)]).mT

    found = search()
    if IS_SIMULATED:
        return lambda: search().numpy()
    graph = torch.cuda.CUDAGraph()  # Replaying it spares PyTorch the time of Python and of each launch.
    with torch.cuda.graph(graph):
        found = search()
    return lambda: (graph.replay(), found.cpu().numpy())[1]


def pytorch_times(
    memory: HammingMemory, patterns: np.ndarray, labels: np.ndarray, dtype: torch.dtype
) -> Iterator[tuple[str, float]]:
    """Where the tables do not fit, as many neurons as do are timed and scaled up. Each costs the same."""
    room = 2**30 if IS_SIMULATED else torch.cuda.mem_get_info()[0] // 2
    neurons = min(memory.neurons, room // (memory.row_count * memory.synapses * dtype.itemsize))
    tables = torch.empty((neurons, memory.row_count, memory.synapses), dtype=dtype, device=DEVICE)
    for neuron in range(neurons):
        tables[neuron] = signs(memory.table(neuron)[0], dtype)
    queries = signs(unpack(patterns, neurons, memory.synapses).swapaxes(0, 1), dtype)
    match, by_label = memory.search_by_label(patterns, 10)
    nearest = match.distances[:, :neurons]
    for step in (1,) if dtype is torch.int8 else NEURONS_AT_ONCE:
        name = f"{dtype}, {step} at once, {neurons} neurons timed"
        try:
            search = product_search(queries, tables, step)
        except RuntimeError as error:  # Too large for this card, or a product that it lacks.
            click.echo(f"left out {name}: {str(error).splitlines()[0]}", err=True)
            continue
        products, rows = search()
        np.testing.assert_array_equal((memory.synapses - products) // 2, nearest)
        # It breaks ties its own way, so its answer need only be that of one of the nearest rows.
        answered = np.take_along_axis(by_label[:, :neurons], labels[rows][..., None], axis=2)
        np.testing.assert_array_equal(answered[..., 0], nearest)
        yield name, least_seconds(search) * memory.neurons / neurons


@click.command(help=__doc__)
@click.argument("mnist", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rows", type=click.IntRange(1, 60_000), default=60_000, help="The examples to learn.")
@click.option("--width", type=click.IntRange(1), default=28, help="There are 28 times as many neurons.")
@click.option("--queries", type=click.IntRange(2, 10_000), default=256, help="The size of the batch.")
def main(mnist: Path, **sizes: int) -> None:
    if not IS_SIMULATED and not torch.cuda.is_available():
        sys.exit("this build of PyTorch cannot use the card")
    workload = workloads.digits(mnist, **sizes)
    with tempfile.TemporaryDirectory() as scratch:
        network = workload.load(Path(scratch))
    network.train_batch(workload.lessons())
    (population,) = network.populations.values()
    memory, patterns = population.memory, population.patterns(workload.queries.__getitem__)

    ours, answers, theirs = {}, {}, {}
    for device in ("cuda", "cpu"):
        network.use_device(device)
        answers[device] = network.forward_batch(workload.queries)["digit"], *memory.search(patterns)
        ours[f"forward_batch, {device}"] = least_seconds(lambda: network.forward_batch(workload.queries))
        ours[f"the search alone, {device}"] = least_seconds(lambda: memory.search(patterns))
    np.testing.assert_equal(answers["cuda"], answers["cpu"])
    for dtype in (torch.float16, torch.int8):
        theirs.update(pytorch_times(memory, patterns, workload.labels, dtype))
        torch.cuda.empty_cache()

    click.echo(f"{memory.neurons} neurons, {memory.row_count:,} rows, {len(patterns)} queries: answers agree")
    for name, seconds in (ours | theirs).items():
        click.echo(f"{seconds * 1000:12.2f} ms  {name}")
    if IS_SIMULATED:
        click.echo("No verdict: these times are the simulator's and the CPU's.")
        return
    batch, alone = (
        min(theirs.values()) / ours[f"{work}, cuda"] for work in ("forward_batch", "the search alone")
    )
    click.echo(
        f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}: forward_batch has {batch:.2f} times "
        f"the speed of its best, and the search alone {alone:.2f}. "
        f"The target of {TARGET} for forward_batch is {'met' if batch >= TARGET else 'missed'}."
    )


if __name__ == "__main__":
    main()
