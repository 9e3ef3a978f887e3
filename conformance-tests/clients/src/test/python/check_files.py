"""Reads tables as Snowflake does, from load replies alone, and checks its demands.

Prints one line for each reply: the number of rows in its data files.
"""

import json
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.table import StaticTable, Table


def live_files(table: Table) -> list[DataFile]:
    snapshot = table.current_snapshot()
    assert snapshot is not None
    manifests = snapshot.manifests(table.io)
    files = [e.data_file for m in manifests for e in m.fetch_manifest_entry(table.io)]

    locations = [table.metadata_location, snapshot.manifest_list]
    locations += [manifest.manifest_path for manifest in manifests]
    locations += [file.file_path for file in files]
    assert len({urlsplit(each).netloc for each in locations}) == 1, "several buckets"
    return files


def field_id(table: Table, column: pa.Field) -> int | None:
    if column.metadata and b"PARQUET:field_id" in column.metadata:
        return int(column.metadata[b"PARQUET:field_id"])
    mapping = table.name_mapping() or []
    return next((each.field_id for each in mapping if column.name in each.names), None)


def check_counts(table: Table, file: DataFile) -> None:
    with table.io.new_input(file.file_path).open() as stream:
        rows = pq.ParquetFile(stream).read()
    assert file.record_count == rows.num_rows, f"row count of {file.file_path}"
    claimed = file.null_value_counts or {}
    for column, values in zip(rows.schema, rows.columns, strict=True):
        nulls = claimed.get(field_id(table, column), values.null_count)
        assert nulls == values.null_count, f"nulls of {column.name} in {file.file_path}"


def check(reply_file: Path) -> int:
    reply = json.loads(reply_file.read_text())
    print(reply["metadata-location"], file=sys.stderr)
    table = StaticTable.from_metadata(reply["metadata-location"], reply.get("config", {}))
    assert str(table.metadata.table_uuid) == reply["metadata"]["table-uuid"]
    assert all(each >= 1 for each in table.schema().field_ids), "field id below 1"

    files = live_files(table)
    data = [file for file in files if file.content == DataFileContent.DATA]
    assert len({file.file_path for file in data}) == len(data), "a file is listed twice"
    deletes = FileFormat.PARQUET if table.format_version == 2 else FileFormat.PUFFIN
    for file in files:
        if file.content != DataFileContent.DATA:
            assert file.content == DataFileContent.POSITION_DELETES
            assert file.file_format == deletes
        if file.file_format == FileFormat.PARQUET:
            check_counts(table, file)
    return sum(file.record_count for file in data)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print(check(Path(argument)))
