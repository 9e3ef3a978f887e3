"""Writes Delta logs of any size. Actions are built a column at a time, which keeps this quick."""

import datetime
import functools
import io
import json
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

Action = Mapping[str, object]

PARTITIONS = 365
FIRST_DAY = datetime.date(2025, 1, 1)
_DAYS = [str(FIRST_DAY + datetime.timedelta(days=day)) for day in range(PARTITIONS)]
_TYPES = ["long", "string", "double", "timestamp", "integer"]
_TIME = 1_767_225_600_000
# Data files hold numbers just above this one, and every file's bounds lie on both sides of them.
_MIDDLE = 2**29
# File systems allow some 65,000 links to a file, and each copy of a table adds as many again.
_LINKS = 500
_STRINGS = pa.map_(pa.string(), pa.string())
_PROTOCOL = pa.struct({"minReaderVersion": pa.int32(), "minWriterVersion": pa.int32()})
_METADATA = pa.struct(
    {
        "id": pa.string(),
        "format": pa.struct({"provider": pa.string(), "options": _STRINGS}),
        "schemaString": pa.string(),
        "partitionColumns": pa.list_(pa.string()),
        "configuration": _STRINGS,
    }
)


def field(name: str, kind: object, metadata: Action | None = None) -> Action:
    return {"name": name, "type": kind, "nullable": True, "metadata": metadata or {}}


def header(
    fields: Sequence[Action],
    partitions: Sequence[str] = (),
    protocol: Action | None = None,
    properties: Mapping[str, str] | None = None,
) -> list[Action]:
    """The actions that create a table."""
    metadata = {
        "id": str(uuid.uuid4()),
        "format": {"provider": "parquet", "options": {}},
        "schemaString": json.dumps({"type": "struct", "fields": fields}),
        "partitionColumns": partitions,
        "configuration": properties or {},
    }
    protocol = protocol or {"minReaderVersion": 1, "minWriterVersion": 2}
    return [{"protocol": protocol}, {"metaData": metadata}]


def add(path: str, size: int, **more: object) -> Action:
    file = {"path": path, "partitionValues": {}, "size": size, "modificationTime": _TIME}
    return {"add": file | {"dataChange": True} | more}


def commit_path(version: int) -> str:
    return f"_delta_log/{version:020d}.json"


def commit_text(operation: str, actions: Iterable[Action]) -> bytes:
    # The protocol asks for none of these, but the Delta Kernel in Apache XTable does.
    info = {
        "timestamp": _TIME,
        "engineInfo": "deltaberg benchmarks",
        "operation": operation,
        "operationParameters": {},
        "operationMetrics": {},
        "isBlindAppend": operation == "WRITE",
        "txnId": str(uuid.uuid4()),
    }
    return "".join(
        json.dumps(action) + "\n" for action in [{"commitInfo": info}, *actions]
    ).encode()


def write_commit(table: Path, version: int, operation: str, actions: Iterable[Action]) -> None:
    (table / "_delta_log").mkdir(parents=True, exist_ok=True)
    (table / commit_path(version)).write_bytes(commit_text(operation, actions))


@dataclass(frozen=True)
class Commit:
    version: int
    text: bytes
    added: list[str]


