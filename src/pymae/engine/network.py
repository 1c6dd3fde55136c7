"""The Network: a graph's live layers, neurons and callbacks, and the steps that scripts and Python drive."""

import os
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from pymae.engine import flow, mae_dump, storage
from pymae.engine.archive import is_archive
from pymae.engine.callbacks import BoundCall, invoker
from pymae.engine.cells import random_cells
from pymae.engine.context import Console, Context, Mouse, Status, Variable
from pymae.engine.gaze import follow_gaze
from pymae.engine.layers import Input, Layer
from pymae.engine.memory import HammingMemory
from pymae.engine.population import Answer, Population
from pymae.engine.randomness import stream
from pymae.engine.routes import Routes
from pymae.engine.weighted_memory import WeightedMemory
from pymae.engine.wiring import Wiring, draw_wiring
from pymae.errors import Notice, PymaeError, Source, did_you_mean
from pymae.files import PathLike
from pymae.graph.model import Call, Graph, InputSpec, NeuronLayerSpec
from pymae.kernels.devices import checked_device
from pymae.language.sources import read_source
from pymae.registry.definitions import Role


class Scripting(Protocol):
    """A network's CDL interpreter."""

    def run(self, source: Source) -> None: ...

    def state(self) -> dict[str, Any]:
        """The script's variables as numbers and arrays, to be saved."""

    def restore(self, state: Mapping[str, Any]) -> None: ...


