"""Compares rowshunt with real Spark on fresh expressions and rows.

    python tests/differential/run.py ASK --seed 1 --count 2000

ASK is a command that answers cases in the corpus's format: `ASK --cases FILE` prints each line of
FILE with Spark's "ansi" and "legacy" results added. Spark must be 4.3.0, on JDK 21. The answers are
kept in target/differential/, and the corpus runner then checks them on every engine.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from random import Random
from typing import Any

from expressions import APPROXIMATE, GROWS, Generator
from tables import write_fresh_table

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT / "tests/corpus/spark"
TABLES_OF_EACH_SCHEMA = 4

Case = dict[str, Any]


def generate(folder: Path, seed: int, count: int, groups: list[str]) -> list[Case]:
    """Writes fresh tables into `folder`, and gives distinct questions about them."""
    random = Random(seed)
    generator = Generator(CORPUS, groups, random)
    for name in generator.columns:
        for number in range(TABLES_OF_EACH_SCHEMA):
            write_fresh_table(
                CORPUS / f"tables/{name}.json", folder / f"{name}{number}.json", random
            )
    seen = {template.text for template in generator.templates}
    cases: list[Case] = []
    while len(cases) < count:
        drawn = generator.draw()
        if drawn.text in seen:
            continue
        seen.add(drawn.text)
        table = folder / f"{drawn.table}{random.randrange(TABLES_OF_EACH_SCHEMA)}.json"
        case: Case = {
            "id": f"{drawn.group}/{seed}-{len(cases)}",
            "table": str(
                CORPUS / f"tables/{drawn.table}.json" if GROWS.search(drawn.text) else table
            ),
            "expr": drawn.text,
        }
        if drawn.zone:
            case["zone"] = drawn.zone
        if APPROXIMATE.search(drawn.text):
            case["approx"] = True
        cases.append(case)
    return cases


def ask_spark(ask: Path, cases: list[Case], questions: Path) -> list[str]:
    """Spark's answers, as lines. A case that stops Spark itself is reported and left out."""
    answers: list[str] = []
    while cases:
        questions.write_text("".join(json.dumps(case) + "\n" for case in cases))
        result = subprocess.run([ask, "--cases", questions], capture_output=True, check=False)
        lines = result.stdout.decode().split("\n")[:-1]
        if not answers and not lines:
            sys.exit(f"{ask} gave no answer:\n{result.stderr.decode()}")
        if len(lines) < len(cases):
            print(f"Spark stopped at {cases[len(lines)]}", file=sys.stderr)
        answers += lines
        cases = cases[len(lines) + 1 :]
    return answers


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("ask", type=Path, help="the command that asks Spark")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--count", type=int, default=2000, help="how many cases (default: %(default)s)"
    )
    parser.add_argument(
        "--group",
        action="append",
        default=[],
        help="draw only from this group of the corpus, or `forms`",
    )
    parser.add_argument(
        "--ask-only", action="store_true", help="keep Spark's answers without checking them"
    )
    options = parser.parse_args()

    folder = ROOT / f"target/differential/{options.seed}"
    folder.mkdir(parents=True, exist_ok=True)
    cases = generate(folder, options.seed, options.count, options.group)
    answers = folder / "answers.jsonl"
    answers.write_text(
        "".join(line + "\n" for line in ask_spark(options.ask, cases, folder / "questions.jsonl"))
    )
    print(f"Spark's answers are in {answers}")
    if options.ask_only:
        return 0
    command = ["cargo", "test", "--test", "corpus", "spark"]
    return subprocess.run(
        command, cwd=ROOT, env={**os.environ, "CASES_FILE": str(answers)}, check=False
    ).returncode


if __name__ == "__main__":
    sys.exit(main())
