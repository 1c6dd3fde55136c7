"""Bit patterns, packed as the kernels read them.

A neuron's bits fill 32-bit words, lowest bit first. Neurons sit side by side, one to a vector lane, so
`Patterns` has the axes (sample, group of neurons, word, lane). Spare bits and lanes are zero.
Outside the kernels and the memory, rely only on the first axis.
"""

import numpy as np
from numpy.typing import NDArray

from pymae.kernels.target import LANES

WORD_BITS = 32
BITS_OF_BYTES = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")

Patterns = NDArray[np.uint32]
Words = NDArray[np.uint32]  # Axes (..., word): the same on every CPU.


def word_count(synapses: int) -> int:
    return -(-synapses // WORD_BITS)


def pattern_shape(neurons: int, synapses: int) -> tuple[int, int, int]:
    """The shape of one sample of `Patterns`."""
    return -(-neurons // LANES), word_count(synapses), LANES


def pack(bits: NDArray[np.bool_]) -> Patterns:
    """Pack bits with the axes (sample, neuron, synapse)."""
    samples, neurons, synapses = bits.shape
    groups, words, _ = pattern_shape(neurons, synapses)
    octets = np.zeros((samples, groups * LANES, words * 4), np.uint8)
    octets[:, :neurons, : -(-synapses // 8)] = np.packbits(bits, axis=-1, bitorder="little")
    return np.ascontiguousarray(octets.view("<u4").reshape(samples, groups, LANES, words).swapaxes(2, 3))


def unpack(patterns: Patterns, neurons: int, synapses: int) -> NDArray[np.bool_]:
    return bits_of(words_of(patterns, neurons), synapses)


def words_of(patterns: Patterns, neurons: int) -> Words:
    """The words, with the axes (sample, neuron, word)."""
    samples, groups, words, lanes = patterns.shape
    return patterns.swapaxes(2, 3).reshape(samples, groups * lanes, words)[:, :neurons]


def bits_of(words: Words, synapses: int) -> NDArray[np.bool_]:
    octets = np.ascontiguousarray(words, "<u4").view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=synapses, bitorder="little").view(np.bool_)
