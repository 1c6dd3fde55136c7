import re

import pytest

import pymae
from pymae.vergence import Points, Rig, Scene, draw_points
from pymae.vergence.fixation import Fixation, Outcome, Score
from pymae.vergence.study import run_study, shuffle_outputs

PAPER_NAMES = """
set NEURON_MEMORY_SIZE = 32;
input image_left[512][512] with greyscale outputs
    produced by input_generator() controlled by input_controller_left(control_out);
input image_right[512][512] with greyscale outputs
    produced by input_generator() controlled by input_controller_right();
neuronlayer l[64][64] with greyscale outputs;
neuronlayer r[64][64] with greyscale outputs;
neuronlayer right_minus_left[64][64] with greyscale outputs;
neuronlayer control[64][64] of rnd_mem_zrizro neurons with b&w outputs, show;
filter image_left with gauss_filter() producing l;
filter image_right with gauss_filter() producing r;
filter r, l with minus_filter() producing right_minus_left;
associate control with control;
connect right_minus_left to control with 32 random inputs per neuron and Gaussian distribution with radius 3;
"""


def paths(study):
    return [outcome.fixation.path for outcome in study.known + study.unknown]


@pytest.fixture(scope="module")
def literal_arch1(scene):
    return run_study("arch1", [pymae.load("arch1", constants={"PAPER": 1})], scene)


def scores_of(network, scene):
    rig, known = Rig(network), draw_points(scene, 0)
    rig.task.clicks = known.as_clicked()
    return Score.of(rig.test(known)), Score.of(rig.test(draw_points(scene, 0, avoiding=known)))


def test_architecture_8_verges_on_known_and_new_points(trained_model, scene):
    known, unknown = scores_of(pymae.load(trained_model), scene)
    assert known.unstable == unknown.unstable == 0
    assert known.absolute_error <= 1
    assert abs(unknown.signed_error) <= unknown.absolute_error <= 3.58
    assert unknown.absolute_error <= 0.6 * unknown.never_move_error
    assert unknown.absolute_error < unknown.mean_disparity_error


def test_it_fails_with_its_stored_outputs_shuffled(trained_model, scene):
    network = pymae.load(trained_model)
    shuffle_outputs(network)
    rig = Rig(network)
    score = Score.of(rig.test(draw_points(scene, 0, avoiding=draw_points(scene, 0))[:8]))
    assert score.unstable > 0 or score.absolute_error > 0.6 * score.never_move_error


def test_a_points_own_truth_never_reaches_the_controller(trained_model, scene):
    rig, point = Rig(pymae.load(trained_model)), draw_points(scene, 1)[:1]
    honest = rig.test(point)[0].fixation.path
    rig.show(Scene(scene.left, scene.right))
    assert rig.test(Points(point.x, point.y, point.disparity + 17))[0].fixation.path == honest


def test_the_papers_callback_names_give_literal_architecture_1(literal_arch1, scene, tmp_path):
    (tmp_path / "named.nadl").write_text(PAPER_NAMES)
    assert paths(run_study("", [pymae.load(tmp_path / "named.nadl")], scene)) == paths(literal_arch1)


def test_figure_9_as_printed_gives_literal_architecture_1(literal_arch1, scene, shared_data, tmp_path):
    paper = (shared_data.parent / "papers" / "vergence.txt").read_text()
    listing = re.search(r"^1\. set NEURON.*?^36\.[^\n]*", paper, re.DOTALL | re.MULTILINE)[0]
    (tmp_path / "figure9.nadl").write_text(re.sub(r"^\d+\.", "", listing, flags=re.MULTILINE))
    assert paths(run_study("", [pymae.load(tmp_path / "figure9.nadl")], scene)) == paths(literal_arch1)


def test_each_point_starts_at_the_true_disparity_of_the_one_before(literal_arch1):
    outcomes = literal_arch1.unknown
    assert [len(outcome.fixation.path) for outcome in outcomes] == [51] * 24
    starts = [outcome.fixation.path[0] for outcome in outcomes[1:]]
    assert starts == pytest.approx([outcome.true_disparity for outcome in outcomes[:-1]], abs=1e-3)


@pytest.mark.parametrize("paper", [0, 1])
@pytest.mark.parametrize("number", range(1, 9))
def test_every_architecture_repeats_the_move_that_it_was_just_taught(number, paper):
    rig = Rig(pymae.load(f"arch{number}", constants={"PAPER": paper}))
    rig.look_at(300, 200, 20)
    rig.train([(300, 200, 324)])
    assert max(found.memory.row_count for found in rig.network.populations.values()) == (1 if paper else 46)
    rig.look_at(300, 200, 20)
    rig.network.execute("forward network; forward image_left;")
    assert 20.2 < rig.disparity < 25


def test_scores_leave_out_unstable_points_and_do_not_let_errors_cancel():
    def outcome(path, truth, **more):
        return Outcome(Fixation(0, 0, 1, path, **more), truth, mean_training_disparity=10)

    score = Score.of(
        [outcome([4, 99, 9, 7], 8), outcome([8, 99, 17, 17], 20), outcome([0, 0], 5, is_unstable=True)]
    )
    assert score == Score(3, 1, -1.5, 2.0, 2.0, never_move_error=8.0, mean_disparity_error=6.0)
    assert Score.of([outcome([0, 0], 5, is_unstable=True)]) == Score(1, 1)
