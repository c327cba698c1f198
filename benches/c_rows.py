"""Times one row of seed8 from C and from Rust, on rows that are in cache.

Each program takes a schema, a row's width and the conditions as arguments, and cells on standard
input: a letter for the kind, the value, and a NUL. It prints its least time for a row in
nanoseconds, and the sum of the rows' masks. `benches/build` makes the programs.
"""

import argparse
import datetime
import json
import subprocess
from pathlib import Path

import pyarrow.parquet

BUILT = Path(__file__).resolve().parents[1] / "target" / "benches"
PROGRAMS = {"Rust": BUILT / "rows", "C": BUILT / "rows_from_c"}
ROWS = 4096
TURNS = 5


def cell(value: object) -> str:
    if isinstance(value, datetime.date):
        return f"d{(value - datetime.date(1970, 1, 1)).days}\0"
    return {str: "t", int: "i", float: "r"}.get(type(value), "n") + f"{value}\0"


def cells(rows: list[dict[str, object]]) -> bytes:
    return "".join(cell(value) for row in rows for value in row.values()).encode()


def run(
    program: Path, columns: dict[str, str], conditions: list[str], rows: bytes
) -> tuple[float, int]:
    schema = ", ".join(map(" ".join, columns.items()))
    command = [program, schema, str(len(columns)), *conditions]
    nanos, total = subprocess.check_output(command, input=rows).split()
    return float(nanos), int(total)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the benchmark data")
    folder = parser.parse_args().folder
    described = json.loads((folder / "workloads.json").read_text())
    workload = next(each for each in described["workloads"] if each["name"] == "seed8")
    columns = described["tables"]["orders"]["columns"]
    conditions = [stream["condition"] for stream in workload["streams"]]
    rows = cells(pyarrow.parquet.read_table(folder / "orders.parquet").slice(0, ROWS).to_pylist())

    least, sums = dict.fromkeys(PROGRAMS, float("inf")), set()
    for _ in range(TURNS):
        for name, program in PROGRAMS.items():
            nanos, total = run(program, columns, conditions, rows)
            least[name] = min(least[name], nanos)
            sums.add(total)
    if len(sums) != 1:
        raise SystemExit("the two programs route the rows differently")
    for name, nanos in least.items():
        print(f"{name:5}{nanos:7.1f} ns a row {nanos / least['Rust']:5.2f}x")


if __name__ == "__main__":
    main()
