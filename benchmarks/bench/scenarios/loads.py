"""Timed loads that several scenarios share."""

import os
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from bench.lakes import Lake
from bench.logs import Log, commit_path
from bench.server import Server


def copies(lake: Lake, source: Path, count: int) -> list[str]:
    """Names new copies of a table. They are on the disk, so that no load pays for writing them."""
    tables = [f"t{uuid.uuid4().hex}" for _ in range(count)]
    lake.add(source, *tables)
    os.sync()
    return tables


def first_load(server: Server, lake: Lake, source: Path, version: int) -> tuple[str, float]:
    """Loads a new copy of a table, and returns its name and the seconds taken."""
    [table] = copies(lake, source, 1)
    return table, server.time_load(table, version)


def warm_first_load(
    server: Server, lake: Lake, source: Path, version: int, runs: int
) -> tuple[str, float]:
    """The median of several first loads, after as many that warm the JVM."""
    tables = copies(lake, source, 2 * runs)
    return tables[-1], settled([server.time_load(table, version) for table in tables])


def commit_each(
    lake: Lake, table: str, log: Log, versions: range, removes: int = 0
) -> Iterator[int]:
    """Writes each version's data files and then its commit, and yields the version."""
    for commit in log.commits(versions, removes):
        for path in commit.added:
            lake.put(table, path, log.data_file)
        lake.put(table, commit_path(commit.version), commit.text)
        yield commit.version


def catch_ups(
    server: Server, lake: Lake, table: str, log: Log, versions: range, removes: int = 0
) -> list[float]:
    """Commits each version and times the load that follows."""
    committed = commit_each(lake, table, log, versions, removes)
    return [server.time_load(table, version) for version in committed]


def settled(times: list[float]) -> float:
    """The median of the later half, by when the JVM is warm."""
    return median(times[len(times) // 2 :])


def time_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_time(work: Callable[[], object]) -> float:
    return median(time_of(work) for _ in range(3))
