"""From distances to probabilities.

Each learning layer has a misfit for each class, and a weight. A class's probability falls with the
weighted sum of its misfits. The weights are those that best predict training examples that are held out.
"""

import numpy as np

_MOST_PROBES = 1024
_MOST_FOLDS = 10
_USUAL_WEIGHT = 70  # of all layers together, for distances from 0 to 1
_DOUBT_OF_LEVEL, _DOUBT_OF_SHARES = 1.2, 0.8  # the prior's deviations, in logarithms of weights


def misfits(by_label: np.ndarray) -> np.ndarray:
    """(sample, class), from distances (sample, neuron, class). Squares let one far neuron count for much."""
    return np.square(by_label, dtype=np.float64).mean(axis=1) ** 0.25


def log_probabilities(layer_misfits: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(sample, class), from misfits (layer, sample, class)."""
    logits = -(weights[:, None, None] * layer_misfits).sum(axis=0)
    logits -= logits.max(axis=1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))


def folds(classes: np.ndarray) -> list[np.ndarray]:
    """Groups of examples' places, to be held out in turn. None takes the last example of a class."""
    sizes = np.bincount(classes)
    candidates = np.flatnonzero(sizes[classes] > 1)
    probes = np.random.default_rng(0).permutation(candidates)[:_MOST_PROBES]
    probes = probes[np.argsort(classes[probes], kind="stable")]
    count = min(max(2, -(-_MOST_FOLDS * len(probes) // len(classes))), len(probes))
    return [np.sort(probes[fold::count]) for fold in range(count)]


def usual_weights(neurons: np.ndarray, synapses: np.ndarray) -> np.ndarray:
    """Before any example is held out, a layer counts as much as it has synapses."""
    return _USUAL_WEIGHT * neurons * synapses / (neurons @ synapses) / np.sqrt(synapses)


def fit_weights(layer_misfits: np.ndarray, truth: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """The likeliest weights, by trying ever smaller steps. Few examples leave them near the usual ones."""

    def loss(logs: np.ndarray) -> float:
        by_class = log_probabilities(layer_misfits, usual * np.exp(logs))
        likelihood, level = by_class[np.arange(len(truth)), truth].sum(), logs.mean()
        surprise = (level / _DOUBT_OF_LEVEL) ** 2 + np.sum((logs - level) ** 2) / _DOUBT_OF_SHARES**2
        return float(surprise / 2 - likelihood)

    moves = np.vstack([np.ones(len(usual)), np.eye(len(usual))])
    logs = np.zeros(len(usual))
    for step in 0.5 ** np.arange(6):
        while (best := min([logs, *(logs + step * moves), *(logs - step * moves)], key=loss)) is not logs:
            logs = best
    return usual * np.exp(logs)
