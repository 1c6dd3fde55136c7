"""The correlate kinds: neurons that learn which of their synapses they can do without."""

from typing import Any

import numpy as np

from pymae.engine.plain_memory import PlainMemory
from pymae.kernels.compiling import kernel

_ORDERS_TRIED = 8


class WeightedMemory(PlainMemory):
    """A row is confused when, on the weighted synapses, it equals a row with another value."""

    def prune(self) -> None:
        """Give weight 0 to each synapse in turn, unless that confuses more rows."""
        for neuron in self._trained():
            self.weights[neuron] = self._pruned(neuron, np.flatnonzero(self.weights[neuron]))

    def correlate(self) -> None:
        """Start again from every synapse, prune in several random orders, and keep the fewest synapses."""
        for neuron in self._trained():
            random = np.random.default_rng([self._seed, neuron])
            orders = (random.permutation(self.synapses) for _ in range(_ORDERS_TRIED))
            self.weights[neuron] = min(
                (self._pruned(neuron, order) for order in orders), key=np.count_nonzero
            )

    def _trained(self) -> list[int]:
        return np.flatnonzero(self._counts[self._table_of]).tolist()

    def _pruned(self, neuron: int, order: np.ndarray) -> np.ndarray:
        patterns, values, _ = self._in_use(self._table_of[neuron])
        # Rows are compared by the sum of their bits' random codes, from which a synapse is quickly taken out.
        codes = np.random.default_rng(self._seed).integers(0, 2**50, self.synapses)
        weights = np.zeros(self.synapses, np.bool_)
        weights[order] = _needed(np.ascontiguousarray((patterns * codes).T[order]), values)
        return weights


@kernel
def _needed(terms: Any, values: Any) -> Any:
    """Which of `terms` (synapse, row) must stay when each in turn may go."""
    sums = terms.sum(axis=0)
    allowed = _confused_rows(sums, values)
    needed = np.empty(len(terms), np.bool_)
    for synapse, term in enumerate(terms):
        needed[synapse] = _confused_rows(sums - term, values) > allowed
        if not needed[synapse]:
            sums -= term
    return needed


@kernel
def _confused_rows(sums: Any, values: Any) -> int:
    order = np.argsort(sums)
    confused, start, is_mixed = 0, 0, False
    for stop in range(1, len(order) + 1):
        if stop < len(order) and sums[order[stop]] == sums[order[start]]:
            is_mixed |= values[order[stop]] != values[order[start]]
        else:
            confused += is_mixed * (stop - start)
            start, is_mixed = stop, False
    return confused
