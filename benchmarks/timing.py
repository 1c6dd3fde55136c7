"""How the benchmarks take times."""

import time
from collections.abc import Callable
from functools import partial


def seconds_of(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    start = clock()
    work()
    return clock() - start


def take_turns(
    rounds: int, *contenders: Callable[[int], object], clock: Callable[[], float] = time.process_time
) -> list[float]:
    """Each contender's least seconds. They are given the number of the round.

    Turns, CPU time and the minimum all keep a busy machine from shifting the ratios.
    """
    times: list[list[float]] = [[] for _ in contenders]
    for number in range(rounds):
        for contender, seconds in zip(contenders, times, strict=True):
            seconds.append(seconds_of(partial(contender, number), clock))
    return [min(seconds) for seconds in times]
