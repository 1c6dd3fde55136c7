"""`kernels/search.py` on a card, with the same arguments and the same answers."""

import contextlib
import threading
import warnings
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np
from numba import cuda
from numba.cuda.cudadrv.driver import CudaAPIError
from numpy.typing import NDArray

from pymae.errors import PymaeError
from pymae.kernels.blocks import Integers
from pymae.kernels.cuda.scan import fill, scan_kernel
from pymae.kernels.folding import Folded
from pymae.kernels.patterns import Patterns
from pymae.kernels.target import LANES
from pymae.kernels.tickets import fill_codes, keys_of, rows_of

_THREADS_PER_BLOCK = 128
_FILLS_PER_BLOCK = 16 * _THREADS_PER_BLOCK
_LARGEST_BUNDLE = 8
_HEAD_WORDS_PER_THREAD = 32  # Each takes a register.
_FEWEST_ROWS_PER_SHARE = 128
_MOST_SHARES = 256
_MOST_SAMPLES_AT_ONCE = 65_535  # The longest that a grid's second axis may be.
_MOST_BYTES_AT_ONCE = 2**28

_lock = threading.Lock()  # numba does not guard its queue of arrays to free.

warnings.filterwarnings("ignore", ".*Grid size")  # numba's advice that a small search leaves the card idle.


class CardTables:
    """A copy of a memory's tables that stays on the card from one search to the next."""

    def __init__(self, tables: Folded, counts: Integers) -> None:
        self._rows, self._is_empty = int(counts.max()), counts == 0
        codes = np.empty((self._rows // LANES + 1) * LANES, np.uint32)
        fill_codes(codes)
        heads, tails = tables.in_groups()
        _, self._room, self._head, self._lanes = heads.shape
        with _using_card(f"hold a memory of {heads.nbytes + tails.nbytes:,} bytes"):
            self._stored = [_upload(array) for array in (heads, tails, counts, codes)]
        self._labels: tuple[weakref.ref[NDArray[Any]], Any] | None = None

    def nearest_rows(self, patterns: Patterns, *, seed: int, missing: int) -> tuple[Integers, Integers]:
        no_labels = np.empty((0, 1), np.int32)
        return self.nearest_by_label(patterns, no_labels, label_count=0, seed=seed, missing=missing)[:2]

    def nearest_by_label(
        self, patterns: Patterns, labels: NDArray[Any], *, label_count: int, seed: int, missing: int
    ) -> tuple[Integers, Integers, Integers]:
        """`labels` stay on the card too, so an array that is given again must not have changed."""
        samples, neurons = len(patterns), len(self._is_empty)
        keys, best = keys_of(patterns, seed), np.empty((samples, neurons), np.uint64)
        by_label = np.empty((samples, label_count, neurons), np.int32)
        sample_bytes = 4 * neurons * (patterns.shape[2] + 3 + label_count)
        step = min(max(1, _MOST_BYTES_AT_ONCE // sample_bytes), _MOST_SAMPLES_AT_ONCE)
        for first in range(0, samples, step):
            piece = slice(first, first + step)
            with _using_card("search a memory"):
                self._search(patterns[piece], keys[piece], labels, missing, best[piece], by_label[piece])
        rows = rows_of(best.astype(np.uint32), keys, self._is_empty)
        return rows, (best >> 32).astype(np.int32), by_label.swapaxes(1, 2)

    def _search(
        self,
        patterns: Patterns,
        keys: NDArray[np.uint32],
        labels: NDArray[Any],
        missing: int,
        best: NDArray[np.uint64],
        by_label: Integers,
    ) -> None:
        """Fill `best` and `by_label`."""
        (samples, groups, words, _), head, label_count = patterns.shape, self._head, by_label.shape[1]
        folded = np.empty_like(patterns)
        Folded(folded[:, :, :head], folded[:, :, head:]).fill(patterns)
        asked, found = (_upload(folded), _upload(keys)), _filled(best, missing << 32)
        taught = found_by_label = self._stored[2]  # Stand-ins that go unread.
        if label_count:
            taught, found_by_label = self._resident(labels), _filled(by_label, missing)

        bundle = min(_HEAD_WORDS_PER_THREAD // head, _LARGEST_BUNDLE)
        bundle = bundle if 0 < bundle <= samples else 1
        share = max(_FEWEST_ROWS_PER_SHARE, -(-self._rows // _MOST_SHARES))
        grid, block = _layout(groups, -(-samples // bundle), -(-self._rows // share))
        scan = scan_kernel(head, words - head, self._lanes, bundle, label_count > 0)[grid, block]
        labelling = taught, labels.shape[1], label_count, found_by_label
        scan(*self._stored, self._room, share, samples, *asked, found, *labelling)
        found.copy_to_host(best.ravel())
        if label_count:
            found_by_label.copy_to_host(by_label.ravel())

    def _resident(self, labels: NDArray[Any]) -> Any:
        if self._labels is None or self._labels[0]() is not labels:
            self._labels = None  # The card may have no room for both.
            self._labels = weakref.ref(labels), _upload(labels[: self._rows])
        return self._labels[1]


@contextlib.contextmanager
def _using_card(task: str) -> Iterator[None]:
    """Asking for the free memory beforehand would miss what numba frees only once the card is full."""
    with _lock:
        try:
            yield
        except CudaAPIError as error:
            raise PymaeError(f"the card could not {task}: {error}") from error


def _layout(groups: int, bundles: int, shares: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """A grid and a block. A block's bundles read the same rows; where they are few, it takes more shares."""
    across = min(bundles, _THREADS_PER_BLOCK // LANES)
    deep = min(shares, _THREADS_PER_BLOCK // LANES // across)
    return (groups, -(-bundles // across), -(-shares // deep)), (LANES, across, deep)


def _upload(array: NDArray[Any]) -> Any:
    """A flat copy. An empty array has no address on a card, so one number stands in for it."""
    return cuda.to_device(array.ravel() if array.size else np.zeros(1, array.dtype))


def _filled(like: NDArray[Any], value: int) -> Any:
    array = cuda.device_array(like.size, like.dtype)
    fill[-(-like.size // _FILLS_PER_BLOCK), _THREADS_PER_BLOCK](array, value)
    return array
