"""Times `route_json` beside Quamina and AWS event-ruler, which also match raw JSON."""

import subprocess

from ..bench import Bench, print_heading, print_row, ratio
from ..build import ROOT, TARGET
from .messages import chosen_cases, run

PEERS = ROOT / "benches" / "peers"


def measure(bench: Bench) -> None:
    quamina, jars = TARGET / "quamina", TARGET / "event_ruler"
    subprocess.check_call(["go", "build", "-o", quamina], cwd=PEERS / "quamina")
    maven = ["mvn", "-q", "-B", "dependency:copy-dependencies", f"-DoutputDirectory={jars}"]
    subprocess.check_call(maven, cwd=PEERS / "event_ruler")

    cases = chosen_cases(bench)
    ours = run([bench.built / "embedding", "raw"], cases)
    go = run([quamina], cases)
    java = run(["java", "-cp", jars / "*", PEERS / "event_ruler" / "EventRuler.java"], cases)
    columns = ["`route_json`", "Quamina", "event-ruler", "Ratio to the faster"]
    print_heading("Matchers of JSON, in ns a message", "Messages", *columns)
    for case, own, *peers in zip(cases, ours, go, java, strict=True):
        print_row(case.name, own, *peers, ratio(min(peers), own))
