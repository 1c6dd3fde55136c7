from pathlib import Path

import numpy as np
import pytest

from pymae import SourceError
from pymae.engine.log_polar import log_polar_offsets
from pymae.library.advice import ADVICE
from pymae.registry.catalogue import Registry
from pymae.registry.definitions import Callback, Role

GRID = "neuronlayer grid[3][2] with greyscale outputs; input bits[2][1] with b&w outputs;"


@pytest.mark.parametrize(
    ("script", "expression", "printed"),
    [
        ("", "abs(-3)", "3"),
        ("", "abs(-1.5)", "1.500000"),
        ("", "min(4, 2, 3)", "2"),
        ("", "max(1.5, 2) / 4", "0.500000"),
        ("", "round(2.5) - round(-0.5) + floor(1.9) + ceil(1.1)", "7"),
        ("", "sqrt(pow(3, 2) + 16)", "5.000000"),
        ("", "exp(0) + log(1) + sin(0) + cos(0) + atan2(0, 1)", "2.000000"),
        ("", "10 * layer_width(grid) + layer_height(grid)", "32"),
        ("fill(grid, 16777217);", "cell(grid, 2, 1)", "16777217"),
        ("set_cell(grid, 0, 0, 3);", "layer_mean(grid)", "0.500000"),
        ("set_cell(bits, 1, 0, 1);", "cell(bits, 1, 0)", "255"),
        ("fill(grid, 9); set_cell(grid, 0, 0, 2);", "majority_vote(grid)", "9"),
        ("fill(grid, 9); set_cell(grid, 0, 0, 2); set_cell(grid, 1, 0, 1);", "majority_vote(grid, 5)", "1"),
        ("fill(grid, 9);", "majority_vote(grid, 5) + confidence()", "-1.000000"),
        ("count_hit(1, 2); reset_statistics(); count_hit(1, 1); count_hit(0, 1);", "accuracy()", "0.500000"),
    ],
)
def test_value(network, capsys, script, expression, printed):
    network(GRID).execute(f'{script} print("", {expression});')
    assert capsys.readouterr().out.strip() == printed


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("sqrt(-1)", "no value for -1"),
        ('abs("x")', "takes numbers"),
        ("cell(grid, 3, 0)", "outside 'grid'"),
        ("random_int(2, 1)", "no number lies"),
        ('set_variable("RANGES", 1)', "did you mean 'RANGE'"),
        ("accuracy()", "nothing has been counted"),
        ("confidence()", "no vote or handler"),
        ("paint_label(grid)", "no label"),
        ("load_sample(bits, 0)", "has no data set"),
        ("ShowStatistics(0)", "use the built-in print_statistics"),
    ],
)
def test_misuse_is_named(network, call, message):
    with pytest.raises(SourceError, match=message):
        network(GRID).execute(f"{call};")


def test_cells_count_y_upward(network):
    net = network(GRID)
    net.execute("set_cell(grid, 2, 0, 7);")
    assert net["grid"].tolist() == [[0, 0, 0], [0, 0, 7]]


def test_random_numbers_fill_their_range_and_follow_the_seed(network, capsys):
    def draws(seed):
        loop = 'for (int k = 0; k < 200; k = k + 1) { print("", random(2, 4)); print("", random_int(2, 4)); }'
        network(GRID, seed=seed).execute(loop)
        return list(map(float, capsys.readouterr().out.split()))

    first = draws(1)
    assert 2 <= min(first[::2]) < 2.1 < 3.9 < max(first[::2]) <= 4
    assert set(first[1::2]) == {2, 3, 4}
    assert draws(1) == first != draws(2)


def test_position_handlers(network):
    def read(handler):
        net = network(f"""
            input map[8][4] with greyscale outputs; neuronlayer at[2][1] with greyscale_float outputs;
            output seen[8][4] handled by {handler}; outputconnect map to seen;""")
        upward = np.zeros((4, 8), int)
        upward[3, 5], upward[3, 6], upward[0, 0] = 9, 9, 2
        net["map"] = upward[::-1]
        net.forward()
        return net["at"][0].tolist(), net.state

    steps = np.stack(log_polar_offsets(8, 4, 100, 2), axis=-1)
    assert read("peak_position(at)") == ([1.5, 1], {"confidence": 9})
    assert read("log_polar_peak_position(at, 2, 100)")[0] == steps[3, 5].tolist()
    assert read("log_polar_mean_position(at, 2, 100, 0.5)")[0] == steps[3, 5:7].mean(axis=0).tolist()
    assert read("mean_value()")[1]["answer"] == 20 / 32


def test_advice_names_built_ins():
    registry = Registry.collect()
    for role, advice in ADVICE.items():
        for words in advice.values():
            assert words.endswith("`move`") or registry.find(role, words.split()[-1])


def test_every_built_in_is_in_the_reference():
    reference = (Path(__file__).parents[2] / "docs" / "library.md").read_text()
    names = [
        name
        for (role, name), entry in Registry.collect().entries.items()
        if role is not Role.DRAW
        and isinstance(entry, Callback)
        and entry.function.__module__.startswith("pymae.library.")
    ]
    assert "blur" in names
    assert [name for name in names if f"`{name}(" not in reference] == []
