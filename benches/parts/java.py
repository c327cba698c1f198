"""Times the Java library beside cel-java, one row at a time, with JMH.

cel-java runs on both of its runtimes, with a program for each rule and with one for all, and the
fastest of the four counts.
"""

import json
import subprocess

from ..bench import Bench, print_heading, print_row, ratio
from ..jvm import jars, write_workload
from ..peers.cel import to_cel
from ..workloads.sets import many_rules, named


def measure(bench: Bench) -> None:
    folder, head = jars(bench), bench.data.head("flights")
    jmh = ["java", "-cp", f"{folder}/benchmarks.jar:{folder}/libraries/*", "org.openjdk.jmh.Main"]
    report = bench.data.folder / "jmh.json"
    print_heading("Java, in ns a row", "Rules", "`Object[]`", "`Map`", "cel-java", "Ratios")
    for rules in bench.chosen([named("integers8"), many_rules(head, 1000)]):
        file = write_workload(bench, rules, [to_cel(tree, head) for tree in rules.trees])
        options = ["-foe", "true", "-v", "SILENT", "-rf", "json", "-rff", str(report)]
        subprocess.check_call([*jmh, *options, "-p", f"file={file}"])
        runs = json.loads(report.read_text())
        times = [(run["params"]["form"], run["primaryMetric"]["score"]) for run in runs]
        array, mapping = dict(times)["array"], dict(times)["map"]
        cel = min(time for form, time in times if form in ("each", "list"))
        print_row(rules.name, array, mapping, cel, f"{ratio(cel, array)}, {ratio(cel, mapping)}")
