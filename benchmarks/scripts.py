"""Times bare CDL loops, on one thread, beside the same loops in plain Python.

Each run is of a text not seen before, so its time includes parsing, checking and compiling.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path

import startup
from timing import take_turns

import pymae

ARCHITECTURE = "input page[8][8] with greyscale outputs;"
SHORT, LONG = 10, 1_000_000
TURNS = 5


def ints(rounds: int) -> float:
    k = a = total = 0
    while k < rounds:
        a = k * 3 + 1
        total = total + a % 7
        k = k + 1
    return total


def floats(rounds: int) -> float:
    k, total = 0, 0.0
    while k < rounds:
        x = k * 0.25
        total = total * 0.5 + x
        k = k + 1
    return total


def arrays(rounds: int) -> float:
    k, tally = 0, [0] * 1000
    while k < rounds:
        tally[k % 1000] = tally[(k + 1) % 1000] + 1
        k = k + 1
    return tally[0]


def calls(rounds: int) -> float:
    k = total = 0
    while k < rounds:
        total = total + abs(k - 5) % 7
        k = k + 1
    return total


# What comes before the loop, its body less `k = k + 1;`, and the result.
LOOPS = {
    ints: ("int a; int total = 0;", "a = k * 3 + 1; total = total + a % 7;", "total"),
    floats: ("float x; float total = 0;", "x = k * 0.25; total = total * 0.5 + x;", "total"),
    arrays: ("int tally[1000];", "tally[k % 1000] = tally[(k + 1) % 1000] + 1;", "tally[0]"),
    calls: ("int total = 0;", "total = total + abs(k - 5) % 7;", "total"),
}


def measure(in_python: Callable[[int], float], rounds: int, folder: Path) -> list[float]:
    """Seconds in Python, by `execute`, and for a whole `pymae run` by the wall clock."""
    opening, body, result = LOOPS[in_python]
    cdl = f"int k = 0; {opening} while (k < {rounds}) {{ {body} k = k + 1; }} float result = {result};"
    network = pymae.load(folder / "net.nadl")
    times = take_turns(TURNS, lambda _: in_python(rounds), lambda turn: network.execute(f"{cdl} # {turn}"))
    assert abs(network.script.state()["result"] / in_python(rounds) - 1) < 1e-6
    (folder / "loop.cdl").write_text(cdl)
    return [*times, min(startup.run("run net.nadl loop.cdl", str(folder))[0] for _ in range(TURNS))]


def main() -> None:
    print(f"{'ms':8}{'rounds':>10}{'Python':>12}{'execute':>12}{'pymae run':>12}")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "net.nadl").write_text(ARCHITECTURE)
        for loop in LOOPS:
            for rounds in (SHORT, LONG):
                times = "".join(f"{1000 * seconds:12.4g}" for seconds in measure(loop, rounds, Path(folder)))
                print(f"{loop.__name__:8}{rounds:10,}{times}")


if __name__ == "__main__":
    main()
