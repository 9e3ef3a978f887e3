"""Prints a table's row count and sum of order ids, holding only a catalog secret."""

import sys

from pyiceberg.catalog.rest import RestCatalog

uri, warehouse, credential, table = sys.argv[1:]
catalog = RestCatalog("lake", uri=uri, warehouse=warehouse, credential=credential)
ids = catalog.load_table(table).scan().to_arrow()["order_id"].to_pylist()
print(len(ids), sum(ids))
