"""Layers, links and callback arguments."""

import numpy as np
import pytest

from pymae.graph.model import LayerName, Pattern, Region, VariableName
from pymae.graph.order import flow_order, has_loop, writes
from pymae.graph.summary import summarise

PAIR = "input a[8][6] with greyscale outputs; neuronlayer b[4][3] with greyscale outputs; associate b with b;"
CONNECT = "connect a to b with 5 random inputs per neuron"


def test_a_size_is_width_then_height_and_truncates(graph_of):
    assert graph_of("input a[4.9, 2] with color outputs;").layers["a"].shape == (2, 4)


def test_a_layer_keeps_its_clauses(graph_of):
    clauses = "of minchinton neurons color sensitive with b&w outputs using shared memory size 9"
    layer = graph_of(f"neuronlayer b[1][1] {clauses};").layers["b"]
    assert (layer.kind.name, layer.sensitivity, layer.type) == ("minchinton", "color", "b&w")
    assert (layer.shared_memory, layer.capacity) == (True, 9)


def test_a_memory_has_the_size_stated_by_then(graph_of):
    graph = graph_of("""
        neuronlayer unstated[1][1] with b&w outputs;  set NEURON_MEMORY_SIZE = 32;
        neuronlayer first[1][1] with b&w outputs;     set NEURON_MEMORY_SIZE = 7;
        neuronlayer own[1][1] with b&w outputs size 3;
        neuronlayer second[1][1] with b&w outputs;""")
    assert [layer.capacity for layer in graph.layers.values()] == [None, 32, 3, 7]


@pytest.mark.parametrize("kind", ["input", "neuronlayer"])
def test_show_adds_a_tied_output(graph_of, kind):
    assert graph_of(f"{kind} a[2][1] with b&w outputs, show;").outputs["a_out"].layer == "a"


def test_an_output_stands_for_its_layer_in_every_link(graph_of):
    graph = graph_of(f"""{PAIR} neuronlayer c[4][3] with greyscale outputs;
        associate seen with c; connect seen to c; filter seen with anything() producing c;
        output seen[4][3] handled by anything(); outputconnect b to seen;""")
    assert graph.teachers["c"] == graph.connections[0].source == graph.filters[0].sources[0] == "b"
    assert graph.outputs["seen"].handler.values == (LayerName("b"),)


def test_filters_are_named_after_their_target(graph_of):
    graph = graph_of(PAIR + "filter a with anything() producing b;" * 2)
    assert [spec.name for spec in graph.filters] == ["b_filter", "b_filter2"]


@pytest.mark.parametrize(
    ("statement", "pattern", "synapses", "parameters"),
    [
        (CONNECT, Pattern.RANDOM, 5, ()),
        (f"{CONNECT} and gaussian distribution with radius 2", Pattern.GAUSSIAN, 5, (2,)),
        (f"{CONNECT} and gaussian distribution with radii 2 and 3 and angle 4", "elliptical", 5, (2, 3, 4)),
        (f"{CONNECT} and linear distribution with size 3 squared", Pattern.LINEAR, 5, (3,)),
        (f"{CONNECT} and log_polar distribution with radius 1 and logfactor 2", Pattern.LOG_POLAR, 5, (1, 2)),
        ("fullconnect a to b", Pattern.FULL, 48, ()),
        ("fullconnect a, within [1][1] and [2][3] to b", Pattern.FULL, 6, ()),
        ("connect a, within [4][3] and [7][5] to b", Pattern.ONE_TO_ONE, 1, ()),
    ],
)
def test_each_connection_has_its_pattern(graph_of, statement, pattern, synapses, parameters):
    (found,) = graph_of(f"{PAIR} {statement};").connections
    assert (found.pattern, found.synapses, found.parameters) == (pattern, synapses, parameters)


@pytest.mark.parametrize(
    ("corners", "region"),
    [("[1][2] and [3][2]", Region(1, 2, 3, 1)), ("[-1][9] and [0][0]", Region(0, 0, 8, 6))],
)
def test_a_range_holds_both_corners_or_the_whole_layer(graph_of, corners, region):
    assert graph_of(f"{PAIR} fullconnect a, within {corners} to b;").connections[0].source_region == region


