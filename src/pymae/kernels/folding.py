"""Stored patterns are folded, so that a search can rule out most rows from half their bytes.

A pattern's last words are its tail. Its head is the other words, with the tail laid over the first of them
by exclusive or. Two heads differ wherever just one of the overlaid bits does, so their distance is at most
the patterns', and for near patterns it is almost all of it. The rest is two for each place where the tails
differ and the heads do not. Heads and tails are kept in separate arrays, so that tails can go unread.
"""

from typing import Any, NamedTuple

import numpy as np

from pymae.kernels.patterns import Words

_SHORT_PATTERN = 4  # Words. Skipping half of so few saves less than the test costs.


class Folded(NamedTuple):
    """Both have the axes (..., word, lane)."""

    heads: Words
    tails: Words

    def at(self, index: Any) -> "Folded":
        """The part that an index into the leading axes picks."""
        return Folded(self.heads[index], self.tails[index])

    def in_groups(self) -> "Folded":
        """With the axes (group, row, word, lane). A shared table gets one group and one lane."""
        return self.at(np.s_[None, ..., None]) if self.heads.ndim == 2 else self

    def fill(self, words: Words) -> None:
        head, tail = self.heads.shape[-2], self.tails.shape[-2]
        if tail:
            self.tails[...] = last = words[..., head:, :]
            np.bitwise_xor(words[..., :tail, :], last, self.heads[..., :tail, :])
        if head > tail:
            self.heads[..., tail:, :] = words[..., tail:head, :]

    def unfolded(self, into: Words | None = None) -> Words:
        words = np.concatenate(self, axis=-2, out=into)
        words[..., : self.tails.shape[-2], :] ^= self.tails
        return words


def folded_lengths(words: int, *, shared: bool) -> tuple[int, int]:
    """The words in a head and in a tail.

    A shared table holds what other neurons saw, so its nearest rows are further off and need longer heads.
    """
    tail = 0 if words <= _SHORT_PATTERN else words // (4 if shared else 2)
    return words - tail, tail


def fold(words: Words, *, shared: bool) -> Folded:
    *leading, width, lanes = words.shape
    lengths = folded_lengths(width, shared=shared)
    folded = Folded(*(np.empty((*leading, length, lanes), np.uint32) for length in lengths))
    folded.fill(words)
    return folded
