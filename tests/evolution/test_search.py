import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from pymae.errors import PymaeError, Source
from pymae.evolution import Settings
from pymae.evolution.breeding import Breeder
from pymae.evolution.search.design import Design
from pymae.evolution.search.judge import WORST_COST, Course, Judge
from pymae.evolution.search.origin import Origin
from pymae.evolution.search.space import GRAMMAR
from pymae.evolution.search.trials import CLEARANCE, Trials
from pymae.graph.build import build_graph
from pymae.images import write_image
from pymae.loading import read_graph, registry_with
from pymae.script.finding import script_named_by
from pymae.vergence.eyes import default_scene
from pymae.vergence.points import draw_points
from pymae.vergence.study import split_points

# Small, wired badly, and with few examples and steps, so that a search is quick and can do better.
SMALL = """
const TRAIN_SCRIPT = "brief.cdl";
const STEPS = 3;
const SETTLING_STEPS = 2;
const MISS = 6;
input image_right[512][512] with greyscale outputs produced by right_camera();
input image_left[512][512] with greyscale outputs produced by left_camera() controlled by reset_y(control, 8);
neuronlayer r[24][16] with greyscale outputs;
neuronlayer l[24][16] with greyscale outputs;
neuronlayer cells[24][16] with greyscale outputs;
filter image_right with coarse_retina(6, 200, 0.5) producing r;
filter image_left with coarse_retina(6, 200, 0.5) producing l;
filter r, l with te_filter(3) producing cells;
neuronlayer control[8][4] with b&w outputs;
associate control with control;
connect cells to control with 24 random inputs per neuron;
"""
BRIEF = """
for (int click = 0; click < click_count(); click = click + 1) {
    for (int miss = -MISS; miss <= MISS; miss = miss + MISS) {
        same_view_in_both_eyes(click % 2);
        move image_right to click_x(click), click_y(click);
        move image_left to click_x(click) + (click % 2 ? 0 : click_disparity(click)) - miss, click_y(click);
        forward filters;
        teach_move(image_left, miss);
        train network;
    }
}
same_view_in_both_eyes(0);
"""


def graph_of(text):
    return build_graph(Source("small.nadl", text), registry_with(()))


def shape_of(graph):
    """Everything about the neurons, with names left out."""

    def layer(name):
        spec = graph.layers[name]
        calls = [f for f in graph.filters if f.target == name]
        made = [
            (f.call.callback.name, f.call.values[len(f.sources) :], *map(layer, f.sources)) for f in calls
        ]
        return spec.shape, made or name

    return sorted(
        repr((c.target, target.shape, target.kind.name, target.sensitivity, target.capacity, layer(c.source)))
        + repr((c.synapses, c.pattern, c.parameters, c.source_region))
        for c in graph.connections
        for target in [graph.layers[c.target]]
    )


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("small.nadl").write_text(SMALL)
    Path("brief.cdl").write_text(BRIEF)
    Path("out").mkdir()


@pytest.fixture(scope="module")
def trials():
    return Trials(default_scene(), None, 0)


def judge_of(origin):
    return Judge(origin.frame, "best.nadl", (), default_scene(), most_synapses=20_000, most_parts=14)


@pytest.mark.parametrize("paper", [0, 1])
@pytest.mark.parametrize("number", range(1, 9))
def test_the_papers_architectures_are_individuals(number, paper):
    graph = read_graph(f"arch{number}", {"PAPER": paper})
    origin = Origin(graph, Path())
    rewritten = graph_of(Design(origin.frame, origin.individual).nadl())
    assert shape_of(rewritten) == shape_of(graph)
    assert rewritten.constants["TRAIN_SCRIPT"] == graph.constants["TRAIN_SCRIPT"]
    assert [call.values for call in rewritten.calls[:3]] == [call.values for call in graph.calls[:3]]


