"""What each of CDL's network statements does."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, assert_never

import numpy as np

from pymae.engine.context import Status
from pymae.engine.flow import NO_LEARNER
from pymae.errors import Notice, PymaeError
from pymae.graph.model import InputSpec
from pymae.language import cdl_tree as tree
from pymae.language.arithmetic import to_int
from pymae.language.expressions import Name, Text
from pymae.registry.definitions import Role
from pymae.script import painting, pictures
from pymae.script.checks import explain_missing_hook

if TYPE_CHECKING:
    from pymae.engine.network import Network

Action = Callable[..., object]


def network_action(statement: tree.NetworkStatement, network: "Network") -> Action:
    """It takes the values of the statement's operands."""
    match statement:
        case tree.ForwardPhase(phase):
            return partial(_forward_phase, network, phase)
        case tree.Forward(names):
            return partial(_forward, network, names)
        case tree.Run():
            return lambda steps: _run(network, to_int(steps))
        case tree.Train(layers):
            return partial(_train, network, layers)
        case tree.SparseTrain(learner):
            return partial(_sparse_train, network, (learner,) if learner else None)
        case tree.ClearMemory(layers):
            return partial(network.clear_memory, _names(layers))
        case tree.Destroy(layers):
            return partial(_destroy, network, _names(layers))
        case tree.Correlate(layers):
            return partial(network.correlate, _names(layers))
        case tree.Prune(layers):
            return partial(network.prune, _names(layers))
        case tree.Move(name):
            return partial(_move, network, name.text)
        case tree.PushPosition(name):
            return partial(painting.push_position, network, name.text)
        case tree.PopPosition(name):
            return partial(painting.pop_position, network, name.text)
        case tree.Toggle(flag):
            return lambda: network.state.update({flag: 0 if network.state.get(flag) else 1})
        case tree.Draw(output, basis):
            return partial(_draw, network, output.text, basis.text if basis else "")
        case tree.DrawBar(keyword, output, source):
            return partial(painting.draw_bar, network, output.text, source.text, int(keyword == "draw_y"))
        case tree.Clear(layer):
            return lambda: network.layer(layer.text).paint(0)
        case tree.Rand(layer):
            return partial(painting.randomise, network, layer.text)
        case tree.Copy(layer):
            return partial(painting.copy, network, layer.text)
        case tree.Paste(layer):
            return partial(painting.paste, network, layer.text)
        case tree.Key(Name(spelling) | Text(spelling)):  # even if the name is a variable's
            return partial(_press, network, spelling)
        case tree.Key():
            return lambda code: _press(network, str(to_int(code)))
        case tree.Save(layer, path):
            return lambda: pictures.save(network.layer(layer.text), path.value)
        case tree.Load(layer, path):
            return lambda: pictures.load(network.layer(layer.text), path.value)
        case tree.Unload(_, path):
            return partial(network.save, path.value)
        case tree.Reload(only, path):
            return partial(network.reload, path.value, [only.text] if only else None)
        case tree.TestConnections() | tree.WaitDisplay():
            return lambda: None  # the pulse after every network statement is what refreshes a window
    assert_never(statement)


def _names(layers: tree.Layers) -> list[str] | None:
    return None if layers is None else [name.text for name in layers]


def _forward_phase(network: "Network", phase: str) -> None:
    if phase == "inputs":
        network.update_inputs()
    if phase in ("filters", "network"):
        network.run_filters()
    if phase in ("neural_layers", "network"):
        network.recall()
    if phase in ("outputs", "network"):
        network.run_handlers()


def _forward(network: "Network", names: tuple[Name, ...]) -> None:
    """Only a `.cml` file gets here with an unknown name. As in MAE, it has had a notice and is skipped."""
    graph = network.graph
    for name in (name.text for name in names):
        if isinstance(graph.layers.get(name), InputSpec):
            network.update_inputs([name], Status.FORWARD)
        elif name in graph.layers:
            network.recall([name])
        elif name in graph.outputs:
            network.run_handlers([name], Status.FORWARD)
        elif name in network.filters:
            network.run_filters([name])


def _run(network: "Network", steps: int) -> None:
    for done in range(1, steps + 1):
        network.step()
        if steps > 1:
            network.console.progress("Running", done, steps)
        network.console.pulse()


def _train(network: "Network", layers: tree.Layers) -> None:
    _warn_of_untrainable(network, layers)
    network.learn(_names(layers))


def _sparse_train(network: "Network", layers: tree.Layers, percentage: float) -> None:
    if not 0 <= percentage <= 100:
        raise PymaeError(f"the percentage must be from 0 to 100, not {percentage:g}")
    _warn_of_untrainable(network, layers)
    for population in network.populations_of(_names(layers)):
        if population.can_learn:
            size = population.spec.size
            chosen = network.random.permutation(size) < np.trunc(percentage * size / 100)
            network.learn([population.spec.name], chosen)


def _warn_of_untrainable(network: "Network", layers: tree.Layers) -> None:
    if layers is None and not any(population.can_learn for population in network.populations.values()):
        warnings.warn(NO_LEARNER, Notice, stacklevel=2)
    for name in layers or ():
        if not any(population.can_learn for population in network.populations_of([name.text])):
            needs = "it needs both a `connect` to it and an `associate`"
            warnings.warn(f"{name.span}: '{name.text}' cannot learn: {needs}", Notice, stacklevel=2)


def _destroy(network: "Network", names: list[str] | None) -> None:
    for population in network.populations_of(names):
        population.is_connected = False


def _move(network: "Network", name: str, x: float, y: float) -> None:
    if not (abs(x) < 2**31 and abs(y) < 2**31):
        raise PymaeError(f"cannot move '{name}' to {x:g}, {y:g}")
    network.move(name, x, y)


def _draw(network: "Network", output: str, source: str) -> None:
    # MAE only passes the second name on, and some of its scripts give one that no layer has.
    target = network.layer(output)
    based_on = network.layer(source) if network.graph.find_layer(source) else None
    if not network.call_hook(Role.DRAW, output, source, target=target, source=based_on):
        raise PymaeError(explain_missing_hook(Role.DRAW))


def _press(network: "Network", key: str) -> None:
    if not network.call_hook(Role.KEY, key):
        raise PymaeError(explain_missing_hook(Role.KEY))
