"""A network that names things: it keeps its examples' labels and names, and pools its neurons' distances."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from pymae.engine.context import Console
from pymae.engine.flow import learners_of
from pymae.engine.memory import HammingMemory
from pymae.engine.network import Network
from pymae.errors import Notice, PymaeError, did_you_mean, error_at
from pymae.files import PathLike
from pymae.graph.model import CellType
from pymae.library.common import NUMBERS
from pymae.loading import build, load, read_graph
from pymae.recognition import confidence
from pymae.recognition.examples import Examples, Layout, in_order, read_examples
from pymae.recognition.prediction import Prediction, pool
from pymae.recognition.samples import images_for, require_finite, scaled

_STATE = "classifier"
_WIDTH = "COLUMNS"
_MOST_SAMPLES_AT_ONCE = 1024
_MOST_NUMBERS_AT_ONCE = 2**24


@dataclass(frozen=True)
class Learnt:
    """The examples that a classifier knows, oldest first."""

    names: np.ndarray
    labels: np.ndarray
    values: np.ndarray
    """What the neurons answer for each one's label."""
    numbers: np.ndarray
    """The network's number for each."""
    samples: np.ndarray
    """A table's rows, or images if they are kept; otherwise each is empty."""

    def only(self, kept: np.ndarray) -> "Learnt":
        return Learnt(*(column[kept] for column in vars(self).values()))

    def then(self, more: "Learnt") -> "Learnt":
        return Learnt(*map(np.concatenate, zip(vars(self).values(), vars(more).values(), strict=True)))


