"""Tables that an outside catalog names."""

import json
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from bench.context import Context
from bench.lakes import NAMESPACE, FolderLake
from bench.logs import commit_path, field, header
from bench.processes import BenchmarkError
from bench.report import Figure, figure
from bench.server import TABLES, Server, serving
from bench.tables import SmallTable
from bench.unity import Record, Unity, serving_unity

_SCHEMAS = 10
_REPEATS = 20


def catalog(context: Context) -> Iterator[Figure]:
    """10,000 tables in a catalog that is 20 ms away: the calls that listings and loads make."""
    lake = context.folder_lake()
    each = context.size(10_000 // _SCHEMAS, least=2)
    schemas = {
        schema: [unity_record(lake.root, schema, f"t{number}") for number in range(each)]
        for schema in [NAMESPACE, *(f"other{number}" for number in range(1, _SCHEMAS))]
    }
    lake.add(context.input(SmallTable()), "t0")
    _make_managed(schemas[NAMESPACE][1], lake.path("t1"))
    with (
        serving_unity(schemas) as unity,
        serving(context.launcher, unity_config(context, lake, unity), "1g") as server,
    ):

        def measure(work: str, path: str, repeats: int) -> Iterator[Figure]:
            stored, asked, start = _storage_calls(server), len(unity.calls), time.perf_counter()
            for _ in range(repeats):
                server.get(path)
            yield figure(work, (time.perf_counter() - start) / repeats)
            yield figure(f"{work}: catalog", (len(unity.calls) - asked) / repeats, "calls")
            stored = _storage_calls(server) - stored
            yield figure(f"{work}: storage", stored / repeats, "calls")

        yield from measure(f"First listing of {each:,} tables", TABLES, 1)
        yield from measure(f"Later listings of {each:,} tables", TABLES, _REPEATS)
        if len(json.loads(server.get(TABLES))["identifiers"]) != each:
            raise BenchmarkError("the listing is short")
        yield from measure(f"First load, of {each * _SCHEMAS:,} tables", f"{TABLES}/t0", 1)
        yield from measure("Warm load of an ordinary table", f"{TABLES}/t0", _REPEATS)
        server.load("t1")
        yield from measure("Warm load of a managed table", f"{TABLES}/t1", _REPEATS)


def unity_config(context: Context, lake: FolderLake, unity: Unity) -> Path:
    uri = f"http://127.0.0.1:{unity.server_port}"
    warehouse = {
        "catalog": {"type": "unity", "uri": uri, "name": "main", "cache": "1h"},
        "allowed-locations": str(lake.root),
        "metadata-root": str(context.new_folder()),
    }
    config = context.new_folder() / "settings.yaml"
    config.write_text(json.dumps({"warehouses": {"lake": warehouse}}))
    return config


def unity_record(root: Path, schema: str, name: str) -> Record:
    return {
        "schema_name": schema,
        "name": name,
        "table_id": str(uuid.uuid4()),
        "table_type": "EXTERNAL",
        "data_source_format": "DELTA",
        "storage_location": (root / schema / name).as_uri(),
        "properties": {},
    }


def _make_managed(record: Record, table: Path) -> None:
    record |= {"table_type": "MANAGED", "properties": {"delta.feature.catalogManaged": "supported"}}
    protocol: Record = {
        "minReaderVersion": 3,
        "minWriterVersion": 7,
        "readerFeatures": ["catalogManaged"],
        "writerFeatures": ["catalogManaged", "inCommitTimestamp"],
    }
    properties = {
        "io.unitycatalog.tableId": record["table_id"],
        "delta.enableInCommitTimestamps": "true",
    }
    actions = [
        {"commitInfo": {"inCommitTimestamp": int(time.time() * 1000)}},
        *header([field("id", "long")], protocol=protocol, properties=properties),
    ]
    commit = table / commit_path(0)
    commit.parent.mkdir(parents=True)
    commit.write_text("".join(json.dumps(action) + "\n" for action in actions))


def _storage_calls(server: Server) -> float:
    return sum(
        float(line.split()[-1])
        for line in server.get("/metrics").decode().splitlines()
        if line.startswith("deltaberg_storage_calls_total")
    )
