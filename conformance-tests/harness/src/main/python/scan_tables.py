"""Scans tables with PyIceberg or Polars: scan_tables.py READER REQUESTS ANSWERS.

ReaderProgram describes the two files. A request is a JSON object with `uri`, `table`, `filters`,
and `stored`, which says to read the stored metadata in place of the reply's. With no filters, the
answer is the table's rows. Otherwise it has a row for each filter: its index, and how many rows
meet it.
"""

import json
import operator
import sys
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.expressions import EqualTo, GreaterThanOrEqual, IsNull, NotNull
from pyiceberg.table import StaticTable, Table

Filter = dict[str, str]

PARSERS: dict[str, Callable[[str], object]] = {
    "BOOLEAN": lambda text: text == "true",
    "INTEGER": int,
    "DECIMAL": Decimal,
    "DOUBLE": float,
    "STRING": str,
    "DATE": date.fromisoformat,
    "TIMESTAMP": datetime.fromisoformat,
    "INSTANT": lambda text: datetime.fromisoformat(text + "Z"),
}


def operand(condition: Filter) -> Any:
    return PARSERS[condition["kind"]](condition["value"])


def scan_with_pyiceberg(table: Table, condition: Filter | None) -> pa.Table:
    if condition is None:
        return table.scan().to_arrow()
    if condition["operator"] in ("IS NULL", "IS NOT NULL"):
        test = IsNull if condition["operator"] == "IS NULL" else NotNull
        return table.scan(test(condition["column"])).to_arrow()
    compare = EqualTo if condition["operator"] == "=" else GreaterThanOrEqual
    return table.scan(compare(condition["column"], operand(condition))).to_arrow()


def scan_with_polars(table: Table, condition: Filter | None) -> pa.Table:
    import polars as pl  # PyIceberg's own environment lacks it.

    rows = pl.scan_iceberg(table)
    if condition is not None:
        column = pl.col(condition["column"])
        if condition["operator"] in ("IS NULL", "IS NOT NULL"):
            is_null = condition["operator"] == "IS NULL"
            rows = rows.filter(column.is_null() if is_null else column.is_not_null())
        else:
            compare = operator.eq if condition["operator"] == "=" else operator.ge
            rows = rows.filter(compare(column, operand(condition)))
    return rows.collect().to_arrow()


def plain(array: pa.Array) -> list[Any]:
    """The values for JSON. Times are numbers, because Python's own types cannot hold them all."""
    kind = array.type
    values: Any
    if pa.types.is_struct(kind):
        values = zip(*(plain(child) for child in array.flatten()), strict=True)
    elif pa.types.is_nested(kind):
        items, ends = plain(array.values), array.offsets.to_pylist()
        values = (items[ends[row] : ends[row + 1]] for row in range(len(array)))
    elif pa.types.is_timestamp(kind):
        values = array.cast(pa.timestamp("us", kind.tz)).cast(pa.int64()).to_pylist()
    elif pa.types.is_date(kind):
        values = array.cast(pa.int32()).to_pylist()
    else:
        values = ({"hex": v.hex()} if isinstance(v, bytes) else str(v) for v in array.to_pylist())
    present = array.is_valid().to_pylist()
    return [value if valid else None for value, valid in zip(values, present, strict=True)]


@cache
def catalog(uri: str) -> RestCatalog:
    return RestCatalog("lake", uri=uri)


def answer(reader: str, request: dict[str, Any]) -> list[Any]:
    scan = {"pyiceberg": scan_with_pyiceberg, "polars": scan_with_polars}[reader]
    table = catalog(request["uri"]).load_table(request["table"])
    if request["stored"]:
        table = StaticTable.from_metadata(table.metadata_location)
    if request["filters"]:
        return list(enumerate(scan(table, each).num_rows for each in request["filters"]))
    batches = scan(table, None).to_batches()
    return [row for batch in batches for row in plain(batch.to_struct_array())]


def main(reader: str, requests: str, answers: str) -> None:
    with Path(requests).open() as lines, Path(answers).open("w") as out:
        for line in lines:
            try:
                print(json.dumps({"rows": answer(reader, json.loads(line))}), file=out)
            except KeyboardInterrupt:
                raise
            except BaseException as error:  # A panic in Polars is not an Exception.
                print(json.dumps({"error": f"{type(error).__name__}: {error}"}), file=out)


if __name__ == "__main__":
    main(*sys.argv[1:])