class Classifier:
    """All that it knows is in its network, so a model file is a saved network."""

    def __init__(self, network: Network) -> None:
        self.network, self.console = network, Console()
        self._state: dict[str, Any] = network.state[_STATE]
        self._memories = _memories_of(network)
        graph = network.graph
        self._teachers = {graph.teachers[name] for name in self._memories}
        inputs = [spec for spec in graph.inputs if spec.name not in self._teachers]
        if len(inputs) != 1:
            raise PymaeError(
                f"{graph.source.name}: a classifier has one input for samples, not {len(inputs)}"
            )
        self.input, self.is_for_tables = inputs[0], _WIDTH in graph.constants
        if self.is_for_tables and (self.input.shape, self.input.type) != (
            (1, graph.constants[_WIDTH]),
            CellType.FLOAT,
        ):
            raise error_at(self.input.span, f"a table's input is [{_WIDTH}][1] with greyscale_float outputs")

    @classmethod
    def create(
        cls,
        examples: Examples,
        architecture: PathLike | None = None,
        *,
        seed: int = 0,
        constants: Mapping[str, object] | None = None,
        plugins: Iterable[PathLike] = (),
        keep_images: bool = False,
    ) -> "Classifier":
        """An untrained classifier for examples like these."""
        graph = read_graph(architecture or ("table" if examples.width else "images"), constants, plugins)
        if _WIDTH in graph.constants and examples.width:
            graph = read_graph(graph.source.name, {**(constants or {}), _WIDTH: examples.width}, plugins)
        network = build(graph, seed)
        layout = {
            "label": examples.label_column,
            "columns": examples.columns,
            "width": examples.width,
            "roles": examples.roles,
        }
        network.state[_STATE] = {"layout": layout, "keeps_images": keep_images, "weights": None}
        return cls(network)

    @classmethod
    def open(cls, path: PathLike, **options: Any) -> "Classifier":
        """The options are those of `pymae.load`."""
        network = load(path, **options)
        if _STATE not in network.state:
            raise PymaeError(f"{path}: this is not a classifier; make one with `pymae fit`")
        return cls(network)

    @property
    def learnt(self) -> Learnt:
        return Learnt(**self._state["learnt"])

    @cached_property
    def classes(self) -> dict[str, int]:
        """Each label, in order, with the value that the neurons answer for it."""
        if "learnt" not in self._state:
            return {}
        values = dict(zip(self.learnt.labels.tolist(), self.learnt.values.tolist(), strict=True))
        return {label: values[label] for label in in_order(values)}

    def read(
        self,
        path: PathLike,
        labels: PathLike | None = None,
        label_column: str | None = None,
        ignored: Sequence[str] = (),
        *,
        needs_labels: bool = True,
    ) -> Examples:
        """Read more data, finding in a table the columns that the first one had."""
        first = Layout(**self._state["layout"])
        layout = replace(first, label=label_column or first.label, ignored=ignored, needs_labels=needs_labels)
        return read_examples(path, labels, layout)

    def learn(self, examples: Examples) -> None:
        """Add examples. If one cannot be read, none is added."""
        labels, classes = examples.required_labels(), dict(self.classes)
        unused = max(classes.values(), default=-1) + 1
        classes |= {label: value for value, label in enumerate(in_order(set(labels) - set(classes)), unused)}
        values, first = np.array([classes[label] for label in labels], np.int32), self.network.example_count
        samples = self._rows(examples) if self.is_for_tables else self._store_images(examples, values)
        added = Learnt(
            np.array(examples.names), np.array(labels), values, first + np.arange(len(values)), samples
        )
        if self.classes and (again := np.isin(added.names, self.learnt.names)).any():
            message = f"{again.sum():,} of these examples, such as {added.names[again][0]}, have a name that"
            warnings.warn(
                f"{message} the model knows already; it keeps both old and new", Notice, stacklevel=2
            )
        self._know(self.learnt.then(added) if self.classes else added)

    def forget(self, labels: Iterable[str] = (), names: Iterable[str] = ()) -> None:
        """Become the classifier that never saw these classes and these named examples."""
        learnt = self.learnt
        doomed = _among(learnt.labels, labels, "class") | _among(learnt.names, names, "example")
        if doomed.all():
            raise PymaeError("that would leave the model with no examples; fit a new one instead")
        if not self.is_for_tables:  # whose rows are all stored afresh
            self.network.forget(learnt.numbers[doomed])
        self._know(learnt.only(~doomed))

    def predict(self, examples: Examples) -> Prediction:
        """Several threads may ask at once; they take turns."""
        with self.network.lock:
            return self._predict(examples)

    def save(self, path: PathLike) -> None:
        self._settle()
        # Otherwise the layers would still show the last sample.
        blank = dict.fromkeys([self.input.name, *self._teachers], np.zeros(1))
        self.network.forward_batch(blank)
        self.network.save(path)

    @property
    def _value_count(self) -> int:
        return max(self.classes.values(), default=0) + 1

    def _predict(self, examples: Examples) -> Prediction:
        self._settle()
        rows = scaled(self._rows(examples), *self._state["scaling"]) if self.is_for_tables else None
        parts = []
        for part in self._parts(len(examples), "Recalling"):
            batch = images_for(self.input, examples, part) if rows is None else rows[part]
            answers = self.network.answer_batch({self.input.name: batch}, self._value_count)
            parts.append(
                pool(list(answers.values()), self.classes, self._state["weights"], self.learnt.numbers)
            )
        return Prediction.joined(parts)

    def _know(self, learnt: Learnt) -> None:
        self._state.update(learnt=vars(learnt), weights=None)
        self.__dict__.pop("classes", None)

    def _rows(self, examples: Examples) -> np.ndarray:
        if examples.width != self.input.width:
            given = f"{examples.width} columns" if examples.width else "images"
            raise PymaeError(
                f"{examples.source}: the model takes rows of {self.input.width} numbers, not {given}"
            )
        rows = np.array(examples.samples, np.float64)
        require_finite(rows, examples.source)
        return rows

    def _store_images(self, examples: Examples, values: np.ndarray) -> np.ndarray:
        """Train on the images, and return what is to be kept of them."""
        first, kept = self.network.example_count, []
        for name in self._memories:
            self.network.populations[name].expect(len(examples))
        try:
            for part in self._parts(len(examples), "Learning"):
                images = images_for(self.input, examples, part)
                self._store(images, values[part])
                kept.append(images if self._state["keeps_images"] else np.zeros((len(images), 0), np.uint8))
        except BaseException:
            self.network.forget(range(first, self.network.example_count))
            raise
        return np.concatenate(kept)

    def _store(self, batch: np.ndarray, values: np.ndarray) -> range:
        return self.network.train_batch({self.input.name: batch} | dict.fromkeys(self._teachers, values))

    def _settle(self) -> None:
        """After a change, work out afresh all that depends on the examples as a whole."""
        if self._state["weights"] is not None:
            return
        if self.is_for_tables:
            learnt = self.learnt
            scaling = self._state["scaling"] = [learnt.samples.mean(axis=0), learnt.samples.std(axis=0)]
            self.network.clear_memory()
            numbers = self._store(scaled(learnt.samples, *scaling), learnt.values)
            self._know(replace(learnt, numbers=np.array(numbers)))
        self._state["weights"] = self._calibrated_weights()

    def _calibrated_weights(self) -> np.ndarray:
        learnt, values, memories = self.learnt, list(self.classes.values()), self._memories.values()
        usual = confidence.usual_weights(*np.array([(m.neurons, m.synapses) for m in memories]).T)
        place_of = np.zeros(self._value_count, np.intp)
        place_of[values] = range(len(values))
        truth = place_of[learnt.values]
        folds = confidence.folds(truth)
        if not folds or not all(memory.holds_every_example for memory in memories):
            return usual

        def misfits(memory: HammingMemory, fold: np.ndarray) -> np.ndarray:
            return confidence.misfits(
                memory.held_out_distances(learnt.numbers[fold], len(place_of))[..., values]
            )

        held_out = np.array([np.vstack([misfits(memory, fold) for fold in folds]) for memory in memories])
        return confidence.fit_weights(held_out, truth[np.concatenate(folds)], usual)

    def _parts(self, count: int, task: str) -> Iterator[slice]:
        distances = self._value_count * sum(memory.neurons for memory in self._memories.values())
        size = max(1, min(_MOST_SAMPLES_AT_ONCE, _MOST_NUMBERS_AT_ONCE // max(distances, self.input.size)))
        for start in range(0, count, size):
            yield slice(start, start + size)
            if count > size:
                self.console.progress(task, min(start + size, count), count)


def _memories_of(network: Network) -> dict[str, HammingMemory]:
    memories = {}
    for name in learners_of(network):
        population = network.populations[name]
        spec, memory = population.spec, population.memory
        if spec.type not in NUMBERS:
            raise error_at(spec.span, f"to answer with classes, '{name}' needs greyscale outputs")
        if not isinstance(memory, HammingMemory) or spec.kind.starts_full:
            raise error_at(spec.span, f"{spec.kind.name} neurons cannot classify; try minchinton neurons")
        memories[name] = memory
    return memories


def _among(known: np.ndarray, wanted: Iterable[str], kind: str) -> np.ndarray:
    wanted, present = list(wanted), set(known.tolist())
    for name in wanted:
        if name not in present:
            hint = did_you_mean(name, sorted(present)[:1000]) or f"; it has, for one, '{known[0]}'"
            raise PymaeError(f"the model has no {kind} '{name}'{hint}")
    return np.isin(known, wanted)
