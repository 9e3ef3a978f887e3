"""Commits to a small Delta table with delta-rs: write_orders.py LOCATION STEP..."""

import sys
from decimal import Decimal

import pyarrow as pa
from deltalake import DeltaTable, Field, WriterProperties, write_deltalake
from deltalake.schema import PrimitiveType


def append(location: str, first_id: int) -> None:
    rows = pa.table(
        {
            "order_id": [first_id, first_id + 1, first_id + 2],
            "region": ["east", "west", "west"],
            "amount": pa.array([Decimal("1.50"), Decimal("2.50"), None], pa.decimal128(9, 2)),
        }
    )
    write_deltalake(
        location,
        rows,
        mode="append",
        schema_mode="merge",
        partition_by=["region"],
        configuration={"delta.logRetentionDuration": "interval 0 seconds"},
    )


def commit(location: str, step: str) -> None:
    match step.split("="):
        case ["append", first_id]:
            append(location, int(first_id))
        case ["delete", row_id]:
            DeltaTable(location).delete(f"order_id = {int(row_id)}")
        case ["add-column", name]:
            DeltaTable(location).alter.add_columns(Field(name, PrimitiveType("string")))
        case ["optimize"]:
            DeltaTable(location).optimize.compact()
        case ["compress", codec]:
            properties = WriterProperties(compression=codec)  # type: ignore[arg-type]
            DeltaTable(location).update({"order_id": "order_id"}, writer_properties=properties)
        case ["clean-log"]:
            table = DeltaTable(location)
            table.create_checkpoint()
            table.cleanup_metadata()
        case _:
            raise SystemExit(f"Unknown step: {step}")


if __name__ == "__main__":
    for argument in sys.argv[2:]:
        commit(sys.argv[1], argument)
