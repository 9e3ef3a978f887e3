"""A stand-in for Unity Catalog that answers after a delay, and counts its calls."""

import json
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from bench.lakes import DELAY

Record = dict[str, Any]
_ROOT = "/api/2.1/unity-catalog/"
_PAGE = 100


class Unity(ThreadingHTTPServer):
    """Every managed table is at version 0."""

    def __init__(self, schemas: Mapping[str, Sequence[Record]]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.calls: list[str] = []
        self._schemas = schemas
        self._tables = {
            (schema, table["name"]): table for schema, tables in schemas.items() for table in tables
        }

    def answer(self, url: str) -> Record:
        self.calls.append(url)
        time.sleep(DELAY)
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query))
        match parts.path.removeprefix(_ROOT).split("/"):
            case ["catalogs", name]:
                return {"name": name}
            case ["schemas"]:
                return {"schemas": [{"name": name} for name in self._schemas]}
            case ["tables"]:
                tables = self._schemas[query["schema_name"]]
                start = int(query.get("page_token", 0))
                token = str(start + _PAGE) if start + _PAGE < len(tables) else None
                return {"tables": tables[start : start + _PAGE], "next_page_token": token}
            case ["tables", name]:
                _, schema, table = name.split(".")
                return self._tables[schema, table]
            case ["delta", "v1", "config"]:
                return {"protocol-version": "1.0"}
            case ["delta", "v1", "catalogs", _, "schemas", schema, "tables", table]:
                record = self._tables[schema, table]
                metadata = {
                    "table-uuid": record["table_id"],
                    "table-type": record["table_type"],
                    "properties": record["properties"],
                }
                return {"metadata": metadata, "latest-table-version": 0, "commits": []}
            case ["temporary-table-credentials"]:
                # A table on a local disk needs none.
                return {"expiration_time": None}
            case _:
                raise KeyError(url)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Unity

    def handle(self) -> None:
        # A server that is stopped resets its idle connections.
        with suppress(ConnectionResetError):
            super().handle()

    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.dumps(self.server.answer(self.path)).encode()
        self.send_response_only(HTTPStatus.OK)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self) -> None:
        self.do_GET()


@contextmanager
def serving_unity(schemas: Mapping[str, Sequence[Record]]) -> Iterator[Unity]:
    with Unity(schemas) as unity:
        threading.Thread(target=unity.serve_forever, daemon=True).start()
        try:
            yield unity
        finally:
            unity.shutdown()
