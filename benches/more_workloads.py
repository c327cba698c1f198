"""Adds two tables and two workloads to a data folder, with shapes that the others lack.

One table is a million made-up sensor readings, for which DuckDB gives the expected counts. The
other, for conditions.py, holds parts of those in structs, lists and maps.
"""

import json
import sys
from pathlib import Path

import duckdb

COLUMNS = {
    "device": ("BIGINT", "hash(n, 1) % 50000"),
    "site": ("INT", "hash(n, 2) % 400"),
    "level": ("INT", "hash(n, 3) % 1000"),
    "limit_level": ("INT", "hash(n, 4) % 1200"),
    "volts": ("DOUBLE", "(hash(n, 5) % 26000) / 100"),
    "taken": ("DATE", "DATE '2019-01-01' + (hash(n, 6) % 2500)::INT"),
    "serviced": ("DATE", "DATE '2018-01-01' + (hash(n, 7) % 2500)::INT"),
    "kind": (
        "STRING",
        "['pump', 'valve', 'compressor', 'heat exchanger'][1 + (hash(n, 8) % 4)::INT]",
    ),
    "serial": ("STRING", "chr(65 + (hash(n, 9) % 6)::INT) || 'X-' || hash(n, 10) % 100000"),
    "path": (
        "STRING",
        "'/plant/' || hash(n, 11) % 30"
        " || ['/inlet', '/outlet', '/Spare'][1 + (hash(n, 12) % 3)::INT]"
        " || '/probe-' || hash(n, 13) % 900"
        " || ['.raw', '.csv', '.tmp'][1 + (hash(n, 14) % 3)::INT]",
    ),
}
WORKLOADS = {
    "numbers8": [
        "level > limit_level AND NOT site IN (3, 17, 40, 41, 250)",
        "device IN (17, 4242, 9001, 12345, 20000, 31337, 40004, 49999) OR level IS NULL",
        "taken BETWEEN DATE '2022-03-01' AND DATE '2022-05-31' AND volts < 210.5",
        "NOT (level BETWEEN 100 AND 900 OR volts >= 240)",
        "serviced > taken OR serviced IS NULL",
        "year(taken) = 2024 AND site <> 7",
        "level + limit_level > 2000",
        "site NOT IN (1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233) AND level * 2 < limit_level",
    ],
    "patterns6": [
        "serial RLIKE '^[AB]X-[0-9]{3}$'",
        "path LIKE '%.tmp' AND kind <> 'valve'",
        "kind IN ('compressor', 'heat exchanger') AND NOT path LIKE '/plant/1%'",
        "path RLIKE 'outlet/probe-[0-9]*7[.]'",
        "lower(path) LIKE '%spare%' AND serial LIKE 'C%9'",
        "kind NOT IN ('pump', 'valve') OR serial IS NULL",
    ],
}
NESTED = """SELECT
    {'kind': kind, 'place': {'site': site, 'path': path}} AS probe,
    string_split(path, '/')[3:3 + device % 3] AS steps,
    [level, site, limit_level][:device % 4] AS levels,
    MAP {'kind': kind, 'serial': serial} AS labels,
    taken + to_seconds(device) AS seen
FROM t"""
ROWS = 1_000_000


def main() -> None:
    folder = Path(sys.argv[1])
    db = duckdb.connect()
    values = [
        f"CASE WHEN hash(n, '{name}') % 25 > 0 THEN ({value})::{kind} END AS {name}"
        for name, (kind, value) in COLUMNS.items()
    ]
    db.execute(f"CREATE TABLE t AS SELECT {', '.join(values)} FROM range({ROWS}) AS numbers(n)")
    for suffix, form in {"parquet": "parquet", "csv": "csv", "jsonl": "json"}.items():
        db.execute(f"COPY t TO ? (FORMAT {form})", [str(folder / f"readings.{suffix}")])
    db.execute(f"COPY ({NESTED}) TO ? (FORMAT parquet)", [str(folder / "nested.parquet")])

    def count(condition: str) -> int:
        return db.execute(f"SELECT count(*) FROM t WHERE {condition}").fetchall()[0][0]

    suite = json.loads((folder / "workloads.json").read_text(encoding="utf-8"))
    kinds = {name: kind for name, (kind, _) in COLUMNS.items()}
    suite["tables"]["readings"] = {"rows": ROWS, "columns": kinds}
    suite["workloads"] = [each for each in suite["workloads"] if each["name"] not in WORKLOADS]
    for name, conditions in WORKLOADS.items():
        tests = [
            "regexp_matches({}, {})".format(*text.split(" RLIKE ")) if "RLIKE" in text else text
            for text in conditions
        ]
        streams = [
            {"stream": f"s{at}", "condition": condition, "expected": count(test)}
            for at, (condition, test) in enumerate(zip(conditions, tests, strict=True))
        ]
        unmatched = count(" AND ".join(f"({test}) IS NOT TRUE" for test in tests))
        workload = {"name": name, "table": "readings", "expected_default": unmatched}
        suite["workloads"].append(workload | {"streams": streams})
    (folder / "workloads.json").write_text(json.dumps(suite), encoding="utf-8")


if __name__ == "__main__":
    main()
