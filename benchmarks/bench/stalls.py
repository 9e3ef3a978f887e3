"""Notices when the machine itself stands still, as a virtual one does past its host's quota."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_NAP = 0.01
_T = TypeVar("_T")


def with_longest_stall(work: Callable[[], _T]) -> tuple[_T, float]:
    """The work's result, and the most seconds that a sleeper on any core overslept meanwhile."""
    done = threading.Event()

    def oversleep(core: int) -> float:
        os.sched_setaffinity(0, {core})
        longest, last = 0.0, time.perf_counter()
        while not done.wait(_NAP):
            now = time.perf_counter()
            longest, last = max(longest, now - last - _NAP), now
        return longest

    cores = os.sched_getaffinity(0)
    with ThreadPoolExecutor(len(cores)) as sleepers:
        stalls = sleepers.map(oversleep, cores)
        try:
            result = work()
        finally:
            done.set()
        return result, max(stalls)
