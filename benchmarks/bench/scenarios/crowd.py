"""Many large first loads at once, and what they do to small tables."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from statistics import median

from bench.context import Context
from bench.logs import Log
from bench.report import Figure, at_most, figure
from bench.scenarios.loads import first_load
from bench.tables import SmallTable

_TABLES = 20
_HEAP = "448m"
_WARMING_ROUNDS = 150
_IDLE_ROUNDS = 40
_PAUSE = 0.25


def crowd(context: Context) -> Iterator[Figure]:
    """Twenty tables of 300,000 files asked for at once in a 448 MB heap, beside small ones."""
    large, small = Log(context.size(300_000, least=100)), SmallTable()
    names = [f"large{number}" for number in range(_TABLES)]
    lake, small_source = context.folder_lake(), context.input(small)
    lake.add(context.input(large), *names)

    with ThreadPoolExecutor(_TABLES) as clients, context.serve(lake, heap=_HEAP) as server:

        def load_small() -> tuple[float, float]:
            """The seconds for a new table's first load, and for the next."""
            table, first = first_load(server, lake, small_source, small.versions - 1)
            return first, server.time_load(table, small.versions - 1)

        for _ in range(_WARMING_ROUNDS):
            load_small()
        # With the same pauses as below, since a processor that has just slept is slower.
        idle = []
        for _ in range(_IDLE_ROUNDS):
            time.sleep(_PAUSE)
            idle.append(load_small())
        loads = [clients.submit(server.time_load, name, large.versions - 1) for name in names]
        busy = [load_small()]
        while wait(loads, _PAUSE).not_done:
            busy.append(load_small())
        # Any reply but a 200, or a 503 that asks for patience, fails the scenario here.
        slowest = max(load.result() for load in loads)
        peak = server.peak_megabytes()

    yield figure(f"{_TABLES} tables of {large.files:,} files at once, in -Xmx{_HEAP}", slowest)
    yield figure("Peak resident memory for them", peak, "MB")
    for index, kind in enumerate(("first", "unchanged")):
        times = [each[index] for each in busy]
        yield figure(f"A small table's {kind} load meanwhile", median(times)).against(
            "an idle server", median(each[index] for each in idle), at_most(2)
        )
        yield figure(f"The slowest {kind} load of a small table", max(times))
