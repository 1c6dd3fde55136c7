"""What a classifier answers, and how good that is."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pymae.engine.population import Answer
from pymae.errors import Notice
from pymae.recognition.confidence import log_probabilities, misfits
from pymae.recognition.examples import in_order

_CALIBRATION_BINS = 15


@dataclass(frozen=True)
class Prediction:
    classes: np.ndarray
    probabilities: np.ndarray
    """(sample, class)"""
    votes: np.ndarray
    """(sample, class): how many neurons gave that answer."""
    recalled: np.ndarray
    """(sample, neuron): the place, among the classifier's examples, of the one that the neuron recalled."""
    shares: np.ndarray
    """(sample, neuron): the neuron's say in the answer, a little more the nearer its example lies."""

    @classmethod
    def joined(cls, parts: Sequence["Prediction"]) -> "Prediction":
        tables = ((part.probabilities, part.votes, part.recalled, part.shares) for part in parts)
        return cls(parts[0].classes, *map(np.concatenate, zip(*tables, strict=True)))

    @property
    def labels(self) -> np.ndarray:
        return self.classes[self.probabilities.argmax(axis=1)]

    @property
    def confidences(self) -> np.ndarray:
        return self.probabilities.max(axis=1)

    def evidence(self, sample: int) -> list[tuple[int, float]]:
        """The examples that the neurons recalled, each with its share of them, the largest first."""
        examples, of_neuron = np.unique(self.recalled[sample], return_inverse=True)
        shares = np.bincount(of_neuron, self.shares[sample]) / self.shares[sample].sum()
        return sorted(zip(examples.tolist(), shares.tolist(), strict=True), key=lambda pair: -pair[1])


def pool(
    answers: Sequence[Answer], classes: Mapping[str, int], weights: np.ndarray, numbers: np.ndarray
) -> Prediction:
    """Join the learning layers' answers. `numbers` are the network's numbers of the classifier's examples."""
    values, samples = list(classes.values()), len(answers[0].cells)
    layer_misfits, recalled, shares = [], [], []
    for answer, weight in zip(answers, weights, strict=True):
        assert answer.by_label is not None and answer.examples is not None
        distances = answer.distances.reshape(samples, -1)
        layer_misfits.append(misfits(answer.by_label.reshape(*distances.shape, -1)[..., values]))
        recalled.append(np.searchsorted(numbers, answer.examples.reshape(samples, -1)))
        shares.append((distances >= 0) * weight / distances.shape[1] * (1 - 1e-7 * distances))
    cells = np.hstack([answer.cells.reshape(samples, -1) for answer in answers])
    return Prediction(
        np.array(list(classes)),
        np.exp(log_probabilities(np.array(layer_misfits), weights)),
        (cells[..., None] == values).sum(axis=1),
        np.hstack(recalled),
        np.hstack(shares),
    )


@dataclass(frozen=True)
class Score:
    examples: int
    accuracy: float
    majority_accuracy: float
    """Of MAE's read-out: the answer that most neurons give."""
    calibration_error: float
    """The expected gap between confidence and accuracy, over 15 equal bins of confidence."""
    labels: list[str]
    confusion: list[list[int]]
    """A row for each true label, and a column for each answer."""

    @classmethod
    def of(cls, prediction: Prediction, truth: Sequence[str]) -> "Score":
        is_right, confidences = prediction.labels == truth, prediction.confidences
        if unknown := in_order(set(truth) - set(prediction.classes)):
            message = (
                f"the model knows no class named {', '.join(unknown[:5])}; such examples count as mistakes"
            )
            warnings.warn(message, Notice, stacklevel=2)
        bins = np.minimum(confidences * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
        labels = in_order([*truth, *prediction.classes.tolist()])
        places = {label: place for place, label in enumerate(labels)}
        confusion = np.zeros((len(labels), len(labels)), int)
        np.add.at(confusion, ([places[t] for t in truth], [places[a] for a in prediction.labels]), 1)
        return cls(
            len(truth),
            float(is_right.mean()),
            float(np.mean(prediction.classes[prediction.votes.argmax(axis=1)] == truth)),
            float(np.abs(np.bincount(bins, is_right - confidences)).sum() / len(truth)),
            labels,
            confusion.tolist(),
        )

    def __str__(self) -> str:
        return (
            f"accuracy           {self.accuracy:.2%} of {self.examples:,}\n"
            f"by majority vote   {self.majority_accuracy:.2%}\n"
            f"calibration error  {self.calibration_error:.3f}"
        )
