"""Loads of a table that has not changed."""

import json
import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from bench.context import Context
from bench.logs import Log
from bench.peers import reference_servlet
from bench.report import Figure, at_least, at_most, figure
from bench.scenarios.loads import warm_first_load
from bench.server import TABLES, Client
from bench.stalls import with_longest_stall
from bench.wrk import Load, hammer

_PATH = f"{TABLES}/hot"
_ROUNDS = 5
_STALL = 0.05


def serving(context: Context) -> Iterator[Figure]:
    """Unchanged loads, idle and during first loads, against Iceberg's reference servlet."""
    large = Log(context.size(100_000, least=2000))
    source, lake = context.input(large), context.folder_lake()
    lake.add(context.input(Log(files=100, versions=100)), "hot")
    seconds = min(5, context.size(5, least=2))

    with context.serve(lake) as server:
        reply = server.load("hot")
        ours = _rounds(server, seconds)
    with reference_servlet(context.new_folder(), "hot", reply["metadata-location"]) as servlet:
        theirs = _rounds(servlet, seconds)
    work = f"Unchanged load, {len(reply['metadata']['snapshots'])} snapshots"
    yield figure(work, median(load.per_second for load, _ in ours), "a second").against(
        "reference servlet", median(load.per_second for load, _ in theirs), at_least(7)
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
        first, _ = warm_first_load(server, lake, source, large.versions - 1, runs=1)
        measured = threading.Event()

        def keep_translating(table: str) -> None:
            while not measured.is_set():
                table = lake.renew(table)
                server.time_load(table, large.versions - 1)

        translating = background.submit(keep_translating, first)
        try:
            busy = _rounds(server, seconds)
        finally:
            measured.set()
        translating.result()
    idle_p99 = median(load.p99 for load, _ in theirs)
    yield figure(
        "The same with a token, during first loads: p99", median(load.p99 for load, _ in busy)
    ).against("reference servlet, idle", idle_p99, at_most(1))
    yield figure("The machine's longest stall meanwhile", max(stall for _, stall in busy))
    if steady := [load.p99 for load, stall in busy if stall < _STALL]:
        work = f"That p99 in the {len(steady)} of {_ROUNDS} rounds with no stall"
        yield figure(work, median(steady)).against("reference servlet, idle", idle_p99, at_most(1))


def _rounds(client: Client, seconds: int) -> list[tuple[Load, float]]:
    """Each round's result, and the machine's longest stall in it."""
    # On two busy cores, the JVM's compiler needs this long to settle.
    hammer(client, _PATH, 4 * seconds)
    return [with_longest_stall(lambda: hammer(client, _PATH, seconds)) for _ in range(_ROUNDS)]
