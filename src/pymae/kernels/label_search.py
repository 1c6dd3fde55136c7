"""The part of a search that keeps each label's nearest distance, one block of rows at a time."""

from typing import Any

from pymae.kernels.compiling import inlined
from pymae.kernels.target import LANES
from pymae.kernels.vector import load, minimum, store


@inlined
def copy_labels(labels: Any, counts: Any, group: int, start: int, label_count: int, lanes: Any) -> None:
    """Copy a block's labels to `lanes`, with -1 for an unused row or a value that is no label."""
    for row in range(len(lanes)):
        for lane in range(LANES):
            neuron = group * LANES + lane
            label = labels[start + row, min(neuron, labels.shape[1] - 1)]
            lanes[row, lane] = label if start + row < counts[neuron] and 0 <= label < label_count else -1


@inlined
def group_by_label(lanes: Any, present: Any, sizes: Any, members: Any) -> int:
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


@inlined
def keep_least(
    block: Any, lanes: Any, present: Any, found: int, sizes: Any, members: Any, least: Any
) -> None:
    """Lower `least` (label, lane) to the distances in `block`."""
    for number in range(found):
        label = present[number]
        distance = load(least, (label,))
        for member in range(sizes[label]):
            row = members[label, member]
            distance = minimum(distance, load(block, (row * LANES,)) | (load(lanes, (row,)) != label))
        store(least, (label,), distance)
