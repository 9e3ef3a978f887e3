"""Loads of a table that has not changed."""

import json
import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from bench.context import Context
from bench.logs import Log
from bench.peers import reference_servlet
from bench.report import Figure, at_least, at_most, figure
from bench.scenarios.loads import first_load, warm_first_load
from bench.server import TABLES, Client
from bench.wrk import Load, hammer

_PATH = f"{TABLES}/hot"


def serving(context: Context) -> Iterator[Figure]:
    """Unchanged loads, idle and during first loads, against Iceberg's reference servlet."""
    large = Log(context.size(100_000, least=2000))
    source, lake = context.input(large), context.folder_lake()
    lake.add(context.input(Log(files=100, versions=100)), "hot")
    seconds = min(10, context.size(10, least=3))

    with context.serve(lake) as server:
        reply = server.load("hot")
        ours = _warm_load(server, seconds)
    with reference_servlet(context.new_folder(), "hot", reply["metadata-location"]) as servlet:
        theirs = _warm_load(servlet, seconds)
    work = f"Unchanged load, {len(reply['metadata']['snapshots'])} snapshots"
    yield figure(work, ours.per_second, "a second").against(
        "reference servlet", theirs.per_second, at_least(5)
    )

    secret = uuid.uuid4().hex
    auth = {
        "signing-keys": [uuid.uuid4().hex],
        "clients": {"reader": {"secrets": [secret]}},
        "grants": [{"to": "reader", "read": ["lake"]}],
    }
    with context.serve(lake, auth=auth) as server, ThreadPoolExecutor(1) as background:
        form = f"grant_type=client_credentials&client_id=reader&client_secret={secret}"
        token = server.post("/v1/oauth/tokens", form, "application/x-www-form-urlencoded")
        server.headers["Authorization"] = f"Bearer {json.loads(token)['access_token']}"
        warm_first_load(server, lake, source, large.versions - 1, runs=1)
        measured = threading.Event()

        def keep_translating() -> None:
            while not measured.is_set():
                first_load(server, lake, source, large.versions - 1)

        translating = background.submit(keep_translating)
        try:
            busy = _warm_load(server, seconds)
        finally:
            measured.set()
        translating.result()
    yield figure("The same with a token, during first loads: p99", busy.p99).against(
        "reference servlet, idle", theirs.p99, at_most(1)
    )


def _warm_load(client: Client, seconds: int) -> Load:
    # On two busy cores, the JVM's compiler needs this long to settle.
    hammer(client, _PATH, 2 * seconds)
    return hammer(client, _PATH, seconds)
