import json
import math
import os
import random
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from pymae.errors import PymaeError
from pymae.evolution import Constant, Grammar, Job, Settings, Workers, evolve, evolve_all, read_run
from pymae.evolution.breeding import Breeder, blended
from pymae.evolution.grammar import texts_of

FORMATS = Path(__file__).parent / "formats"
LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "worker_dashboard_address": "127.0.0.1:0",
}
# Workers cannot import a test module, so the problem travels by value, as a script's would.
PROBLEM = """
import math
from pymae.evolution import Grammar

GRAMMAR = Grammar(
    roots=("Number", "Number"),
    functions={
        "add": (("Number", "Number"), "Number"),
        "times": (("Number", "Number"), "Number"),
        "choose": (("Truth", "Number", "Number"), "Number"),
        "less": (("Number", "Number"), "Truth"),
    },
    terminals={"x": "Number"},
    constants=("Number",),
)
MEANINGS = {
    "add": lambda a, b: a + b,
    "times": lambda a, b: a * b,
    "choose": lambda truth, a, b: a if truth else b,
    "less": lambda a, b: a < b,
}

def value(tree, x):
    stack = []
    for node in reversed(tree):
        if node.arity:
            stack.append(MEANINGS[node.name](*[stack.pop() for _ in range(node.arity)]))
        else:
            stack.append(x if node.name == "x" else node.value)
    return stack[0]

def fitness(individual):
    square, double = individual
    return -sum(abs(value(square, x) - x * x) + abs(value(double, x) - 2 * x) for x in (-1, -0.4, 0.3, 1))
"""
problem = {"__name__": "__main__"}
exec(PROBLEM, problem)
GRAMMAR, fitness = problem["GRAMMAR"], problem["fitness"]
SMALL = Settings(population=30, generations=6, first_depths=(2, 4))


def job(checkpoint=None, **settings):
    return Job(GRAMMAR, fitness, replace(SMALL, **settings), checkpoint, about={"range": (-1, 1)})


def outcome(run):
    return run.history, list(map(texts_of, run.population)), run.fitnesses, run.cache


def test_it_solves_a_problem_of_two_typed_trees():
    run = evolve(job(population=150, generations=15))
    assert run.history[0].best < -0.5
    assert run.best_fitness == fitness(run.best) > -1e-9
    assert run.fitnesses == list(map(fitness, run.population))


def test_the_seed_alone_decides_and_the_global_random_state_is_untouched():
    random.seed(1)
    before = random.getstate()
    first = evolve(job())
    assert random.getstate() == before
    random.seed(2)
    assert outcome(evolve(job())) == outcome(first) != outcome(evolve(job(seed=1)))


def test_no_individual_is_scored_twice():
    calls = Counter()
    run = evolve(replace(job(), fitness=lambda member: calls.update([texts_of(member)]) or fitness(member)))
    assert set(calls.values()) == {1}
    assert len(calls) == sum(generation.evaluations for generation in run.history) < 7 * 30


def test_trees_stay_typed_and_within_their_limits_when_size_is_rewarded():
    greedy = replace(
        job(generations=25, max_depth=6, max_nodes=50), fitness=lambda m: len(m[0]) + m[1].height
    )
    run = evolve(greedy)
    trees = [tree for member in run.population for tree in GRAMMAR.parse(texts_of(member))]
    assert max(tree.height + 1 for tree in trees) == 6
    assert 40 < max(map(len, trees)) <= 50


def test_first_trees_are_ramped():
    trees = [tree for member in Breeder(GRAMMAR, Settings(), 0).founders([]) for tree in member]
    assert {tree.height + 1 for tree in trees} == {2, 3, 4, 5, 6}


def test_elites_never_lose_the_best_and_the_start_is_kept():
    perfect = GRAMMAR.parse(["times(x, x)", "add(x, x)"])
    restless = {"tournament": 1, "crossover": 0, "mutation": 1, "constant_mutation": 0, "reproduction": 0}
    kept, lost = (evolve(replace(job(elites=elites, **restless), start=[perfect])) for elites in (1, 0))
    assert kept.history[-1].best == 0 > lost.history[-1].best
    assert texts_of(lost.best) == texts_of(perfect)


def test_crossover_swaps_within_one_tree_and_mostly_at_inner_nodes():
    mother = GRAMMAR.parse(["add(0.1, 0.2)", "add(0.3, 0.4)"])
    father = GRAMMAR.parse(["times(0.5, 0.6)", "times(0.7, 0.8)"])
    breeder, whole = Breeder(GRAMMAR, Settings(), 1), 0
    for _ in range(1000):
        children = breeder.cross(mother, father)
        for which in (0, 1):
            names = [sorted(n.name for m in pair for n in m[which]) for pair in (children, (mother, father))]
            assert names[0] == names[1]
        whole += children[0][0] == father[0] or children[0][1] == father[1]
    assert 770 < whole < 850  # 0.9 squared