def test_a_loop_fixes_each_range_as_it_passes_and_only_overlaps_add_up(graph_of):
    graph = graph_of(f"""{PAIR} for (int x = 0; x < 3; set x = x + 1) {{
        connect a to b, within [x][0] and [x + 1][2] with 10 + x random inputs per neuron; }}""")
    assert [found.target_region.x for found in graph.connections] == [0, 1, 2]
    assert graph.synapses_per_neuron("b") == 11 + 12


def test_the_most_synapses_agree_with_a_count_for_each_neuron(graph_of):
    random = np.random.default_rng(0)
    for _ in range(20):
        text, counts = "neuronlayer b[6][6] with b&w outputs;", np.zeros((6, 6), int)
        for (left, right), (bottom, top) in np.sort(random.integers(0, 6, (4, 2, 2))):
            corners = f"[{left}][{bottom}] and [{right}][{top}]"
            text += f"connect b to b, within {corners} with {1 + left} random inputs per neuron;"
            counts[bottom : top + 1, left : right + 1] += 1 + left
        assert graph_of(text).synapses_per_neuron("b") == counts.max()


def test_no_inputs_make_no_connection(graph_of):
    assert graph_of(f"{PAIR} connect a to b with 0 random inputs per neuron;").connections == ()


@pytest.mark.parametrize(
    ("arguments", "values"),
    [
        ("", ()),
        ('""', ()),
        ('1, 2.5, "x"', (1, 2.5, "x")),
        ('"scans/"', ("scans/",)),
        ('"%d %f %s", 2.9, 2, "x"', (2, 2.0, "x")),
        ('"%d", 1, 2', (1,)),
        ('"%s", "%"', ("%",)),
        ("k, &k", (1, VariableName("k"))),
        ('"%p %p", &k, later', (VariableName("k"), LayerName("later"))),
        ("later_out", (LayerName("later"),)),
    ],
)
def test_arguments_are_fixed_where_they_stand(graph_of, arguments, values):
    graph = graph_of(f"""int k = 1; input a[1][1] with b&w outputs produced by anything({arguments});
        set k = 2; neuronlayer later[1][1] with b&w outputs, show;""")
    assert repr(graph.layers["a"].generator.values) == repr(values)


def test_a_declared_function_keeps_its_format(graph_of):
    declared = graph_of('float constant("%f %d");').functions["constant"]
    assert (declared.returns, declared.letters) == (float, "fd")


@pytest.mark.parametrize(
    ("name", "meaning", "notes"), [("a.nadl", "rectified_difference", 0), ("a.con", "mae_minus_filter", 1)]
)
def test_the_file_extension_decides_what_minus_filter_means(graph_of, name, meaning, notes):
    graph = graph_of(f"{PAIR} filter b, b with minus_filter() producing b;", name)
    assert (graph.filters[0].call.callback.name, len(graph.notices)) == (meaning, notes)


def test_a_layer_declared_again_is_the_later_one(graph_of):
    assert graph_of(f"{PAIR} neuronlayer b[9][9] with b&w outputs;").layers["b"].size == 81


def test_data_flows_in_its_own_order_and_a_loop_is_seen(graph_of):
    text = f"{PAIR} neuronlayer c[1][1] with b&w outputs; filter b with anything() producing c; {CONNECT};"
    straight, looped = graph_of(text), graph_of(text + "fullconnect c to b;")
    assert [writes(step) for step in flow_order(straight)] == ["b", "c"]
    assert [has_loop(graph, flow_order(graph)) for graph in (straight, looped)] == [False, True]


def test_the_summary_counts_layers_synapses_and_memory(graph_of):
    assert summarise(graph_of(f"set NEURON_MEMORY_SIZE = 9; {PAIR} {CONNECT};")).splitlines() == [
        "net.nadl: no errors",
        "  a  8x6  greyscale  input",
        "  b  4x3  greyscale  default neurons, 5 synapses, 9 rows",
        "  12 neurons, 60 synapses; about 960 bytes, and 96 bytes an example",
    ]
