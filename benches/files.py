"""Times `rowshunt route --out` beside DuckDB and Polars, and prints a Markdown table.

Each figure is a whole process on all cores, with the input in the page cache: the least wall
time of several runs, and that run's peak memory. The peers' own script times them, and checks
their row counts. Ours are checked by reading the output files back.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FORMATS = {"csv": "CSV", "jsonl": "JSON Lines", "parquet": "Parquet"}
PEERS = {"duckdb": "DuckDB", "polars": "Polars"}

Workload = dict[str, Any]


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    mib: float

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.mib:.0f} MiB"


def time_process(command: list[str | Path]) -> Timing:
    """A child's peak memory starts from its parent's, so small figures are upper bounds."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"exit status {child.returncode} from {command}")
    return Timing(seconds, usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10))


def check_counts(peers: Path, workload: Workload, kind: str, scratch: Path) -> None:
    expected = {stream["stream"]: stream["expected"] for stream in workload["streams"]}
    expected["default"] = workload["expected_default"]
    job = scratch / "job.json"
    job.write_text(json.dumps({"format": kind, "names": [], "output": str(scratch / "out")}))
    counted = subprocess.check_output([sys.executable, peers / "split.py", "count", "-", job])
    if dict.fromkeys(expected, 0) | json.loads(counted) != expected:
        sys.exit(f"wrong row counts for {workload['name']} from {kind}")


def time_ours(args: argparse.Namespace, workload: Workload, kind: str, scratch: Path) -> Timing:
    rules, out = scratch / "workload.rules", scratch / "out"
    lines = (f"{stream['stream']}: {stream['condition']}\n" for stream in workload["streams"])
    rules.write_text("".join(lines), encoding="utf-8")
    source = args.data / f"{workload['table']}.{kind}"
    timings = []
    for _ in range(args.runs):
        shutil.rmtree(out, ignore_errors=True)
        timings.append(
            time_process([args.command, "route", source, "--rules", rules, "--out", out])
        )
    check_counts(args.peers, workload, kind, scratch)
    shutil.rmtree(out)
    return min(timings)


def time_peers(args: argparse.Namespace, name: str, kind: str, scratch: Path) -> dict[str, Timing]:
    results = scratch / "peers.jsonl"
    results.write_text("")
    options = ["--formats", kind, "--engines", ",".join(PEERS), "--runs", str(args.runs)]
    # With this much time, the peers get as many runs as we do.
    options += ["--seconds", "3600", "--json", str(results)]
    script = args.peers / "files.py"
    subprocess.run(
        [sys.executable, script, args.data, name, *options], check=True, stdout=sys.stderr
    )
    rows = [json.loads(line) for line in results.read_text().splitlines()]
    slowest_first = sorted(rows, key=lambda row: row["wall"], reverse=True)
    return {row["engine"]: Timing(row["wall"], row["mib"]) for row in slowest_first}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).parents[1] / "target" / "release" / "rowshunt"
    parser.add_argument("data", type=Path, help="the folder with workloads.json and the tables")
    parser.add_argument("peers", type=Path, help="the folder with the peers' files.py")
    parser.add_argument("workloads", nargs="*", help="default: all but the generated rule sets")
    parser.add_argument("--formats", default=",".join(FORMATS))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--command", type=Path, default=built, help="default: the release build")
    parser.add_argument("--alone", action="store_true", help="do not run the peers")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    suite = json.loads((args.data / "workloads.json").read_text(encoding="utf-8"))
    by_name = {workload["name"]: workload for workload in suite["workloads"]}
    # The peers' script leaves the generated rule sets out.
    comparable = [name for name, workload in by_name.items() if "head_rows" not in workload]
    print(f"| Workload | Format | rowshunt | {' | '.join(PEERS.values())} | Against the faster |")
    print("|---|---|" + "--:|" * (len(PEERS) + 2), flush=True)
    with tempfile.TemporaryDirectory(dir=args.data) as folder:
        for kind in args.formats.split(","):
            for name in args.workloads or comparable:
                has_peers = name in comparable and not args.alone
                peers = time_peers(args, name, kind, Path(folder)) if has_peers else {}
                ours = time_ours(args, by_name[name], kind, Path(folder))
                ratio = f"{min(peers.values()).seconds / ours.seconds:.1f}x" if peers else ""
                cells = [name, FORMATS[kind], ours, *(peers.get(peer, "") for peer in PEERS), ratio]
                print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
