"""The code that runs on the card.

A thread takes one neuron, a bundle of samples and a share of the rows. A sample's best row is the least
`distance << 32 | ticket`, and an atomic minimum joins the shares. A card starts the shares roughly in order,
so most begin with a close bound from those before them, and rule out nearly every row by its head. A bound
that another thread has since lowered costs time, but cannot change an answer.

Arrays are flat and are indexed without sign, so that a word's place is a constant in the load that reads it.
"""

import functools
from typing import Any

import numpy as np
from numba import cuda

from pymae.kernels.target import LANES

_HALF, _LOW_HALF = np.uint64(32), np.uint64(2**32 - 1)


@cuda.jit
def fill(array: Any, value: int) -> None:
    for at in range(cuda.grid(1), len(array), cuda.gridsize(1)):
        array[at] = value


@cuda.jit(device=True, inline="always")
def _count_bits(words: Any, length: int) -> Any:
    """A card counts bits at a quarter of the rate of its logic, so words are first added in threes."""
    ones, twos = words[0], 0
    for pair in range((length - 1) // 2):
        first, second = words[2 * pair + 1], words[2 * pair + 2]
        twos += cuda.popc(np.uint32(first & second | first & ones | second & ones))
        ones = np.uint32(ones ^ first ^ second)
    unpaired = np.uint32(0) if length % 2 else words[length - 1]
    return np.int32(2 * twos + cuda.popc(ones) + cuda.popc(unpaired))


@functools.cache
def scan_kernel(head: int, tail: int, lanes: int, bundle: int, labelled: bool) -> Any:
    """With these fixed, the loops unroll and the local arrays stay in registers.

    The axes are (group, `room` rows, word, one of `lanes`) in `heads` and `tails`, (row, one of `tables`) in
    `labels`, (sample, neuron) in `keys` and `best`, and (sample, label, neuron) in `by_label`. `patterns` are
    folded as the rows are, and there is at least a bundle of them.
    """
    length = head + tail

    def scan(
        heads: Any,
        tails: Any,
        counts: Any,
        codes: Any,
        room: int,
        share: int,
        samples: int,
        patterns: Any,
        keys: Any,
        best: Any,
        labels: Any,
        tables: int,
        label_count: int,
        by_label: Any,
    ) -> None:
        neuron, number, part = cuda.grid(3)
        neurons, group, lane = len(counts), cuda.blockIdx.x, cuda.threadIdx.x
        start, stop = part * share, min((part + 1) * share, counts[neuron])
        if number * bundle >= samples or start >= stop:
            return
        first = min(number * bundle, samples - bundle)  # The last bundle may overlap the one before it.
        first_query = (first * neurons + group * LANES) * length + lane
        first_row, table_lane = (0, 0) if lanes == 1 else (group * room, lane)
        queries, stored = cuda.local.array((bundle, head), np.uint32), cuda.local.array(head, np.uint32)
        nearest, slack = cuda.local.array(bundle, np.int32), cuda.local.array(bundle, np.int32)
        apart = cuda.local.array(length, np.uint32)
        for each in range(bundle):
            for word in range(head):
                queries[each, word] = patterns[np.uintp(first_query + each * neurons * length + word * LANES)]
            nearest[each] = best[np.uintp((first + each) * neurons + neuron)] >> _HALF

        for row in range(start, stop):
            at, is_any_near = (first_row + row) * lanes, False
            for word in range(head):
                stored[word] = heads[np.uintp(at * head + word * lanes + table_lane)]
            label = labels[np.uintp(row * tables + min(neuron, tables - 1))] if labelled else -1
            has_label = labelled and 0 <= label < label_count
            first_slot = (first * label_count + int(label)) * neurons + neuron if has_label else 0
            for each in range(bundle):
                for word in range(head):
                    apart[word] = queries[each, word] ^ stored[word]
                bound = nearest[each]
                if has_label:
                    slot = np.uintp(first_slot + each * label_count * neurons)
                    bound = max(bound, np.int32(by_label[slot] - 1))
                slack[each] = bound - _count_bits(apart, head)
                is_any_near |= slack[each] >= 0
            if not is_any_near:
                continue

            # What follows is rare. It reads its words afresh, and so takes no registers from the loop above.
            near = 0
            for each in range(bundle):
                near |= int(slack[each] >= 0) << each
            while near:
                chosen, near = cuda.ffs(np.int32(near)) - 1, near & (near - 1)
                query = first_query + chosen * neurons * length
                for word in range(head):
                    apart[word] = patterns[np.uintp(query + word * LANES)]
                    apart[word] ^= heads[np.uintp(at * head + word * lanes + table_lane)]
                for word in range(tail):
                    apart[head + word] = patterns[np.uintp(query + (head + word) * LANES)]
                    apart[head + word] ^= tails[np.uintp(at * tail + word * lanes + table_lane)]
                    apart[word] ^= apart[head + word]
                distance = _count_bits(apart, length)
                slot = np.uintp(first_slot + chosen * label_count * neurons)
                if has_label and distance < by_label[slot]:
                    cuda.atomic.min(by_label, slot, distance)
                pair = np.uintp((first + chosen) * neurons + neuron)
                ticket = np.uint64(keys[pair]) * np.uint64(codes[np.uintp(row)]) & _LOW_HALF
                found = np.uint64(distance) << _HALF | ticket
                if found < best[pair]:
                    cuda.atomic.min(best, pair, found)
                for each in range(bundle):  # Registers cannot be indexed by `chosen`.
                    nearest[each] = min(nearest[each], distance) if each == chosen else nearest[each]

    return cuda.jit(scan)
