"""`kernels/search.py` on a card, with the same arguments and the same answers.

A thread takes one neuron, one sample and a share of the rows. Its best row is the least
`distance << 32 | ticket`, and an atomic minimum joins the shares.
"""

import functools
import warnings
from typing import Any

import numpy as np
from numba import cuda
from numpy.typing import NDArray

from pymae.errors import PymaeError
from pymae.kernels.blocks import Integers
from pymae.kernels.cuda.tickets import fill_codes, fill_keys, fill_rows
from pymae.kernels.folding import Folded
from pymae.kernels.patterns import Patterns
from pymae.kernels.target import LANES

_SAMPLES_PER_BLOCK = 8
_FEWEST_ROWS_PER_SHARE = 128
_MOST_SHARES = 256

warnings.filterwarnings("ignore", ".*Grid size")  # numba's advice that a small search leaves the card idle.


class CardTables:
    """A copy of a memory's tables that stays on the card from one search to the next."""

    def __init__(self, tables: Folded, counts: Integers) -> None:
        size, free = tables.heads.nbytes + tables.tails.nbytes, cuda.current_context().get_memory_info().free
        if size > free:
            raise PymaeError(f"a memory of {size:,} bytes does not fit the {free:,} free on the card")
        self._rows, self._is_empty = int(counts.max()), counts == 0
        codes = np.empty((self._rows // LANES + 1) * LANES, np.uint32)
        fill_codes(codes)
        heads, tails = tables.at(np.s_[None, ..., None]) if tables.heads.ndim == 2 else tables
        self._lengths = heads.shape[2], tails.shape[2]
        # An empty array has no address on a card. What stands in for it is never read.
        arrays = heads, tails if tails.size else heads[:1, :1], counts, codes
        self._stored = [cuda.to_device(np.ascontiguousarray(array)) for array in arrays]

    def nearest_rows(self, patterns: Patterns, *, seed: int, missing: int) -> tuple[Integers, Integers]:
        no_labels = np.zeros((1, 1), np.int32)
        return self.nearest_by_label(patterns, no_labels, label_count=0, seed=seed, missing=missing)[:2]

    def nearest_by_label(
        self, patterns: Patterns, labels: NDArray[Any], *, label_count: int, seed: int, missing: int
    ) -> tuple[Integers, Integers, Integers]:
        samples, groups = patterns.shape[:2]
        keys = np.empty((samples, groups * LANES), np.uint32)
        fill_keys(patterns, seed, keys)
        best = np.full(keys.shape, missing << 32, np.uint64)
        by_label = np.full((*keys.shape, max(label_count, 1)), missing, np.int32)
        if samples and self._rows:
            share = max(_FEWEST_ROWS_PER_SHARE, -(-self._rows // _MOST_SHARES))
            grid = groups, -(-samples // _SAMPLES_PER_BLOCK), -(-self._rows // share)
            asked = [cuda.to_device(array) for array in (patterns, keys, labels)]
            found = [cuda.to_device(array) for array in (best, by_label)]
            launch = search_kernel(*self._lengths)[grid, (LANES, min(samples, _SAMPLES_PER_BLOCK), 1)]
            launch(*self._stored, *asked, label_count, share, *found)
            best, by_label = (array.copy_to_host() for array in found)
        rows = np.empty(keys.shape, np.int32)
        fill_rows(best.astype(np.uint32), keys, rows)
        rows[:, self._is_empty] = -1
        return rows, (best >> 32).astype(np.int32), by_label[..., :label_count]


@functools.cache
def search_kernel(head: int, tail: int) -> Any:
    """With the numbers of words fixed, a thread can keep its query in registers."""
    words = head + tail

    def search(
        heads: Any,
        tails: Any,
        counts: Any,
        codes: Any,
        patterns: Any,
        keys: Any,
        labels: Any,
        label_count: int,
        share: int,
        best: Any,
        by_label: Any,
    ) -> None:
        neuron, sample, part = cuda.grid(3)
        if sample >= patterns.shape[0]:
            return
        group, lane, query = neuron // LANES, neuron % LANES, cuda.local.array(words, np.uint32)
        for word in range(words):
            query[word] = patterns[sample, group, word, lane]
        for word in range(tail):
            query[word] ^= query[head + word]
        # A shared table has one group and one lane.
        group, lane = min(group, heads.shape[0] - 1), min(lane, heads.shape[3] - 1)
        key, least = np.uint64(keys[sample, neuron]), best[sample, neuron]
        for row in range(part * share, min((part + 1) * share, counts[neuron])):
            distance = 0
            for word in range(head):
                distance += cuda.popc(np.uint32(query[word] ^ heads[group, row, word, lane]))
            if not label_count and np.uint64(distance) > least >> np.uint64(32):
                continue
            for word in range(tail):
                alike = ~(query[word] ^ heads[group, row, word, lane])
                distance += 2 * cuda.popc(
                    np.uint32(alike & (query[head + word] ^ tails[group, row, word, lane]))
                )
            ticket = key * np.uint64(codes[row]) & np.uint64(2**32 - 1)
            least = min(least, np.uint64(distance) << np.uint64(32) | ticket)
            label = labels[row, min(neuron, labels.shape[1] - 1)] if label_count else -1
            if 0 <= label < label_count and distance < by_label[sample, neuron, int(label)]:
                cuda.atomic.min(by_label, (sample, neuron, int(label)), np.int32(distance))
        cuda.atomic.min(best, (sample, neuron), least)

    return cuda.jit(search)
