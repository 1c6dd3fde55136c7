import pytest

import pymae
from pymae.engine.context import Console

ARCHITECTURE = """
const SIDE = 4; const RATE = 0.5; const TITLE = "net";
set CALL_UPDATE_FUNCTIONS = 0;
int shift = 3;
int old_count("");
float old_halve("%d %p");
input page[SIDE][SIDE] with greyscale outputs produced by generate() controlled by control();
input still[2][2] with color outputs;
neuronlayer soft[SIDE][SIDE] with greyscale_float outputs;
neuronlayer vote[SIDE][SIDE] of minchinton neurons with greyscale outputs;
neuronlayer bar[4][2] with b&w outputs;
neuronlayer paint[SIDE][SIDE] with color outputs;
filter page with halve() producing soft;
output verdict[SIDE][SIDE] handled by handle();
outputconnect vote to verdict;
connect page to vote with 16 random inputs per neuron;
associate vote with vote;
"""
PLUGIN = """
import numpy as np
import pymae

def say(context, text):
    context.network.console.write(text)

@pymae.generator
def generate(context): say(context, f"generate {context.status.name}")

@pymae.controller
def control(context): say(context, f"control {context.status.name}")

@pymae.handler
def handle(cells, context): say(context, f"handle {context.status.name}")

@pymae.filter
def halve(cells, context):
    say(context, "halve")
    return cells / 2

@pymae.draw
def draw(output, source, context):
    say(context, f"draw {output} {source}")
    return 7

@pymae.key
def press(key, context): say(context, f"key {key}")

@pymae.function
def old_count(): return 2.9

@pymae.function
def old_halve(number, into):
    into.value = number / 2
    return number

@pymae.function
def echo(value): return value

@pymae.function
def total(cells: np.ndarray): return cells.sum()

@pymae.function
def width(layer: pymae.Layer): return layer.shape[1]

@pymae.function
def execute(cdl: str, context): context.run(cdl)

@pymae.function
def recurse(context): context.run("recurse();")

@pymae.function
def keep(variable: pymae.Variable, context): context.network.cache["kept"] = variable

@pymae.function
def fail(): return [][0]
"""


class Transcript(Console):
    def __init__(self):
        self.lines, self.pulses = [], 0

    def write(self, line):
        self.lines.append(line)

    def pulse(self):
        self.pulses += 1


@pytest.fixture
def net(tmp_path, monkeypatch):
    """A network whose callbacks say when they are called. The working folder holds its files."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.nadl").write_text(ARCHITECTURE)
    (tmp_path / "plugin.py").write_text(PLUGIN)
    network = pymae.load("net.nadl", plugins=["plugin.py"])
    network.console = Transcript()
    return network


@pytest.fixture
def said(net):
    """Runs CDL, and gives the lines that it and its callbacks wrote."""

    def run(cdl):
        net.console.lines = []
        net.execute(cdl)
        return net.console.lines

    return run
