"""Prints the sorted ids that PyIceberg reads through each server, now and at a version.

Usage: read_ids.py TABLE VERSION URI...
"""

import sys

from pyiceberg.catalog.rest import RestCatalog


def main(name: str, version: str, *uris: str) -> None:
    for uri in uris:
        table = RestCatalog("unity", uri=uri).load_table(name)
        for scan in (table.scan(), table.scan(snapshot_id=int(version))):
            print(sorted(scan.to_arrow()["id"].to_pylist()))


if __name__ == "__main__":
    main(*sys.argv[1:])
