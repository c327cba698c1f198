"""What the parts that run on the JVM share: the jars, and the workloads that Java reads."""

import json
import shutil
import subprocess
from pathlib import Path

import pyarrow as pa

from .bench import Bench
from .build import ROOT
from .workloads.data import as_integer
from .workloads.sets import RuleSet

MODULES = ROOT / "bindings" / "java"


def jars(bench: Bench) -> Path:
    """A folder with spark.jar, benchmarks.jar and its `libraries`, and Hop's `plugins`."""
    folder = bench.built / "java"
    if not folder.exists():
        maven = ["mvn", "--quiet", "-Pbenchmarks", "-Dmaven.test.skip", "package"]
        subprocess.check_call(maven, cwd=MODULES)
        shutil.copytree(MODULES / "benchmarks/target/dependency", folder / "libraries")
        for name in ("spark", "benchmarks"):
            [jar] = MODULES.glob(f"{name}/target/rowshunt-*.jar")
            shutil.copy(jar, folder / f"{name}.jar")
        [plugin] = MODULES.glob("hop/target/*.zip")
        shutil.unpack_archive(plugin, folder / "plugins")
    return folder


def write_workload(bench: Bench, rules: RuleSet, for_peer: list[str]) -> Path:
    """Writes what the record `Workload` reads: the rules, the table's first rows and the counts."""
    head = bench.data.head(rules.table)
    types = {pa.string(): "string", pa.date32(): "date"}
    workload = {
        "types": {field.name: types.get(field.type, "bigint") for field in head.schema},
        "conditions": rules.conditions,
        "peer": for_peer,
        "expected": rules.counts(head),
        "rows": [list(row.values()) for row in head.to_pylist()],
    }
    path = bench.data.folder / f"jvm_{rules.name}.json"
    path.write_text(json.dumps(workload, default=as_integer))
    return path
