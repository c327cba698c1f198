"""Times whole Hop pipelines with the plugin, beside the same with Filter Rows transforms.

HOP_HOME names an installed Hop, and `java` must be one that it runs on.
"""

import os
import subprocess

from ..bench import Bench, print_heading, print_row, ratio
from ..jvm import jars, write_workload
from ..workloads.sets import RuleSet, named

REGEXP = RuleSet("regexp", "flights", ["tailnum RLIKE '^N[1-4][0-9]+[A-M][A-Z]$'"])
EIGHT = RuleSet(
    "eight_streams",
    "flights",
    # Filter Rows has no arithmetic.
    [sql.replace("dep_delay - arr_delay", "arr_delay") for sql in named("integers8").conditions],
)


def as_hop_xml(bench: Bench, sql: str) -> str:
    schema = "flown date, carrier string, origin string, dest string, tailnum string"
    command = [str(bench.built / "rowshunt"), "convert", sql, "--to", "hop", "--schema", schema]
    return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)


def measure(bench: Bench) -> None:
    folder, home = jars(bench), os.environ["HOP_HOME"]
    java = [
        "java",
        f"-DHOP_PLUGIN_BASE_FOLDERS={home}/plugins/transforms,{folder}/plugins",
        "-Duser.timezone=UTC",
        f"--class-path={folder}/benchmarks.jar:{home}/lib/core/*",
        "rowshunt.benchmarks.HopPipelines",
    ]
    print_heading("Hop pipelines, in seconds", "Conditions", "Plugin", "Filter Rows", "Ratio")
    for rules in bench.chosen([named("one_comparison"), REGEXP, EIGHT]):
        file = write_workload(bench, rules, [as_hop_xml(bench, sql) for sql in rules.conditions])
        command = [*java, str(file), str(bench.data.rows)]
        output = subprocess.check_output(command, text=True, cwd=bench.data.folder)
        ours, theirs = map(float, output.split()[-2:])
        print_row(rules.name, ours, theirs, ratio(theirs, ours))
