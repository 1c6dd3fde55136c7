"""Exact search for each label's nearest row. `blocks.py` describes the arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pymae.kernels.blocks import BLOCK, Integers, job_of, measure, run_search
from pymae.kernels.compiling import inlined, kernel
from pymae.kernels.patterns import Patterns, Words
from pymae.kernels.target import LANES
from pymae.kernels.vector import largest, load, minimum, store


def nearest_by_label(
    patterns: Patterns,
    tables: Words,
    counts: Integers,
    labels: NDArray[Any],
    *,
    label_count: int,
    missing: int,
) -> Integers:
    """Distances with the axes (sample, neuron, label). `labels` has the axes (row, table)."""
    samples, groups = patterns.shape[:2]
    distances = np.full((samples, groups, label_count, LANES), missing, np.int32)
    run_search(_find_labels, patterns, tables, counts, labels, distances)
    return distances.swapaxes(2, 3).reshape(samples, groups * LANES, label_count)


@inlined
def _copy_labels(labels: Any, counts: Any, group: int, start: int, label_count: int, lanes: Any) -> None:
    """Copy a block's labels to `lanes`, with -1 for an unused row or a value that is no label."""
    for row in range(len(lanes)):
        for lane in range(LANES):
            neuron = group * LANES + lane
            label = labels[start + row, min(neuron, labels.shape[1] - 1)]
            lanes[row, lane] = label if start + row < counts[neuron] and 0 <= label < label_count else -1


@inlined
def _group_by_label(lanes: Any, present: Any, sizes: Any, members: Any) -> int:
    """List the labels `present` in a block, and return how many there are.

    `members[label, : sizes[label]]` become the rows that have the label in some lane.
    """
    for label in range(len(sizes)):
        sizes[label] = 0
    found = 0
    for row in range(len(lanes)):
        for lane in range(LANES):
            label = lanes[row, lane]
            if label < 0:
                continue
            if sizes[label] == 0:
                present[found] = label
                found += 1
            if sizes[label] == 0 or members[label, sizes[label] - 1] != row:
                members[label, sizes[label]] = row
                sizes[label] += 1
    return found


@kernel
def _find_labels(
    first_job: int,
    stop_job: int,
    patterns: Any,
    tables: Any,
    counts: Any,
    first_run: Any,
    labels: Any,
    distances: Any,
) -> None:
    label_count = distances.shape[2]
    block, lanes = np.empty(BLOCK * LANES, np.uint32), np.empty((BLOCK, LANES), np.int32)
    present, sizes = np.empty(label_count, np.uint32), np.empty(label_count, np.uint32)
    members = np.empty((label_count, BLOCK), np.uint32)
    for job in range(first_job, stop_job):
        group, first, samples = job_of(job, patterns)
        longest = largest(load(counts, (group * LANES,)))
        for start in range(0, longest, BLOCK):
            size = min(BLOCK, longest - start)
            _copy_labels(labels, counts, group, start, label_count, lanes[:size])
            found = _group_by_label(lanes[:size], present, sizes, members)
            for sample in range(first, first + samples):
                measure(patterns, sample, group, tables, start, size, first_run, block)
                for number in range(found):
                    label = present[number]
                    least = load(distances, (sample, group, label))
                    for member in range(sizes[label]):
                        row = members[label, member]
                        least = minimum(least, load(block, (row * LANES,)) | (load(lanes, (row,)) != label))
                    store(distances, (sample, group, label), least)