def test_any_design_is_valid_nadl_and_can_start_another_search():
    frame, breeder = (
        Origin(read_graph("arch8"), Path()).frame,
        Breeder(GRAMMAR, Settings(first_depths=(1, 5)), 0),
    )
    designs = [design for _ in range(120) if (design := Design(frame, breeder.stranger())).is_sensible]
    assert len(designs) > 20
    for design in designs:
        graph = graph_of(design.nadl())
        assert design.synapses == sum(c.synapses * c.target_region.size for c in graph.connections)
        again = Origin(graph, Path())
        assert shape_of(graph_of(Design(again.frame, again.individual).nadl())) == shape_of(graph)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("te_filter(3)", "absolute_difference()", "small.nadl:13:.*none of the paper's three filters"),
        ("te_filter(3)", "te_filter(3, 1)", "shift only sideways"),
        ("filter r, l", "filter cells, l", "filters follow one another"),
        ("0.5) producing l", "0.6) producing l", "equal retinas"),
        ("(6, 200, 0.5)", "(0, 200, 0.5)", "0 is too small"),
        ("[8][4] with", "[8][4] of wisard neurons with", "the neurons must be"),
        ("connect cells to", "connect cells, within [0][0] and [3][3], to", "synapses must be"),
        ("connect cells to", "connect image_left to", "that one filter produces"),
        ("associate control with control;", "", "not its own teacher"),
        (" controlled by reset_y(control, 8)", "", "layers that control image_left"),
    ],
)
def test_what_cannot_be_searched_is_named(project, old, new, message):
    with pytest.raises(PymaeError, match=f"{message}.*\n.*such as arch1 to arch8"):
        Origin(graph_of(SMALL.replace(old, new)), Path())


@pytest.mark.parametrize("script", ["train.cdl", "brief.cdl", "../architectures/parts/shape.nadl"])
@pytest.mark.parametrize("folder", [".", "out"])
def test_a_result_finds_the_scripts_of_its_origin(project, script, folder):
    """Any file stands in for a script that is kept among the bundled architectures."""
    Path("out/train.cdl").write_text("# Another architecture's.")
    Path("out/recall.cdl").write_text("# Another architecture's.")
    graph = graph_of(SMALL.replace("brief.cdl", script))
    origin = Origin(graph, Path(folder))
    Path(folder, "best.nadl").write_text(Design(origin.frame, origin.individual).nadl())
    result = read_graph(f"{folder}/best.nadl")
    for constant in ("TRAIN_SCRIPT", "RECALL_SCRIPT"):
        before, after = (script_named_by(each, constant, "recall.cdl") for each in (graph, result))
        assert after.text == before.text


def test_a_search_keeps_clear_of_the_studys_points(trials):
    reported = [part for seed in range(5) for part in split_points(default_scene(), None, seed)]
    x, y = np.hstack([(part.x, part.y) for part in reported])
    for trial in (*trials.scoring, *trials.finals):
        for points in (trial.clicks, trial.targets):
            assert np.maximum(abs(points.x[:, None] - x), abs(points.y[:, None] - y)).min() > CLEARANCE


def test_a_search_leaves_half_of_the_clicks_alone_even_if_some_are_repeated():
    clicks = draw_points(default_scene(), 0, 20)[np.arange(40) % 20]
    trials = Trials(default_scene(), clicks, 0)
    used = {
        p
        for t in (*trials.scoring, *trials.finals)
        for s in (t.clicks, t.targets)
        for p in zip(s.x, s.y, strict=True)
    }
    reported = set(zip(trials.report_clicks.x, trials.report_clicks.y, strict=True))
    assert (len(used), len(reported), used & reported) == (10, 10, set())


def test_a_replay_gives_the_scripts_errors_for_any_design(project, trials):
    origin = Origin(graph_of(SMALL), Path())
    judge, trial = judge_of(origin), replace(trials.scoring[0], targets=trials.scoring[0].targets[:30])
    recording = judge.recording(Design(origin.frame, origin.individual), trial)
    assert 0 < recording.same_view.sum() < len(recording.moves) == 72
    breeder = Breeder(GRAMMAR, Settings(first_depths=(1, 4)), 0)
    designs = [design for _ in range(130) if judge.admits(design := Design(origin.frame, breeder.stranger()))]
    assert len(designs) > 5
    for design in designs:
        replayed, real = (np.hstack(list(judge.costs(design, trial, each))) for each in (recording, None))
        np.testing.assert_allclose(replayed, real)