@pytest.mark.parametrize(
    ("rule", "mean", "spread"), [("intended", 0.5, 0.005), ("as-run", 0, 0.005), ("walk", 0.5, 0.01)]
)
def test_the_rules_for_constants(rule, mean, spread):
    breeder = Breeder(GRAMMAR, Settings(constant_rule=rule, inner_node=1), 1)
    parent = GRAMMAR.parse(["add(0.5, 0.5)", "add(0.5, 0.5)"])
    children = [breeder.mutate_constants(parent) for _ in range(500)]
    values = [n.value for c in children for t in c for n in t if isinstance(n, Constant) and n.value != 0.5]
    assert len(values) == 1000
    assert sum(values) / 1000 == pytest.approx(mean, abs=0.001)
    assert math.dist(values, [mean] * 1000) / math.sqrt(1000) == pytest.approx(spread, rel=0.1)


def test_blending_averages_the_constants_that_are_reached_the_same_way():
    parent = GRAMMAR.parse(["add(0.5, times(0.25, x))", "1.0"])
    others = [
        GRAMMAR.parse(["add(1.0, add(9.0, 9.0))", "x"]),
        GRAMMAR.parse(["add(x, times(0.75, 9.0))", "0.0"]),
    ]
    assert texts_of(blended(parent, others)) == ("add(0.75, times(0.5, x))", "0.5")


def test_blending_alone_tunes_constants():
    only = {"crossover": 0, "mutation": 0, "constant_mutation": 0, "reproduction": 0, "blending": 1}
    tuning = job(generations=20, constant_rule="walk", constant_step=0.05, **only)
    start = [GRAMMAR.parse(["times(x, x)", "times(add(0.4, 0.6), add(x, x))"])] * 30
    run = evolve(replace(tuning, start=start, fitness=lambda member: -abs(member[1][2].value - 0.9)))
    assert run.history[0].best == -0.5
    assert run.history[-1].median > -0.05


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ad(x, x)", "did you mean 'add'"),
        ("add(x)", "ends where it needs"),
        ("x, x", "after the tree is complete"),
        ("less(x, x)", "has type Truth"),
        ("choose(0.5, x, x)", "no value of type Truth"),
        ("add(x, nan)", "no value of type Number"),
        ("add(add(x), x, x)", "brackets and commas"),
    ],
)
def test_a_bad_tree_is_named(text, message):
    with pytest.raises(PymaeError, match=message):
        GRAMMAR.parse([text, "x"])


def test_bad_grammars_settings_and_fitnesses_are_named():
    with pytest.raises(PymaeError, match="no tree of type A can end"):
        Grammar(("A",), {"again": (("A",), "A")})
    with pytest.raises(PymaeError, match="add up to 1"):
        Settings(crossover=0.5)
    with pytest.raises(PymaeError, match="finite"):
        evolve(replace(job(), fitness=lambda _: math.nan))


def test_workers_do_not_change_a_result(tmp_path):
    jobs = [replace(job(seed=seed, generations=3 + seed), seconds_between_saves=0) for seed in range(3)]
    alone = list(map(outcome, evolve_all(jobs)))
    saved = [replace(each, checkpoint=tmp_path / f"{each.settings.seed}.json") for each in jobs]
    with Workers(2) as workers:
        assert os.getpid() not in workers.map(lambda _: os.getpid(), range(4))
        assert outcome(evolve(jobs[0], workers)) == alone[0]
        assert list(map(outcome, evolve_all(saved, workers))) == alone
        family = [psutil.Process(), *psutil.Process().children()]
        assert not [c for process in family for c in process.net_connections() if c.status == "LISTEN"]
        with pytest.raises(PymaeError, match="a worker crashed"):
            workers.map(os._exit, [1])
    assert [outcome(read_run(each.checkpoint)) for each in saved] == alone


def test_a_dask_cluster_gives_the_same_result():
    distributed = pytest.importorskip("distributed")
    jobs = [job(seed=seed, generations=1 + seed) for seed in range(3)]
    with (
        distributed.LocalCluster(n_workers=2, processes=False, protocol="tcp://", **LOOPBACK) as cluster,
        Workers(cluster=cluster.scheduler_address) as workers,
    ):
        assert workers.count == 2
        assert all(workers.map(lambda _: distributed.get_worker().address, range(2)))
        runs = [evolve(jobs[0], workers), *evolve_all(jobs[1:], workers)]
        listening = {c.laddr.ip for c in psutil.Process().net_connections() if c.status == "LISTEN"}
    assert listening == {"127.0.0.1"}
    assert list(map(outcome, runs)) == list(map(outcome, evolve_all(jobs)))


