"""Times `--by` beside DuckDB and xan, and folders of small files beside DuckDB and Polars."""

import dataclasses
import gzip
import json
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ..bench import Bench, Process, check, print_heading, print_row, ratio, time_process
from ..peers import datasets
from ..workloads.data import write_table
from .files import count_rows

TABLE = "flights"
VALUES = (100, 10_000)
FILES = 1000
LEAST = ("dep_delay", 15)
RUNS = 3


def fastest(command: Sequence[str | Path], out: Path, times_itself: bool = False) -> Process:
    """A run that takes over ten seconds is not repeated."""
    runs: list[Process] = []
    while len(runs) < RUNS and all(run.seconds < 10 for run in runs):
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        run = time_process(command)
        seconds = float(run.output.split()[-1]) if times_itself else run.seconds
        runs.append(dataclasses.replace(run, seconds=seconds))
    return min(runs)


def time_peer(job: datasets.Job, out: Path) -> Process:
    return fastest([sys.executable, "-m", datasets.__name__, json.dumps(vars(job))], out, True)


def rows_by_value(out: Path, suffix: str) -> Counter[int]:
    """The rows in each `key=value` folder, or in each file that is named for its value."""
    found: Counter[int] = Counter()
    for path in out.rglob(f"*.{suffix}"):
        value = path.stem if path.parent == out else path.parent.name.split("=")[1]
        found[int(value)] += count_rows(path, suffix)
    return found


def partition(bench: Bench, scratch: Path, suffix: str, values: int) -> None:
    table = bench.data.table(TABLE)
    # Multiplying by a prime spreads each value's rows over the whole file.
    keys = [row * 7919 % values for row in range(len(table))]
    table, expected = table.append_column("key", pa.array(keys, pa.int32())), Counter(keys)
    source, out = scratch / f"rows.{suffix}", scratch / "out"
    write_table(table, source)

    def checked(engine: str, process: Process) -> Process:
        check(f"{engine} by {values} values", rows_by_value(out, suffix), expected)
        return process

    command: list[str | Path] = [
        bench.built / "rowshunt",
        "route",
        source,
        "--by=key",
        "--out",
        out,
    ]
    ours = checked("rowshunt", fastest(command, out))
    job = datasets.Job("DuckDB", suffix, str(source), table.column_names, str(out), by="key")
    duckdb = checked("DuckDB", time_peer(job, out))
    cells: list[object] = [duckdb, ratio(duckdb.seconds, ours.seconds), "", ""]
    if suffix == "csv" and (program := shutil.which("xan")):
        xan = checked("xan", fastest([program, "partition", "key", "-O", out, source], out))
        cells[2:] = [xan, ratio(xan.seconds, ours.seconds)]
    print_row(suffix, f"{values:,}", ours, *cells)


def small_files(bench: Bench, scratch: Path, suffix: str) -> None:
    table, folder, out = bench.data.table(TABLE), scratch / "in", scratch / "out"
    folder.mkdir()
    step = -(-len(table) // FILES)
    for start in range(0, len(table), step):
        path = folder / f"{start:09}.{suffix}"
        write_table(table.slice(start, step), path)
        if suffix == "csv":
            path.with_suffix(".csv.gz").write_bytes(gzip.compress(path.read_bytes(), 6))
            path.unlink()
    expected, kept = len(table.filter(pc.field(LEAST[0]) >= LEAST[1])), out / f"kept.{suffix}"

    def checked(engine: str, process: Process) -> Process:
        check(f"{engine} on small {suffix} files", count_rows(kept, suffix), expected)
        return process

    stream = f"--stream=kept={LEAST[0]} >= {LEAST[1]}"
    command: list[str | Path] = [
        bench.built / "rowshunt",
        "route",
        folder,
        stream,
        f"--to=kept={kept}",
    ]
    ours, peers = checked("rowshunt", fastest(command, out)), []
    for engine in datasets.ENGINES:
        job = datasets.Job(
            engine, suffix, f"{folder}/*", table.column_names, str(kept), least=LEAST
        )
        peers.append(checked(engine, time_peer(job, out)))
    title = "CSV in gzip" if suffix == "csv" else "Parquet"
    print_row(title, ours, *peers, ratio(min(peers).seconds, ours.seconds))


def measure(bench: Bench) -> None:
    bench.data.file(TABLE, "arrow")
    columns = ("rowshunt", "DuckDB", "Against DuckDB", "xan", "Against xan")
    print_heading("An output for each value", "Format", "Values", *columns)
    for suffix in ("csv", "parquet"):
        for values in VALUES:
            if bench.wants(f"by{values}.{suffix}"):
                with tempfile.TemporaryDirectory(dir=bench.data.folder) as scratch:
                    partition(bench, Path(scratch), suffix, values)
    engines = ("rowshunt", *datasets.ENGINES, "Against the faster")
    print_heading(f"Filtering a folder of {FILES:,} files", "Format", *engines)
    for suffix in ("csv", "parquet"):
        if bench.wants(f"small.{suffix}"):
            with tempfile.TemporaryDirectory(dir=bench.data.folder) as scratch:
                small_files(bench, Path(scratch), suffix)
