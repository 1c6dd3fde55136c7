"""Plug-ins of every role: what they receive, what their results do, and how they fail."""

import numpy as np
import pytest

import pymae

LAYERS = (
    "int shift = 3; input page[3][2] with greyscale outputs; neuronlayer soft[3][2] with greyscale outputs;"
)
FILTERED = LAYERS + "filter page with mine() producing soft;"
KIND = f"""{LAYERS} neuronlayer vote[1][1] of mine neurons with greyscale outputs;
    fullconnect page to vote; associate vote with vote;"""
EVERY_ROLE = """
def log(context, *words): context.network.state.setdefault("log", []).append(words)

@pymae.controller
def steer(context): log(context, "steer", context.status.name, context.input.name)

@pymae.generator
def make(level: int, context):
    log(context, "make", context.status.name)
    return np.full((2, 3), level)

@pymae.filter(name="double")
def twice(cells): return 2 * cells

@pymae.handler
def read(cells, context): log(context, "read", context.status.name, int(cells.max()))

@pymae.startup
def begin(context): log(context, "begin")

@pymae.key
def press(key, context): log(context, "press", key)

@pymae.draw
def paint(output, source): return len(output) + len(source)

@pymae.function
def half(number: float): return number / 2
"""


def test_every_role_is_called_in_its_turn(load, capsys):
    net = load(
        """input page[3][2] with greyscale outputs produced by make(4) controlled by steer();
        neuronlayer soft[3][2] with greyscale outputs; filter page with double() producing soft;
        output shown[3][2] handled by read(); outputconnect soft to shown;""",
        EVERY_ROLE,
    )
    net.execute("move page to 1, 1; key q; draw shown based on page move; forward shown; print(half(3));")
    assert net.state["log"] == [
        ("make", "SET_POSITION"),
        ("steer", "RUN", "page"),
        ("make", "RUN"),
        ("read", "RUN", 8),
        ("begin",),
        ("make", "MOVE"),
        ("press", "q"),
        ("read", "FORWARD", 9),
    ]
    assert capsys.readouterr().out == "1.500000\n"


@pytest.mark.parametrize("future", ["", "from __future__ import annotations\n"])
@pytest.mark.parametrize(
    ("annotation", "argument", "received"),
    [
        ("", "2.5", "float"),
        ("", "soft", "ndarray"),
        ("", "&shift", "Variable"),
        (": int", "2.5", "int"),
        (": float", "2", "float"),
        (": float | None", "&shift", "float"),
        (": typing.Optional[int]", "2.5", "int"),
        (": str", '"x"', "str"),
        (": numpy.typing.NDArray[numpy.int32]", "soft", "ndarray"),
        (": pymae.Layer", "soft", "Layer"),
        (": pymae.Input", "page", "Input"),
        (": pymae.Variable", "&shift", "Variable"),
    ],
)
def test_an_annotation_chooses_what_a_parameter_receives(tmp_path, future, annotation, argument, received):
    (tmp_path / "net.nadl").write_text(f"{LAYERS} filter page with mine({argument}) producing soft;")
    (tmp_path / "mine.py").write_text(
        f"{future}import numpy.typing, typing, pymae\n@pymae.filter\n"
        f"def mine(source, value{annotation}, context): context.network.state['got'] = type(value).__name__"
    )
    assert pymae.load(tmp_path / "net.nadl", plugins=tmp_path / "mine.py").state["got"] == received


@pytest.mark.parametrize(
    "parameters",
    [
        "context, a, b, n",
        "a, context, b, n",
        "a, b, *, n, context",
        "a, *more, context, n",
        "a, b, n, m=0, context=None",
    ],
)
def test_the_context_and_arguments_may_stand_anywhere(load, parameters):
    plugin = f"@pymae.filter\ndef mine({parameters}): return n + len(context.sources)"
    assert (load(f"{LAYERS} filter page, page with mine(5) producing soft;", plugin)["soft"] == 7).all()


def test_a_reference_is_read_at_each_call(load):
    net = load(FILTERED.replace("mine()", "mine(&shift)"), "@pymae.filter\ndef mine(a, n: int): return n")
    net.variables["shift"].value = 9
    net.forward()
    assert (net["soft"] == 9).all()


