"""One large table: first loads, catch-ups, and what a reader must open."""

import datetime
import os
import struct
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import fastavro

from bench.context import Context
from bench.logs import FIRST_DAY, PARTITIONS, Log
from bench.peers import converter_takes, delta_rs_opens
from bench.report import Figure, at_least, at_most, figure
from bench.scenarios.loads import (
    catch_ups,
    commit_each,
    copies,
    first_load,
    settled,
    warm_first_load,
)
from bench.server import current_snapshot, local_path, serving

_FIRST_LOADS = 4
_CATCH_UPS = 40
_APPENDS = 120
_MERGES = 16
_IDLE_SECONDS = 30


def translation(context: Context) -> Iterator[Figure]:
    """A first load of 100,000 files and catch-ups there, against delta-rs and a converter."""
    log = Log(context.size(100_000, least=2000))
    source, lake = context.input(log), context.folder_lake()
    with context.serve(lake) as server:
        table, first = warm_first_load(server, lake, source, log.versions - 1, runs=_FIRST_LOADS)
        added = settled(catch_ups(server, lake, table, log, _appends(log)))
        merged = settled(catch_ups(server, lake, table, log, _merges(log), removes=10))

    load = figure(f"First load, {log.files:,} files, {log.versions} versions", first)
    yield load.against("delta-rs opening it", delta_rs_opens(source), at_least(3.2))
    ours = [
        figure("Catch-up there, 10 files added", added),
        figure("Catch-up there, 10 added and 10 removed", merged),
    ]
    if not context.converter:
        yield from ours
        return
    theirs = _converter_times(context, context.converter, log)
    for each, seconds, ratio in zip([load, *ours], theirs, (5, 10, 30), strict=True):
        yield each.against("the converter", seconds, at_least(ratio))


def first_table(context: Context) -> Iterator[Figure]:
    """A server's first large table, 30 s after its start, against its warm time."""
    log = Log(context.size(100_000, least=2000))
    lake, table, times = context.folder_lake(), "large", []
    lake.add(context.input(log), table)
    with serving(context.launcher, context.config(lake), "1g", warm_up=True) as server:
        time.sleep(_IDLE_SECONDS)
        _read_into_cache(lake.path(table))
        for _ in range(2 * _FIRST_LOADS):
            times.append(server.time_load(table, log.versions - 1))
            table = lake.renew(table)
    work = f"A server's first table of {log.files:,} files, {_IDLE_SECONDS} s after its start"
    yield figure(work, times[0]).against("its warm time", settled(times), at_most(1.4))


def million(context: Context) -> Iterator[Figure]:
    """1,000,000 files in a 512 MB heap, against a tenth and a hundredth of them."""
    small, medium, large = (Log(context.size(1_000_000, least=10_000) // n) for n in (100, 10, 1))
    sources = {log: context.input(log) for log in (small, medium, large)}
    lake, latest = context.folder_lake(), large.versions - 1
    with context.serve(lake, heap="512m") as server:
        _, medium_load = warm_first_load(server, lake, sources[medium], latest, runs=_FIRST_LOADS)
        # The second time, its log is in the page cache, as the smaller table's was.
        large_table = lake.renew(first_load(server, lake, sources[large], latest)[0])
        os.sync()
        large_load = server.time_load(large_table, latest)
        yield figure(f"First load, {large.files:,} files, in -Xmx512m", large_load).against(
            f"{medium.files:,} files", medium_load, at_most(12)
        )
        yield figure("Peak resident memory there", server.peak_megabytes(), "MB")
        yield _planning(current_snapshot(server.load(large_table))["manifest-list"])

        # The two tables take turns, so that neither has the warmer JVM.
        small_table, _ = first_load(server, lake, sources[small], latest)
        small_times, large_times = [], []
        for version in range(latest + 1, latest + 1 + _CATCH_UPS):
            versions = range(version, version + 1)
            small_times += catch_ups(server, lake, small_table, small, versions)
            large_times += catch_ups(server, lake, large_table, large, versions)
        yield figure(f"10 files added, at {large.files:,} files", settled(large_times)).against(
            f"at {small.files:,}", settled(small_times), at_most(2)
        )


def _read_into_cache(table: Path) -> None:
    """Later loads find the table in the page cache, which a machine may empty while it idles."""
    for path in table.rglob("*"):
        if path.is_file() and path.parent.name == "_delta_log":
            path.read_bytes()


def _appends(log: Log) -> range:
    return range(log.versions, log.versions + _APPENDS)


def _merges(log: Log) -> range:
    return range(_appends(log).stop, _appends(log).stop + _MERGES)


def _converter_times(context: Context, command: str, log: Log) -> list[float]:
    """Each is timed as the server is, in case the command only calls a process that stays warm."""
    lake = context.folder_lake()
    tables = copies(lake, context.input(log), 2 * _FIRST_LOADS)
    times = [settled([converter_takes(command, lake.path(table)) for table in tables])]
    for removes, versions in ((0, _appends(log)), (10, _merges(log))):
        committed = commit_each(lake, tables[0], log, versions, removes)
        times.append(settled([converter_takes(command, lake.path(tables[0])) for _ in committed]))
    return times


def _planning(manifest_list: str) -> Figure:
    """Readers open each manifest whose partition summary admits the day that they ask for."""
    with local_path(manifest_list).open("rb") as file:
        manifests = cast("list[dict[str, Any]]", list(fastavro.reader(file)))
    first = (FIRST_DAY - datetime.date(1970, 1, 1)).days
    opened = dict.fromkeys(range(first, first + PARTITIONS), 0)
    for manifest in manifests:
        summary = manifest["partitions"][0]
        low, high = struct.unpack("<ii", summary["lower_bound"] + summary["upper_bound"])
        for day in range(low, high + 1):
            opened[day] += manifest["manifest_length"]
    total = sum(manifest["manifest_length"] for manifest in manifests)
    work = f"Manifests that a reader opens for the worst partition of {PARTITIONS}"
    return figure(work, max(opened.values()) / 2**20, "MB").against(
        "all manifests", total / 2**20, at_most(0.05)
    )
