"""Each feature through each of its interfaces, and again at ten times the size."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.context import Context, Scenario
from bench.lakes import NAMESPACE
from bench.logs import Log
from bench.processes import BenchmarkError, output_of
from bench.report import Figure, figure
from bench.scenarios.catalogs import unity_config, unity_record
from bench.scenarios.loads import first_load, median_time, time_of
from bench.scenarios.sweeps import against_a_tenth
from bench.server import TABLES, Server, serving
from bench.tables import SmallTable, WithInt96
from bench.unity import serving_unity

_CLIENTS = 16
_RELOAD_LIMIT = 60
_PAGE = f"/admin/v1/warehouses/lake/namespaces/{NAMESPACE}/tables"
_READERS = ["Apache Iceberg 1.11.0", "Apache Iceberg 1.12.0", "PyIceberg 0.11.1"]


def features(context: Context) -> Iterator[Figure]:
    """Commands, reader checks, portable copies, catalogs and reloads, each at two sizes."""
    parts: list[Scenario] = [_commands, _reader_checks, _portable_copies, _catalog, _reloads]
    return against_a_tenth(context, parts)


def upgrade(context: Context) -> Iterator[Figure]:
    """Taking over from --baseline, which is to be an older release, at two sizes."""
    if context.baseline not in (None, context.launcher):
        yield from against_a_tenth(context, [_upgrade])


def _commands(context: Context) -> Iterator[Figure]:
    log, lake = _large_log(context), context.folder_lake()
    lake.add(context.input(log), "t")
    run = partial(_command, context, context.config(lake), f"{log.files:,} files")
    yield run("inspect")
    yield run("sync")
    yield run("inspect", "--reader", "pyiceberg")
    yield run("verify")


def _reader_checks(context: Context) -> Iterator[Figure]:
    table, lake = WithInt96(context.size(1000), rows=100), context.folder_lake()
    source, label = context.input(table), f"{table.files:,} files whose values must be read"
    with context.serve(lake) as server:
        first_load(server, lake, source, 0)
        name, seconds = first_load(server, lake, source, 0)
        yield figure(f"{label}: first load", seconds)

        def load_as_each() -> None:
            for reader in _READERS * 50:
                server.headers["X-Client-Version"] = reader
                server.time_load(name, 0)

        yield figure(f"{label}: 50 loads by each of three readers", median_time(load_as_each))
        yield figure(f"{label}: its web page", median_time(partial(server.get, f"{_PAGE}/{name}")))


def _portable_copies(context: Context) -> Iterator[Figure]:
    for table in (WithInt96(context.size(1000), 100), WithInt96(2, context.size(1_000_000))):
        lake, portable = context.folder_lake(), {"copy": "portable"}
        label = f"Portable copies of {table.files:,} files of {table.rows:,} rows"
        lake.add(context.input(table), "synced")
        config = context.config(lake, portable)
        yield _command(context, config, label, "sync")
        yield _command(context, config, label, "verify")
        with context.serve(lake, portable) as server:
            yield figure(f"{label}: load", first_load(server, lake, context.input(table), 0)[1])


def _catalog(context: Context) -> Iterator[Figure]:
    names, lake = _many_names(context), context.folder_lake()
    lake.add(context.input(SmallTable()), *names)
    label = f"{len(names):,} tables in Unity"
    records = [unity_record(lake.root, NAMESPACE, name) for name in names]
    with serving_unity({NAMESPACE: records}) as unity:
        config = unity_config(context, lake, unity)
        yield _command(context, config, label, "inspect")
        with serving(context.launcher, config, "1g") as server:
            yield figure(f"{label}: first listing", time_of(partial(server.get, TABLES)))
            yield figure(f"{label}: first loads", _load_all(server, names))
            page = partial(server.get, "/admin/v1/warehouses/lake/tables")
            yield figure(f"{label}: the web page", median_time(page))
        yield _command(context, config, label, "sync")
        yield _command(context, config, label, "verify")


def _reloads(context: Context) -> Iterator[Figure]:
    names, log, lake = _many_names(context), _large_log(context), context.folder_lake()
    lake.add(context.input(SmallTable()), *names)
    lake.add(context.input(log), "large")
    label = f"{len(names):,} tables with settings of their own"
    tables = {f"{NAMESPACE}.{name}": {"history": {"keep": 10}} for name in names}
    config = context.config(lake, {"tables": tables})
    yield _command(context, config, label, "check")
    with serving(context.launcher, config, "1g") as server:
        _load_all(server, names)
        server.time_load("large", log.versions - 1)
        narrower = {"tables": tables | {f"{NAMESPACE}.large": {"exclude-columns": ["c1"]}}}
        context.config(lake, narrower | {"exclude": f"{NAMESPACE}.t0"}).replace(config)
        yield figure(f"{label}: reload", _reload(server, lambda: "t0" not in _listed(server)))
        yield figure(f"{label}: loads after it", _load_all(server, names[1:]))
        rebuild = server.time_load("large", log.versions - 1)
        yield figure(f"{log.files:,} files: the load after a reload excludes a column", rebuild)


def _upgrade(context: Context) -> Iterator[Figure]:
    assert context.baseline
    older, log, names = (
        replace(context, launcher=context.baseline),
        _large_log(context),
        _many_names(context),
    )
    shapes: Mapping[str, tuple[Log | SmallTable, list[str]]] = {
        f"{log.files:,} files": (log, ["t"]),
        f"{len(names):,} tables": (SmallTable(), names),
    }
    for shape, (recipe, tables) in shapes.items():
        label, lakes = f"Upgrade of {shape}", [context.folder_lake(), context.folder_lake()]
        for lake in lakes:
            lake.add(context.input(recipe), *tables)
            _command(older, context.config(lake), label, "sync")
        yield _command(context, context.config(lakes[0]), label, "inspect")
        yield _command(context, context.config(lakes[0]), label, "sync")
        with context.serve(lakes[1]) as server:
            yield figure(f"{label}: first loads", _load_all(server, tables, recipe.versions - 1))


def _large_log(context: Context) -> Log:
    return Log(context.size(30_000, least=100))


def _many_names(context: Context) -> list[str]:
    return [f"t{number}" for number in range(context.size(300, least=2))]


def _command(context: Context, config: Path, label: str, *words: str) -> Figure:
    command = [str(context.launcher), *words, "--config", str(config)]
    return figure(f"{label}: `{' '.join(words)}`", time_of(partial(output_of, command)))


def _load_all(server: Server, names: list[str], version: int = SmallTable.versions - 1) -> float:
    with ThreadPoolExecutor(_CLIENTS) as clients:
        return time_of(lambda: list(clients.map(partial(server.time_load, version=version), names)))


def _listed(server: Server) -> list[str]:
    return [table["name"] for table in json.loads(server.get(TABLES))["identifiers"]]


def _reload(server: Server, shows: Callable[[], bool]) -> float:
    """From SIGHUP until a reply shows the new settings."""
    start = time.perf_counter()
    server.hang_up()
    while not shows():
        if time.perf_counter() - start > _RELOAD_LIMIT:
            raise BenchmarkError("the new settings did not take effect")
    return time.perf_counter() - start
