"""For neurons that see only a few short runs of bytes, as a narrow Gaussian does.

Those runs are copied side by side into a window, from which one instruction then picks a run of synapses.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pymae.kernels.cell_runs import SHORT_RUN, WINDOW, copy_short_run
from pymae.kernels.compiling import inlined, kernel

RUNS = WINDOW // SHORT_RUN

_FEWEST_SYNAPSES = 4 * RUNS  # With fewer, filling a window costs about what it saves.
_FEWEST_IN_ALL = 2**16  # With fewer, compiling these kernels would take longer than they ever save.


def find_windows(offsets: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.uint8]] | None:
    """Each neuron's `RUNS` starts and each synapse's place in its window; None where windows do not suit."""
    if offsets.shape[1] < _FEWEST_SYNAPSES or offsets.size < _FEWEST_IN_ALL:
        return None
    if len(np.unique(offsets[len(offsets) // 2] // SHORT_RUN)) > 2 * RUNS:
        return None  # One neuron shows that the runs cannot be few enough.
    starts, places = np.zeros((len(offsets), RUNS), offsets.dtype), np.empty(offsets.shape, np.uint8)
    place_of = np.empty(int(offsets.max()) + SHORT_RUN, np.uint8)
    return (starts, places) if _cover(offsets, np.sort(offsets), starts, places, place_of) else None


@kernel
def _cover(offsets: Any, in_order: Any, starts: Any, places: Any, place_of: Any) -> bool:
    for neuron in range(len(offsets)):
        runs = stop = 0
        for offset in in_order[neuron]:
            if offset >= stop:
                if runs == RUNS:
                    return False
                starts[neuron, runs], stop = offset, int(offset) + SHORT_RUN
                for step in range(SHORT_RUN):
                    place_of[stop - SHORT_RUN + step] = runs * SHORT_RUN + step
                runs += 1
        for synapse in range(offsets.shape[1]):
            places[neuron, synapse] = place_of[offsets[neuron, synapse]]
    return True


@inlined
def fill_windows(cells: Any, starts: Any, windows: Any) -> None:
    """`cells` must go on for a run's length past the last start."""
    for neuron in range(len(starts)):
        for run in range(RUNS):
            copy_short_run(cells, starts[neuron, run], windows, neuron * WINDOW + run * SHORT_RUN)
