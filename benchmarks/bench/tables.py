"""Writes Delta tables with real data files, for work that opens them."""

import base64
import io
import json
import string
import struct
import uuid
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bench.logs import Action, add, field, header, write_commit

_ROWS = 100
_FIELDS = [field("id", "long")]
_STATS = json.dumps(
    {
        "numRecords": _ROWS,
        "minValues": {"id": 0},
        "maxValues": {"id": _ROWS - 1},
        "nullCount": {"id": 0},
    }
)
_BASE85 = (
    string.digits + string.ascii_uppercase + string.ascii_lowercase + "!#$%&()*+-;<=>?@^_`{|}~"
)
_Z85 = string.digits + string.ascii_lowercase + string.ascii_uppercase + ".-:+=^!/*?&<>()[]{}@%$#"


@dataclass(frozen=True)
class SmallTable:
    """One file is added in each version."""

    versions: int = 3

    def write(self, table: Path) -> None:
        for version, (name, size) in enumerate(_write_files(table, self.versions)):
            creation = header(_FIELDS) if version == 0 else []
            write_commit(table, version, "WRITE", [*creation, add(name, size, stats=_STATS)])


@dataclass(frozen=True)
class WithoutStatistics:
    files: int

    def write(self, table: Path) -> None:
        adds = [add(name, size) for name, size in _write_files(table, self.files)]
        write_commit(table, 0, "CONVERT", header(_FIELDS) + adds)


@dataclass(frozen=True)
class WithVectors:
    """Each data file has a deletion vector, and ten vectors share a file."""

    files: int

    def write(self, table: Path) -> None:
        features = ["deletionVectors"]
        protocol = {
            "minReaderVersion": 3,
            "minWriterVersion": 7,
            "readerFeatures": features,
            "writerFeatures": features,
        }
        actions = header(_FIELDS, protocol=protocol)
        files = _write_files(table, self.files)
        for start in range(0, len(files), 10):
            group = files[start : start + 10]
            for (name, size), vector in zip(group, _write_vectors(table, len(group)), strict=True):
                actions.append(add(name, size, stats=_STATS, deletionVector=vector))
        write_commit(table, 0, "DELETE", actions)


@dataclass(frozen=True)
class WithoutElementIds:
    """One column-mapped file whose list elements lack a field id, as Spark writes them."""

    megabytes: int
    FILE = "part-0.parquet"

    def write(self, table: Path) -> None:
        table.mkdir()
        column = pa.field("col-1", pa.list_(pa.int64()), metadata={"PARQUET:field_id": "1"})
        schema = pa.schema([column])
        random = np.random.default_rng(0)
        rows_per_megabyte = 2**20 // 128
        with pq.ParquetWriter(table / self.FILE, schema, use_dictionary=False) as writer:
            for start in range(0, self.megabytes, 64):
                rows = min(64, self.megabytes - start) * rows_per_megabyte
                lists = pa.FixedSizeListArray.from_arrays(
                    random.integers(2**63, size=rows * 16), 16
                )
                writer.write_table(pa.table([lists.cast(column.type)], schema=schema))
        mapping = {"delta.columnMapping.id": 1, "delta.columnMapping.physicalName": column.name}
        creation = header(
            [
                field(
                    "list", {"type": "array", "elementType": "long", "containsNull": True}, mapping
                )
            ],
            protocol={"minReaderVersion": 2, "minWriterVersion": 5},
            properties={"delta.columnMapping.mode": "name", "delta.columnMapping.maxColumnId": "1"},
        )
        stats = json.dumps({"numRecords": self.megabytes * rows_per_megabyte})
        file = add(self.FILE, (table / self.FILE).stat().st_size, stats=stats)
        write_commit(table, 0, "WRITE", [*creation, file])


@dataclass(frozen=True)
class WithInt96:
    """Partitioned files with INT96 timestamps, for which the log has no bounds."""

    files: int
    rows: int

    def write(self, table: Path) -> None:
        numbers = np.random.default_rng(0).integers(2**40, size=self.rows)
        columns = {
            "id": np.arange(self.rows),
            "note": pa.array(numbers).cast(pa.string()),
            "amount": numbers / 4,
            "happened": pa.array(numbers, pa.timestamp("ms", "UTC")),
        }
        content = io.BytesIO()
        pq.write_table(
            pa.table(columns), content, store_schema=False, use_deprecated_int96_timestamps=True
        )
        kinds = ["long", "string", "double", "timestamp", "integer"]
        actions = header(list(map(field, [*columns, "part"], kinds)), ["part"])
        stats = json.dumps({"numRecords": self.rows})
        for number in range(self.files):
            part = str(1 + number % 20)
            path = f"part={part}/{number:07d}.parquet"
            (table / path).parent.mkdir(parents=True, exist_ok=True)
            size = (table / path).write_bytes(content.getvalue())
            actions.append(add(path, size, partitionValues={"part": part}, stats=stats))
        write_commit(table, 0, "WRITE", actions)


def _write_files(table: Path, count: int) -> list[tuple[str, int]]:
    """Returns each file's name and size."""
    table.mkdir()
    content = io.BytesIO()
    pq.write_table(pa.table({"id": range(_ROWS)}), content)
    names = (f"part-{number:07d}.parquet" for number in range(count))
    return [(name, (table / name).write_bytes(content.getvalue())) for name in names]


def _write_vectors(table: Path, count: int) -> list[Action]:
    """Writes one file of vectors in Delta's format, and returns their descriptors."""
    positions = range(0, _ROWS, 7)
    # Delta's magic number, then a 64-bit Roaring bitmap that has a single array container.
    bitmap = struct.pack("<IQIIIHHI", 1681511377, 1, 0, 12346, 1, 0, len(positions) - 1, 16)
    bitmap += struct.pack(f"<{len(positions)}H", *positions)
    framed = struct.pack(">I", len(bitmap)) + bitmap + struct.pack(">I", zlib.crc32(bitmap))
    name = uuid.uuid4()
    (table / f"deletion_vector_{name}.bin").write_bytes(b"\x01" + framed * count)
    shared = {
        "storageType": "u",
        "pathOrInlineDv": base64.b85encode(name.bytes)
        .decode()
        .translate(str.maketrans(_BASE85, _Z85)),
        "sizeInBytes": len(bitmap),
        "cardinality": len(positions),
    }
    return [shared | {"offset": 1 + number * len(framed)} for number in range(count)]