@pytest.mark.parametrize("lose", [lambda cluster: cluster.scale(0), lambda cluster: cluster.close()])
def test_a_cluster_that_is_lost_ends_the_run(monkeypatch, lose):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(n_workers=1, processes=False, protocol="tcp://", **LOOPBACK) as cluster,
        Workers(cluster=cluster.scheduler_address) as workers,
    ):
        monkeypatch.setattr("pymae.evolution.workers._CLUSTER_SECONDS", 0.2)
        endless = replace(job(generations=10_000), seconds_between_saves=0)
        with pytest.raises(PymaeError, match="cut off; run again"):
            evolve(endless, workers, lambda *_: lose(cluster))


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_an_interrupt_ends_busy_workers_quietly():
    with pytest.raises(KeyboardInterrupt), Workers(2) as workers:
        first = workers.submit(os.getpid)
        for _ in range(20):
            workers.submit(time.sleep, 1000)
        worker = workers.result(first)
        raise KeyboardInterrupt
    assert not psutil.pid_exists(worker)


def test_an_empty_address_starts_no_cluster():
    with pytest.raises(PymaeError, match="address is empty"):
        Workers(cluster="")


def test_a_killed_run_leaves_no_worker_and_resumes_to_the_same_end(tmp_path):
    path = tmp_path / "run.json"
    script = f"""{PROBLEM}
import time
from pymae.evolution import Job, Settings, Workers, evolve

def stall(job, run):
    if run.generation == 2:
        print(flush=True)
        time.sleep(100)

job = Job(GRAMMAR, fitness, {SMALL!r}, {str(path)!r}, {{"range": (-1, 1)}}, seconds_between_saves=0)
evolve(job, Workers(2), stall)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        children = psutil.Process(process.pid).children()
        process.kill()
        process.communicate(timeout=60)  # The workers hold its output open, and it is not yet reaped.

    def is_alive(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 60
    while any(map(is_alive, children)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert children
    assert not any(map(is_alive, children))
    seen = []
    resumed = evolve(job(path), progress=lambda _, run: seen.append(run.generation))
    assert seen == [2, 3, 4, 5, 6]
    assert outcome(resumed) == outcome(evolve(job()))


def test_an_interrupt_saves_the_last_whole_generation(tmp_path):
    def interrupt(_, run):
        if run.generation == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evolve(job(tmp_path / "run.json"), progress=interrupt)
    assert read_run(tmp_path / "run.json").generation == 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"settings": replace(SMALL, seed=3)}, "began with seed 0, not 3"),
        ({"settings": replace(SMALL, generations=2)}, "has reached generation 6"),
        ({"about": {"range": (0, 1)}}, r"began with range \[-1, 1\], not \[0, 1\]"),
        ({"grammar": replace(GRAMMAR, terminals={"y": "Number"})}, "other functions or terminals"),
        ({"start": [GRAMMAR.parse(["x", "x"])]}, "other individuals"),
    ],
)
def test_other_settings_are_refused_and_the_checkpoint_is_kept(tmp_path, change, message):
    path = tmp_path / "run.json"
    evolve(job(path))
    before = path.read_bytes()
    with pytest.raises(PymaeError, match=message):
        evolve(replace(job(path), **change))
    assert path.read_bytes() == before


def test_format_1_opens_and_goes_on(tmp_path):
    path = tmp_path / "run.json"
    path.write_bytes((FORMATS / "run-1.json").read_bytes())
    old = read_run(path)
    assert (old.generation, old.best_fitness) == (1, fitness(old.best))
    assert outcome(evolve(job(path, population=4))) == outcome(evolve(job(population=4)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "has format 2"),
        ({"kind": None}, "no checkpoint"),
        ({"cache": {}}, "damaged"),
        ({"history": []}, "damaged"),
        ({"population": [["x", "exit()"]] * 4}, "damaged: 'exit' is no function"),
    ],
)
def test_a_damaged_checkpoint_is_named(tmp_path, change, message):
    path = tmp_path / "run.json"
    path.write_text(json.dumps(json.loads((FORMATS / "run-1.json").read_text()) | change))
    with pytest.raises(PymaeError, match=f"run.json: .*{message}"):
        read_run(path)