@dataclass(frozen=True)
class Log:
    """A table that is partitioned by day, with true statistics on each column.

    Version 0 has `files` files and a checkpoint. Each later one adds `adds` files, and removes
    `removes` that lie scattered over version 0. Data files are alike, and most are hard links.
    """

    files: int
    versions: int = 10
    adds: int = 10
    removes: int = 0
    columns: int = 20
    rows: int = 100
    parsed_stats_only: bool = False

    @functools.cached_property
    def data_file(self) -> bytes:
        """The content of every data file."""
        numbers = _MIDDLE + np.arange(self.rows)
        content = io.BytesIO()
        rows = pa.table({name: _values(kind, numbers) for name, kind in self._columns()})
        pq.write_table(rows, content, store_schema=False)
        return content.getvalue()

    def write(self, table: Path) -> None:
        fields = [field(name, kind) for name, kind in [*self._columns(), ("day", "date")]]
        creation = header(fields, ["day"])
        write_commit(table, 0, "WRITE", creation)
        schema = pa.schema(
            {
                "add": self._adds(range(1), self.parsed_stats_only).type,
                "metaData": _METADATA,
                "protocol": _PROTOCOL,
            }
        )
        checkpoint_path = table / commit_path(0).replace(".json", ".checkpoint.parquet")
        with (
            pq.ParquetWriter(checkpoint_path, schema) as checkpoint,
            (table / commit_path(0)).open("a") as commit,
        ):
            checkpoint.write_table(pa.Table.from_pylist(creation, schema))
            for numbers in self._batches():
                adds = self._adds(numbers, self.parsed_stats_only)
                blanks = [pa.nulls(len(numbers), kind) for kind in (_METADATA, _PROTOCOL)]
                checkpoint.write_table(pa.table([adds, *blanks], schema=schema))
                if not self.parsed_stats_only:
                    commit.writelines(json.dumps(action) + "\n" for action in _actions(adds))
        if self.parsed_stats_only:
            (table / commit_path(0)).unlink()
        pointer = {"version": 0, "size": self.files + len(creation)}
        (table / "_delta_log/_last_checkpoint").write_text(json.dumps(pointer))
        paths = list(map(_path, range(self.files)))
        for later in self.commits(range(1, self.versions), self.removes):
            (table / commit_path(later.version)).write_bytes(later.text)
            paths += later.added
        self._write_data(table, paths)

    def commits(self, versions: range, removes: int = 0) -> Iterator[Commit]:
        """These versions' commits, which may go on from the last that `write` wrote."""
        first = self.files + versions.start * self.adds
        adds = _actions(self._adds(range(first, first + len(versions) * self.adds), parsed=False))
        for version in versions:
            # A large prime stride scatters removals, and repeats no file.
            doomed = ((version * removes + n) * 982_451_653 % self.files for n in range(removes))
            actions = [_remove(number) for number in doomed]
            actions += [next(adds) for _ in range(self.adds)]
            start = self.files + version * self.adds
            added = list(map(_path, range(start, start + self.adds)))
            yield Commit(version, commit_text("MERGE" if removes else "WRITE", actions), added)

    def _write_data(self, table: Path, paths: Sequence[str]) -> None:
        for folder in {path.partition("/")[0] for path in paths}:
            (table / folder).mkdir()
        for start in range(0, len(paths), _LINKS):
            original = table / paths[start]
            original.write_bytes(self.data_file)
            for path in paths[start + 1 : start + _LINKS]:
                os.link(original, f"{table}/{path}")

    def _columns(self) -> list[tuple[str, str]]:
        return [(f"c{n}", _TYPES[n % len(_TYPES)]) for n in range(self.columns)]

    def _batches(self) -> Iterator[range]:
        size = max(1, 2_000_000 // self.columns)
        return (range(start, min(start + size, self.files)) for start in range(0, self.files, size))

    def _bounds(self, numbers: range) -> tuple[dict[str, pa.Array], dict[str, pa.Array]]:
        random = np.random.default_rng(numbers.start)
        count = len(numbers)
        lows, highs = {}, {}
        for name, kind in self._columns():
            lows[name] = _values(kind, random.integers(_MIDDLE, size=count))
            highs[name] = _values(kind, random.integers(_MIDDLE + self.rows, 2**30, size=count))
        return lows, highs

    def _adds(self, numbers: range, parsed: bool) -> pa.StructArray:
        count = len(numbers)
        lows, highs = self._bounds(numbers)
        nulls = {name: pa.repeat(0, count) for name in lows}
        stats = _struct(
            numRecords=pa.repeat(self.rows, count),
            minValues=_struct(**lows),
            maxValues=_struct(**highs),
            nullCount=_struct(**nulls),
        )
        return _struct(
            path=pa.array(map(_path, numbers), pa.string()),
            partitionValues=pa.array(([("day", _day(n))] for n in numbers), _STRINGS),
            size=pa.repeat(len(self.data_file), count),
            modificationTime=pa.repeat(_TIME, count),
            dataChange=pa.repeat(True, count),
            **({"stats_parsed": stats} if parsed else {"stats": _json(stats)}),
        )


def _day(number: int) -> str:
    """Neighbours in the log lie in different partitions, as they do in a real checkpoint."""
    return _DAYS[number * 101 % PARTITIONS]


def _path(number: int) -> str:
    name = uuid.UUID(int=(number + 1) * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128)
    return f"day={_day(number)}/part-{name}.c000.snappy.parquet"


def _remove(number: int) -> Action:
    file = {"path": _path(number), "partitionValues": {"day": _day(number)}}
    return {"remove": file | {"deletionTimestamp": _TIME, "dataChange": True}}


def _actions(adds: pa.StructArray) -> Iterator[Action]:
    return ({"add": file} for file in adds.to_pylist(maps_as_pydicts="strict"))


def _struct(**fields: pa.Array) -> pa.StructArray:
    return pa.StructArray.from_arrays(list(fields.values()), list(fields))


def _join(*parts: str | pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _values(kind: str, numbers: np.typing.NDArray[np.int64]) -> pa.Array:
    match kind:
        case "string":
            return _join("key-", pc.utf8_lpad(pa.array(numbers).cast(pa.string()), 10, "0"))
        case "double":
            return pa.array(numbers / 8)
        case "timestamp":
            return pa.array((_TIME + numbers) * 1000, pa.timestamp("us", "UTC"))
        case "integer":
            return pa.array(numbers, pa.int32())
        case _:
            return pa.array(numbers)


def _json(values: pa.Array) -> pa.Array:
    """Each value as JSON. No string here needs escaping."""
    if pa.types.is_struct(values.type):
        parts: list[str | pa.Array] = []
        for member, child in zip(values.type, values.flatten(), strict=True):
            parts += [f'{"," if parts else "{"}"{member.name}":', _json(child)]
        return _join(*parts, "}")
    if pa.types.is_timestamp(values.type):
        text = values.cast(pa.timestamp("ms")).cast(pa.string())
        return _join('"', pc.replace_substring(text, " ", "T"), 'Z"')
    if pa.types.is_floating(values.type):
        # Spark writes a whole double as 8.0, and Apache XTable fails on 8.
        return pc.replace_substring_regex(values.cast(pa.string()), r"^(\d+)$", r"\1.0")
    return _join('"', values, '"') if pa.types.is_string(values.type) else values.cast(pa.string())
