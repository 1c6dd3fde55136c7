"""`pymae drive evolve` and `pymae drive study`."""

import json
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from pymae.driving.driver import load_driver
from pymae.driving.embedded import Embedded
from pymae.driving.episode import drive
from pymae.driving.study import compare
from pymae.driving.tracks import load_track
from pymae.evolution import read_run
from pymae.images import read_image

QUICK = ["--population", "30", "--generations", "3", "--seconds", "10", "--workers", "1"]
EVOLVE = ["drive", "evolve", *QUICK]


def stored(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.json")}


def test_evolution_finds_a_driver_that_laps(command):
    result = command(
        "drive", "evolve", "--inputs", "colour", "--generations", 8, "--workers", 1, "-o", "a", "--json"
    )
    run, driver = read_run("a/run-1.json"), load_driver("a")
    outcome = drive(driver, Embedded(load_track(driver.track)))
    assert json.loads(result.stdout)["best"] == outcome.fitness > run.history[0].best
    assert drive(driver, Embedded(load_track(driver.track)), seconds=120, laps=1).ending == "laps"
    assert "Depth" not in str(run.grammar.nodes)


def test_workers_change_nothing(command):
    command(*EVOLVE, "--runs", 3, "-o", "one")
    command(*EVOLVE, "--runs", 3, "-o", "two", "--workers", 2)
    assert stored("one") == stored("two")
    assert len({stored("one")[f"driver-{number}.json"] for number in (1, 2, 3)}) == 3


def test_a_killed_run_resumes_to_the_same_end(command):
    arguments = [*EVOLVE, "--generations", "40", "--runs", "2", "-o"]
    with subprocess.Popen([sys.executable, "-m", "pymae", *arguments, "killed"]) as process:
        while not Path("killed/run-1.json").exists() and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert "driver.json" not in stored("killed")
    command(*arguments, "killed")
    command(*arguments, "unbroken")
    assert stored("killed") == stored("unbroken") != {}


def test_runs_and_generations_can_be_added(command):
    command(*EVOLVE, "--generations", 1, "-o", "grown")
    command(*EVOLVE, "--runs", 2, "-o", "grown")
    command(*EVOLVE, "--runs", 2, "-o", "whole")
    assert stored("grown") == stored("whole") != {}


@pytest.mark.parametrize(
    "change",
    [["--inputs", "flow"], ["--size", "32x24"], ["--track", "oval"], ["--erc-rule", "as-run"]],
    ids=str,
)
def test_other_settings_overwrite_nothing(command, change):
    command(*EVOLVE, "-o", "a")
    before = stored("a")
    result = command(*EVOLVE, *change, "-o", "a")
    assert result.exit_code == 1 and "began with" in result.stderr
    assert stored("a") == before


def test_a_track_file_may_move_but_not_change(command):
    shutil.copy(Path(__file__).parent / "formats" / "track.xml", "track.xml")
    command(*EVOLVE, "--track", "track.xml", "-o", "a")
    moved = Path(shutil.move("track.xml", "a"))
    assert command(*EVOLVE, "--track", moved, "-o", "a").exit_code == 0
    assert load_track(load_driver("a").track).width == 12
    moved.write_text(moved.read_text().replace('val="12"', 'val="9"'))
    assert "began with" in command(*EVOLVE, "--track", moved, "-o", "a").stderr


def test_a_track_file_of_the_same_length_and_width_is_still_another_track(command):
    track = Path(shutil.copy(Path(__file__).parent / "formats" / "track.xml", "track.xml"))
    command(*EVOLVE, "--track", track, "-o", "a")
    track.write_text(re.sub("lft|rgt", lambda side: "lftrgt".replace(side[0], ""), track.read_text()))
    assert "different track" in command(*EVOLVE, "--track", track, "-o", "a").stderr


def test_fewer_runs_do_not_replace_the_best_driver(command):
    command(*EVOLVE, "--runs", 3, "-o", "a")
    before = stored("a")
    assert "it holds 3 runs, not 1" in command(*EVOLVE, "-o", "a").stderr
    assert stored("a") == before


def test_a_driver_from_elsewhere_is_not_overwritten(command):
    Path("driver.json").write_text("mine")
    Path("run-notes.json").write_text("mine too")
    assert "no run to resume" in command(*EVOLVE, "-o", ".").stderr
    assert stored(".") == {"driver.json": b"mine", "run-notes.json": b"mine too"}


@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["--track", "nowhere"], 1), (["--size", "2x2"], 2), (["--seconds", "nan"], 2), (["--runs", "0"], 2)],
    ids=str,
)
def test_bad_options_leave_no_folder(command, arguments, status):
    assert command(*EVOLVE, *arguments, "-o", "a").exit_code == status
    assert not Path("a").exists()


def test_the_study_prints_its_tables_beside_the_papers_and_draws_its_plots(command):
    result = command("drive", "study", *QUICK, "--runs", 2, "-o", "s")
    assert all(text in result.stdout for text in ("Table 5", "1978.6", "Table 6", "A < D", "0.02"))
    study = json.loads(Path("s/study.json").read_text())
    assert study["experiments"]["flow"]["best_of_each_run"][1] == read_run("s/flow/run-2.json").best_fitness
    assert len([path for path in Path("s").glob("*.png") if read_image(path).std() > 0]) == 3


def test_the_tests_are_one_sided_and_rank_the_last_generation():
    def runs(*scores):
        return [SimpleNamespace(best_fitness=100, history=[SimpleNamespace(best=s)]) for s in scores]

    experiments = {
        "colour": runs(4, 5, 6),
        "depth": runs(1, 2, 3),
        "flow": runs(9, 9, 9),
        "all": runs(9, 9, 9),
    }
    p = {(test["worse"], test["better"]): test["p"] for test in compare(experiments)["tests"]}
    assert (p["colour", "depth"], p["flow", "all"]) == (1, 1)
    experiments["all"] = runs(7, 8, 9)
    assert compare(experiments)["tests"][2]["p"] == pytest.approx(1 / 20)  # One way in 6 choose 3.
