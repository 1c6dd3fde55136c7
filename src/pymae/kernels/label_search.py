"""The part of a search that keeps each label's nearest distance, one block of rows at a time.

The distances have a slot for each label, then one for any value that is no label, and last one that stays
out of reach. That one is the slot of a row whose lanes differ in label, so that no such row is dropped.
"""

from typing import Any

from pymae.kernels.blocks import pop_row
from pymae.kernels.compiling import inlined
from pymae.kernels.target import LANES
from pymae.kernels.vector import load, minimum, store

SPARE_SLOTS = 2


@inlined
def find_slots(labels: Any, group: int, start: int, size: int, by_label: Any, lanes: Any, slots: Any) -> None:
    """Fill `lanes` (row, lane) with the slot of each of a block's labels, and `slots` with each row's."""
    label_count = by_label.shape[2] - SPARE_SLOTS
    for row in range(size):
        is_mixed = False
        for lane in range(LANES):
            label = labels[start + row, min(group * LANES + lane, labels.shape[1] - 1)]
            lanes[row, lane] = label if 0 <= label < label_count else label_count
            is_mixed |= lanes[row, lane] != lanes[row, 0]
        slots[row] = label_count + 1 if is_mixed else lanes[row, 0]


@inlined
def keep_least(block: Any, near: int, lanes: Any, slots: Any, by_label: Any, sample: int, group: int) -> None:
    """Lower `by_label` (sample, group, slot, lane) to the distances of the `near` rows."""
    least = by_label[sample, group]
    while near:
        row, near = pop_row(near)
        if slots[row] < len(least) - 1:
            store(least, (slots[row],), minimum(load(least, (slots[row],)), load(block, (row,))))
        else:
            for lane in range(LANES):
                least[lanes[row, lane], lane] = min(least[lanes[row, lane], lane], block[row, lane])
