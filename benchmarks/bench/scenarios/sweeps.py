"""Runs the wide scenarios again under other conditions."""

from collections.abc import Iterator
from dataclasses import replace

from bench.context import Context, Scenario
from bench.report import Figure, at_most
from bench.scenarios import wide

_SIZED: list[Scenario] = [
    wide.many_tables,
    wide.live_table,
    wide.backlog,
    wide.merges,
    wide.columns,
    wide.parsed_stats,
    wide.no_stats,
    wide.vectors,
]
WIDE: list[Scenario] = [wide.start_up, *_SIZED]


def minio(context: Context) -> Iterator[Figure]:
    """The wide scenarios at a tenth of their size, on MinIO with 20 ms added to each request."""
    for scenario in WIDE:
        for each in scenario(replace(context, on_minio=True, scale=context.scale / 10)):
            yield replace(each, work=f"MinIO: {each.work}")


def growth(context: Context) -> Iterator[Figure]:
    """Time and memory of the wide scenarios, against a tenth of their size."""
    return against_a_tenth(context, _SIZED)


def against_a_tenth(context: Context, scenarios: list[Scenario]) -> Iterator[Figure]:
    for scenario in scenarios:
        small = list(scenario(replace(context, scale=context.scale / 10)))
        for before, after in zip(small, scenario(context), strict=True):
            yield after.against("a tenth of the size", before.amount.value, at_most(10))
