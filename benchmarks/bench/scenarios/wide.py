"""Tables of other shapes, and lakes of many tables. All of these also run on MinIO."""

import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench.context import Context, Recipe
from bench.logs import Log
from bench.processes import BenchmarkError, output_of
from bench.report import Figure, figure
from bench.scenarios.loads import (
    catch_ups,
    commit_each,
    first_load,
    median_time,
    settled,
    time_of,
    warm_first_load,
)
from bench.server import TABLES
from bench.tables import SmallTable, WithoutStatistics, WithVectors

_CLIENTS = 16


def start_up(context: Context) -> Iterator[Figure]:
    """From start to the first reply, and each command on a lake of one small table."""
    table = SmallTable()
    with context.lake() as lake:
        lake.add(context.input(table), "t")
        start = time.perf_counter()
        with context.serve(lake) as server:
            yield figure("Start to first reply", time.perf_counter() - start)
            yield figure("The first load after it", server.time_load("t", table.versions - 1))
        yield figure("`--help`", _median_run(context, "--help"))
        config = str(context.config(lake))
        for command in ("inspect", "sync", "verify", "purge"):
            yield figure(
                f"`{command}`, one small table", _median_run(context, command, "--config", config)
            )


def many_tables(context: Context) -> Iterator[Figure]:
    """3,000 small tables: listing, first loads, polling, memory, the web page, inspect and sync."""
    table = SmallTable()
    names = [f"t{number}" for number in range(context.size(3000))]
    label = f"{len(names):,} tables"
    with context.lake() as lake:
        lake.add(context.input(table), *names)
        config = str(context.config(lake))
        yield figure(f"{label}: `inspect`", _run(context, "inspect", "--config", config))
        # Enough for the cache to hold them all.
        heap = f"{1 + len(names) // 8000}g"
        with context.serve(lake, heap=heap) as server, ThreadPoolExecutor(_CLIENTS) as clients:

            def list_all() -> None:
                if len(json.loads(server.get(TABLES))["identifiers"]) != len(names):
                    raise BenchmarkError("the listing is short")

            def load_all() -> None:
                list(clients.map(partial(server.time_load, version=table.versions - 1), names))

            def open_page() -> None:
                for path in ("/", "/admin/v1/warehouses", "/admin/v1/warehouses/lake/tables"):
                    server.get(path)

            yield figure(f"{label}: first listing", time_of(list_all))
            yield figure(f"{label}: later listings", median_time(list_all))
            yield figure(f"{label}: first loads by {_CLIENTS} clients", time_of(load_all))
            yield figure(f"{label}: one poll of them all", median_time(load_all))
            yield figure(f"{label}: the web page's requests", median_time(open_page))
            yield figure(f"{label}: live heap", server.live_megabytes(), "MB")
        yield figure(f"{label}: `sync`, nothing new", _run(context, "sync", "--config", config))
        _run(context, "purge", "--yes", "--config", config)
        yield figure(f"{label}: `sync`, from nothing", _run(context, "sync", "--config", config))


def live_table(context: Context) -> Iterator[Figure]:
    """A table of 10,000 files: first load, catch-ups and unchanged loads."""
    log = Log(context.size(10_000, least=1000))
    with context.lake() as lake, context.serve(lake) as server:
        table, first = warm_first_load(server, lake, context.input(log), log.versions - 1, runs=1)
        yield figure(f"First load, {log.files:,} files", first)
        yield figure(
            "Catch-up there, 10 added", settled(catch_ups(server, lake, table, log, range(10, 20)))
        )
        merges = catch_ups(server, lake, table, log, range(20, 30), removes=10)
        yield figure("Catch-up there, 10 added and 10 removed", settled(merges))
        yield figure(
            "Unchanged load there", settled([server.time_load(table, 29) for _ in range(20)])
        )


def backlog(context: Context) -> Iterator[Figure]:
    """A catch-up across 5,000 commits."""
    log = Log(files=1000, adds=1)
    versions = range(log.versions, log.versions + context.size(5000))
    with context.lake() as lake, context.serve(lake) as server:
        table, _ = warm_first_load(server, lake, context.input(log), log.versions - 1, runs=1)
        *_, latest = commit_each(lake, table, log, versions)
        yield figure(f"A backlog of {len(versions):,} commits", server.time_load(table, latest))
        yield figure("Live heap after it", server.live_megabytes(), "MB")


def merges(context: Context) -> Iterator[Figure]:
    """A first load with 100 versions that each rewrite many files."""
    churn = context.size(100)
    log = Log(files=churn * 200, versions=100, adds=churn, removes=churn)
    return _first_load(
        context, f"100 versions that each replace {churn:,} of {log.files:,} files", log, 99
    )


def columns(context: Context) -> Iterator[Figure]:
    """A first load with 1,000 columns, all with statistics."""
    log = Log(files=2000, columns=context.size(1000, least=5))
    return _first_load(
        context, f"{log.columns:,} columns in {log.files:,} files", log, log.versions - 1
    )


def parsed_stats(context: Context) -> Iterator[Figure]:
    """A first load from a checkpoint that has stats_parsed alone."""
    log = Log(context.size(100_000), parsed_stats_only=True)
    return _first_load(
        context, f"{log.files:,} files with `stats_parsed` only", log, log.versions - 1
    )


def no_stats(context: Context) -> Iterator[Figure]:
    """A first load of 10,000 files whose row counts are only in their footers."""
    table = WithoutStatistics(context.size(10_000))
    return _first_load(context, f"{table.files:,} files with no statistics", table, 0)


def vectors(context: Context) -> Iterator[Figure]:
    """A first load of 10,000 deletion vectors."""
    table = WithVectors(context.size(10_000))
    return _first_load(context, f"{table.files:,} deletion vectors", table, 0)


def _first_load(context: Context, shape: str, recipe: Recipe, version: int) -> Iterator[Figure]:
    source = context.input(recipe)
    with context.lake() as lake, context.serve(lake) as server:
        first_load(server, lake, source, version)
        yield figure(f"First load, {shape}", first_load(server, lake, source, version)[1])
        yield figure("Peak resident memory there", server.peak_megabytes(), "MB")


def _run(context: Context, *arguments: str) -> float:
    return time_of(lambda: output_of([str(context.launcher), *arguments]))


def _median_run(context: Context, *arguments: str) -> float:
    return median_time(lambda: output_of([str(context.launcher), *arguments]))
