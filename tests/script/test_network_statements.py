from pathlib import Path

import numpy as np
import pytest

import pymae

RAMP = np.arange(16).reshape(4, 4)


@pytest.mark.parametrize(
    ("script", "calls"),
    [
        ("forward network;", ["halve", "handle SET_POSITION"]),
        ("forward inputs;", ["control SET_POSITION", "generate SET_POSITION"]),
        ("forward filters;", ["halve"]),
        ("forward outputs;", ["handle SET_POSITION"]),
        ("forward neural_layers; forward vote, soft; train network; test_connections verdict;", []),
        (
            "forward verdict, soft_filter, page;",
            ["handle FORWARD", "halve", "control FORWARD", "generate FORWARD"],
        ),
        ("run 2;", ["control RUN", "generate RUN", "halve", "handle RUN"] * 2),
        ("move page to 1, 1;", ["generate MOVE"]),
        ("push position of page; pop position of page;", ["generate SET_POSITION"]),
        ("draw verdict based on page move; draw output verdict;", ["draw verdict page", "draw verdict "]),
        ("int n = 5; key n; key n + 2; key 'q';", ["key n", "key 7", "key q"]),
    ],
)
def test_which_callbacks_a_statement_calls(said, script, calls):
    assert said(script) == calls


@pytest.mark.parametrize("recall", ["forward network;", "forward neural_layers;", "forward vote;"])
@pytest.mark.parametrize("train", ["train network;", "train vote;", "sparse_train vote, 100.0;"])
def test_a_drawn_answer_is_learnt(net, train, recall):
    net.execute(f"draw verdict based on page move; {train} clear verdict;")
    assert (net["vote"] == 0).all()
    net.execute(recall)
    assert (net["vote"] == 7).all()


@pytest.mark.parametrize("layers", ["network", "vote"])
def test_clearing_memory_forgets(net, layers):
    net.execute(f"draw output vote; train network; clear {layers} memory; forward vote;")
    assert (net["vote"] != 7).all()


def test_sparse_training_reaches_its_share_of_neurons(net):
    net.execute("draw output vote; sparse_train network, 30.0; forward vote;")
    assert (net["vote"] == 7).sum() == 4
    with pytest.raises(pymae.SourceError, match="from 0 to 100"):
        net.execute("sparse_train vote, 101;")


def test_training_a_layer_that_cannot_learn_gives_a_notice(net):
    with pytest.warns(pymae.Notice, match="1:7: 'soft' cannot learn"):
        net.execute("train soft;")


@pytest.mark.parametrize("layer", ["", '"vote"'])
def test_reload_undoes_destroy(net, layer):
    net.execute(f'draw output vote; train network; clear vote; unload {layer} to "net.mem";')
    net.execute("destroy network; forward network;")
    assert (net["vote"] == 0).all()
    net.execute(f'clear network memory; reload {layer} from "net.mem"; forward network;')
    assert (net["vote"] == 7).all()


def test_move_keeps_fractions_and_is_not_clamped(net):
    net.execute("move page to -1.5, 900.25;")
    assert net.input("page").upward_gaze == (-1.5, 900.25)


def test_pop_restores_the_window_but_not_the_gaze(net):
    net.execute("move page to 3, 4; push position of page; move page to 9, 9; pop position of page;")
    assert (net.input("page").origin, net.input("page").upward_gaze) == ((1, 2), (9, 9))


@pytest.mark.parametrize(
    ("script", "picture"),
    [
        ("move page to 15, 0; draw_x bar based on page move;", ["..#.", "..##"]),
        ("move page to -10, 0; draw_x bar based on page move;", [".#..", ".#.."]),
        ("move page to 0, 99; draw_y bar based on page move;", ["####", "...."]),
        ("move page to 0, -5; draw_y bar based on page move;", ["....", "##.."]),
    ],
)
def test_bars_show_how_far_the_window_moved(net, script, picture):
    net.input("page").show(np.zeros((20, 40)))
    net.execute(f"move page to 0, 0; push position of page; rand bar; {script}")
    assert ["".join("#" if cell else "." for cell in row) for row in net["bar"]] == picture


def test_toggles_flip(net):
    net.execute("toggle move_active; toggle draw_active; toggle draw_active;")
    assert (net.state["move_active"], net.state["draw_active"]) == (1, 0)


def test_rand_draws_afresh(net):
    net.execute("rand verdict;")
    first = net["vote"]
    net.execute("rand verdict;")
    assert (first != net["vote"]).all()


def test_paste_converts_the_cells_that_the_copied_layer_has_by_then(net):
    net.execute("copy soft;")
    net["soft"] = RAMP + 0.75
    net.execute("paste verdict; copy verdict; paste paint;")
    assert (net["vote"] == RAMP).all()
    assert (net["paint"] == RAMP[..., None]).all()
    with pytest.raises(pymae.SourceError, match="'vote' is 4x4 and 'bar' is 4x2"):
        net.execute("paste bar;")


@pytest.mark.parametrize(
    ("layer", "values", "file"),
    [
        ("vote", RAMP, "shot.pgm"),
        ("vote", RAMP, '"a-b.png"'),
        ("vote", RAMP - 1000, "shot"),
        ("soft", RAMP / 8 - 1, "shot.ppm"),
        ("soft", np.full((4, 4), 2.5), "shot"),
        ("bar", np.eye(2, 4) * 255, "shot"),
        ("paint", np.arange(48).reshape(4, 4, 3), "shot.ppm"),
        ("page", RAMP, "shot.pgm"),
    ],
)
def test_load_undoes_save(net, layer, values, file):
    net[layer] = values
    net.execute(f"save {layer} to {file}; clear {layer}; load {layer} from {file};")
    assert net[layer] == pytest.approx(values, abs=1e-6)


def test_a_saved_picture_is_plain_and_top_row_first(net):
    net["bar"] = np.eye(2, 4)
    net.execute("save bar to bar.pgm;")
    assert Path("bar.pgm").read_text() == "P2\n4 2\n255\n255 0 0 0\n0 255 0 0\n"


def test_only_an_input_takes_a_picture_of_another_size(net):
    net.execute("save vote to big.pgm; load still from big.pgm;")
    assert net.input("still").image.shape == (4, 4)
    with pytest.raises(pymae.SourceError, match="'bar' is 4 wide and 2 high"):
        net.execute("load bar from big.pgm;")


@pytest.mark.parametrize(
    "script", ["load page from gone.pgm;", 'reload from "gone";', 'save vote to "gone/a";']
)
def test_a_missing_file_is_named_at_its_statement(net, script):
    with pytest.raises(pymae.SourceError, match="1:1: gone"):
        net.execute(script)
