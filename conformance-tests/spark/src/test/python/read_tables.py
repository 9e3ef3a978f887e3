"""Saves what PyIceberg reads from each table, or why it could not.

Usage: read_tables.py URI NAMESPACE FILTERS FOLDER, where FILTERS is a JSON object that gives a row
filter for each table's name.
"""

import json
import sys
import traceback
from pathlib import Path

import pyarrow.parquet as pq
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.exceptions import BadRequestError


def main(uri: str, namespace: str, filters: str, folder: str) -> None:
    catalog = RestCatalog("odd", uri=uri)
    for name, row_filter in json.loads(filters).items():
        answers = Path(folder, name)
        answers.mkdir()
        try:
            table = catalog.load_table((namespace, name))
            pq.write_table(table.scan().to_arrow(), answers / "all")
            pq.write_table(table.scan(row_filter).to_arrow(), answers / "filtered")
            pq.write_table(table.scan(limit=1).to_arrow(), answers / "limited")
        except BadRequestError as refusal:
            (answers / "refusal").write_text(str(refusal))
        except Exception:
            (answers / "error").write_text(traceback.format_exc())


if __name__ == "__main__":
    main(*sys.argv[1:])
