"""Times `rowshunt route --out` beside DuckDB and Polars, as whole processes on all cores."""

import dataclasses
import json
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet as pq

from ..bench import Bench, Process, check, print_heading, print_row, ratio, time_process
from ..peers import split
from ..workloads.sets import RuleSet, named

RULE_SETS = ("integers8", "decimals8", "names8", "logs8", "nested8")
FORMATS = {"csv": "CSV", "jsonl": "JSON Lines", "parquet": "Parquet"}
RUNS = 3


def count_rows(path: Path, suffix: str) -> int:
    if suffix == "parquet":
        return int(pq.read_metadata(path).num_rows)
    if suffix == "jsonl" or not path.stat().st_size:
        return path.read_bytes().count(b"\n")
    options = pyarrow.csv.ParseOptions(newlines_in_values=True)
    no_columns = pyarrow.csv.ConvertOptions(include_columns=["none"], include_missing_columns=True)
    return int(pyarrow.csv.read_csv(path, None, options, no_columns).num_rows)


@dataclasses.dataclass(frozen=True)
class Case:
    """One input, split by one rule set into the folder `out`."""

    rules: RuleSet
    source: Path
    out: Path
    expected: Counter[str]

    def run(self, command: list[str | Path]) -> Process:
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir()
        return time_process(command)

    def check_output(self, engine: str) -> None:
        found: Counter[str] = Counter()
        for path in filter(Path.is_file, self.out.rglob("[!_.]*.*")):
            stream = path.stem if path.parent == self.out else path.parent.name.split("=")[1]
            found[stream] += count_rows(path, self.source.suffix[1:])
        check(f"{engine} on {self.source.name}", found, self.expected)

    def time_ours(self, program: Path) -> Process:
        streams = [f"--stream={name}={sql}" for name, sql in self.rules.streams.items()]
        command: list[str | Path] = [program, "route", self.source, *streams, "--out", self.out]
        fastest = min(self.run(command) for _ in range(RUNS))
        self.check_output("rowshunt")
        return fastest

    def time_job(self, job: split.Job) -> Process:
        process = self.run([sys.executable, "-m", split.__name__, json.dumps(vars(job))])
        return dataclasses.replace(process, seconds=float(process.output.split()[-1]))

    def time_peer(self, engine: str) -> Process:
        """Tries each variant once, and repeats the fastest until it has run `RUNS` times."""
        jobs = [
            split.Job(engine, reading, plan, str(self.source), str(self.out), self.rules.streams)
            for reading in (["typed"] if self.source.suffix == ".parquet" else ["text", "typed"])
            for plan in ("flags", "partition")
        ]
        trial, best = min((self.time_job(job), at) for at, job in enumerate(jobs))
        fastest = min(trial, *(self.time_job(jobs[best]) for _ in range(RUNS - 1)))
        self.check_output(engine)
        return fastest


def measure(bench: Bench) -> None:
    print_heading("Files", "Rule set", "Format", "rowshunt", *split.ENGINES, "Against the faster")
    for suffix, title in FORMATS.items():
        for rules in map(named, RULE_SETS):
            if bench.wants(f"{rules.name}.{suffix}") and suffix in bench.data.formats(rules.table):
                bench.data.file(rules.table, "parquet")
                expected = rules.stream_sizes(bench.data.table(rules.table, rules.columns))
                with tempfile.TemporaryDirectory(dir=bench.data.folder) as scratch:
                    source = bench.data.file(rules.table, suffix)
                    case = Case(rules, source, Path(scratch) / "out", expected)
                    peers = [case.time_peer(engine) for engine in split.ENGINES]
                    ours = case.time_ours(bench.built / "rowshunt")
                print_row(rules.name, title, ours, *peers, ratio(min(peers).seconds, ours.seconds))
