"""The scikit-learn face of a classifier."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets, unique_labels
    from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data
except ImportError as error:
    raise ImportError("VGRAMClassifier needs scikit-learn: pip install scikit-learn") from error

from pymae.files import PathLike
from pymae.recognition.classifier import Classifier
from pymae.recognition.examples import Examples


class VGRAMClassifier(ClassifierMixin, BaseEstimator):
    """A weightless classifier that learns in one pass, and can add and forget examples at once.

    `X` is rows (sample, column), or images (sample, height, width) or (sample, height, width, 3).

    architecture: a NADL file or a bundled name; by default `table` for rows and `images` for images.
        An architecture for images also takes square images as flat rows.
    constants: values that replace the architecture's own.
    plugins: Python files that the architecture needs.
    random_state: the seed of the wiring.
    """

    def __init__(
        self,
        architecture: PathLike | None = None,
        *,
        constants: Mapping[str, object] | None = None,
        plugins: Sequence[PathLike] = (),
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.architecture, self.constants = architecture, constants
        self.plugins, self.random_state = plugins, random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        return self._learn(X, y, None, afresh=True)

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Add examples. Any call may bring new classes, so `classes` need not be given."""
        return self._learn(X, y, classes, afresh=not hasattr(self, "classifier_"))

    def forget(self, label: object) -> Self:
        """Answer from now on as if this class had never been seen."""
        check_is_fitted(self)
        is_doomed = self.classes_ == label
        self.classifier_.forget(_as_text(self.classes_[is_doomed] if is_doomed.any() else np.array([label])))
        self.classes_: np.ndarray = self.classes_[~is_doomed]
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        samples = validate_data(self, X, reset=False, allow_nd=True)
        prediction = self.classifier_.predict(_examples(samples))
        column_of = {label: column for column, label in enumerate(_as_text(self.classes_))}
        probabilities = np.zeros((len(samples), len(self.classes_)))
        probabilities[:, [column_of[label] for label in prediction.classes]] = prediction.probabilities
        return probabilities

    def predict(self, X: ArrayLike) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def save(self, path: PathLike) -> None:
        """Write a model that `pymae predict` and the other commands open."""
        check_is_fitted(self)
        self.classifier_.save(path)

    def _learn(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None, *, afresh: bool) -> Self:
        samples, targets = validate_data(self, X, y, reset=afresh, allow_nd=True)
        check_classification_targets(targets)
        known = unique_labels(
            targets, *([] if afresh else [self.classes_]), *([] if classes is None else [classes])
        )
        seen = 0 if afresh else self.n_samples_seen_
        examples = _examples(samples, _as_text(targets), seen)
        classifier = self._untrained(examples) if afresh else self.classifier_
        classifier.learn(examples)
        self.classifier_: Classifier = classifier
        self.n_samples_seen_: int = seen + len(samples)
        self.classes_ = known
        return self

    def _untrained(self, examples: Examples) -> Classifier:
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        return Classifier.create(
            examples, self.architecture, seed=int(seed), constants=self.constants, plugins=self.plugins
        )

    # A network holds functions and compiled kernels, so it is pickled as its own saved file.

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "classifier_" in state:
            with tempfile.TemporaryDirectory() as folder:
                self.save(path := Path(folder, "model.pymae"))
                state["classifier_"] = path.read_bytes()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "classifier_" in state:
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder, "model.pymae")).write_bytes(state["classifier_"])
                self.classifier_ = Classifier.open(path, plugins=self.plugins)


def _examples(samples: np.ndarray, labels: list[str] | None = None, first: int = 0) -> Examples:
    if samples.shape[3:] == (1,):
        samples = samples[..., 0]
    if samples.shape[3:] not in ((), (3,)):
        raise ValueError(
            f"X must be rows, or images with one or three channels last; its shape is {samples.shape}"
        )
    return Examples(samples, [f"#{first + index}" for index in range(len(samples))], labels, source="X")


def _as_text(labels: np.ndarray) -> list[str]:
    """So that 1 and 1.0 are one class."""
    return [str(int(label)) if isinstance(label, float) else str(label) for label in labels.tolist()]
