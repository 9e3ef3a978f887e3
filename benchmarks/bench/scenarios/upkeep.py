"""Work beside translation: repaired copies, and staying small over a long life."""

import os
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import fastavro

from bench.context import Context
from bench.logs import Log
from bench.processes import BenchmarkError
from bench.report import Figure, at_most, figure
from bench.scenarios.loads import catch_ups, first_load
from bench.server import local_path
from bench.tables import WithoutElementIds

_GRACE_SECONDS = 2
_NOISE = 1.25


def repair(context: Context) -> Iterator[Figure]:
    """A footer repair of a 1 GB file in a 256 MB heap, against a plain copy."""
    table = WithoutElementIds(context.size(1024))
    source, lake = context.input(table), context.folder_lake()
    repairs, copies = [], []
    with context.serve(lake, {"copy": "when-needed"}, heap="256m") as server:
        first_load(server, lake, context.input(WithoutElementIds(1)), 0)
        for _ in range(3):
            copies.append(_plain_copy(source / table.FILE, context.new_folder()))
            name, seconds = first_load(server, lake, source, 0)
            repairs.append(seconds)
            if not any((lake.path(name) / "_deltaberg").rglob("*.parquet")):
                raise BenchmarkError("the file was not repaired")
            shutil.rmtree(lake.path(name))
    ours = figure(f"Footer repair of {table.megabytes:,} MB, in -Xmx256m", median(repairs))
    yield ours.against("a plain copy, left in memory", median(c[0] for c in copies), at_most(1.5))
    yield ours.against("a plain copy, synced to disk", median(c[1] for c in copies), at_most(1.5))


@dataclass(frozen=True)
class _Age:
    commits: int
    load_seconds: float
    manifests: int
    files: int


def long_life(context: Context) -> Iterator[Figure]:
    """10,000 one-file commits with a load after each, against the first 2,000."""
    keep = context.size(1000, least=10)
    log, lake = Log(files=1, versions=1, adds=1, columns=1), context.folder_lake()
    ages: list[_Age] = []
    with context.serve(
        lake, {"grace-period": f"{_GRACE_SECONDS}s", "history": {"keep": keep}}
    ) as server:
        table, _ = first_load(server, lake, context.input(log), 0)
        for versions in (range(1, 2 * keep + 1), range(2 * keep + 1, 10 * keep + 1)):
            times = catch_ups(server, lake, table, log, versions)
            # The count rises and falls as manifests merge, so take the most of any snapshot kept.
            snapshots = server.load(table)["metadata"]["snapshots"]
            manifests = max(_count_manifests(snapshot["manifest-list"]) for snapshot in snapshots)
            files = _files_after_clean_up(lake.path(table) / "_deltaberg")
            ages.append(_Age(versions[-1], median(times[-keep // 2 :]), manifests, files))
    young, old = ages
    after, before, target = (
        f"After {old.commits:,} commits",
        f"after {young.commits:,}",
        at_most(_NOISE),
    )
    yield figure(f"{after}: a catch-up", old.load_seconds).against(
        before, young.load_seconds, target
    )
    yield figure(f"{after}: the largest snapshot", old.manifests, "manifests").against(
        before, young.manifests, target
    )
    yield figure(f"{after}: left after clean-up", old.files, "files").against(
        before, young.files, target
    )


def _plain_copy(file: Path, folder: Path) -> tuple[float, float]:
    """Seconds until the copy is made, and until it is durable, as a repaired copy is."""
    start = time.perf_counter()
    with Path(shutil.copy(file, folder)).open("rb") as copy:
        copied = time.perf_counter() - start
        os.fsync(copy.fileno())
    synced = time.perf_counter() - start
    shutil.rmtree(folder)
    return copied, synced


def _count_manifests(manifest_list: str) -> int:
    with local_path(manifest_list).open("rb") as file:
        return sum(block.num_records for block in fastavro.block_reader(file))


def _files_after_clean_up(folder: Path) -> int:
    """Waits until a few grace periods have passed with no file deleted."""
    counts: list[int] = []
    while len(counts) < 2 or counts[-1] < counts[-2]:
        time.sleep(3 * _GRACE_SECONDS)
        counts.append(sum(len(files) for _, _, files in os.walk(folder)))
    return counts[-1]
