"""Times the packaged server beside its peers, and prints a table of ratios."""

import argparse
import os
import platform
import signal
import sys
import tempfile
import time
from http.client import HTTPException
from pathlib import Path

from bench.context import Context, Scenario
from bench.processes import ROOT, BenchmarkError, jdk_tool, output_of
from bench.report import Figure, against_baseline, markdown, medians
from bench.scenarios import (
    catalogs,
    crowd,
    deep,
    features,
    queries,
    serving,
    stores,
    sweeps,
    upkeep,
    wide,
)


def _by_name(*scenarios: Scenario) -> dict[str, Scenario]:
    return {scenario.__name__.replace("_", "-"): scenario for scenario in scenarios}


DEFAULT = _by_name(
    queries.queries,
    queries.first_query,
    deep.translation,
    deep.first_table,
    deep.million,
    serving.serving,
    upkeep.repair,
    *sweeps.WIDE,
    sweeps.minio,
)
ALL = DEFAULT | _by_name(crowd.crowd, upkeep.long_life, sweeps.growth, catalogs.catalog)
ALL |= _by_name(*stores.SCENARIOS, features.features, features.upgrade)
SHORT = _by_name(
    deep.translation, wide.many_tables, wide.backlog, wide.merges, wide.columns, wide.vectors
)
_SHORT_SCALE = 0.3


def _launcher(folder: str) -> Path:
    package = Path(folder, "catalog-server/target/deltaberg")
    package = package if package.exists() else Path(folder)
    if not (package / "lib").is_dir():
        raise argparse.ArgumentTypeError(f"{folder} is not built; run `mvn package` there")
    return (package / "bin/deltaberg").resolve()


def _parse_arguments() -> argparse.Namespace:
    listing = "\n".join(
        f"  {name + ('' if name in DEFAULT else '*'):14}{scenario.__doc__}"
        for name, scenario in ALL.items()
    )
    parser = argparse.ArgumentParser(
        prog="benchmarks/run",
        description=__doc__,
        epilog=f"scenarios (* runs only when named, or with 'all'):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO")
    parser.add_argument("--scale", type=float, help="multiplies every size (default: 1)")
    parser.add_argument(
        "--short", action="store_true", help=f"run {', '.join(SHORT)} at scale {_SHORT_SCALE}"
    )
    parser.add_argument(
        "--runs", type=int, default=1, help="report the median of this many runs (default: 1)"
    )
    parser.add_argument(
        "--server",
        type=_launcher,
        metavar="FOLDER",
        help="a built checkout or an unpacked release to time (default: build this checkout)",
    )
    parser.add_argument(
        "--baseline",
        type=_launcher,
        metavar="FOLDER",
        help="another of those, which runs each scenario too and is compared in a second table",
    )
    parser.add_argument(
        "--minio", action="store_true", help="run wide scenarios on the slow MinIO, at full size"
    )
    parser.add_argument(
        "--converter",
        metavar="COMMAND",
        help="syncs the table at {table} to Iceberg; may print seconds=N to leave out its start-up",
    )
    parser.add_argument(
        "--folder",
        type=Path,
        default=ROOT / "benchmarks/target",
        help="where inputs are kept and lakes are made (default: benchmarks/target)",
    )
    arguments = parser.parse_args()
    if "all" in arguments.scenarios:
        arguments.scenarios = list(ALL)
    if unknown := set(arguments.scenarios) - set(ALL):
        parser.error(f"no scenario is named {', '.join(sorted(unknown))}")
    arguments.scenarios = arguments.scenarios or list(SHORT if arguments.short else DEFAULT)
    if arguments.scale is None:
        arguments.scale = _SHORT_SCALE if arguments.short else 1
    if not (arguments.scale > 0 and arguments.runs > 0):
        parser.error("--scale and --runs must be above 0")
    return arguments


def _measure(name: str, launcher: Path, arguments: argparse.Namespace) -> tuple[list[Figure], bool]:
    """The figures that a scenario gave with this server, and whether it ran to its end."""
    print(f"{name}, with {launcher}", file=sys.stderr)
    start, folder = time.monotonic(), arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    figures, complete = [], True
    with tempfile.TemporaryDirectory(dir=folder, prefix="lakes-") as scratch:
        context = Context(
            launcher,
            folder / "inputs",
            Path(scratch),
            arguments.scale,
            arguments.converter,
            arguments.minio,
            arguments.baseline,
        )
        try:
            for each in ALL[name](context):
                figures.append(each)
                print("  " + " | ".join(filter(None, each.cells())), file=sys.stderr)
        except (BenchmarkError, HTTPException, OSError) as error:
            complete = False
            print(f"{name} failed: {error}", file=sys.stderr)
    print(f"{name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
    return figures, complete


def main() -> int:
    arguments = _parse_arguments()
    # Leaving by an exception stops the servers and removes the lakes.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if arguments.server is None:
        # The launcher in a checkout builds the package if it is stale.
        output_of([str(ROOT / "bin/deltaberg"), "--help"])
        arguments.server = _launcher(str(ROOT))
    figures: list[Figure] = []
    changes: list[Figure] = []
    failed = False
    for name in arguments.scenarios:
        runs = [_measure(name, arguments.server, arguments) for _ in range(arguments.runs)]
        ours = medians([each for measured, _ in runs for each in measured])
        figures += ours
        failed |= not all(complete for _, complete in runs)
        if arguments.baseline:
            theirs, _ = _measure(name, arguments.baseline, arguments)
            changes += against_baseline(ours, theirs)
    java = output_of([jdk_tool("java"), "--version"]).splitlines()[0]
    print(f"{os.cpu_count()} cores, {platform.machine()}, {java}, scale {arguments.scale:g}\n")
    print(markdown(figures))
    if changes:
        print("\n" + markdown(changes))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
