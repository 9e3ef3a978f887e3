"""Where an object store's latency, speed and prices decide. All of these run on MinIO."""

import json
import multiprocessing
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench.bare import requests_a_second
from bench.context import Context, Scenario
from bench.lakes import NAMESPACE, BucketLake, minio_lake
from bench.logs import Log
from bench.processes import ROOT, jdk_tool, output_of, processor_seconds
from bench.report import Figure, at_least, at_most, figure
from bench.scenarios.loads import catch_ups, first_load, settled
from bench.server import TABLES, Server
from bench.tables import SmallTable, WithoutStatistics, WithVectors

# So long that all the work between a load's calls takes less than one more.
_LONG_DELAY = 1
_CLIENTS = 16
# On two busy cores, the JVM's compiler needs some 50,000 calls to settle.
_FOOTER_LOADS = 10
# S3's prices in dollars: for a HEAD or GET, and for a LIST or PUT.
_CHEAP_CALL = 0.0004 / 1000
_DEAR_CALL = 0.005 / 1000
_TABLE_WEEKS = 3000 * 30 / 7


def round_trips(context: Context) -> Iterator[Figure]:
    """Calls in sequence for an unchanged load and an append, told by a long delay."""
    log = Log(files=20)
    with minio_lake(context.new_folder(), _LONG_DELAY) as lake, context.serve(lake) as server:
        table, _ = first_load(server, lake, context.input(log), log.versions - 1)
        appends = catch_ups(server, lake, table, log, range(10, 14))
        unchanged = [server.time_load(table, 13) for _ in range(4)]
    for work, times, limit in (("an unchanged load", unchanged, 1), ("an append", appends, 6)):
        trips = figure(f"In sequence for {work}", settled(times) // _LONG_DELAY, "round trips")
        yield trips.against("the limit", limit, at_most(1))


def upkeep_cost(context: Context) -> Iterator[Figure]:
    """The bill for 3,000 tables that do not change, which two replicas serve in turn every 30 s."""
    classes = context.new_folder()
    path = f"{classes}:{context.launcher.parents[1]}/lib/*"
    source = ROOT / "benchmarks/upkeep/UpkeepCost.java"
    output_of([jdk_tool("javac"), "-proc:none", "-cp", path, "-d", str(classes), str(source)])
    with minio_lake(context.new_folder(), delay=0) as lake:
        lake.add(context.input(SmallTable(versions=100)), "t")
        program = [jdk_tool("java"), "-cp", path, "io.deltaberg.catalog.UpkeepCost"]
        printed = output_of([*program, str(context.config(lake)), f"{NAMESPACE}.t"])
    first, second = (json.loads(line) for line in printed.splitlines() if line.startswith('{"lo'))
    loads = 2 * first["loads"] * _CHEAP_CALL * _TABLE_WEEKS

    def upkeep(name: str, week: Mapping[str, int]) -> Figure:
        dollars = (week["cheap"] * _CHEAP_CALL + week["dear"] * _DEAR_CALL) * _TABLE_WEEKS
        return figure(f"Upkeep in the {name} week after a commit", dollars - loads, "$ a month")

    yield upkeep("first", first)
    yield upkeep("second", second).against("the loads", loads, at_most(0.1))


def footers(context: Context) -> Iterator[Figure]:
    """Footers a second in a first load of 10,000 files, beside what MinIO can serve."""
    table = WithoutStatistics(context.size(10_000))
    source = context.input(table)
    with minio_lake(context.new_folder()) as lake, context.serve(lake) as server:
        lake.add(source, "t")
        times = []
        for _ in range(_FOOTER_LOADS):
            lake.remove("t", "_deltaberg")
            times.append(_seconds(partial(server.post, _refresh("t"), "")))
        keys = (f"{NAMESPACE}/t/{file.name}" for file in source.glob("*.parquet"))
        ceiling = requests_a_second(lake, "GET", keys, context.new_folder())
    yield figure("Footers that MinIO serves to wrk", ceiling, "a second")
    yield figure("Footers in a first load", table.files / settled(times), "a second").against(
        "2,500, or what MinIO serves", min(2500, ceiling), at_least(1)
    )


def store_vectors(context: Context) -> Iterator[Figure]:
    """A first load of 10,000 deletion vectors, and whose processor time it takes."""
    table = WithVectors(context.size(10_000))
    with minio_lake(context.new_folder()) as lake, context.serve(lake) as server:
        lake.add(context.input(table), "warm", "t")
        server.time_load("warm", 0)
        work = f"First load, {table.files:,} deletion vectors"
        yield from _timed(work, server, lake, partial(server.time_load, "t", 0))
        keys = (f"bare/{number}" for number in range(20_000))
        writes = requests_a_second(lake, "PUT", keys, context.new_folder())
        yield figure("Small files that MinIO takes from wrk", writes, "a second")


def store_tables(context: Context) -> Iterator[Figure]:
    """First loads of 3,000 small tables, and whose processor time they take."""
    table = SmallTable()
    names = [f"t{number}" for number in range(context.size(3000))]
    with (
        minio_lake(context.new_folder()) as lake,
        context.serve(lake) as server,
        ThreadPoolExecutor(_CLIENTS) as clients,
    ):
        lake.add(context.input(table), *names)
        server.get(TABLES)
        load = partial(server.time_load, version=table.versions - 1)
        work = f"{len(names):,} small first loads by {_CLIENTS} clients"
        yield from _timed(work, server, lake, lambda: list(clients.map(load, names)))


def _timed(
    name: str, server: Server, lake: BucketLake, work: Callable[[], object]
) -> Iterator[Figure]:
    """The server shares its cores with the store and the delay, so their time bounds its own."""
    store = [lake.minio.process.pid, *(child.pid for child in multiprocessing.active_children())]

    def used() -> tuple[float, float]:
        return server.processor_seconds(), sum(map(processor_seconds, filter(None, store)))

    before, seconds, after = used(), _seconds(work), used()
    yield figure(name, seconds)
    yield figure(f"{name}: the server's processor time", after[0] - before[0])
    yield figure(f"{name}: that of MinIO and the delay", after[1] - before[1])


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _refresh(table: str) -> str:
    return f"/admin/v1/warehouses/lake/namespaces/{NAMESPACE}/tables/{table}/refresh"


SCENARIOS: list[Scenario] = [round_trips, upkeep_cost, footers, store_vectors, store_tables]
