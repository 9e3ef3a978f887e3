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
from bench.report import Figure, markdown
from bench.scenarios import deep, serving, sweeps, upkeep


def _by_name(*scenarios: Scenario) -> dict[str, Scenario]:
    return {scenario.__name__.replace("_", "-"): scenario for scenario in scenarios}


DEFAULT = _by_name(
    deep.translation, deep.million, serving.serving, upkeep.repair, *sweeps.WIDE, sweeps.minio
)
ALL = DEFAULT | _by_name(deep.small_heap, upkeep.long_life, sweeps.growth)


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
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size (default: 1)")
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
    if not arguments.scale > 0:
        parser.error("--scale must be above 0")
    return arguments


def main() -> int:
    arguments = _parse_arguments()
    # Leaving by an exception stops the servers and removes the lakes.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The launcher in a checkout builds the package if it is stale.
    output_of([str(ROOT / "bin/deltaberg"), "--help"])
    folder = arguments.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    figures: list[Figure] = []
    failed = False
    for name in arguments.scenarios or DEFAULT:
        start = time.monotonic()
        with tempfile.TemporaryDirectory(dir=folder, prefix="lakes-") as scratch:
            context = Context(
                folder / "inputs",
                Path(scratch),
                arguments.scale,
                arguments.converter,
                arguments.minio,
            )
            try:
                for each in ALL[name](context):
                    figures.append(each)
                    print("  " + " | ".join(filter(None, each.cells())), file=sys.stderr)
            except (BenchmarkError, HTTPException, OSError) as error:
                failed = True
                print(f"{name} failed: {error}", file=sys.stderr)
        print(f"{name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
    java = output_of([jdk_tool("java"), "--version"]).splitlines()[0]
    print(f"{os.cpu_count()} cores, {platform.machine()}, {java}, scale {arguments.scale:g}\n")
    print(markdown(figures))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