class Network:
    def __init__(
        self,
        graph: Graph,
        seed: int,
        scripting: Callable[["Network"], Scripting],
        wirings: Mapping[str, Wiring] | None = None,
    ) -> None:
        self.graph, self.seed = graph, seed
        self.was_saved = wirings is not None
        """It comes from a saved file, which will restore its cells and images once it has started."""
        self.routes = Routes(graph)
        self._locks: dict[int, AbstractContextManager[bool]] = {}
        self._device: str | None = None
        self.console = Console()
        self.random = stream(seed, "script")
        self.example_count = 0
        """How many times it has been trained. Each time is an example, numbered from 0."""
        self.state: dict[str, Any] = {}
        """Numbers, strings, lists and arrays that callbacks share. They are saved with the network."""
        self.cache: dict[Any, Any] = {}
        """Anything else that callbacks share. It is not saved."""
        self.contexts: dict[str, Context] = {}
        self.variables = {name: Variable(value) for name, value in graph.variables.items()}
        self.layers = {
            name: Input(spec) if isinstance(spec, InputSpec) else Layer(spec)
            for name, spec in graph.layers.items()
        }
        self.populations = {
            name: Population(
                wirings[name] if wirings else draw_wiring(graph, spec, seed), graph.teachers.get(name), seed
            )
            for name, spec in graph.layers.items()
            if isinstance(spec, NeuronLayerSpec) and graph.connections_to(name)
        }
        self.generators = self._bind((spec.name, spec.generator, spec.name) for spec in graph.inputs)
        self.controllers = self._bind((spec.name, spec.controller, spec.name) for spec in graph.inputs)
        self.handlers = self._bind((out.name, out.handler, out.layer) for out in graph.outputs.values())
        self.filters = self._bind((spec.name, spec.call, spec.target) for spec in graph.filters)
        for spec in graph.filters:
            self.filters[spec.name].context.sources = tuple(self.layers[name] for name in spec.sources)
        self.script = scripting(self)

    # What Python programs call.

    def __getitem__(self, name: str) -> np.ndarray:
        return self.layer(name).copy_values()

    def __iter__(self) -> Iterator[str]:
        return iter([*self.layers, *self.graph.outputs])

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        flow.assign(self, name, values)

    def __deepcopy__(self, memo: dict[int, object]) -> "Network":
        """Copied part by part, its compiled steps would go on working on this network's cells."""
        with self.lock:
            twin = storage.copy_of(self)
        twin.use_device(self._device)
        return twin

    @property
    def lock(self) -> AbstractContextManager[bool]:
        """Threads take turns by it to train, recall and forget. Hold it to make several calls one turn."""
        # A forked child needs its own: the thread that held the parent's is not there to release it.
        return self._locks.get(os.getpid()) or self._locks.setdefault(os.getpid(), threading.RLock())

    @property
    def is_trained(self) -> bool:
        return any(population.memory.row_count for population in self.populations.values())

    def train(self) -> int:
        """Bring the learners' sources up to date and store one example. Returns its number."""
        return self.train_batch({})[0]

    def forward(self) -> None:
        """Bring every layer up to date with the inputs, then call the handlers."""
        with self.lock:
            flow.refresh(self)
            self.run_handlers()

    def train_batch(self, samples: Mapping[str, ArrayLike]) -> range:
        """As assigning and training each sample in turn. Returns the examples' numbers."""
        with self.lock:
            return flow.train(self, samples)

    def forward_batch(
        self, samples: Mapping[str, ArrayLike], outputs: Iterable[str] | None = None
    ) -> dict[str, np.ndarray]:
        """Each sample's values of the named `outputs`; by default, of neuron layers and final layers."""
        with self.lock:
            return flow.forward(self, samples, outputs)

    def answer_batch(self, samples: Mapping[str, ArrayLike], label_count: int) -> dict[str, Answer]:
        """As `forward_batch`, but gives each learning layer's whole answer, with its distances by label."""
        with self.lock:
            return flow.answer(self, samples, label_count)

    def forget(self, examples: int | Iterable[int]) -> None:
        """Remove what these training examples stored."""
        numbers = np.array(list(examples) if isinstance(examples, Iterable) else [examples])
        if not numbers.size:
            return
        if numbers.dtype.kind not in "iu" or numbers.min() < 0 or numbers.max() >= self.example_count:
            raise PymaeError(f"examples are whole numbers from 0, and {self.example_count} have been learnt")
        with self.lock:
            for population in self.populations.values():
                population.memory.forget(numbers.astype(np.int64))

    def run(self, script: PathLike) -> None:
        """Run a CDL file."""
        self.script.run(read_source(script))

    def execute(self, cdl: str) -> None:
        """Run CDL statements."""
        self.script.run(Source("<cdl>", cdl))

    def save(self, path: PathLike) -> None:
        storage.save(self, path)

    def reload(self, path: PathLike, names: Iterable[str] | None = None) -> None:
        """Take the named neuron layers, or all, from a saved network or from MAE's binary dump."""
        if is_archive(path):
            storage.reload_neurons(self, path, [found.spec.name for found in self.populations_of(names)])
        else:
            mae_dump.load_dump(self, path, names)
        self.use_device(self._device)

    def load_mae_memory(self, path: PathLike) -> None:
        """Take the wiring, memory and cells that MAE's `unload to` wrote for this architecture."""
        mae_dump.load_dump(self, path, None)
        self.use_device(self._device)

    def use_device(self, name: str | None) -> None:
        """Search this network's memories on "cpu" or "cuda". None follows `pymae.set_device`."""
        self._device = None if name is None else checked_device(name)
        for population in self.populations.values():
            if isinstance(population.memory, HammingMemory):
                population.memory.device = name

    def layer(self, name: str) -> Layer:
        """The layer or input of that name, or the one behind the output of that name."""
        if name in self.layers:
            return self.layers[name]
        spec = self.graph.find_layer(name)
        if spec is None:
            raise PymaeError(self.graph.explain_unknown_layer(name))
        return self.layers[spec.name]

    def input(self, name: str) -> Input:
        layer = self.layer(name)
        if not isinstance(layer, Input):
            hint = did_you_mean(name, (spec.name for spec in self.graph.inputs))
            raise PymaeError(f"'{name}' is not an input{hint}")
        return layer

    # MAE's steps. Each does one thing, in declaration order, and brings nothing else up to date.

    def start(self) -> None:
        for generator in self.generators.values():
            generator(Status.SET_POSITION)
        for output in self.graph.outputs.values():
            layer = self.layers[output.layer]
            if layer.name in self.populations:
                layer.cells[...] = random_cells(
                    stream(self.seed, layer.name, "start"), layer.shape, layer.type
                )
        if self.variables["CALL_UPDATE_FUNCTIONS"].value:
            self.step()
        self.call_hook(Role.STARTUP)

    def step(self) -> None:
        self.update_inputs(status=Status.RUN)
        self.run_filters()
        self.recall()
        self.run_handlers(status=Status.RUN)

    def update_inputs(self, names: Iterable[str] | None = None, status: Status = Status.SET_POSITION) -> None:
        for name in (spec.name for spec in self.graph.inputs) if names is None else names:
            for calls in (self.controllers, self.generators):
                if name in calls:
                    calls[name](status)

    def run_filters(self, names: Iterable[str] | None = None) -> None:
        for name in self.filters if names is None else names:
            self.filters[name].run()

    def run_handlers(self, names: Iterable[str] | None = None, status: Status = Status.SET_POSITION) -> None:
        for name in self.handlers if names is None else names:
            if name in self.handlers:
                self.handlers[name](status)

    def recall(self, names: Iterable[str] | None = None) -> None:
        """Every neuron answers from the present cells; then all the answers appear together."""
        connected = [found for found in self.populations_of(names) if found.is_connected]
        answers = [population.answer(self.levels_of) for population in connected]
        for population, answer in zip(connected, answers, strict=True):
            self.layers[population.spec.name].cells[...] = answer.cells[0]

    def learn(self, names: Iterable[str] | None = None, chosen: np.ndarray | None = None) -> None:
        """Store the present cells as one example. `chosen` is a mask over a single layer's neurons."""
        for population in self.populations_of(names):
            if population.can_learn:
                mask = None if chosen is None else chosen.ravel()
                population.learn(self.levels_of, np.array([self.example_count]), mask)
        self.example_count += 1

    def clear_memory(self, names: Iterable[str] | None = None) -> None:
        for population in self.populations_of(names):
            population.memory.clear()

    def correlate(self, names: Iterable[str] | None = None) -> None:
        for memory in self._weighted_memories(names):
            memory.correlate()

    def prune(self, names: Iterable[str] | None = None) -> None:
        for memory in self._weighted_memories(names):
            memory.prune()

    def move(self, name: str, x: float, y: float) -> None:
        """CDL's `move`, so y grows upward. The window follows the gaze and the generator is told."""
        moved = self.input(name)
        moved.upward_gaze = x, y
        follow_gaze(moved, self.variables, is_generated=moved.name in self.generators)
        if moved.name in self.generators:
            self.generators[moved.name](Status.MOVE)

    def click(self, name: str, mouse: Mouse) -> None:
        """Tell an input's controller, or an output's handler, of a click in its window."""
        for calls, status in ((self.controllers, Status.SET_POSITION), (self.handlers, Status.CLICK)):
            if name in calls:
                calls[name].context.mouse = mouse
                try:
                    calls[name](status)
                finally:
                    calls[name].context.mouse = None

    def call_hook(
        self, role: Role, *values: str, target: Layer | None = None, source: Layer | None = None
    ) -> bool:
        """Call the application's `draw`, `key` or `startup` hook. False if it has none."""
        hook = self.graph.hook(role)
        if hook is None:
            return False
        context = self.context(str(role))
        context.layer, context.sources = target, (source,) if source else ()
        if hook.signature.rest is None:
            values = values[: len(hook.signature.named)]  # a hook may leave out the names that it ignores
        try:
            parameters = hook.signature.bind(0, len(values))
        except ValueError as misfit:
            raise PymaeError(f"the {role} hook '{hook.name}' {misfit}") from None
        result = invoker(hook, parameters)(values, context)
        if target is not None and result is not None:
            target.paint(result)
        return True

    def context(self, key: str) -> Context:
        """The context of one use of a callback, such as `function vote`, made when first asked for."""
        if key not in self.contexts:
            self.contexts[key] = Context(self, {})
        return self.contexts[key]

    def cells_of(self, name: str) -> np.ndarray:
        """A layer's present cells, as a batch of one."""
        return self.layers[name].cells[None]

    def levels_of(self, name: str) -> np.ndarray:
        """As `cells_of`, for neurons, which take greys of any width."""
        return self.layers[name].narrow_cells[None]

    def populations_of(self, names: Iterable[str] | None) -> list[Population]:
        """The neurons of the named layers, or of all. Layers without synapses have none."""
        wanted = self.populations if names is None else [self.layer(name).name for name in names]
        return [self.populations[name] for name in wanted if name in self.populations]

    def _weighted_memories(self, names: Iterable[str] | None) -> list[WeightedMemory]:
        memories = (found.memory for found in self.populations_of(names))
        weighted = [memory for memory in memories if isinstance(memory, WeightedMemory)]
        if not weighted:
            message = "nothing to fit: only correlate and minchinton_kcorrelate neurons have weights"
            warnings.warn(message, Notice, stacklevel=3)
        return weighted

    def _bind(self, calls: Iterable[tuple[str, Call | None, str]]) -> dict[str, BoundCall]:
        bound = {}
        for name, call, layer in calls:
            if call is not None:
                context = self.context(f"{call.role} {name}")
                context.layer, context.caller = self.layers[layer], call.span.source
                bound[name] = BoundCall(call, context)
        return bound
