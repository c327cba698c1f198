"""Builds rowshunt, makes the data, and prints the tables of docs/performance.md in Markdown."""

import argparse
import importlib
import os
import sys
import warnings
from pathlib import Path

from .bench import Bench
from .build import TARGET, build
from .workloads.data import Data
from .workloads.sets import SEEDS

PARTS = {
    "rows": "one row at a time from Rust, beside --row-peer",
    "many": "the same, with 10 to 10,000 rules",
    "languages": "one row at a time from C and Python",
    "messages": "JSON messages beside parsing them first, and derived rows",
    "batches": "Arrow batches, beside DuckDB, Polars and DataFusion",
    "conditions": "single conditions on batches, beside the same",
    "files": "the command, beside DuckDB and Polars",
    "lists": "long lists and networks, through the command",
    "folders": "--by and folders of small files, beside the same, and xan if it is on PATH",
}
"""The modules of `parts` that run by default. Each has a function `measure(bench)`."""
ON_REQUEST = {
    "matchers": "JSON messages beside Quamina and event-ruler; needs Go, Java and Maven",
    "export": "measures nothing: builds, and writes all tables and rule sets for later runs",
    "spark": "rowshunt.spark.tag beside Spark itself; needs pyspark, Java and Maven",
    "java": "one row at a time from Java, beside cel-java; needs Java and Maven",
    "hop": "the plugin beside Filter Rows; needs Java, Maven and a Hop in HOP_HOME",
}


def parse_arguments() -> argparse.Namespace:
    listed = "\n".join(f"  {name:12}{about}" for name, about in (PARTS | ON_REQUEST).items())
    parser = argparse.ArgumentParser(
        prog="python -m benches",
        description=__doc__,
        epilog=f"parts:\n{listed}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"default: all but {', '.join(ON_REQUEST)}")
    add("--published", action="store_true", help="use the seeds that are kept out of tuning")
    add("--only", default="", metavar="REGEX", help="measure only the cases whose names match")
    add("--rows", type=int, default=1_000_000, help="the rows in each table (default: %(default)s)")
    add("--data", type=Path, default=TARGET / "data", metavar="DIR", help="where tables are kept")
    add("--built", type=Path, metavar="DIR", help="build nothing, and measure the programs in DIR")
    add("--row-peer", type=Path, metavar="PROGRAM", help="a peer that acts as benches/rows.rs does")
    arguments = parser.parse_args()
    for unknown in set(arguments.parts) - set(PARTS | ON_REQUEST):
        parser.error(f"there is no part called {unknown}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    built = (arguments.built or build()).resolve()
    sys.path.insert(0, str(built / "python"))
    # Polars and DataFusion read these once, when they are imported.
    os.environ.update(POLARS_MAX_THREADS="1", TOKIO_WORKER_THREADS="1")
    # Large generated sets have some rules twice, which would draw a warning.
    warnings.filterwarnings("ignore", "warning: the condition of .* is the same as")
    bench = Bench(
        data=Data(arguments.data.resolve() / str(arguments.rows), arguments.rows),
        built=built,
        seeds=SEEDS["published" if arguments.published else "tuning"],
        only=arguments.only,
        row_peer=arguments.row_peer,
    )
    for part in arguments.parts or PARTS:
        importlib.import_module(f"{__package__}.parts.{part}").measure(bench)


main()