def test_a_script_that_cannot_be_replayed_is_run(project, trials):
    Path("mine.cdl").write_text("for (int n = 0; n < target_count(); n = n + 1) { look_at_target(n, 0); }")
    origin = Origin(graph_of(SMALL + 'const RECALL_SCRIPT = "mine.cdl";'), Path())
    course = Course.prepared(judge_of(origin), Design(origin.frame, origin.individual), trials.scoring[0])
    assert course.recording is None
    control, pathway, _ = origin.individual
    assert course.cost((control, pathway, pathway)) == pytest.approx(1, abs=0.02)
    assert course.cost(origin.individual) == WORST_COST


def test_a_search_writes_a_better_file_that_runs_from_any_folder(project, command, monkeypatch):
    found = command(
        "search",
        "small.nadl",
        "-o",
        "out/best.nadl",
        "--population",
        12,
        "--generations",
        2,
        "--workers",
        1,
        "--json",
    )
    before, after = json.loads(found.stdout)
    assert "Generation 2 of 2" in found.stderr
    assert after["unknown"]["absolute_error"] < before["unknown"]["absolute_error"]
    monkeypatch.chdir("out")
    (studied,) = json.loads(command("vergence", "study", "best.nadl", "--seeds", 5, "--json").stdout)
    assert studied["unknown"] == after["unknown"]
    assert "verged on 24 new ones" in command("run", "best.nadl").stdout


def test_a_search_on_clicks_resumes_with_other_workers_and_refuses_other_data(project, command):
    scene = default_scene()
    write_image("left.png", scene.left)
    write_image("right.png", scene.right)
    points = draw_points(scene, 0, 24)
    np.savetxt("clicks.csv", np.transpose([points.x, points.y, points.x + points.disparity]), "%.0f", ",")
    search = [
        "search",
        "small.nadl",
        "--population",
        4,
        "--left",
        "left.png",
        "--right",
        "right.png",
        "--clicks",
        "clicks.csv",
    ]
    assert (
        "absolute error on new points"
        in command(*search, "-o", "whole.nadl", "--generations", 2, "--workers", 1).stdout
    )
    command(*search, "-o", "broken.nadl", "--generations", 1, "--workers", 1)
    resumed = command(*search, "-o", "broken.nadl", "--generations", 2, "--workers", 2)
    assert "Generation 0" not in resumed.stderr
    for suffix in ("nadl", "search.json"):
        assert Path(f"broken.{suffix}").read_text() == Path(f"whole.{suffix}").read_text()
    assert "different architecture" in command(*search, "-o", "whole.nadl", "--set", "MISS=4").stderr
    shutil.copy("right.png", "left.png")
    assert "different stereo pair or truth" in command(*search, "-o", "whole.nadl").stderr
    Path("brief.cdl").write_text(BRIEF.replace("% 2", "% 3"))
    assert "different script or plug-in" in command(*search, "-o", "whole.nadl").stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["digits", "-o", "best.nadl"], 1, "such as arch1 to arch8"),
        (["small.nadl", "-o", "small.nadl"], 1, "needs another name"),
        (["small.nadl", "-o", "best.txt"], 2, "must end in .nadl"),
        (["small.nadl", "-o", "best.nadl", "--workers", 2, "--cluster", ""], 2, "--workers or --cluster"),
    ],
)
def test_a_hopeless_command_is_refused_before_the_work(project, command, arguments, status, message):
    result = command("search", *arguments)
    assert (result.exit_code, message in result.stderr) == (status, True)
    assert Path("small.nadl").read_text() == SMALL
    assert not list(Path().glob("*.json"))


def test_the_bundled_result_has_30_percent_less_error_than_arch8(command):
    (studied,) = json.loads(command("vergence", "study", "evolved", "--seeds", 5, "--json").stdout)
    assert studied["unknown"]["unstable"] == 0
    assert studied["unknown"]["absolute_error"] < 0.7 * 3.09
