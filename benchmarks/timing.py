"""How the benchmarks of the engine take times."""

import time
from collections.abc import Callable


def take_turns(
    rounds: int, *contenders: Callable[[int], object], clock: Callable[[], float] = time.process_time
) -> list[float]:
    """Each contender's least seconds. They are given the number of the round.

    Turns, CPU time and the minimum all keep a busy machine from shifting the ratios.
    """
    times: list[list[float]] = [[] for _ in contenders]
    for number in range(rounds):
        for contender, seconds in zip(contenders, times, strict=True):
            start = clock()
            contender(number)
            seconds.append(clock() - start)
    return [min(seconds) for seconds in times]
