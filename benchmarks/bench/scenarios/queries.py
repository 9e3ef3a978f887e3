"""Spark's queries through the server, against the same ones through Delta's own reader."""

import functools
import io
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bench.context import Context
from bench.lakes import NAMESPACE, FolderLake
from bench.logs import Log
from bench.processes import BenchmarkError
from bench.report import Figure, at_most, figure
from bench.scenarios.loads import settled
from bench.spark import CATALOG, Answer, spark_session

_PARTITIONS = 20
_SCAN = (
    "SELECT category, count(*), sum(amount), sum(quantity), max(happened) FROM {} GROUP BY category"
)
_SCAN_TURNS = 10
_LOOKUP_TURNS = 24


@dataclass(frozen=True)
class Shape:
    label: str
    time_type: str = "DATE"
    properties: str = "'delta.enableDeletionVectors' = 'false'"
    deleted: str | None = None


_SHAPES = {
    "dates": Shape("with dates"),
    "timestamps": Shape("with INT96 timestamps", time_type="TIMESTAMP"),
    "vectors": Shape(
        "with deletion vectors on a tenth",
        properties="'delta.enableDeletionVectors' = 'true'",
        deleted="id % 10 = 0",
    ),
    "mapped": Shape("with column mapping", properties="'delta.columnMapping.mode' = 'name'"),
}


@dataclass(frozen=True)
class SparkTables:
    """One table of each shape, as Delta's writer makes it. Each partition has a range of ids."""

    rows: int

    def write(self, table: Path) -> None:
        with tempfile.TemporaryDirectory() as folder, spark_session(Path(folder)) as spark:
            for name, shape in _SHAPES.items():
                target = f"delta.`{table / name}`"
                spark.sql(
                    f"CREATE TABLE {target} USING delta PARTITIONED BY (part)"
                    f" TBLPROPERTIES ({shape.properties}) AS SELECT id,"
                    f" int(id * {_PARTITIONS} DIV {self.rows}) AS part,"
                    " concat('category-', pmod(hash(id, 1), 50)) AS category,"
                    # Sums of quarters are exact, in whichever order they are added.
                    " pmod(hash(id, 2), 1000000) / 4D AS amount,"
                    " pmod(hash(id, 3), 100) AS quantity,"
                    " cast(timestamp_seconds(1735689600 + pmod(hash(id, 4), 31536000))"
                    f" AS {shape.time_type}) AS happened,"
                    " concat('note-', hash(id, 5)) AS note"
                    f" FROM range(0, {self.rows}, 1, {_PARTITIONS})"
                )
                if shape.deleted:
                    spark.sql(f"DELETE FROM {target} WHERE {shape.deleted}")


@dataclass(frozen=True)
class KeyedLog(Log):
    """A log whose column c0 numbers the table's rows, so that one file holds each value."""

    versions: int = 1
    rows: int = 2
    _MARK = 0x0123_4567_89AB_CD00

    @functools.cached_property
    def data_file(self) -> bytes:
        """It is not compressed, so that each file's keys can be put in place of the marks."""
        rows = pq.read_table(io.BytesIO(Log(1, columns=self.columns, rows=self.rows).data_file))
        rows = rows.set_column(0, "c0", pa.array(self._MARK + np.arange(self.rows)))
        content = io.BytesIO()
        pq.write_table(rows, content, store_schema=False, compression="none", use_dictionary=False)
        return content.getvalue()

    def _bounds(self, numbers: range) -> tuple[dict[str, pa.Array], dict[str, pa.Array]]:
        lows, highs = super()._bounds(numbers)
        first = np.array(numbers) * self.rows
        return lows | {"c0": pa.array(first)}, highs | {"c0": pa.array(first + self.rows - 1)}

    def _write_data(self, table: Path, paths: Sequence[str]) -> None:
        for number, path in enumerate(paths):
            content = self.data_file
            for row in range(self.rows):
                mark, key = self._MARK + row, number * self.rows + row
                content = content.replace(mark.to_bytes(8, "little"), key.to_bytes(8, "little"))
            (table / path).parent.mkdir(exist_ok=True)
            (table / path).write_bytes(content)


def queries(context: Context) -> Iterator[Figure]:
    """Spark's scans and lookups in 8,000,000 rows, against Delta's own reader."""
    tables = SparkTables(context.size(8_000_000, least=1000))
    lake = context.folder_lake()
    for name in _SHAPES:
        lake.add(context.input(tables) / name, name)
    with (
        context.serve(lake) as server,
        spark_session(context.new_folder(), server.url("")) as spark,
    ):

        def in_turns(work: str, table: str, statements: list[str], limit: float) -> Figure:
            pairs = [
                _agreed(work, *(spark.sql(each.format(name)) for name in _names(lake, table)))
                for each in statements
            ]
            ours, delta = (settled(list(times)) for times in zip(*pairs, strict=True))
            return figure(work, ours).against("Delta", delta, at_most(limit))

        for name, shape in _SHAPES.items():
            work = f"Spark scan of {tables.rows:,} rows {shape.label}"
            yield in_turns(work, name, [_SCAN] * _SCAN_TURNS, 1.1)
        # Odd ids were not deleted.
        ids = (tables.rows * turn // _LOOKUP_TURNS | 1 for turn in range(_LOOKUP_TURNS))
        lookups = [f"SELECT * FROM {{}} WHERE id = {each}" for each in ids]
        for name, shape in _SHAPES.items():
            yield in_turns(f"Spark lookup of one row {shape.label}", name, lookups, 0.4)
        # Delta's reader spreads a table's state over 50 tasks, which two threads pay for.
        spark.sql("SET spark.databricks.delta.snapshotPartitions = 2")
        lake.add(context.input(tables) / "timestamps", "tuned")
        tuned = "with INT96 timestamps, Delta tuned for two threads"
        yield in_turns(f"Spark scan {tuned}", "tuned", [_SCAN] * _SCAN_TURNS, 1.1)
        yield in_turns(f"Spark lookup {tuned}", "tuned", lookups, 0.4)


def first_query(context: Context) -> Iterator[Figure]:
    """A new Spark session's first lookup in 100,000 files, against Delta's own reader."""
    log = KeyedLog(context.size(100_000))
    lake = context.folder_lake()
    lake.add(context.input(log), "t")
    work = f"A new Spark session's first lookup in {log.files:,} files"
    with context.serve(lake) as server:
        server.time_load("t", 0)

        def first_lookup(name: str) -> Answer:
            with spark_session(context.new_folder(), server.url("")) as spark:
                # What any first query costs Spark belongs to neither reader.
                spark.sql("SELECT * FROM range(2) WHERE id = 1")
                return spark.sql(f"SELECT * FROM {name} WHERE c0 = {log.files}")

        ours, delta = _agreed(work, *map(first_lookup, _names(lake, "t")))
        yield figure(work, ours).against("Delta", delta, at_most(0.5))


def _names(lake: FolderLake, table: str) -> tuple[str, str]:
    """The table through the server, and through Delta's reader."""
    return f"{CATALOG}.{NAMESPACE}.{table}", f"delta.`{lake.path(table)}`"


def _agreed(work: str, ours: Answer, delta: Answer) -> tuple[float, float]:
    """The seconds of each, which must have found the same rows, and some."""
    if ours.rows != delta.rows or not ours.rows:
        raise BenchmarkError(f"{work}: {ours.rows} through the server, {delta.rows} through Delta")
    return ours.seconds, delta.seconds
