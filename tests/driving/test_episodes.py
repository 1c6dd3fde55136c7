import json
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest

from pymae import PymaeError
from pymae.driving.driver import Driver, load_driver
from pymae.driving.embedded import Embedded
from pymae.driving.episode import DISQUALIFIED, Outcome, drive
from pymae.driving.evolving import Race
from pymae.driving.language import grammar
from pymae.driving.tracks import OWN_TRACKS, load_track
from pymae.evolution import Job, Settings, evolve

# It steers towards the deeper of two windows, like the paper's Figure 4.
STORED = Path(__file__).parent / "formats" / "driver-1.json"


def on(track="circuit"):
    return Embedded(load_track(track))


def driver_of(steering, speed):
    return Driver(*grammar().parse([steering, speed]))


@pytest.mark.parametrize("track", OWN_TRACKS)
def test_format_1_opens_and_laps_each_of_our_tracks(track):
    outcome = drive(load_driver(STORED), on(track), seconds=600, laps=2)
    assert (outcome.ending, outcome.damage) == ("laps", 0)
    assert outcome.distance == pytest.approx(2 * load_track(track).length, abs=2)
    assert outcome.fitness == 2 * outcome.distance


def test_the_steering_rate_is_kept():
    moments = []
    outcome = drive(replace(load_driver(STORED), steering_rate=0.05), on(), watch=moments.append)
    steering = [0, *(moment.steering for moment in moments)]
    changes = [abs(after - before) for before, after in pairwise(steering)]
    assert max(changes) == pytest.approx(0.05)
    assert outcome.jerk == pytest.approx(sum(changes) / len(changes))


def test_the_compiled_loop_the_stepwise_one_and_the_shortcuts_agree():
    race = Race(seconds=8)
    population = evolve(Job(grammar(), race, Settings(population=60, generations=2))).population
    population += evolve(Job(grammar(), race, Settings(population=60, generations=0))).population
    fitnesses = set()
    for individual in population:
        outcome = drive(race.driver(individual), race.simulator(), race.seconds)
        assert outcome == drive(race.driver(individual), on(), race.seconds, watch=lambda moment: None)
        assert outcome.fitness == race(individual)
        fitnesses.add(outcome.fitness)
    assert DISQUALIFIED in fitnesses and len(fitnesses) > 15


@pytest.mark.parametrize(
    ("steering", "speed", "ending", "seconds"),
    [("0.5", "0", "stall", 3), ("0.5", "0.1", "time", 20), ("0.5", "1", "crash", None)],
)
def test_how_an_episode_ends(steering, speed, ending, seconds):
    outcome = drive(driver_of(steering, speed), on(), seconds=20)
    assert (outcome.ending, outcome.seconds) == (ending, seconds or outcome.seconds)
    assert outcome.is_constant and not outcome.steered_left and not outcome.steered_right


def test_a_car_that_turns_round_is_stopped():
    outcome = drive(driver_of("0", "0.2"), Embedded(load_track("oval").scaled(1, width=40)))
    assert (outcome.ending, outcome.steered_left, outcome.steered_right) == ("reverse", True, False)


@pytest.mark.parametrize(
    ("change", "fitness"),
    [
        ({}, 2 * 100 * 0.25),
        ({"steered_left": False}, 100 * 0.25),
        ({"damage": 1}, 0),
        ({"distance": -1}, -50),
        ({"is_constant": True}, -50),
    ],
)
def test_fitness_is_the_papers(change, fitness):
    outcome = Outcome(100, 0.5, 9, "crash", 0, 0, steered_left=True, steered_right=True, is_constant=False)
    assert replace(outcome, **change).fitness == fitness


def test_a_driver_is_saved_exactly_and_finds_its_track_after_a_move(tmp_path):
    driver = replace(
        driver_of("add(avg(imageC), 0.1234567890123456)", "1e-30"), track=str(tmp_path / "a/t.xml")
    )
    (tmp_path / "a").mkdir()
    driver.save(tmp_path / "a" / "driver.json")
    assert load_driver(tmp_path / "a") == driver
    (tmp_path / "a").rename(tmp_path / "b")
    assert load_driver(tmp_path / "b").track == str(tmp_path / "b" / "t.xml")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "format 2"),
        ({"width": 3}, "'width' must be a whole number from 6 to 1024, not 3"),
        ({"height": 48.5}, "'height' must be a whole number"),
        ({"top_speed": "fast"}, "'top_speed' must be a number"),
        ({"depth_range": float("nan")}, "'depth_range' must be a number"),
        ({"speed": 3}, "'speed' must be text"),
        ({"speed": "avg(depthmap)"}, "did you mean 'depthMap'"),
        ({"speed": "neg(" * 200 + "1" + ")" * 200}, "limit of 2,000 nodes, or of 100 levels"),
    ],
)
def test_a_bad_driver_is_named(tmp_path, change, message):
    (tmp_path / "bad.json").write_text(json.dumps(json.loads(STORED.read_text()) | change))
    with pytest.raises(PymaeError, match=f"bad.json: .*{message}"):
        load_driver(tmp_path / "bad.json")


def test_what_is_no_driver_is_named(tmp_path):
    (tmp_path / "cut.json").write_text(STORED.read_text()[:60])
    (tmp_path / "list.json").write_text("[]")
    cases = {
        "cut.json": "not JSON",
        "list.json": "no driver",
        "absent": "no such file",
        "": "has no driver.json",
    }
    for name, message in cases.items():
        with pytest.raises(PymaeError, match=message):
            load_driver(tmp_path / name)