def test_a_neuron_kind_makes_the_bits(load):
    net = load(KIND, "@pymae.neuron\ndef mine(values): return values % 2")
    net.train_batch({"page": [np.full((2, 3), 10), np.full((2, 3), 201)], "vote": [1, 2]})
    assert net.forward_batch({"page": [np.full((2, 3), 11), np.full((2, 3), 200)]})[
        "vote"
    ].ravel().tolist() == [2, 1]


COUNTING = """
calls = []
@pymae.filter
def mine(a, context):
    calls.append(1)
    context.state["calls"] = context.state.get("calls", 0) + 1
    return 10 * len(calls) + context.state["calls"]
"""


def test_two_networks_share_no_plugin_state(load):
    first, second = load(FILTERED, COUNTING), load(FILTERED, COUNTING)
    first.forward()
    first.forward()
    second.forward()
    assert (first["soft"].max(), second["soft"].max()) == (33, 22)


def test_state_is_saved_but_code_is_not(load):
    load(FILTERED, COUNTING).save("net.pymae")
    with pytest.raises(pymae.PymaeError, match="needs a plug-in that defines the filter 'mine'"):
        pymae.load("net.pymae")
    reopened = pymae.load("net.pymae", plugins=["plugin0.py"])
    reopened.forward()
    assert reopened["soft"].max() % 10 == 2


@pytest.mark.parametrize(
    ("architecture", "plugin", "message"),
    [
        ("", "def (", r"^plugin0.py:2: invalid syntax"),
        ("", "import no_such_module", r"^plugin0.py:2: ModuleNotFoundError"),
        ("", "@pymae.filter\ndef f(a): pass\n" * 2, r"^plugin0.py:4: the filter 'f' is defined twice"),
        (
            "",
            "@pymae.key\ndef f(a): pass\n@pymae.key\ndef g(a): pass",
            r"^plugin0.py:4: the key hook is defined twice",
        ),
        (
            "",
            "@pymae.filter(samesize=True)\ndef f(a): pass",
            r"^plugin0.py:2: .* no option 'samesize'; did you mean 'same_size'",
        ),
        ("", "@pymae.filter('blur')\ndef f(a): pass", r'^plugin0.py:2: .*name="blur"'),
        ("", "@pymae.neuron(memory='x')\ndef f(a): pass", r"^plugin0.py:2: memory must be one of"),
        ("", "@pymae.startup\ndef f(a): pass", r"the startup hook 'f' needs a value for a"),
        ("", "@pymae.startup\ndef f(): 1 / 0", r"plugin0.py:3: ZeroDivisionError"),
        (
            FILTERED,
            "@pymae.filter\ndef mine(a): 1 / 0",
            r"^net.nadl:1:\d+: mine: plugin0.py:3: ZeroDivisionError",
        ),
        (
            FILTERED,
            "@pymae.filter\ndef mine(a): raise pymae.PymaeError('no')",
            r"^net.nadl:1:\d+: mine: no\n",
        ),
        (FILTERED, "@pymae.filter\ndef mine(a): a += 1", r"plugin0.py:3: .*read-only"),
        (FILTERED, "@pymae.filter\ndef mine(a): return a.T", r"shape \(2, 3\), not \(3, 2\)"),
        (FILTERED, "@pymae.filter\ndef mine(a): return 'x'", r"'soft' holds numbers"),
        (
            "input i[1][1] with b&w outputs produced by f();",
            "@pymae.generator\ndef f(): return [1]",
            r"f: 'i' takes an image",
        ),
        (
            "input i[1][1] with b&w outputs controlled by f();",
            "@pymae.controller\ndef f(): {}[0]",
            r"f: plugin0.py:3: KeyError",
        ),
        (
            LAYERS + "output o[3][2] handled by f(); outputconnect soft to o;",
            "@pymae.handler\ndef f(): pass",
            r"f\(\) takes at most 0",
        ),
    ],
)
def test_a_faulty_plugin_is_named_with_its_line(load, architecture, plugin, message):
    with pytest.raises(pymae.PymaeError, match=message):
        load(architecture, plugin)


def test_a_neuron_kind_must_give_a_bit_for_each_synapse(load):
    with pytest.raises(pymae.PymaeError, match="one bit for each synapse"):
        load(KIND, "@pymae.neuron\ndef mine(values): return values[:, :2]").train()
