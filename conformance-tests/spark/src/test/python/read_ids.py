"""Prints the sorted ids that PyIceberg reads from a table through each server, now and at a tag.

Usage: read_ids.py TABLE TAG URI...
"""

import sys

from pyiceberg.catalog.rest import RestCatalog


def main(name: str, tag: str, *uris: str) -> None:
    for uri in uris:
        table = RestCatalog("unity", uri=uri).load_table(name)
        for scan in (table.scan(), table.scan().use_ref(tag)):
            print(sorted(scan.to_arrow()["id"].to_pylist()))


if __name__ == "__main__":
    main(*sys.argv[1:])
